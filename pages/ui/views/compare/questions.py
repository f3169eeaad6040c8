"""The Compare page's tab for experiments: one question at a time."""

import streamlit as st

from pages.ui.session.tab import Session
from pages.ui.views.compare import grids, tuning
from pages.ui.widgets.binding import remembered

# By the kind of experiment that answers it.
_QUESTIONS = {
    "folds": ("Is one setting better?", grids.cross_validated),
    "sweep": ("Which value is best?", grids.swept_values),
    "curve": ("Do more rows help?", grids.learning_curves),
    "knots": ("How many knots?", grids.knots),
    "tuning": ("Search for the best", tuning.search),
}


def tab(session: Session) -> None:
    kinds = [kind for kind in _QUESTIONS if kind != "knots" or session.dataset.columns("number")]
    kind = st.pills(
        "Question",
        kinds,
        format_func=lambda kind: _QUESTIONS[kind][0],
        required=True,
        label_visibility="collapsed",
        **remembered(session, "question", kinds[0], kinds),
    )
    _QUESTIONS[kind][1](session)
