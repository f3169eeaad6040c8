"""A small cache of the values used last."""

import math
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from maxent_core.base import progress

T = TypeVar("T")


class LruCache:
    """Threads that want the same value compute it once.

    Beside the newest value it keeps no more than fit in `most_bytes`, going by their `nbytes`.
    """

    def __init__(self, size: int, most_bytes: float = math.inf) -> None:
        self._size, self._most_bytes = size, most_bytes
        self._slots: dict[Hashable, tuple[threading.Lock, list[Any]]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            slot = self._slots.pop(key, None) or (threading.Lock(), [])
            self._slots[key] = lock, value = slot
        with progress.holding(lock, "Waiting for work that is already under way"):
            if not value:
                value.append(compute())
        with self._lock:
            while len(self._slots) > 1 and (len(self._slots) > self._size or self._is_too_large()):
                del self._slots[next(iter(self._slots))]
        return value[0]

    def find(self, key: Hashable) -> Any:
        """Return the value if it is there already, and else None. This never waits for one."""
        with self._lock:
            _, value = self._slots.get(key, (None, []))
        return value[0] if value else None

    def _is_too_large(self) -> bool:
        values = (value for _, held in self._slots.values() for value in held)
        return sum(getattr(value, "nbytes", 0) for value in values) > self._most_bytes
