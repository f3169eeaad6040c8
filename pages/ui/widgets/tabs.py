"""Tabs and folded parts, which are computed only while they are open."""

from collections.abc import Callable, Mapping

import streamlit as st

from pages.ui.session.tab import Session
from pages.ui.widgets.binding import remembered


def lazy_tabs(session: Session, key: str, tabs: Mapping[str, Callable[[Session], None]]) -> None:
    linked = st.query_params.get("tab")
    if key not in st.session_state and linked in tabs:
        st.session_state[key] = linked
    opened = st.tabs(list(tabs), key=key, on_change="rerun")
    for tab, (title, draw) in zip(opened, tabs.items(), strict=True):
        if tab.open:
            if linked != title:
                st.query_params["tab"] = title
            with tab:
                draw(session)


def fold(
    session: Session, name: str, title: str, draw: Callable[[], object], is_open: bool = False
) -> None:
    """The tab remembers whether it is open; `is_open` is how it begins."""
    part = st.expander(title, **remembered(session, f"fold_{name}", is_open))
    if part.open:
        with part:
            draw()


def open_tab(page: str, title: str) -> None:
    st.switch_page(page, query_params={"tab": title})
