"""The rows over which effects and importances are averaged, each counted by its weight."""

from dataclasses import replace
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Dataset
from maxent_core.model import Model

# The label of rows that were given without one.
NO_LABEL = ""


def background(model: Model, rows: Any, weights: Floats | None = None) -> Dataset:
    """Return the model's training rows, from a data set or from a table with its rows' `weights`.

    A data set without training rows stands for them whole. Rows that weigh nothing are left out.
    """
    if isinstance(rows, Dataset):
        is_whole = model.is_refitted or not len(rows.rows("train"))
        rows = rows if is_whole else rows.part("train")
        data = replace(rows, split=np.full(len(rows), "train", object)).a_row_per_label()
        data = replace(data, inputs=model.inputs(data.inputs), label_sets=None)
    else:
        inputs = model.inputs(rows)
        labels, split = (np.full(inputs.shape[0], each, object) for each in (NO_LABEL, "train"))
        data = Dataset("rows", inputs, labels, split, model.features.roles)
    counts = data.row_weights if weights is None else np.asarray(weights, float)
    if counts.shape != (len(data),) or not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError(f"Give a weight of 0 or more for each of the {len(data):,} rows.")
    if not counts.any():
        raise InputError("There are no rows to average over. Give the model's training rows.")
    data = replace(data, counts=counts, weights=None)
    return data if counts.all() else data.subset(np.flatnonzero(counts))


def thinned(rows: Dataset, most: int) -> Dataset:
    """Draw at most so many rows, in proportion to their weights, whose sum stays the same.

    A row of weight 3 is drawn just as three copies of it would be.
    """
    ends = np.cumsum(rows.row_weights)
    if max(len(rows), ends[-1]) <= most:
        return rows
    step = ends[-1] / most
    marks = (np.arange(most) + np.random.default_rng(0).random(most)) * step
    drawn, times = np.unique(ends[:-1].searchsorted(marks, "right"), return_counts=True)
    return replace(rows.subset(drawn), counts=times * step, weights=None)


def whole_rows(weights: Floats) -> Ints:
    """Round sums of weights to numbers of rows, of which any weight at all makes one."""
    return np.maximum(np.rint(weights), weights > 0).astype(int)
