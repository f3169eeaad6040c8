"""Messages in which users' text stays text.

Alerts render Markdown, fetch images and expand shortcodes even after backslash escapes. Only a
code span is safe; style.css makes it look like prose again.
"""

import re
from collections.abc import Sequence

import streamlit as st

from maxent_core.base.errors import counted

# A message's pointer to the command line, such as " (--text, --number)", is no help on a page.
_FLAGS = re.compile(r" \(--[a-z][a-z0-9 ,-]*\)(?=[.,]( |$))")


def without_flags(message: str) -> str:
    return _FLAGS.sub("", message)


def code_span(text: object) -> str:
    flat = " ".join(str(text).splitlines())
    fence = "`" * (max(map(len, re.findall("`+", flat)), default=0) + 1)
    return f"{fence} {flat} {fence}"


def error(message: str) -> None:
    st.error(code_span(without_flags(message)), icon=":material/error:")


def warning(message: str) -> None:
    st.warning(code_span(message), icon=":material/warning:")


def info(message: str) -> None:
    st.info(code_span(message), icon=":material/info:")


def success(message: str) -> None:
    st.success(code_span(message), icon=":material/check_circle:")


def notices(messages: Sequence[str]) -> None:
    if messages:
        with st.expander(counted(len(messages), "notice"), icon=":material/info:"):
            for message in messages:
                st.text(f"• {without_flags(message)}", width="stretch")
