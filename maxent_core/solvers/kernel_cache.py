"""Keep the compiled loops on disk, under a digest of all the solvers' source.

numba watches only a loop's own file, and would miss a change in the helpers that are inlined in it.
"""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from numba import config, njit

from maxent_core.base import paths


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a loop at its first call, unless its machine code is on disk."""
    chosen = config.CACHE_DIR
    folder = _cache_folder(Path(function.__code__.co_filename).parent, chosen)
    try:
        config.CACHE_DIR = str(folder or chosen)
        return njit(function, cache=folder is not None, nogil=True, error_model="numpy")
    finally:
        config.CACHE_DIR = chosen


@cache
def _cache_folder(sources: Path, chosen: str) -> Path | None:
    """The first that can be written: in NUMBA_CACHE_DIR, beside the source, or in our cache."""
    source = b"".join(file.read_bytes() for file in sorted(sources.glob("*.py")))
    name = f"numba-{hashlib.sha256(source).hexdigest()[:12]}"
    beside = sources / "__pycache__"
    # Only here: the other places may serve several installations.
    for outdated in set(beside.glob("numba-*")) - {beside / name}:
        shutil.rmtree(outdated, ignore_errors=True)
    for place in filter(None, (chosen, beside, paths.cache_folder())):
        with suppress(OSError):
            (folder := Path(str(place), name)).mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
            return folder
    return None
