"""Browser tabs on a server, without Streamlit."""

from itertools import count

import numpy as np

from maxent_core.store.bookmarks import Upload
from pages.ui.runtime.jobs import Queue
from pages.ui.runtime.workspace import Workspace
from pages.ui.session.opening import Connection, claim


class Server:
    def __init__(self, folder, caps=None):
        self.space = Workspace(folder, Queue(2), caps)
        self._open, self._ids = set(), map(str, count())

    def visit(self, name=None):
        """A new tab, at an address that may name a session."""
        self._open.add(connection := next(self._ids))
        return claim(self.space, name, Connection(connection, self._open.__contains__))

    def close(self, session):
        self._open.discard(session.holder)

    def refresh(self, session):
        self.close(session)
        return self.visit(session.name)

    def restart(self):
        self.space.close()
        self.space = Workspace(self.space.folder, Queue(2), self.space.caps)
        self._open.clear()


def table(name, rows=40, seed=0):
    """An upload with the number columns x, y and z."""
    values = np.random.default_rng(seed).normal(size=(rows, 3))
    lines = (f"{x},{y},{z},{'ab'[int(x + y > 0)]}\n" for x, y, z in values)
    return Upload(name, "".join(["x,y,z,label\n", *lines]).encode())


def use(session, file):
    session.intake.give(file)
    session.intake.settle()
    return session


def revise(session, revision):
    session.intake.revise(revision)
    session.intake.settle()


def trained(session):
    """What the Train page shows once any run that it starts has ended."""
    view = session.trainer.view(session.dataset, session.config())
    if view.active and not view.active.job.is_paused:
        assert view.active.job.wait(60)
        return session.trainer.view(session.dataset, session.config())
    return view
