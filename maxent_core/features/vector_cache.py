"""Sentence vectors that are kept, under a hash of the encoder, its recipe and the text."""

import hashlib
import json
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple
from time import monotonic

import numpy as np

from maxent_core.base import paths, progress
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError
from maxent_core.features.encoder_recipe import Recipe
from maxent_core.features.onnx_encoder import Encoder

_MOST_ON_DISK = 400_000
_MOST_IN_MEMORY = 100_000
_CHUNK = 1000
ENCODING = "Encoding texts"


@contextmanager
def _connection() -> Iterator[sqlite3.Connection]:
    path = paths.cache_folder() / "vectors-1.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
            yield connection
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Can't use the cache {path} ({error}). Delete it, or set MAXENT_CACHE to "
            "another folder."
        ) from error


class _OnDisk:
    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        query = "SELECT key, vector FROM vectors WHERE key = ?"
        with _connection() as connection:
            return dict(row for key in keys for row in connection.execute(query, (key,)))

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        oldest = "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?"
        with _connection() as connection, connection:
            connection.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())
            connection.execute(oldest, (_MOST_ON_DISK,))


class _InMemory:
    def __init__(self) -> None:
        # Each with the time of its last use, the earliest first.
        self._kept: OrderedDict[bytes, tuple[bytes, float]] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        with self._lock:
            self.put(found := {key: self._kept[key][0] for key in keys if key in self._kept})
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        with self._lock:
            for key, vector in vectors.items():
                self._kept[key] = vector, monotonic()
                self._kept.move_to_end(key)
            while len(self._kept) > _MOST_IN_MEMORY:
                self._kept.popitem(last=False)

    def forget_unused(self, seconds: float) -> None:
        with self._lock:
            while self._kept and next(iter(self._kept.values()))[1] <= monotonic() - seconds:
                self._kept.popitem(last=False)


_cache: _OnDisk | _InMemory = _OnDisk()


def keep_in_memory_only() -> None:
    """Keep vectors off the disk. A vector gives much of its text away, and would outlast it."""
    global _cache
    _cache = _InMemory()


def forget_unused(seconds: float) -> None:
    """Drop the vectors in memory that nobody has used for so long."""
    if isinstance(_cache, _InMemory):
        _cache.forget_unused(seconds)


def cached_vectors(
    encoder: Encoder, recipe: Recipe, texts: Sequence[str], size: int, doing: str = ENCODING
) -> Floats:
    """A blank text gets zeros. No text is kept."""
    variant = json.dumps([encoder.digest, *astuple(recipe)])
    keys = {
        text: hashlib.sha256(f"{variant} {text}".encode()).digest()[:20]
        for text in texts
        if text.strip()
    }
    kept = _cache.get(keys.values())
    found = {text: np.frombuffer(kept[key], "<f4") for text, key in keys.items() if key in kept}
    # Texts of like length go together, and fill the encoder's batches.
    missing = sorted((text for text in keys if text not in found), key=len)
    for start in range(0, len(missing), _CHUNK):
        progress.report(f"{doing}: {start:,} of {len(missing):,}")
        chunk = missing[start : start + _CHUNK]
        found.update(zip(chunk, encoder.encode(chunk, recipe), strict=True))
        _cache.put({keys[text]: found[text].astype("<f4").tobytes() for text in chunk})
    blank = np.zeros(size, np.float32)
    return np.array([found.get(text, blank) for text in texts], np.float32).reshape(-1, size)
