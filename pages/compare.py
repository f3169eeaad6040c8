"""Compare: is B better than A?"""

import streamlit as st

from pages.ui.session.current import current_session
from pages.ui.session.tab import Session
from pages.ui.views.compare import grids, questions, runs, upkeep
from pages.ui.widgets import controls
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import fold, lazy_tabs


def runs_tab(session: Session) -> None:
    with st.container():
        runs.comparison(session)
    fold(session, "stored_runs", "Stored runs", lambda: upkeep.draw(session))


session = current_session()
controls.sidebar(session)
heading("Compare", session)
lazy_tabs(
    session,
    "compare_tab",
    {"Runs": runs_tab, "Experiments": questions.tab, "The paper's table": grids.table_tab},
)
