"""How slow work deep in the core tells whoever called it what it is doing."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_REPORT_SECONDS = 0.2
_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


def report(doing: str) -> None:
    if listener := _listener.get():
        listener(doing)


@contextmanager
def listening(listener: Callable[[str], object]) -> Iterator[None]:
    """For this thread only."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def holding(lock: threading.Lock, waiting: str) -> Iterator[None]:
    """Keep reporting while another thread has the lock.

    That thread's listener may be holding it up until ours lets it have a turn.
    """
    while not lock.acquire(timeout=_REPORT_SECONDS):
        report(waiting)
    try:
        yield
    finally:
        lock.release()
