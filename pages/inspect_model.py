"""Inspect: where does the model fail, why, can it be trusted, and how is it used elsewhere?"""

from pages.ui.session.current import current_session
from pages.ui.views.inspect import errors, evaluate, export, rows, trust
from pages.ui.widgets import controls
from pages.ui.widgets.fitting import with_fit
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs

session = current_session()
controls.sidebar(session)
heading("Inspect", session)
lazy_tabs(
    session,
    "inspect_tab",
    {
        "Try it": with_fit(rows.try_tab),
        "Features": with_fit(rows.features_tab),
        "Evaluate": with_fit(evaluate.evaluate_tab),
        "Errors": with_fit(errors.errors_tab),
        "Suspect labels": errors.suspects_tab,
        "Trust": with_fit(trust.trust_tab),
        "Take it away": with_fit(export.export_tab),
    },
)
