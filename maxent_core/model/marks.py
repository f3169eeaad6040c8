"""Marks of a model's training rows, by which it knows them again among rows that are to judge it.

A row's mark is a hash of its cells, as a number from 0 to 1. Only the lowest marks are kept. They
are a random sample of the rows, and the same rows are drawn from any other data.
"""

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Inputs

_MOST = 5000
# Separate samples share a few rows too: short texts, or rows of a few categories.
_USUAL_OVERLAP = 0.1


def marks_of(inputs: Inputs, columns: list[str]) -> Floats:
    """One for each row of a table. A sparse matrix has none."""
    if not (columns and isinstance(inputs, pd.DataFrame)):
        return np.zeros(0)
    return pd.util.hash_pandas_object(inputs[columns], index=False).to_numpy() / 2.0**64


def lowest(*marks: Floats) -> Floats:
    return np.unique(np.concatenate(marks))[:_MOST]


def overlap_notice(model: str, kept: Floats, marks: Floats, rows: str) -> str | None:
    """If the model, which kept these marks, was trained on many of the rows that judge it."""
    is_sample = len(kept) == _MOST
    checked = marks[marks <= kept[-1]] if is_sample else marks
    distinct, counts = np.unique(checked, return_counts=True)
    is_seen = np.isin(distinct, kept)
    # A row that is here several times is a common one, which any sample would have.
    if (is_seen & (counts == 1)).sum() <= _USUAL_OVERLAP * len(checked):
        return None
    seen = int(counts[is_seen].sum())
    some = f"about {seen / len(checked):.0%}" if is_sample else f"{seen:,}"
    return (
        f"{model} was trained on {some} of the {len(marks):,} {rows}, or on rows just like them, "
        "which may flatter the figures."
    )
