"""Tabs of which only the open one is computed, and which the address remembers."""

from collections.abc import Callable, Mapping

import streamlit as st

from pages.ui.session.tab import Session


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


def open_tab(page: str, title: str) -> None:
    st.switch_page(page, query_params={"tab": title})
