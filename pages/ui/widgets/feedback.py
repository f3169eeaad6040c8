"""What came of a click. Callbacks run before the page, so it is kept for the heading to show."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from pages.ui.widgets import text


def attempt(action: Callable[..., object], *arguments: Any) -> None:
    try:
        action(*arguments)
    except InputError as error:
        st.session_state.feedback = error


def confirm(message: str) -> None:
    st.session_state.feedback = message


def show() -> None:
    # Always there, so that what is below keeps its place and is not mounted again.
    with st.container():
        outcome = st.session_state.pop("feedback", None)
        if isinstance(outcome, InputError):
            text.error(outcome)
        elif outcome:
            text.success(outcome)
