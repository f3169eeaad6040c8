"""The latest models, in a folder beside the run store. Any of them can be trained again."""

import json
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from maxent_core.base.errors import InputError
from maxent_core.model.file import read_model, write_model
from maxent_core.store.encoding import decode_report, decoding, encode_report
from maxent_core.store.runs import digest
from maxent_core.training import Fit

MOST_BYTES = 500_000_000
_MOST_MODELS = 100
_SUFFIX = ".maxent"
# A kept model is a model file with these further members.
_STAMP, _REPORT, _OUTCOMES, _NOTES = "stamp", "report.json", "outcomes.npz", "notes/"


@cache
def _code_digest() -> str:
    """Other code may train another model, and a checkout changes without a new version number."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return digest([zlib.crc32(file.read_bytes()) for file in files])


def _stamp(key: str) -> bytes:
    return f"{key} {_code_digest()}".encode()


class KeptModels:
    """By `run_key`. Nothing here fails: what can't be written or read is simply not kept."""

    def __init__(self, store: Path, shared_bytes: int = 0) -> None:
        """`shared_bytes` is a cap on the store and the models together. The store comes first."""
        self.folder = store.with_name(f"{store.stem}-models")
        self._store, self._shared_bytes = store, shared_bytes

    @property
    def disk_bytes(self) -> int:
        return sum(status.st_size for _, status in self._files())

    def put(self, key: str, fit: Fit) -> None:
        path = self._path(key)
        with suppress(OSError):
            if fit.nbytes > self._room():
                return
            self.folder.mkdir(exist_ok=True)
            report, outcomes = encode_report(fit.report)
            notes = self._notes(key)  # the same model may be put again, with its curves
            # Not an atomic write, which waits for the disk: the zip's checksums show a torn one.
            try:
                with path.open("w+b") as file:
                    write_model(fit.model, file)
                    with zipfile.ZipFile(file, "a") as archive:
                        for name, note in notes.items():
                            archive.writestr(name, note, zipfile.ZIP_DEFLATED, 1)
                        archive.writestr(_REPORT, report)
                        archive.writestr(_OUTCOMES, outcomes)
                        archive.writestr(_STAMP, _stamp(key))
            except OSError:
                path.unlink()  # on a full disk, the runs need the room
        self.trim()

    def get(self, key: str) -> Fit | None:
        """Its settings hold only references to the files that they name."""
        path = self._path(key)
        with suppress(OSError, InputError, sqlite3.DatabaseError), decoding():
            model = read_model(path, path.name)
            with zipfile.ZipFile(path) as archive:
                if archive.read(_STAMP) == _stamp(key):
                    report = decode_report(archive.read(_REPORT).decode(), archive.read(_OUTCOMES))
                    os.utime(path)
                    return Fit(model, report)
        return None

    def note(self, key: str, name: str) -> Any:
        """What `add_note` was given, or None."""
        return json.loads(self._notes(key).get(_NOTES + name, b"null"))

    def _notes(self, key: str) -> dict[str, bytes]:
        with (
            suppress(OSError, sqlite3.DatabaseError),
            decoding(),
            zipfile.ZipFile(self._path(key)) as archive,
        ):
            if archive.read(_STAMP) == _stamp(key):
                return {n: archive.read(n) for n in archive.namelist() if n.startswith(_NOTES)}
        return {}

    def add_note(self, key: str, name: str, value: Any) -> None:
        """Keep as JSON what was slow to work out about a model, for as long as the model."""
        with (
            suppress(OSError, sqlite3.DatabaseError),
            decoding(),
            self._path(key).open("r+b") as file,
            zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            if _NOTES + name not in archive.namelist():
                archive.writestr(_NOTES + name, json.dumps(value))
        self.trim()

    def keep_only(self, keys: Collection[str]) -> None:
        for path, _ in self._files():
            if path.stem not in keys:
                _remove(path)

    def trim(self) -> None:
        """Those that were used longest ago go first."""
        with suppress(OSError):
            room, kept = self._room(), 0
            for path, status in sorted(self._files(), key=lambda file: -file[1].st_mtime_ns):
                if status.st_size <= room and kept < _MOST_MODELS:
                    room, kept = room - status.st_size, kept + 1
                else:
                    _remove(path)

    def _room(self) -> int:
        if not self._shared_bytes:
            return MOST_BYTES
        return min(self._shared_bytes - self._store.stat().st_size, MOST_BYTES)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}{_SUFFIX}"

    def _files(self) -> list[tuple[Path, os.stat_result]]:
        files = []
        for path in self.folder.glob(f"*{_SUFFIX}"):
            with suppress(OSError):  # another thread or process has just removed it
                files.append((path, path.stat()))
        return files


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
