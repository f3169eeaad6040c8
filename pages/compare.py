"""Compare: is B better than A?"""

from pages.ui.session.current import current_session
from pages.ui.views.compare import grids, runs, tuning, upkeep
from pages.ui.widgets import controls
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs

session = current_session()
controls.sidebar(session)
heading("Compare", session)
lazy_tabs(
    session,
    "compare_tab",
    {
        "Runs side by side": runs.side_by_side_tab,
        "The paper's table": grids.table_tab,
        "Sweep": grids.sweep_tab,
        "Cross-validation": grids.folds_tab,
        "Learning curves": grids.curve_tab,
        tuning.TAB: tuning.tab,
        "Stored runs": upkeep.tab,
    },
)
