"""Tie a widget to a value that lives in the session, so that it shows what is in use."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any

import streamlit as st

from maxent_core.base import limits
from maxent_core.store.bookmarks import Upload
from pages.ui.session import internals
from pages.ui.session.tab import Session
from pages.ui.widgets.feedback import attempt

# For a box that reports every keystroke. It holds its own text, which a late answer from the server
# would otherwise overwrite, and must not forget it when its tab is closed.
KEPT: dict[str, Any] = {"persist_state": "session"}


def _versions() -> dict[str, int]:
    return st.session_state.setdefault("widget_versions", {})


def _retire(name: str, version: int) -> None:
    # Streamlit leaves the old widget standing beside the new one until the page has run.
    st.html(f"<style>.st-key-{name}--{version} {{ display: none }}</style>")


def bound(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and report a new one to `on_change`.

    When something else changes the value, such as a preset, the widget gets a new key. A poll that
    is already on its way carries the old value, which under the old key would pass for a choice.
    """
    state, versions = st.session_state, _versions()
    version = versions.setdefault(name, 0)
    if state.get(f"{name}--{version}", value) != value:
        _retire(name, version)
        version = versions[name] = version + 1
    key = f"{name}--{version}"
    # On every run: a browser that missed an interrupted run would otherwise report the default.
    state[key] = value

    def changed() -> None:
        if versions[name] == version:
            attempt(on_change, state[key])

    return {"key": key, "on_change": changed}


def remembered(
    session: Session, name: str, default: Any, among: Collection[Any] | None = None
) -> dict[str, Any]:
    """`bound` to one of the session's choices. What is no longer `among` the options drops out."""
    value = session.choices.get(name, default)
    if among is not None and isinstance(value, list):
        value = [item for item in value if item in among]
    elif among is not None and value not in among:
        value = default
    return bound(name, value, lambda new: session.choices.update({name: new}))


def by_id(titles: Mapping[Any, str]) -> dict[str, Any]:
    """Arguments for a choice among ids. A browser reports the title, so no two may be the same."""
    seen: Counter[str] = Counter()
    distinct = {}
    for own_id, title in titles.items():
        while seen[title]:
            seen[title] += 1
            title = f"{title} ({seen[title]})"
        seen[title], distinct[own_id] = 1, title
    return {"options": list(distinct), "format_func": lambda own: distinct.get(own, str(own))}


def inbox(
    label: str, name: str, on_file: Callable[[Upload], object], most_bytes: int = 0, **look: Any
) -> None:
    """An upload box that hands its file on and is empty again, so it never shows one not in use."""
    versions = _versions()
    key = f"{name}--{versions.setdefault(name, 0)}"

    def received() -> None:
        if file := st.session_state[key]:
            versions[name] += 1
            attempt(on_file, Upload(file.name, file.getvalue()))
            internals.free_upload(file.file_id)

    megabytes = (most_bytes or limits.FILE_BYTES.most) // 10**6
    with st.container(key=name):
        st.file_uploader(label, key=key, on_change=received, max_upload_size=megabytes, **look)


def file_slot(
    label: str, name: str, file: Upload | None, on_change: Callable[[Upload | None], object]
) -> None:
    """The file in use and a button that removes it; or, without one, a box to upload it to."""
    if file is None:
        inbox(label, name, on_change)
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.text(f"{label}: {file.name}", width="stretch")
        st.button("Remove", f"remove_{name}", on_click=attempt, args=(on_change, None))
