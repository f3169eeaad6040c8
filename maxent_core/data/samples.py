"""The small data sets that come with the product."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from maxent_core.base import paths
from maxent_core.data.dataset import Dataset
from maxent_core.data.public import UCI_LICENCE
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import read_table
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table

_MODEL_WRITTEN = "Model-written and model-labelled for MaxEnt Lab"
_GENERATED = "Generated for MaxEnt Lab"
_OWN_TERMS = "Part of MaxEnt Lab"


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    credit: str
    licence: str = _OWN_TERMS


SAMPLES = {
    "call_routing": Sample(
        "Call routing",
        "What callers want from an internet provider, in 12 intents.",
        _MODEL_WRITTEN,
    ),
    "reviews": Sample("Reviews", "Short positive and negative reviews.", _MODEL_WRITTEN),
    "known_curves": Sample(
        "Known curves", "Four numbers whose true effects are known.", _GENERATED
    ),
    "moons": Sample("Moons", "Two interlocking arcs in the plane.", _GENERATED),
    "rings": Sample("Rings", "One class around another, which no straight line parts.", _GENERATED),
    "quadrants": Sample("Quadrants", "Two numbers that matter only together.", _GENERATED),
    "tickets": Sample(
        "Tickets",
        "Which calls are urgent, from text, numbers and a category.",
        "Model-written sentences; the other columns and the labels are generated",
    ),
    "wine": Sample(
        "Wine",
        "Three cultivars, from 13 chemical measurements.",
        "M. Forina et al., PARVUS; donated by Stefan Aeberhard; bundled with scikit-learn",
        UCI_LICENCE,
    ),
    "breast_cancer": Sample(
        "Breast cancer",
        "Malignant or benign, from 30 measurements of cell nuclei.",
        "William Wolberg, Nick Street and Olvi Mangasarian (1995); bundled with scikit-learn",
        UCI_LICENCE,
    ),
}


def sample_table(name: str) -> Table:
    content: bytes | Path = paths.app_folder() / "sample_data" / f"{name}.csv"
    if name in ("wine", "breast_cancer"):
        from sklearn import datasets  # slow to import

        bundled = getattr(datasets, f"load_{name}")(as_frame=True)
        frame = bundled.data.assign(label=bundled.target_names[bundled.target])
        content = frame.to_csv(index=False).encode()
    return read_table(Source(name, content), DataOptions())


def true_curve(dataset: Dataset, column: str) -> pd.DataFrame | None:
    """For a generated sample, the column's true contribution to each class's score, by value."""
    if dataset.name != "known_curves" or dataset.columns("label") != ["label"]:
        return None
    truth = pd.read_csv(paths.app_folder() / "sample_data" / "known_curves_truth.csv")
    return truth[truth["column"] == column].drop(columns="column").set_index("value")
