"""Messages in which users' text stays text.

Alerts render Markdown, fetch images and expand shortcodes even after backslash escapes. Only a
code span is safe; style.css makes it look like prose again.
"""

import re
from collections.abc import Iterable, Sequence

import streamlit as st

from maxent_core.base.errors import InputError, counted
from maxent_core.base.notices import Notice, grave
from pages.ui.widgets.labels import worded


def code_span(text: object) -> str:
    flat = " ".join(str(text).splitlines())
    fence = "`" * (max(map(len, re.findall("`+", flat)), default=0) + 1)
    return f"{fence} {flat} {fence}"


def error(message: str | InputError) -> None:
    st.error(code_span(worded(message)), icon=":material/error:")


def warning(message: str) -> None:
    st.warning(code_span(worded(message)), icon=":material/warning:")


def info(message: str) -> None:
    st.info(code_span(worded(message)), icon=":material/info:")


def success(message: str) -> None:
    st.success(code_span(message), icon=":material/check_circle:")


def grave_notices(notices: Iterable[Notice]) -> None:
    """Show those that the result can't be read without. The others fold away, in `notices`."""
    for notice in dict.fromkeys(grave(notices)):
        warning(notice)


def notices(messages: Sequence[str]) -> None:
    if messages:
        with st.expander(counted(len(messages), "notice"), icon=":material/info:"):
            for message in messages:
                st.text(f"• {worded(message)}", width="stretch")
