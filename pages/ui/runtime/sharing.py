"""One server for many visitors: a private, capped and expiring workspace for each."""

import hashlib
import os
import shutil
import threading
import time
from pathlib import Path

from maxent_core.base import limits
from maxent_core.base.errors import InputError
from maxent_core.config import given
from maxent_core.features import encoder_loading, onnx_encoder
from pages.ui.runtime.hosting import SHARED_DISK_BYTES
from pages.ui.runtime.jobs import Queue
from pages.ui.runtime.workspace import Caps, Workspace

CAPS = Caps(disk_bytes=SHARED_DISK_BYTES, memory_bytes=300_000_000, workers=1)
IDLE_HOURS = 24
# An idle workspace leaves memory long before it leaves the disk.
_RESIDENT_SECONDS = 30 * 60
_MOST_RESIDENT = 60
_MOST_STORED = 500
TERMS = (
    "This workspace is private to this browser. It holds up to "
    f"{CAPS.disk_bytes // 10**6} MB, and is deleted after {IDLE_HOURS} hours without a visit: "
    "export the runs that you want to keep."
)


def restrict_process() -> None:
    """Enforced in the core, so that no setting, address or imported run can get around it."""
    limits.tighten_for_sharing()
    given.forbid_paths()
    encoder_loading.allow_only(onnx_encoder.USUAL_ENCODER)


class Workspaces:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queue = Queue(os.cpu_count() or 1)
        self._resident: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def visit(self, token: str) -> Workspace:
        # Only a hash reaches the disk and messages, so neither gives the token away.
        name = hashlib.sha256(token.encode()).hexdigest()[:32]
        folder = self._folder / name
        with self._lock:
            if name not in self._resident:
                self._make_room(folder)
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._resident[name] = Workspace(folder, self._queue, CAPS)
            os.utime(folder)
            return self._resident[name]

    def _idle_seconds(self, name: str) -> float:
        return time.time() - (self._folder / name).stat().st_mtime

    def _make_room(self, folder: Path) -> None:
        is_disk_full = not folder.exists() and len(list(self._folder.glob("*"))) >= _MOST_STORED
        if len(self._resident) >= _MOST_RESIDENT and not is_disk_full:
            idlest = max(self._resident, key=self._idle_seconds)
            if self._idle_seconds(idlest) > 60:
                self._resident.pop(idlest).close()
        if len(self._resident) >= _MOST_RESIDENT or is_disk_full:
            raise InputError("This server has as many visitors as it can hold. Try again later.")

    def expire(self) -> None:
        with self._lock:
            for folder in self._folder.glob("*"):
                idle = self._idle_seconds(folder.name)
                if idle > _RESIDENT_SECONDS and folder.name in self._resident:
                    self._resident.pop(folder.name).close()
                if idle > IDLE_HOURS * 3600:
                    shutil.rmtree(folder, ignore_errors=True)

    def expire_for_ever(self) -> None:
        while True:
            self.expire()
            time.sleep(60)
