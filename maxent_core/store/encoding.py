"""Reports and data sets as JSON and compressed arrays, for the run store."""

import io
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.array_file import read_array
from maxent_core.base.errors import InputError
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset, Edited
from maxent_core.data.readings import recalled_readings
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.folds import Draw
from maxent_core.evaluation.scored import Metrics, Scored
from maxent_core.priors.base import KeywordNote, OracleReport
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.options import Origin
from maxent_core.stats.sampling import Sampling
from maxent_core.store.runs import Run, key_parts
from maxent_core.training import Point, Report


@contextmanager
def decoding() -> Iterator[None]:
    """Around the reading of a stored value, since only there does an error mean damage."""
    try:
        yield
    except InputError:
        raise
    except (zlib.error, zipfile.BadZipFile, ValueError, LookupError, TypeError) as error:
        raise sqlite3.DatabaseError(f"a stored value can't be read: {error}") from error


def encode_report(report: Report) -> tuple[str, bytes]:
    """The parts are stored under their attributes' names, which are public and so never change."""
    plain = {
        "config": report.config.to_dict(),
        "fingerprint": report.fingerprint,
        "classes": report.classes,
        "weight_count": report.weight_count,
        "solver": report.solver,
        "stop": report.stop,
        "stop_reason": report.stop_reason,
        "passes": report.passes,
        "kept_step": report.kept_step,
        "objective": report.objective,
        "history": [asdict(point) for point in report.history],
        "oracle": report.oracle and asdict(report.oracle),
        "metrics": {split: asdict(metrics) for split, metrics in report.metrics.items()},
        "scored": list(report.scored),
        "seconds": report.seconds,
        "notices": [notice.to_dict() for notice in report.notices],
        "variances": report.variances,
        "against": {name: asdict(own) for name, own in report.against.items()},
        "keywords": [asdict(note) for note in report.keywords],
        "readings": _encode_readings(report.readings),
    }
    arrays = {
        f"{split}_{part}": array
        for split, scored in report.scored.items()
        for part, array in _scored_arrays(scored).items()
    }
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    return json.dumps(plain), packed.getvalue()


@decoding()
def decode_run(row: sqlite3.Row) -> Run:
    draw, report = Draw(**json.loads(row["draw"])), decode_report(row["report"], row["outcomes"])
    data, pool = key_parts(row["data"])
    return Run(row["id"], row["name"], row["created"], data, row["data_name"], draw, report, pool)


def decode_report(text: str, packed: bytes) -> Report:
    plain = json.loads(text)
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        classes = tuple(plain["classes"])
        scored = {split: read_scored(archive, split, classes) for split in plain["scored"]}
    return Report(
        **plain
        | {
            "config": Config.from_dict(plain["config"]),
            "classes": classes,
            "history": tuple(Point(**point) for point in plain["history"]),
            "oracle": plain["oracle"] and OracleReport(**plain["oracle"]),
            "metrics": {
                split: Metrics(**own | {"interval": tuple(own["interval"])})
                for split, own in plain["metrics"].items()
            },
            "scored": scored,
            "notices": tuple(map(Notice.from_dict, plain["notices"])),
            "variances": tuple(plain.get("variances", ())),
            "against": {name: Comparison(**own) for name, own in plain["against"].items()},
            "keywords": tuple(KeywordNote(**note) for note in plain.get("keywords", ())),
            "readings": _decode_readings(plain),
        }
    )


def _scored_arrays(scored: Scored) -> dict[str, Any]:
    arrays: dict[str, Any] = {
        "labels": scored.labels,
        "predicted": scored.decisions,
        "losses": scored.losses,
    }
    arrays |= {"positions": scored.positions, "abstains": scored.abstains}
    groups = {} if scored.sampling.groups is None else {"groups": scored.sampling.groups}
    return arrays | groups | {"weights": scored.sampling.weights}


