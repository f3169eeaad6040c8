"""The visitor's workspace, this tab's session, and the address: where they meet Streamlit."""

import os
import threading

import streamlit as st

from maxent_core.base import paths
from pages.ui.runtime import hosting, sharing
from pages.ui.runtime.jobs import Queue
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import internals, opening
from pages.ui.session.link import LINK_NAMES, PAGE_VALUES, Link
from pages.ui.session.tab import Session

# The address parameter that names the session, so that a refresh finds it again.
_SESSION = "view"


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


def current_session() -> Session:
    space = workspace()
    connection = opening.Connection(internals.connection_id(), internals.is_open)
    name = st.session_state.get("session")
    if session := opening.resume(space, name, connection):
        return session
    address = st.query_params.to_dict()
    session = opening.claim(space, name or address.get(_SESSION), connection)
    if name is None:
        _take_page_values(session, address)
        if (link := Link.from_address(address)).address:
            session.links.open(link)
    st.session_state.session = session.name
    return session


def follow_back_button(session: Session) -> None:
    address = st.query_params.to_dict()
    if internals.is_history_step() and (link := Link.from_address(address)).address:
        session.links.step_to(link)
        _take_page_values(session, address)


def write_address(session: Session) -> None:
    address = st.query_params.to_dict()
    values = {name: text for name in PAGE_VALUES if (text := session.choices.get(name))}
    others = {n: text for n, text in address.items() if n not in (*LINK_NAMES, *PAGE_VALUES)}
    wanted = {**session.links.for_address().address, **values, **others, _SESSION: session.name}
    if address != wanted:
        st.query_params.from_dict(wanted)


def _take_page_values(session: Session, address: dict[str, str]) -> None:
    session.choices.update({name: address.get(name, "") for name in PAGE_VALUES})
