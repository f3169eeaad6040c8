"""Sentence vectors on disk, under a hash of the encoder, its recipe and the text."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple

import numpy as np

from maxent_core.base import paths, progress
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError
from maxent_core.features.encoder_recipe import Recipe
from maxent_core.features.onnx_encoder import Encoder

_MOST_KEPT = 400_000
_CHUNK = 1000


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


def cached_vectors(encoder: Encoder, recipe: Recipe, texts: Sequence[str], size: int) -> Floats:
    """A blank text gets zeros. No text is kept."""
    variant = json.dumps([encoder.digest, *astuple(recipe)])
    keys = {
        text: hashlib.sha256(f"{variant} {text}".encode()).digest()[:20]
        for text in texts
        if text.strip()
    }
    found = {}
    with _connection() as connection:
        for text, key in keys.items():
            if row := connection.execute(
                "SELECT vector FROM vectors WHERE key = ?", (key,)
            ).fetchone():
                found[text] = np.frombuffer(row[0], "<f4")
        # Texts of like length go together, and fill the encoder's batches.
        missing = sorted((text for text in keys if text not in found), key=len)
        for start in range(0, len(missing), _CHUNK):
            progress.report(f"Encoding texts: {start:,} of {len(missing):,}")
            chunk = missing[start : start + _CHUNK]
            found.update(zip(chunk, encoder.encode(chunk, recipe), strict=True))
            with connection:
                rows = [(keys[text], found[text].astype("<f4").tobytes()) for text in chunk]
                connection.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
                oldest = "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?"
                connection.execute(oldest, (_MOST_KEPT,))
    blank = np.zeros(size, np.float32)
    return np.array([found.get(text, blank) for text in texts]).reshape(-1, size)
