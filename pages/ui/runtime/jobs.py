"""Work that runs in the background. It never calls Streamlit, so it outlives any page."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from time import monotonic, thread_time
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from maxent_core.base.errors import InputError
from maxent_core.base.progress import listening
from pages.ui.runtime.hosting import new_token

T = TypeVar("T")
# While others wait, a job gives up its turn after this many seconds and queues again.
_TURN_SECONDS = 2.0
# After a page has run, its browser needs the processor, and another click often follows.
_QUIET_SECONDS = 0.4
# The spare jobs. Only the page that made one is told its token.
_by_token: WeakValueDictionary[str, "Job[Any]"] = WeakValueDictionary()


class Cancelled(Exception):
    """Unwinds a job whose result nobody wants any more."""


def as_fault(error: Exception) -> InputError:
    """Any error, as one that a page can show."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return InputError("There is not enough memory for this. Use fewer rows or features.")
    logging.getLogger(__name__).error("An unexpected failure", exc_info=error)
    return InputError(f"This failed unexpectedly ({error!r}). The server's log has the details.")


class Queue:
    """First come, first served, with `slots` jobs at work at a time."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self.changed = threading.Condition()
        # Those at work, then those waiting.
        self.line: deque[Job[Any]] = deque()
        # Of these one works at a time, and only while the server has nothing else to do.
        self.spare_line: deque[Job[Any]] = deque()
        self._pages = 0
        self._quiet_from = 0.0

    @contextmanager
    def page_running(self) -> Iterator[None]:
        """Hold the spare jobs back."""
        with self.changed:
            self._pages += 1
        try:
            yield
        finally:
            with self.changed:
                self._pages -= 1
                self._quiet_from = monotonic() + _QUIET_SECONDS
                self.changed.notify_all()

    def await_turn(self, job: "Job[Any]") -> None:
        with self.changed:
            while not job.is_cancelled:
                if job.position or (job.is_spare and (self._pages or self.line)):
                    self.changed.wait()
                elif job.is_spare and (seconds := self._quiet_from - monotonic()) > 0:
                    self.changed.wait(seconds)
                else:
                    return


class Job(Generic[T]):
    """`work` gets the job, and calls its `checkpoint` wherever it can be paused or cancelled.

    Nobody waits for a *spare* job. It begins when a browser asks for its progress, which is a list
    of JSON values. It gives way to all other work, so it holds no lock at a checkpoint.
    """

    def __init__(
        self,
        queue: Queue,
        work: Callable[["Job[T]"], T],
        steps: int | None = None,
        is_spare: bool = False,
    ) -> None:
        self.is_spare, self.token = is_spare, new_token()
        self.progress: Any = None
        self.result: T | None = None
        self.error: InputError | None = None
        self.is_stopping = False
        self.is_cancelled = False
        # The processor time that it had used at its last step. Other visitors don't add to it.
        self.worked = 0.0
        # How many more steps it may take before it pauses; None for no end.
        self._steps = steps
        self._is_held = False
        self._queue = queue
        self._first_turn: float | None = None
        self._turn_began = 0.0
        self._done = threading.Event()
        self._line, self._slots = (queue.spare_line, 1) if is_spare else (queue.line, queue.slots)
        self._work: Callable[[Job[T]], T] | None = work
        if is_spare:
            _by_token[self.token] = self
        else:
            self.begin()

    def begin(self) -> None:
        """Join the queue, unless it has done so already."""
        with self._queue.changed:
            work, self._work = self._work, None
            if work:
                self._line.append(self)
                threading.Thread(target=self._run, args=(work,), daemon=True).start()

    @property
    def is_active(self) -> bool:
        return not self._done.is_set()

    @property
    def is_at_work(self) -> bool:
        """Active, and not on its way out."""
        return self.is_active and not self.is_cancelled

    @property
    def age(self) -> float:
        """The seconds since its first turn began."""
        return monotonic() - self._first_turn if self._first_turn else 0.0

    @property
    def is_paused(self) -> bool:
        return self.is_active and self._steps is not None

    @property
    def is_at_rest(self) -> bool:
        """Paused with no step left to take, so its progress won't change."""
        with self._queue.changed:
            return self._is_held and self._steps == 0

    @property
    def position(self) -> int:
        """Its position among the waiting jobs, from 1; 0 if it is not waiting."""
        with self._queue.changed:
            return max(self._line.index(self) + 1 - self._slots, 0) if self in self._line else 0

    def wait(self, seconds: float | None = None) -> bool:
        return self._done.wait(seconds)

    def pause(self) -> None:
        self._change(_steps=0)

    def step(self) -> None:
        self._change(_steps=(self._steps or 0) + 1)

    def resume(self) -> None:
        self._change(_steps=None)

    def stop(self) -> None:
        """Ask it to end with what it has."""
        self._change(is_stopping=True, _steps=None)

    def cancel(self) -> None:
        self._change(is_cancelled=True, _steps=None)

    def _change(self, **state: object) -> None:
        with self._queue.changed:
            vars(self).update(state)
            self._queue.changed.notify_all()

    def checkpoint(self, is_step: bool = False, rest: float = 0.0) -> None:
        """Wait here while paused, for `rest` seconds, or for a turn.

        Only steps can be paused or rest, and one thread takes them. Any may wait for a turn.
        """
        queue = self._queue
        if is_step:
            self.worked = thread_time()
        with queue.changed:
            has_had_turn = monotonic() - self._turn_began > _TURN_SECONDS
            if rest or (is_step and self._steps == 0):
                self._leave()
                self._is_held = True
                queue.changed.wait_for(lambda: self.is_stopping or self.is_cancelled, rest)
                queue.changed.wait_for(lambda: self._steps != 0)
                self._is_held = False
                self._line.append(self)
                self._await_turn()
            elif self.position or self.is_spare:
                self._await_turn()
            elif has_had_turn and len(queue.line) > queue.slots:
                self._leave()
                self._line.append(self)
                self._await_turn()
            if is_step and self._steps:
                self._steps -= 1
            if self.is_cancelled:
                raise Cancelled

    def _await_turn(self) -> None:
        self._queue.await_turn(self)
        self._turn_began = monotonic()

    def _leave(self) -> None:
        with self._queue.changed:
            self._line.remove(self)
            self._queue.changed.notify_all()

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            self._await_turn()
            self._first_turn = monotonic()
            self.checkpoint()
            # The core reports progress while it holds locks.
            with nullcontext() if self.is_spare else listening(lambda doing: self.checkpoint()):
                self.result = work(self)
        except Cancelled:
            pass
        except Exception as error:
            self.error = as_fault(error)
        finally:
            self._leave()
            self._done.set()


