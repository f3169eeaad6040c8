"""Inspect: where does the model fail, why, can it be trusted, and how is it used elsewhere?"""

from pages.ui import controls, inspect_errors, inspect_export, inspect_rows, shell
from pages.ui.fitting import with_fit
from pages.ui.state import workspace
from pages.ui.tabs import lazy_tabs

space = workspace()
controls.sidebar(space.dataset)
shell.heading("Inspect", space)
lazy_tabs(
    space,
    "inspect_tab",
    {
        "Try it": with_fit(inspect_rows.try_tab),
        "Features": with_fit(inspect_rows.features_tab),
        "Errors": with_fit(inspect_errors.errors_tab),
        "Suspect labels": inspect_errors.suspects_tab,
        "Trust": with_fit(inspect_errors.trust_tab),
        "Take it away": with_fit(inspect_export.export_tab),
    },
)
