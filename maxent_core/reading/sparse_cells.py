"""A sparse column: each cell lists index:value entries, as LIBSVM does."""

import io

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError, quoted

_CELL = r"(\d{1,15}:[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?( |$))*"


def parse_sparse_cells(cells: pd.Series) -> tuple[Ints, Ints, Floats]:
    """The row, the index and the value of every entry."""
    if not (valid := cells.str.fullmatch(_CELL)).all():
        raise InputError(
            f"Row {valid.idxmin()} has {quoted(cells[~valid].iloc[0])} where index:value entries, "
            "such as 3:0.5 17:1, are expected."
        )
    counts = cells.str.count(":").to_numpy()
    if not counts.any():
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    lines = io.StringIO("\n".join(cells.tolist()).replace(" ", "\n"))
    indices, values = np.loadtxt(lines, delimiter=":", ndmin=2).T
    rows = np.repeat(np.arange(len(cells)), counts)
    if (infinite := np.isinf(values)).any():
        row = cells.index[rows[infinite.argmax()]]
        raise InputError(f"Row {row} has a value that is too large for a number. Correct it.")
    return rows, indices.astype(np.int64), values
