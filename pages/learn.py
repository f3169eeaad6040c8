"""Learn: one question at a time, each with a figure that the real core computes."""

import streamlit as st

from pages.ui.session.state import workspace
from pages.ui.views.learn import lessons
from pages.ui.widgets.tabs import lazy_tabs

st.subheader("Learn", anchor=False)
lazy_tabs(workspace(), "lesson", lessons.LESSONS)
