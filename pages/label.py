"""Label: give labels to the rows that teach the model most, and mend those that look wrong."""

from pages.ui.session.current import current_session
from pages.ui.views.label import classes, rows, starting, suspects
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs

session = current_session()
# Its counts would fall behind: a key redraws only the part of the page that it changes.
heading("Label", session, counts_rows=False)
starting.pending_file(session)
lazy_tabs(
    session,
    "label_tab",
    {
        rows.TAB: starting.with_file(rows.rows_tab),
        "Suspect labels": starting.with_file(suspects.suspects_tab),
        "Classes": starting.with_file(classes.classes_tab),
    },
)
