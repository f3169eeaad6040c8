"""Reports and data sets as JSON and compressed arrays, for the run store."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.array_file import read_array
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.options import Origin
from maxent_core.training import OracleReport, Point, Report
from maxent_core.training.evaluation import Metrics, Outcomes


def encode_report(report: Report) -> tuple[str, bytes]:
    plain: dict[str, Any] = {field.name: getattr(report, field.name) for field in fields(report)}
    plain |= {
        "config": report.config.to_dict(),
        "history": [asdict(point) for point in report.history],
        "oracle": report.oracle and asdict(report.oracle),
        "metrics": {split: asdict(metrics) for split, metrics in report.metrics.items()},
        "outcomes": list(report.outcomes),
    }
    arrays: dict[str, Any] = {
        f"{split}_{field.name}": getattr(outcomes, field.name)
        for split, outcomes in report.outcomes.items()
        for field in fields(outcomes)
    }
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    return json.dumps(plain), packed.getvalue()


def decode_report(text: str, packed: bytes) -> Report:
    plain = json.loads(text)
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        outcomes = {
            split: Outcomes(
                *(read_array(archive, f"{split}_{field.name}.npy") for field in fields(Outcomes))
            )
            for split in plain["outcomes"]
        }
    return Report(
        **plain
        | {
            "config": Config.from_dict(plain["config"]),
            "classes": tuple(plain["classes"]),
            "history": tuple(Point(**point) for point in plain["history"]),
            "oracle": plain["oracle"] and OracleReport(**plain["oracle"]),
            "metrics": {split: Metrics(**metrics) for split, metrics in plain["metrics"].items()},
            "outcomes": outcomes,
            "notices": tuple(plain["notices"]),
        }
    )


def encode_dataset(dataset: Dataset) -> bytes:
    plain = {
        "name": dataset.name,
        "roles": dataset.roles,
        "notices": dataset.notices,
        "origin": dataset.origin and asdict(dataset.origin),
        "row_numbers": dataset.inputs.index.tolist(),
        "inputs": {name: column.tolist() for name, column in dataset.inputs.items()},
        "labels": dataset.labels.tolist(),
        "split": dataset.split.tolist(),
        "groups": None if dataset.groups is None else dataset.groups.tolist(),
        "weights": None if dataset.weights is None else dataset.weights.tolist(),
    }
    return zlib.compress(json.dumps(plain).encode(), 1)


def decode_dataset(packed: bytes) -> Dataset:
    # What an imported file holds past the limit is cut off, and so refused as damaged.
    plain = json.loads(zlib.decompressobj().decompress(packed, 3 * limits.UNPACKED_BYTES.most))
    return Dataset(
        plain["name"],
        pd.DataFrame(plain["inputs"], index=plain["row_numbers"]),
        np.array(plain["labels"], dtype=object),
        np.array(plain["split"], dtype=object),
        plain["roles"],
        tuple(plain["notices"]),
        plain["groups"] and np.array(plain["groups"]),
        plain["weights"] and np.array(plain["weights"]),
        Origin.from_dict(plain["origin"]),
    )
