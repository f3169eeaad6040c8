"""Where the product's files are, and how it writes them."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from maxent_core.base.errors import InputError

_NAME = "maxent-lab"


def app_folder() -> Path:
    """The folder with the dashboard and the samples: inside a wheel, or the checkout itself."""
    package = Path(__file__).parent.parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def data_folder() -> Path:
    return Path(os.environ.get("MAXENT_HOME") or platformdirs.user_data_dir(_NAME))


def cache_folder() -> Path:
    return Path(os.environ.get("MAXENT_CACHE") or platformdirs.user_cache_dir(_NAME))


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Replace `path` in one step, so that a crash leaves the old file or the whole new one."""
    path = Path(path)
    draft = path.parent / f".maxent-{secrets.token_hex(8)}.tmp"
    try:
        with draft.open("xb") as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(path)
            finally:
                file.close()
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from error
