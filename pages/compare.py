"""Compare: is B better than A?"""

from pages.ui import compare_grids, compare_runs, controls, shell, tuning_panel
from pages.ui.state import workspace
from pages.ui.tabs import lazy_tabs

space = workspace()
controls.sidebar(space.dataset)
shell.heading("Compare", space)
lazy_tabs(
    space,
    "compare_tab",
    {
        "Runs side by side": compare_runs.side_by_side_tab,
        "The paper's table": compare_grids.table_tab,
        "Sweep": compare_grids.sweep_tab,
        "Cross-validation": compare_grids.folds_tab,
        "Learning curves": compare_grids.curve_tab,
        tuning_panel.TAB: tuning_panel.tab,
        "Stored runs": compare_runs.upkeep_tab,
    },
)