def asked_for(token: str, first: int = 0) -> dict[str, Any]:
    """Give a browser a spare job's results, from the `first` on. One that is gone has ended."""
    if (job := _by_token.get(token)) is None:
        return {"ended": True, "progress": []}
    job.begin()
    # In this order, so that a report of the end holds all the progress.
    return {"ended": not job.is_at_work, "progress": (job.progress or [])[first:]}


class Slots:
    """One job of each kind. A job is known by the key of what it computes."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._jobs: dict[str, tuple[object, Job[Any]]] = {}
        self._lock = threading.Lock()

    def get(
        self, kind: str, key: object, work: Callable[[Job[T]], T], is_spare: bool = False
    ) -> Job[T]:
        """Return the job for this key, made if need be in place of the one before."""
        with self._lock:
            old_key, job = self._jobs.get(kind, (None, None))
            if job is None or old_key != key:
                if job:
                    job.cancel()
                job = Job(self._queue, work, is_spare=is_spare)
                self._jobs[kind] = key, job
            return job

    def drop(self, kind: str) -> None:
        with self._lock:
            if kind in self._jobs:
                self._jobs.pop(kind)[1].cancel()

    def cancel(self) -> None:
        with self._lock:
            for _, job in self._jobs.values():
                job.cancel()
            self._jobs.clear()
