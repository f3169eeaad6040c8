"""Where the product's files are."""

import os
from pathlib import Path

import platformdirs

_NAME = "maxent-lab"


def app_folder() -> Path:
    """The folder with the dashboard and the samples: inside a wheel, or the checkout itself."""
    package = Path(__file__).parent.parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def data_folder() -> Path:
    return Path(os.environ.get("MAXENT_HOME") or platformdirs.user_data_dir(_NAME))


def cache_folder() -> Path:
    return Path(os.environ.get("MAXENT_CACHE") or platformdirs.user_cache_dir(_NAME))


def folder_named(name: str | Path) -> Path | None:
    """The whole path of a folder as someone typed it, or None if there is no such folder."""
    # Unlike pathlib's, these raise nothing for a name that is too long, or for an unknown ~user.
    path = os.path.abspath(os.path.expanduser(name))  # noqa: PTH100, PTH111
    return Path(path) if os.path.isdir(path) else None  # noqa: PTH112


def run_store() -> Path:
    return data_folder() / "runs.sqlite"
