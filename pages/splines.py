"""Splines: how each number column acts, and where its knots are."""

import streamlit as st

from pages.ui import controls, data_controls, shell, spline_tabs
from pages.ui.fitting import with_fit
from pages.ui.state import workspace
from pages.ui.tabs import lazy_tabs

space = workspace()
controls.sidebar(space.dataset)
shell.heading("Splines", space)
if space.dataset.columns("number"):
    lazy_tabs(
        space,
        "spline_tab",
        {
            "Curves": spline_tabs.curves_tab,
            "How many knots?": spline_tabs.study_tab,
            "Basis functions": spline_tabs.basis_tab,
            "Decision regions": with_fit(spline_tabs.regions_tab),
            "Interactions": with_fit(spline_tabs.interactions_tab),
        },
    )
else:
    st.write("Splines act on number columns, and this data has none. Try a sample that has:")
    with st.container(horizontal=True):
        for name in ("known_curves", "rings", "moons", "tickets", "wine"):
            data_controls.sample_button(space, name)
