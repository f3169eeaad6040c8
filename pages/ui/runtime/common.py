"""What is the same for every visitor: the files that the host offers, and fits of open data."""

import os
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from maxent_core.base.cache import LruCache
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import NAMED_SETS
from maxent_core.store.bookmarks import Upload
from maxent_core.store.runs import run_key
from maxent_core.training import Fit
from pages.ui.runtime.hosting import OFFER_VARIABLE

T = TypeVar("T")
_MOST_RESULTS = 2000
_MOST_BYTES = 500_000_000


def offered_files() -> dict[str, Upload]:
    """Return the host's data files by name."""
    return _read(os.environ.get(OFFER_VARIABLE, ""))


@cache
def _read(listed: str) -> dict[str, Upload]:
    paths = [Path(path) for path in listed.split(os.pathsep) if path]
    return {path.name: Upload(path.name, path.read_bytes()) for path in paths}


class _Slot:
    result: Any = None
    nbytes = 0


class CommonResults:
    """They are keyed on the rows' content, so only who has the same rows can get one."""

    def __init__(self) -> None:
        self._results = LruCache(_MOST_RESULTS, _MOST_BYTES)

    def once(self, dataset: Dataset, config: Config, kind: Hashable, compute: Callable[[], T]) -> T:
        """Return what any visitor has computed of this kind for this run, or else compute it.

        It holds no lock meanwhile, since one visitor's paused job must not hold up another's.
        """
        is_open_data = dataset.name in NAMED_SETS or dataset.name in offered_files()
        if not is_open_data or dataset.edited or config.files:
            return compute()
        slot = self._results.get((kind, dataset.name, run_key(dataset, config)), _Slot)
        if (result := slot.result) is None:
            result = compute()
            if not (isinstance(result, Fit) and result.report.stop == "stopped"):
                slot.result, slot.nbytes = result, getattr(result, "nbytes", 0)
        return result
