"""Tabs and folded parts, which are computed only while they are open."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.ui.session import internals
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import remembered

# Addresses that name a part of a page: its page, its tab, and the choices that bring it into view.
_PARTS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "Runs side by side": ("compare", "Runs", {}),
    "Stored runs": ("compare", "Runs", {"fold_stored_runs": True}),
    "Sweep": ("compare", "Experiments", {"question": "sweep"}),
    "Cross-validation": ("compare", "Experiments", {"question": "folds"}),
    "Learning curves": ("compare", "Experiments", {"question": "curve"}),
    "How many knots?": ("compare", "Experiments", {"question": "knots"}),
    "Best settings": ("compare", "Experiments", {"question": "tuning"}),
    "Interactions": ("splines", "Pairs", {}),
    "Decision regions": ("splines", "Pairs", {}),
    "Basis functions": ("learn", "6 Splines", {"lesson_basis": True}),
    "Practise": ("learn", "9 Labelling", {}),
    "Try it": ("inspect_model", "Explain", {}),
    "Features": ("inspect_model", "Explain", {"fold_features": True}),
    "Suspect labels": ("label", "Suspect labels", {}),
}


def lazy_tabs(session: Session, key: str, tabs: Mapping[str, Callable[[Session], None]]) -> None:
    linked = wanted = st.query_params.get("tab")
    if linked in _PARTS and linked not in tabs:
        page, wanted, choices = _PARTS[linked]
        session.choices.update(choices)
        if wanted not in tabs:
            open_tab(f"pages/{page}.py", wanted)
    if wanted in tabs and (key not in st.session_state or internals.is_history_step()):
        st.session_state[key] = wanted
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
