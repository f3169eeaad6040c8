"""Splines: how each column of a table acts, and where its knots are."""

import streamlit as st

from pages.ui.session.current import current_session
from pages.ui.session.tab import Session
from pages.ui.views.splines import curves, overview, tabs
from pages.ui.widgets import controls
from pages.ui.widgets.fitting import note_if_stopped, with_fit
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs


def pairs_tab(session: Session) -> None:
    with st.container():
        if len(session.dataset.columns("number")) > 1:
            with_fit(tabs.regions)(session)
    overview.interactions(session)


session = current_session()
controls.sidebar(session)
heading("Splines", session)
note_if_stopped(session)
if session.dataset.columns("number") or session.dataset.columns("category"):
    shown = {"Overview": overview.overview_tab, "Curves": curves.curves_tab, "Pairs": pairs_tab}
    lazy_tabs(session, overview.TABS, shown)
else:
    st.write(
        "This page shows how each column of a table acts on the answer. This data has no number "
        "or category columns, so try one of these samples:"
    )
    with st.container(horizontal=True):
        for name in ("known_curves", "rings", "moons", "tickets", "wine"):
            tabs.sample_button(session, name)
