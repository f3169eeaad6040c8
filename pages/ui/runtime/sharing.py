"""One server for many visitors: a private and capped workspace for each."""

import hashlib
import logging
import os
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from maxent_core.base import limits
from maxent_core.base.errors import InputError
from maxent_core.config import given
from maxent_core.features import encoder_loading, onnx_encoder, vector_cache
from maxent_core.store.database import Database
from maxent_core.store.kept_models import KeptModels
from maxent_core.store.labels import LabelLog
from pages.ui.runtime.common import CommonResults
from pages.ui.runtime.jobs import Queue
from pages.ui.runtime.workspace import STORE_NAME, Caps, Workspace

CAPS = Caps(disk_bytes=100_000_000, memory_bytes=300_000_000, workers=1)
# A workspace without labels is deleted after so many days of the server's running without a visit.
IDLE_DAYS = 180
# An idle workspace leaves memory long before it leaves the disk.
_RESIDENT_SECONDS = 30 * 60
_MOST_RESIDENT = 60
_SWEEP_SECONDS = 60
# With less free disk than this, new work is refused. What is left is for labels.
_RESERVE_BYTES = 500_000_000
TERMS = (
    f"This workspace is private to this browser, and holds up to {CAPS.disk_bytes // 10**6} MB. "
    f"If you label rows here, it is kept. Otherwise it is deleted after {IDLE_DAYS} days without "
    "a visit."
)


def restrict_process() -> None:
    """Enforced in the core, so that no setting, address or imported run can get around it."""
    limits.tighten_for_sharing()
    given.forbid_paths()
    encoder_loading.allow_only(onnx_encoder.USUAL_ENCODER)
    vector_cache.keep_in_memory_only()


class Workspaces:
    """A workspace's folder is dated by its last visit, and their parent by the last sweep."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queue = Queue(os.cpu_count() or 1)
        self._common = CommonResults()
        self._resident: dict[str, Workspace] = {}
        self._lock = threading.RLock()
        folder.mkdir(parents=True, exist_ok=True)

    def visit(self, token: str) -> Workspace:
        # Only a hash reaches the disk and messages, so neither gives the token away.
        name = hashlib.sha256(token.encode()).hexdigest()[:32]
        folder = self._folder / name
        with self._lock:
            if name not in self._resident:
                self._discount_downtime()
                if not folder.exists():
                    self.require_disk()
                self._make_room_in_memory()
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._resident[name] = Workspace(
                    folder, self._queue, CAPS, self.require_disk, self._common
                )
            os.utime(folder)
            return self._resident[name]

    def require_disk(self) -> None:
        """Raise InputError if the disk is full even without the kept models."""
        if not self._free_disk():
            raise InputError(
                "This server's disk is full, so it takes no new data or runs. Nothing has been "
                "lost, and labels are still saved. Ask its host to make room."
            )

    def expire(self) -> None:
        with self._lock:
            self._discount_downtime()
            for folder in self._stored():
                idle = _idle_seconds(folder)
                if idle > _RESIDENT_SECONDS and folder.name in self._resident:
                    self._resident.pop(folder.name).close()
                if idle > IDLE_DAYS * 24 * 3600:
                    _retire(folder)
            self._free_disk()
        vector_cache.forget_unused(_RESIDENT_SECONDS)

    def expire_for_ever(self) -> None:
        while True:
            try:
                self.expire()
            except OSError:
                logging.getLogger(__name__).exception("The workspaces could not be swept")
            time.sleep(_SWEEP_SECONDS)

    def _stored(self) -> list[Path]:
        """List the workspaces' folders, the idlest first."""
        folders = (folder for folder in self._folder.iterdir() if folder.is_dir())
        return sorted(folders, key=_idle_seconds, reverse=True)

    def _discount_downtime(self) -> None:
        """Nobody can visit a server that is stopped or asleep, so that time is not idleness."""
        now, downtime = time.time(), _idle_seconds(self._folder)
        if downtime > 2 * _SWEEP_SECONDS:
            for folder in self._stored():
                os.utime(folder, (now, min(folder.stat().st_mtime + downtime, now)))
        os.utime(self._folder)

    def _make_room_in_memory(self) -> None:
        if len(self._resident) < _MOST_RESIDENT:
            return
        idlest = max((space.folder for space in self._resident.values()), key=_idle_seconds)
        if _idle_seconds(idlest) <= 60:
            raise InputError("This server has as many visitors as it can hold. Try again later.")
        self._resident.pop(idlest.name).close()

    def _free_disk(self) -> bool:
        """Drop kept models, the idlest visitor's first, until there is room. Say if there is."""

        def has_room() -> bool:
            return shutil.disk_usage(self._folder).free >= _RESERVE_BYTES

        with self._lock:
            for folder in () if has_room() else self._stored():
                _drop_models(folder)
                if has_room():
                    break
        return has_room()


def _idle_seconds(folder: Path) -> float:
    return time.time() - folder.stat().st_mtime


def _drop_models(folder: Path) -> None:
    KeptModels(folder / STORE_NAME).keep_only(())


def _retire(folder: Path) -> None:
    """Delete a workspace, unless it may hold labels. They are of no use without their files."""
    with suppress(InputError):  # a store that is damaged, or of a newer release, may hold some
        if not LabelLog(Database(folder / STORE_NAME)).books():
            shutil.rmtree(folder, ignore_errors=True)
            return
    _drop_models(folder)
    os.utime(folder)  # so that it is not opened again at every sweep
