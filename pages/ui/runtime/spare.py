"""Work that nobody waits for. It runs only while the server has nothing else to do.

The browser asks for its progress over HTTP, so no page is run again for it.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any
from weakref import WeakValueDictionary

from pages.ui.runtime.hosting import new_token

# After a page has run, its browser needs the processor, and another click often follows.
_QUIET_SECONDS = 0.4


class _Unwanted(Exception):
    """Unwinds a spare job that was cancelled."""


class SpareTime:
    """Knows when a server is busy. Of its spare jobs, one works at a time."""

    def __init__(self, changed: threading.Condition, is_busy: Callable[[], bool]) -> None:
        """`changed` is notified whenever `is_busy` may have become false."""
        self.changed, self._is_busy = changed, is_busy
        self.line: deque[SpareJob] = deque()
        self._pages = 0
        self._quiet_from = 0.0

    @contextmanager
    def page_running(self) -> Iterator[None]:
        with self.changed:
            self._pages += 1
        try:
            yield
        finally:
            with self.changed:
                self._pages -= 1
                self._quiet_from = monotonic() + _QUIET_SECONDS
                self.changed.notify_all()

    def await_turn(self, job: "SpareJob") -> None:
        with self.changed:
            while not job.is_cancelled:
                if self._pages or self._is_busy() or self.line[0] is not job:
                    self.changed.wait()
                elif (seconds := self._quiet_from - monotonic()) > 0:
                    self.changed.wait(seconds)
                else:
                    return


# Only the page that made a job is told its token.
_by_token: WeakValueDictionary[str, "SpareJob"] = WeakValueDictionary()


class SpareJob:
    """It begins when a browser first asks for it.

    `work` sets `progress` to something that JSON can hold. It calls `checkpoint` often, and never
    while it holds a lock, since the job that it gives way to may need that lock.
    """

    def __init__(self, time: SpareTime, work: Callable[["SpareJob"], object]) -> None:
        self.token = new_token()
        self.progress: Any = None
        self.is_cancelled = False
        self._time = time
        self._work: Callable[[SpareJob], object] | None = work
        self._done = threading.Event()
        _by_token[self.token] = self

    def report(self) -> dict[str, Any]:
        # In this order, so that a report of the end holds all the progress.
        return {"ended": self._done.is_set() or self.is_cancelled, "progress": self.progress}

    def begin(self) -> None:
        with self._time.changed:
            if work := self._work:
                self._work = None
                self._time.line.append(self)
                threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def wait(self, seconds: float | None = None) -> bool:
        return self._done.wait(seconds)

    def cancel(self) -> None:
        with self._time.changed:
            self.is_cancelled = True
            self._time.changed.notify_all()

    def checkpoint(self) -> None:
        self._time.await_turn(self)
        if self.is_cancelled:
            raise _Unwanted

    def _run(self, work: Callable[["SpareJob"], object]) -> None:
        try:
            self.checkpoint()
            work(self)
        except _Unwanted:
            pass
        finally:
            with self._time.changed:
                self._time.line.remove(self)
                self._time.changed.notify_all()
            self._done.set()


def asked_for(token: str) -> dict[str, Any]:
    """The answer to a browser. A job that is gone has ended."""
    if (job := _by_token.get(token)) is None:
        return {"ended": True, "progress": None}
    job.begin()
    return job.report()
