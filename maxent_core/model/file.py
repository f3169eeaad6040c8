"""The model file: a zip of `model.json` and NumPy arrays. Nothing in it is ever executed."""

import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base import limits
from maxent_core.base.array_file import read_array
from maxent_core.base.errors import InputError, quoted
from maxent_core.base.paths import atomic_write
from maxent_core.config import Config
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.data.options import Origin
from maxent_core.features.feature_map import BLOCK_KINDS, FeatureMap
from maxent_core.model.classifier import Model

FORMAT = "maxent-model"
VERSION = 1
_MANIFEST = "model.json"
# What zipfile, json, NumPy and our constructors raise when a file is not what it should be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
)


def save_model(model: Model, path: str | Path) -> None:
    with atomic_write(path) as file:
        write_model(model, file)


def write_model(model: Model, file: IO[bytes]) -> None:
    arrays: dict[str, np.ndarray] = {}

    def stored(name: str, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        arrays[f"{name}.npy"] = value
        return {"array": f"{name}.npy"}

    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "classes": model.classes,
        "config": model.config.to_dict(),
        "temperature": model.temperature,
        "origin": model.origin and asdict(model.origin),
        "roles": model.features.roles,
        "bias": model.features.bias,
        "weights": stored("weights", model.weights),
        "prior_mean": stored("prior_mean", model.prior_mean),
        "blocks": [
            {"kind": block.kind}
            | {f.name: stored(f"block{n}_{f.name}", getattr(block, f.name)) for f in fields(block)}
            for n, block in enumerate(model.features.blocks)
        ],
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
        for name, array in arrays.items():
            # Weights hardly compress, and trying would take longer than the training.
            entry = zipfile.ZipInfo(name) if name == "weights.npy" else name
            with archive.open(entry, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def is_model_file(path: str | Path) -> bool:
    """By its outside alone; it may still be damaged."""
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
    return False


def load_model(path: str | Path) -> Model:
    name = quoted(Path(path).name)
    if not Path(path).is_file():
        raise InputError(f"There is no model file {quoted(path, 200)}. Make one with maxent train.")
    try:
        with zipfile.ZipFile(path) as archive:
            limits.MODEL_BYTES.check(sum(e.file_size for e in archive.infolist()), name)
            limits.UNPACKED_BYTES.check(archive.getinfo(_MANIFEST).file_size, name)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError("another format")
            if manifest["version"] <= VERSION:
                return _checked(_build(manifest, archive))
    except _DAMAGE as error:
        cause = f" ({error})" if isinstance(error, InputError) else ""
        raise InputError(
            f"{name} is damaged, or is not a MaxEnt Lab model file{cause}. "
            "Check the name, copy it again, or make a new one with maxent train --out."
        ) from error
    raise InputError(f"{name} was saved by a newer MaxEnt Lab. Upgrade to open it.")


def _build(manifest: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    def restored(value: Any) -> Any:
        if not isinstance(value, dict):
            return tuple(value) if isinstance(value, list) else value
        array = read_array(archive, value["array"])
        if array.dtype.kind != "f" or not np.isfinite(array).all():
            raise ValueError("not an array of finite numbers")
        return array

    blocks = tuple(
        BLOCK_KINDS[block.pop("kind")](**{name: restored(value) for name, value in block.items()})
        for block in manifest["blocks"]
    )
    return Model(
        FeatureMap(manifest["roles"], blocks, float(manifest["bias"])),
        tuple(manifest["classes"]),
        restored(manifest["weights"]),
        Config.from_dict(manifest["config"]),
        restored(manifest["prior_mean"]),
        float(manifest["temperature"]),
        Origin.from_dict(manifest["origin"]),
    )


def _checked(model: Model) -> Model:
    """Refuse now what would otherwise fail at the first prediction."""
    features = model.features
    shapes = {a.shape for a in (model.weights, model.prior_mean) if a is not None}
    if not (
        shapes == {(features.width, len(model.classes))}
        and all(isinstance(label, str) for label in model.classes)
        and set(features.roles.values()) <= set(FEATURE_ROLES)
        and model.temperature > 0
    ):
        raise ValueError("parts that don't fit together")
    if any(block.kind == "encoder" for block in features.blocks):
        return model  # a trial would download the encoder
    row = {name: [0.0 if role == "number" else "1:1"] for name, role in features.roles.items()}
    trial = model.predict(pd.DataFrame(row) if row else csr_array((1, features.width - 1)))
    if not np.isfinite(trial.probabilities).all():
        raise ValueError("probabilities that are not numbers")
    return model
