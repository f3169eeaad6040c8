"""Find and load an encoder: the one that a name stands for, or the one that trained a model."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

from maxent_core.base import paths
from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.features import encoder_files, encoder_hub, onnx_encoder
from maxent_core.features.onnx_encoder import Encoder

# These libraries report on their use unless told not to, and read this as they are imported.
_NO_TELEMETRY = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_XET_TELEMETRY_ENABLED": "0",
}

# A folder, or a commit on the hub, or None for the commit that is in use on this machine.
Source = Path | str | None

_allowed: set[str] = set()
# Where the search for a name and a digest ended, so that each prediction need not repeat it.
_found: dict[tuple[str, str], Source] = {}


def allow_only(*names: str) -> None:
    """For a shared server, whose visitors must not name its folders or make it download things."""
    _allowed.update(names)


def load_encoder(name: str, is_quantised: bool) -> Encoder:
    """Return the encoder in the folder of this name, or else the one on the hub."""
    _prepare(name)
    if folder := paths.folder_named(name):
        return _load(name, is_quantised, folder)
    if encoder_files.is_path(name):
        raise _no_folder(name)
    return _load(name, is_quantised, None)


def trained_encoder(name: str, is_quantised: bool, commit: str | None, digest: str) -> Encoder:
    """Return the encoder with this digest, wherever its folder or the hub's branch has moved."""
    _prepare(name)
    faults: list[InputError] = []
    encoder = None
    known = [_found[name, digest]] if (name, digest) in _found else []
    try:
        for source in chain(known, _sources(name, is_quantised, commit)):
            try:
                encoder = _load(name, is_quantised, source)
            except InputError as error:
                if encoder is None or source == commit:  # not of a commit that was only a guess
                    faults.append(error)
                continue
            if digest in (encoder.digest, encoder.format_2_digest):
                _found[name, digest] = source
                return encoder
    except InputError as error:  # no more sources can be listed
        faults.append(error)
    if faults:
        raise faults[0]
    raise InputError(
        f"The encoder {quoted(name, 200)} is not the one that it was trained with: its files have "
        "changed. Restore them, or train again."
    )


def _sources(name: str, is_quantised: bool, commit: str | None) -> Iterator[Source]:
    """Where a model's encoder may be, the likeliest first."""
    yield from (folders := encoder_files.folders_like(name))
    if folders and not commit:
        return
    if encoder_files.is_path(name):
        raise _no_folder(name)
    if _allowed:  # a visitor's model file must not choose what is downloaded
        yield None
        return
    cached = encoder_hub.cached_commits(name, encoder_files.network_places(is_quantised))
    yield from sorted(cached, key=lambda found: found != commit)
    if commit:
        yield commit
    yield None  # a commit may be gone while its files live on
    if not commit:  # file formats 1 and 2 store none
        yield from encoder_hub.recent_commits(name)


def _prepare(name: str) -> None:
    if _allowed and name not in _allowed:
        raise InputError(
            f"This server offers only the encoder {' or '.join(sorted(_allowed))}.", Cure("encoder")
        )
    if not onnx_encoder.is_installed():
        raise InputError(onnx_encoder.HOW_TO_INSTALL)
    for variable, value in _NO_TELEMETRY.items():
        os.environ.setdefault(variable, value)


def _no_folder(name: str) -> InputError:
    return InputError(
        f"The encoder's folder {quoted(name, 200)} is not there. Check the name, or put it back.",
        Cure("encoder"),
    )


def _load(name: str, is_quantised: bool, source: Source) -> Encoder:
    if isinstance(source, Path):
        return _loaded(str(source), source, is_quantised, None)
    folder = _snapshot(name, is_quantised, source)
    return _loaded(name, folder, is_quantised, folder.name)


@lru_cache(maxsize=32)
def _snapshot(name: str, is_quantised: bool, commit: str | None) -> Path:
    with onnx_encoder.running(name):
        return encoder_hub.snapshot(name, encoder_files.network_places(is_quantised), commit)


_loaded = lru_cache(maxsize=2)(Encoder)
