"""Write a file so that a crash leaves the old one or the whole new one."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from maxent_core.base.errors import InputError

_DRAFT = ".maxent-{}.tmp"


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, then put it in its place in one step."""
    path = Path(path)
    try:
        _remove_abandoned_drafts(path.parent)
        draft, file = _new_draft(path.parent)
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # which renames no open file
                file.close()
            draft.replace(path)
        finally:
            with suppress(OSError):  # a full disk, which has been reported already
                file.close()
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from error


def _new_draft(folder: Path) -> tuple[Path, BinaryIO]:
    while True:
        draft = folder / _DRAFT.format(secrets.token_hex(8))
        file = draft.open("xb")
        with suppress(OSError):  # some network drives have no locks
            _lock(file, wait=True)
        if draft.exists():  # until it was locked, another writer could take it for abandoned
            return draft, file
        file.close()


def _remove_abandoned_drafts(folder: Path) -> None:
    """A writer locks its draft, and the system lifts the lock if the writer is killed."""
    for draft in folder.glob(_DRAFT.format("?" * 16)):
        with suppress(OSError):
            if sys.platform == "win32":  # which deletes no open file
                draft.unlink()
                continue
            with draft.open("rb") as file:
                _lock(file, wait=False)
                draft.unlink()


def _lock(file: BinaryIO, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
