"""Find a browser tab's session again after a refresh or a restart, or give the tab a new one."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from maxent_core.store.bookmarks import Bookmark
from pages.ui.runtime.workspace import Workspace
from pages.ui.session.draft import Draft
from pages.ui.session.state import Data, TabState
from pages.ui.session.tab import Session

FIRST_SAMPLE = "call_routing"
# The others leave memory, and come back from their bookmarks.
_MOST_RESIDENT = 8


@dataclass(frozen=True)
class Connection:
    """A tab's link to the server. A refresh ends it, and makes another."""

    id: str
    # Tells of a connection's id whether it is still there.
    is_open: Callable[[str], bool]


def resume(space: Workspace, name: str | None, connection: Connection) -> Session | None:
    """The session of that name, if it is in memory and this connection still has it."""
    session = _resident(space).get(name or "")
    if not (session and session.holder == connection.id):
        return None
    session.catch_up()
    return session


def claim(space: Workspace, name: str | None, connection: Connection) -> Session:
    """The session of that name, unless another tab shows it: then a copy, without its run.

    Where the name is unknown, the new session starts from where the last change was made.
    """
    with space.tabs_lock:
        sessions = _resident(space)
        session = sessions.get(name or "")
        if session and connection.is_open(session.holder):
            session = Session(_new_name(), space, session.history.state)
        elif not session and name and (bookmark := space.tab_states.get(name)):
            session = _restored(name, space, bookmark)
        elif not session:
            session = _from_the_latest(space)
        session.holder = connection.id
        sessions.pop(session.name, None)
        while len(sessions) >= _MOST_RESIDENT:
            idlest = min(sessions.values(), key=lambda other: connection.is_open(other.holder))
            sessions.pop(idlest.name).close()
        sessions[session.name] = session
    session.catch_up()
    if not session.intake.pending:
        session.history.save()
    return session


def _resident(space: Workspace) -> dict[str, Session]:
    return cast(dict[str, Session], space.tabs)


def _new_name() -> str:
    """It stands in the address, and means nothing outside its workspace."""
    return secrets.token_hex(4)


def _from_the_latest(space: Workspace) -> Session:
    for bookmarks in (space.tab_states, space.data_sets):
        if latest := next(iter(bookmarks.listed()), None):
            if resident := _resident(space).get(latest):
                return Session(_new_name(), space, resident.history.state)
            if bookmark := bookmarks.get(latest):
                return _restored(_new_name(), space, bookmark)
    return Session(_new_name(), space, TabState(Data(Draft(FIRST_SAMPLE))))


def _restored(name: str, space: Workspace, bookmark: Bookmark) -> Session:
    """Data that no longer reads, such as a public set offline, is pending with its fault."""
    state = TabState.from_bookmark(bookmark)
    if not state.data.fault:
        return Session(name, space, state)
    session = Session(name, space, TabState(Data(Draft(FIRST_SAMPLE))))
    session.intake.pending = state.data
    return session
