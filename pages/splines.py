"""Splines: how each number column acts, and where its knots are."""

import streamlit as st

from pages.ui.session.current import current_session
from pages.ui.views.splines import tabs
from pages.ui.widgets import controls
from pages.ui.widgets.fitting import with_fit
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs

session = current_session()
controls.sidebar(session)
heading("Splines", session)
if session.dataset.columns("number"):
    lazy_tabs(
        session,
        "spline_tab",
        {
            "Curves": tabs.curves_tab,
            "How many knots?": tabs.study_tab,
            "Basis functions": tabs.basis_tab,
            "Decision regions": with_fit(tabs.regions_tab),
            "Interactions": with_fit(tabs.interactions_tab),
        },
    )
else:
    st.write("Splines act on number columns, and this data has none. Try a sample that has:")
    with st.container(horizontal=True):
        for name in ("known_curves", "rings", "moons", "tickets", "wine"):
            tabs.sample_button(session, name)
