"""How slow work deep in the core tells whoever called it what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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
