"""Inspect: where does the model fail, why, can it be trusted, and how is it used elsewhere?"""

from collections.abc import Callable

import streamlit as st

from pages.ui.session.current import current_session
from pages.ui.session.tab import Session
from pages.ui.views.inspect import errors, evaluate, export, rows, trust
from pages.ui.widgets import controls
from pages.ui.widgets.fitting import note_if_stopped, with_fit
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs


def headed(purpose: str, draw: Callable[[Session], None]) -> Callable[[Session], None]:
    def tab(session: Session) -> None:
        st.caption(purpose)
        draw(session)

    return tab


session = current_session()
controls.sidebar(session)
heading("Inspect", session)
note_if_stopped(session)
lazy_tabs(
    session,
    "inspect_tab",
    {
        "Explain": headed(
            "Change the row, and see what the model answers and why.", with_fit(rows.explain_tab)
        ),
        "Evaluate": headed(
            "How good is the model, and for which rows?", with_fit(evaluate.evaluate_tab)
        ),
        "Errors": headed(
            "Which classes does it mix up? Pick a pair to see its rows.",
            with_fit(errors.errors_tab),
        ),
        "Trust": headed(
            "Can its confidence be believed, and when should it not answer?",
            with_fit(trust.trust_tab),
        ),
        "Take it away": headed(
            "Download the model, or predict a file with it.", with_fit(export.export_tab)
        ),
    },
)
