"""An encoder's files: in a folder, or on Hugging Face, which is asked only for what is missing."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from maxent_core.base import paths, progress
from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.base.writing import atomic_write
from maxent_core.features.encoder_recipe import DECLARING_FILES, POOLING_FILE, Declarations

TOKENIZER_FILE = "tokenizer.json"
# The places where a network may lie, with its full weights or with quantised ones.
FULL = ("onnx/model.onnx", "model.onnx")
QUANTISED = ("onnx/model_quantized.onnx",)


def network_in(folder: Path, places: Sequence[str]) -> Path | None:
    return next((folder / file for file in places if (folder / file).is_file()), None)


def encoder_folder(name: str, places: Sequence[str] = FULL) -> Path:
    """What is downloaded stays in use, so a model keeps the encoder that it was trained with."""
    if Path(name).is_dir():
        return Path(name)
    import huggingface_hub as hub

    with _asking_the_hub(name):
        cached = hub.try_to_load_from_cache(name, TOKENIZER_FILE)
    if isinstance(cached, str) and network_in(Path(cached).parent, places):
        return Path(cached).parent
    # A list tells a file that is absent from one that is out of reach; a failed request does not.
    offered = _offered(name)
    networks = [file for file in places if file in offered]
    if not networks or TOKENIZER_FILE not in offered:
        raise lacks_files(name, places)
    folder = _download(name, TOKENIZER_FILE).parent
    # The network comes last, since it marks the download as whole.
    for file in (POOLING_FILE, networks[0]):
        if file in offered:
            _download(name, file, folder.name)
    return folder


def lacks_files(name: str, places: Sequence[str]) -> InputError:
    return InputError(
        f"The encoder {quoted(name, 200)} needs {TOKENIZER_FILE} and "
        f"{' or '.join(places)}. Choose one that is exported to ONNX.",
        Cure("encoder"),
    )


def declared_in(folder: Path, files: Iterable[str] = DECLARING_FILES) -> Declarations:
    return {
        file: json.loads((folder / file).read_bytes())
        for file in files
        if (folder / file).is_file()
    }


def all_declared(name: str, folder: Path) -> Declarations:
    """The hub's cache may hold any part of a repository, so we keep a copy that is whole."""
    if Path(name).is_dir():
        return declared_in(folder)
    commit = folder.name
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


def _offered(name: str, commit: str | None = None) -> set[str]:
    import huggingface_hub as hub

    with _asking_the_hub(name):
        return set(hub.HfApi().list_repo_files(name, revision=commit))


def _download(name: str, file: str, commit: str | None = None, into: str | None = None) -> Path:
    import huggingface_hub as hub

    progress.report(f"Downloading {file} of the encoder {name}")
    try:
        return Path(hub.hf_hub_download(name, file, revision=commit, local_dir=into))
    except Exception as error:  # the hub lets the errors of its several transports through
        raise InputError(
            f"The download of {file} for the encoder {quoted(name, 200)} did not finish. "
            "Check the connection and the free disk space, and try again."
        ) from error


@contextmanager
def _asking_the_hub(name: str) -> Iterator[None]:
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        yield
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"The encoder {quoted(name, 200)} is neither a folder nor a model that Hugging Face "
            "lets you read. Check the name.",
            Cure("encoder"),
        ) from error
    except Exception as error:  # as in a download
        raise InputError(
            f"The encoder {quoted(name, 200)} is not wholly on this machine, and Hugging Face "
            "can't be reached. Connect and try again, or name a folder that holds it.",
            Cure("encoder"),
        ) from error
