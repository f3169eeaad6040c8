"""The visitor's workspace."""

import os
import threading

import streamlit as st

from maxent_core.base import paths
from pages.ui.runtime import hosting, sharing
from pages.ui.runtime.jobs import Queue
from pages.ui.runtime.workspace import Workspace


@st.cache_resource(show_spinner=False)
def _personal() -> Workspace:
    return Workspace(paths.data_folder(), Queue(max(os.cpu_count() or 1, 2)))


@st.cache_resource(show_spinner=False)
def _shared() -> sharing.Workspaces:
    sharing.restrict_process()
    workspaces = sharing.Workspaces(paths.data_folder() / "workspaces")
    threading.Thread(target=workspaces.expire_for_ever, daemon=True).start()
    return workspaces


def workspace() -> Workspace:
    if not hosting.is_shared():
        return _personal()
    if "token" not in st.session_state:
        # A browser that refuses cookies gets a workspace that lasts as long as its tab.
        cookie = st.context.cookies.get(hosting.COOKIE)
        st.session_state.token = cookie if hosting.is_token(cookie) else hosting.new_token()
    return _shared().visit(st.session_state.token)
