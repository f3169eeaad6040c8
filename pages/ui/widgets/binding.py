"""Tie a widget to a value that lives elsewhere."""

from collections.abc import Callable
from typing import Any

import streamlit as st

# For a widget that holds its own value: it would otherwise forget it when its tab is closed.
KEPT: dict[str, Any] = {"persist_state": "session"}


def bound(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and report a new one to `on_change`.

    When something else changes the value, such as a preset, the widget gets a new key. A poll that
    is already on its way carries the old value, which under the old key would pass for a choice.
    """
    state = st.session_state
    versions = state.setdefault("widget_versions", {})
    version = versions.setdefault(name, 0)
    if state.get(f"{name}--{version}", value) != value:
        # Streamlit leaves the old widget standing beside the new one until the page has run.
        st.html(f"<style>.st-key-{name}--{version} {{ display: none }}</style>")
        version = versions[name] = version + 1
    key = f"{name}--{version}"
    # On every run: a browser that missed an interrupted run would otherwise report the default.
    state[key] = value

    def changed() -> None:
        if versions[name] == version:
            on_change(state[key])

    return {"key": key, "on_change": changed}
