"""The visitor's workspace."""

import os

import streamlit as st

from maxent_core import paths
from pages.ui.jobs import Queue
from pages.ui.workspace import Workspace


@st.cache_resource(show_spinner=False)
def _personal() -> Workspace:
    return Workspace(paths.data_folder(), Queue(max(os.cpu_count() or 1, 2)))


def workspace() -> Workspace:
    return _personal()
