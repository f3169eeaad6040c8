"""Encoders on Hugging Face, which is asked only for what is missing.

What was downloaded from one commit is a snapshot: a folder in the hub's cache, named after it.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from maxent_core.base import paths, progress
from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.base.writing import atomic_write
from maxent_core.features.encoder_files import (
    TOKENIZER_FILE,
    declared_in,
    lacks_files,
    network_in,
    weight_files,
)
from maxent_core.features.encoder_recipe import DECLARING_FILES, POOLING_FILE, Declarations

# Each may cost a download.
_MOST_COMMITS = 20


def snapshot(name: str, places: Sequence[str], commit: str | None) -> Path:
    """Without a commit, the one that is in use on this machine, or else the newest."""
    import huggingface_hub as hub

    with _asking(name):
        cached = hub.try_to_load_from_cache(name, TOKENIZER_FILE, revision=commit)
    network = network_in(Path(cached).parent, places) if isinstance(cached, str) else None
    if network and all(file.is_file() for file in weight_files(network)):
        return Path(str(cached)).parent
    # A list tells a file that is absent from one that is out of reach; a failed request does not.
    offered = _offered(name, commit)
    networks = [file for file in places if file in offered]
    if not networks or TOKENIZER_FILE not in offered:
        raise lacks_files(name, places)
    folder = _download(name, TOKENIZER_FILE, commit).parent
    # The network and its weights come last, since they mark the download as whole.
    if POOLING_FILE in offered:
        _download(name, POOLING_FILE, folder.name)
    for weights in weight_files(_download(name, networks[0], folder.name)):
        if (file := weights.relative_to(folder).as_posix()) in offered:
            _download(name, file, folder.name)
    return folder


def cached_commits(name: str, places: Sequence[str]) -> list[str]:
    """The commits whose network is on this machine."""
    from huggingface_hub import constants

    # The documented layout of the cache. `scan_cache_dir` would go through every other model too.
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")
    return sorted(folder.name for folder in snapshots.glob("*") if network_in(folder, places))


def recent_commits(name: str) -> list[str]:
    """The newest comes first."""
    import huggingface_hub as hub

    with _asking(name):
        return [commit.commit_id for commit in hub.HfApi().list_repo_commits(name)[:_MOST_COMMITS]]


def declared_at(name: str, commit: str) -> Declarations:
    """The hub's cache may hold any part of a repository, so we keep a copy that is whole."""
    copy = paths.cache_folder() / "encoders" / f"{commit}.json"
    with suppress(OSError, ValueError):
        return json.loads(copy.read_bytes())
    with TemporaryDirectory() as scratch:
        for file in sorted(_offered(name, commit).intersection(DECLARING_FILES)):
            _download(name, file, commit, scratch)
        declared = declared_in(Path(scratch))
    with suppress(OSError, InputError):  # without the copy, the hub is asked again
        copy.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(copy) as written:
            written.write(json.dumps(declared).encode())
    return declared


def _offered(name: str, commit: str | None) -> set[str]:
    import huggingface_hub as hub

    with _asking(name):
        return set(hub.HfApi().list_repo_files(name, revision=commit))


def _download(name: str, file: str, commit: str | None, into: str | None = None) -> Path:
    import huggingface_hub as hub

    progress.report(f"Downloading {file} of the encoder {name}")
    with _asking(name, file):
        return Path(hub.hf_hub_download(name, file, revision=commit, local_dir=into))


@contextmanager
def _asking(name: str, file: str | None = None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub lets the errors of its several transports through
        fault = _fault(error, file)
        raise InputError(f"The encoder {quoted(name, 200)} {fault}", Cure("encoder")) from error


def _fault(error: Exception, file: str | None) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "is gated. Accept its terms on its Hugging Face page, and log in with hf auth login."
    if isinstance(error, errors.HFValidationError | errors.RepositoryNotFoundError):
        return "is neither a folder nor a model that Hugging Face lets you read. Check the name."
    if isinstance(error, errors.RevisionNotFoundError):
        return "is no longer on Hugging Face as it was in training. Train again."
    # A download hides the hub's answer behind "not in the cache".
    answers = (e for e in (error, error.__cause__) if isinstance(e, errors.HfHubHTTPError))
    status = next((answer.response.status_code for answer in answers), 0)
    if status in (401, 403):
        return (
            f"was refused by Hugging Face, or by a proxy on the way (HTTP {status}). Check that "
            "your token and your network allow it, or name a folder that holds it."
        )
    if status == 429 or status >= 500:
        return f"can't be fetched while Hugging Face is busy (HTTP {status}). Try again later."
    if file:
        return (
            f"lacks {file}, whose download did not finish. Check the connection and the free disk "
            "space, and try again."
        )
    return (
        "is not wholly on this machine, and Hugging Face can't be reached. Connect and try again, "
        "or name a folder that holds it."
    )
