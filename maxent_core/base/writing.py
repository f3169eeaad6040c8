"""Write a file so that a crash leaves the old one or the whole new one."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from maxent_core.base.errors import InputError

_DRAFT = ".maxent-{}.tmp"


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, then put it in its place in one step.

    As with a plain `open`, a file keeps its permissions, and a symbolic link leads to the file.
    """
    try:
        old = None
        with suppress(FileNotFoundError):
            old = Path(path).stat()
        # A pipe or a device has no contents to protect, and must not become a file.
        is_file = old is None or stat.S_ISREG(old.st_mode)
        with _replacing(Path(path).resolve(), old) if is_file else Path(path).open("wb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from error


@contextmanager
def _replacing(path: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    _remove_abandoned_drafts(path.parent)
    # Whoever opens a draft can go on reading it, so it is private until it has the old permissions.
    draft, file = _new_draft(path.parent, 0o600 if old else 0o666)
    try:
        if old:
            _copy_permissions(old, file)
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


def _copy_permissions(old: os.stat_result, file: BinaryIO) -> None:
    if sys.platform != "win32":
        mode = old.st_mode & 0o777
        try:
            os.fchown(file.fileno(), -1, old.st_gid)
        except OSError:  # what the old group was allowed is not for ours
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
        with suppress(OSError):  # some drives have no permissions
            os.fchmod(file.fileno(), mode)
        with suppress(OSError):  # only root may give a file away
            os.fchown(file.fileno(), old.st_uid, -1)


def _new_draft(folder: Path, mode: int) -> tuple[Path, BinaryIO]:
    while True:
        draft = folder / _DRAFT.format(secrets.token_hex(8))
        file = open(draft, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115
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