def read_scored(archive: zipfile.ZipFile, split: str, classes: tuple[str, ...]) -> Scored:
    """Runs of the first two versions have only the first three arrays."""

    def read(part: str, absent: Any = None) -> Any:
        name = f"{split}_{part}.npy"
        return read_array(archive, name) if name in archive.namelist() else absent

    rows = len(labels := read("labels"))
    sampling = Sampling(read("weights", np.ones(rows)), read("groups"))
    positions, abstains = read("positions", np.arange(rows)), read("abstains", np.zeros(rows, bool))
    return Scored(classes, labels, read("predicted"), read("losses"), sampling, positions, abstains)


def _encode_readings(readings: dict[str, Reading]) -> dict[str, Any]:
    return {name: reading.to_dict() for name, reading in readings.items()}


def _decode_readings(plain: dict[str, Any]) -> dict[str, Reading]:
    return {name: Reading.from_dict(kept) for name, kept in plain.get("readings", {}).items()}


def encode_dataset(dataset: Dataset) -> bytes:
    return pack(plain_dataset(dataset))


@decoding()
def decode_dataset(packed: bytes) -> Dataset:
    return dataset_of(unpack(packed))


def pack(plain: dict[str, Any]) -> bytes:
    return zlib.compress(json.dumps(plain).encode(), 1)


def unpack(packed: bytes) -> dict[str, Any]:
    # What an imported file holds past the limit is cut off, and so refused as damaged.
    return json.loads(zlib.decompressobj().decompress(packed, 3 * limits.UNPACKED_BYTES.most))


def plain_dataset(dataset: Dataset) -> dict[str, Any]:
    return {
        "name": dataset.name,
        "roles": dataset.roles,
        "notices": [notice.to_dict() for notice in dataset.notices],
        "origin": dataset.origin and asdict(dataset.origin),
        "readings": _encode_readings(dataset.readings),
        "row_numbers": dataset.inputs.index.tolist(),
        "inputs": {name: column.tolist() for name, column in dataset.inputs.items()},
        "unlabelled": dataset.unlabelled,
        "labels": dataset.labels.tolist(),
        "split": dataset.split.tolist(),
        "groups": None if dataset.groups is None else dataset.groups.tolist(),
        # The first two versions had only this kind of weight.
        "weights": None if dataset.counts is None else dataset.counts.tolist(),
        "relative_weights": None if dataset.weights is None else dataset.weights.tolist(),
        "is_grouped": dataset.is_grouped,
        "label_sets": None if dataset.label_sets is None else dataset.label_sets.tolist(),
        "edited": dataset.edited and asdict(dataset.edited),
        "off_topic": dataset.labelled_off_topic and plain_dataset(dataset.labelled_off_topic),
    }


def dataset_of(plain: dict[str, Any]) -> Dataset:
    origin = Origin.from_dict(plain["origin"])
    inputs = pd.DataFrame(plain["inputs"], index=plain["row_numbers"])
    if not len(inputs):  # no value shows a column's type then
        inputs = inputs.astype(
            {c: float if plain["roles"][c] == "number" else "str" for c in inputs}
        )
    off_topic = plain.get("off_topic") and dataset_of(plain["off_topic"])
    return Dataset(
        plain["name"],
        inputs,
        np.array(plain["labels"], dtype=object),
        np.array(plain["split"], dtype=object),
        plain["roles"],
        tuple(map(Notice.from_dict, plain["notices"])),
        None if plain["groups"] is None else np.array(plain["groups"], int),
        None if plain.get("relative_weights") is None else np.array(plain["relative_weights"]),
        None if plain["weights"] is None else np.array(plain["weights"]),
        is_grouped=plain.get("is_grouped", bool(origin and origin.options.group)),
        origin=origin,
        readings=_decode_readings(plain) or recalled_readings(plain["roles"], origin),
        label_sets=plain.get("label_sets") and np.fromiter(map(tuple, plain["label_sets"]), object),
        labelled_off_topic=off_topic,
        off_topic=off_topic and off_topic.inputs[off_topic.split != "train"],
        unlabelled=tuple(plain.get("unlabelled", ())),
        edited=plain.get("edited") and Edited(**plain["edited"]),
    )
