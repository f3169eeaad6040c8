"""What Streamlit has no public way to do. If a release moves these, the dashboard does without."""

import secrets
from contextlib import suppress
from importlib import import_module
from typing import Any

import streamlit as st

_MOVED = (ImportError, AttributeError, TypeError)


def _context() -> Any:
    return import_module("streamlit.runtime.scriptrunner").get_script_run_ctx()


def connection_id() -> str:
    """Name this tab's connection to the server."""
    with suppress(*_MOVED):
        return str(_context().session_id)
    return str(st.session_state.setdefault("connection", secrets.token_hex(8)))


def is_open(connection: str) -> bool:
    """Say whether a connection is still there. In doubt it is, so no tab loses its session."""
    with suppress(*_MOVED):
        return bool(import_module("streamlit.runtime").get_instance().is_active_session(connection))
    return True


def is_history_step() -> bool:
    """Say whether the browser's Back or Forward button asked for this run of the page."""
    with suppress(*_MOVED):
        return bool(_context().is_history_navigation)
    return False


def free_upload(file_id: str) -> None:
    """Free an upload now. Streamlit waits until it is taken out of its box, or the tab closes."""
    with suppress(*_MOVED):
        _context().uploaded_file_mgr.remove_file(connection_id(), file_id)
