"""The model file: a zip of `model.json` and NumPy arrays. Nothing in it is ever executed."""

import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base import limits
from maxent_core.base.array_file import read_array
from maxent_core.base.errors import InputError, quoted
from maxent_core.base.writing import atomic_write
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.features.terms import Scaling
from maxent_core.model.classifier import Model, as_model
from maxent_core.model.fields import MIGRATIONS, VERSION, model_fields, model_from

FORMAT = "maxent-model"
_MANIFEST = "model.json"
# What zipfile, json, NumPy and our constructors raise when a file is not what it should be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
)


def save_model(model: Model | Any, path: str | Path) -> None:
    """Write a model to a file. It holds no pickle, and later releases will read it.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    path : str or Path
        Where to write it. A file that is there is replaced, but only once the new one is whole.

    Examples
    --------
    >>> from maxent_core import load_dataset, save_model, train
    >>> save_model(train(load_dataset("moons")).model, "moons.maxent")
    """
    model = as_model(model)
    with atomic_write(path) as file:
        write_model(model, file)


def write_model(model: Model, file: IO[bytes]) -> None:
    arrays: dict[str, np.ndarray] = {}

    def set_aside(array: np.ndarray) -> dict[str, str]:
        name = "weights.npy" if array is model.weights else f"array{len(arrays)}.npy"
        arrays[name] = array
        return {"array": name}

    manifest = {"format": FORMAT, "version": VERSION, **model_fields(model)}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, default=set_aside))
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
    """Read a model file. Nothing in it is executed.

    Parameters
    ----------
    path : str or Path
        A file from `save_model`, `MaxEntClassifier.save` or `maxent train --out`.

    Returns
    -------
    Model
        It predicts just as the model that was saved.

    Examples
    --------
    >>> from maxent_core import MaxEntClassifier, load_model
    >>> MaxEntClassifier().fit(["good", "bad"], ["yes", "no"]).save("tiny.maxent")
    >>> load_model("tiny.maxent").classes
    ('no', 'yes')
    """
    if not Path(path).is_file():
        raise InputError(f"There is no model file {quoted(path, 200)}. Make one with maxent train.")
    return read_model(path, Path(path).name)


def read_model(file: str | Path | IO[bytes], name: str) -> Model:
    name = quoted(name)
    try:
        with zipfile.ZipFile(file) as archive:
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
    def with_arrays(value: Any) -> Any:
        if isinstance(value, list) and value and not isinstance(value[0], str):
            return [with_arrays(item) for item in value]
        if not isinstance(value, dict):
            return value
        # A column may be called "array" too, but no role ends so.
        if value.keys() != {"array"} or not str(value["array"]).endswith(".npy"):
            return {key: with_arrays(item) for key, item in value.items()}
        array = read_array(archive, value["array"])
        if array.dtype.kind != "f" or not np.isfinite(array).all():
            raise ValueError("not an array of finite numbers")
        return array

    fields = with_arrays(manifest)
    for version in range(manifest["version"], VERSION):
        MIGRATIONS[version](fields)
    return model_from(fields)


def _checked(model: Model) -> Model:
    """Refuse now what would otherwise fail at the first prediction."""
    features = model.features
    shapes = {a.shape for a in (model.weights, model.prior_mean) if a is not None}
    means = (model.term_means.scores, model.term_means.prior) if model.term_means else ()
    profile = model.term_means and model.term_means.profile
    if not (
        shapes == {(features.width, len(model.classes))}
        and all(a is None or a.shape == (len(features.blocks), len(model.classes)) for a in means)
        and (not profile or profile.suits(features, len(model.classes)))
        and all(isinstance(label, str) for label in model.labels)
        and (model.off_topic is None or model.off_topic.weights.shape == (features.width,))
        and set(features.roles.values()) <= set(FEATURE_ROLES)
        and model.temperature > 0
        and model.rule  # which refuses a threshold beside more than two classes
        and (model.scales is None or Scaling(features, model.scales).width > 0)
    ):
        raise ValueError("parts that don't fit together")
    if any(block.kind == "encoder" for block in features.blocks):
        return model  # a trial would download the encoder
    row = {name: [0.0 if role == "number" else "1:1"] for name, role in features.roles.items()}
    trial = model.predict(pd.DataFrame(row) if row else csr_array((1, features.width - 1)))
    if not np.isfinite(trial.probabilities).all():
        raise ValueError("probabilities that are not numbers")
    return model
