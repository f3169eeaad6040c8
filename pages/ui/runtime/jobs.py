"""Work that runs in the background. It never calls Streamlit, so it outlives any page."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from time import monotonic, thread_time
from typing import Any, Generic, TypeVar

from maxent_core.base.errors import InputError
from maxent_core.base.progress import listening
from pages.ui.runtime.spare import SpareJob, SpareTime

T = TypeVar("T")
# While others wait, a job gives up its turn after this many seconds and queues again.
_TURN_SECONDS = 2.0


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
        self.spare_time = SpareTime(self.changed, is_busy=lambda: bool(self.line))


class Job(Generic[T]):
    """`work` gets the job, and calls its `checkpoint` wherever it can be paused or cancelled."""

    def __init__(
        self, queue: Queue, work: Callable[["Job[T]"], T], steps: int | None = None
    ) -> None:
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
        with queue.changed:
            queue.line.append(self)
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
    def place(self) -> int:
        """Its place among the waiting jobs, from 1; 0 if it is not waiting."""
        with self._queue.changed:
            line = self._queue.line
            return max(line.index(self) + 1 - self._queue.slots, 0) if self in line else 0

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
                queue.line.append(self)
                self._await_turn()
            elif self.place:
                self._await_turn()
            elif has_had_turn and len(queue.line) > queue.slots:
                self._leave()
                queue.line.append(self)
                self._await_turn()
            if is_step and self._steps:
                self._steps -= 1
            if self.is_cancelled:
                raise Cancelled

    def _await_turn(self) -> None:
        with self._queue.changed:
            self._queue.changed.wait_for(lambda: self.is_cancelled or not self.place)
            self._turn_began = monotonic()

    def _leave(self) -> None:
        with self._queue.changed:
            self._queue.line.remove(self)
            self._queue.changed.notify_all()

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            self._await_turn()
            self._first_turn = monotonic()
            self.checkpoint()
            with listening(lambda doing: self.checkpoint()):
                self.result = work(self)
        except Cancelled:
            pass
        except Exception as error:
            self.error = as_fault(error)
        finally:
            self._leave()
            self._done.set()


class Slots:
    """One job of each kind. A job is known by the key of what it computes."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._jobs: dict[str, tuple[object, Job[Any] | SpareJob]] = {}
        self._lock = threading.Lock()

    def get(self, kind: str, key: object, work: Callable[[Job[T]], T]) -> Job[T]:
        """The job for this key, started if need be in place of the one before."""
        return self._one(kind, key, lambda: Job(self._queue, work))

    def spare(self, kind: str, key: object, work: Callable[[SpareJob], object]) -> SpareJob:
        """As `get`, for work that gives way to all other."""
        return self._one(kind, key, lambda: SpareJob(self._queue.spare_time, work))

    def _one(self, kind: str, key: object, make: Callable[[], Any]) -> Any:
        with self._lock:
            old_key, job = self._jobs.get(kind, (None, None))
            if job is None or old_key != key:
                if job:
                    job.cancel()
                job = make()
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
