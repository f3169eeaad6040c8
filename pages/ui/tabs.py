"""Tabs of which only the open one is computed, and which the address remembers."""

from collections.abc import Callable, Mapping

import streamlit as st

from pages.ui.workspace import Workspace


def lazy_tabs(space: Workspace, key: str, tabs: Mapping[str, Callable[[Workspace], None]]) -> None:
    linked = st.query_params.get("tab")
    # The default is part of the widget's identity, so it is read once.
    default = st.session_state.setdefault(f"{key}_at_first", linked if linked in tabs else None)
    opened = st.tabs(list(tabs), default=default, key=key, on_change="rerun")
    for tab, (title, draw) in zip(opened, tabs.items(), strict=True):
        if tab.open:
            if linked != title:
                st.query_params["tab"] = title
            with tab:
                draw(space)
