"""LIBSVM and SVMlight: a label, then index:value pairs. An absent index means zero."""

import re

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import quoted
from maxent_core.data.labels import SEVERAL
from maxent_core.data.options import DataOptions
from maxent_core.data.source import Source
from maxent_core.data.sparse_cells import parse_sparse_cells
from maxent_core.data.table import Table, cell_text, make_cells

# With more indices than this, they stay one sparse column rather than becoming a curve each.
_MOST_COLUMNS = 200
_PAIRS = "features"
_LINE = re.compile(r"[+-]?[\d.,]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)*+\s*(#.*)?")


def recognises(source: Source, start: str) -> bool:
    lines = [line for line in start.splitlines()[:20] if line.strip() and line[0] != "#"]
    whole = lines[:-1] or lines  # the last may be cut off
    looks_so = any(":" in line for line in whole) and all(map(_LINE.fullmatch, whole))
    return looks_so or source.suffix in (".libsvm", ".svm", ".svmlight")


def read(source: Source, options: DataOptions) -> Table:
    name = source.name
    limits.ROWS.check(source.filled_lines(), f"The file {quoted(name)}")
    rows = {}
    for number, line in enumerate(source.lines(options.encoding), 1):
        if words := line.partition("#")[0].split():
            label = "" if ":" in words[0] else words.pop(0)
            pairs = " ".join(word for word in words if not word.startswith("qid:"))
            rows[number] = [pairs, label.replace(",", SEVERAL)]
    cells = make_cells(name, [_PAIRS, "label"], list(rows.values()), rows)
    pairs = cells[_PAIRS]
    row_of, indices, values = parse_sparse_cells(pairs)

    def column(wanted: str) -> pd.Series | None:
        """A model may need an index that this file never mentions, or the pairs as they are."""
        if not wanted.isdecimal():
            return pairs if wanted == _PAIRS else None
        dense, own = np.zeros(len(pairs)), indices == int(wanted)
        dense[row_of[own]] = values[own]
        return pd.Series(map(cell_text, dense.tolist()), pairs.index, "str")

    used = np.unique(indices)
    if len(used) > _MOST_COLUMNS or len(used) * len(pairs) > limits.TABLE_CELLS.most:
        return Table(name, cells, {_PAIRS: "sparse"}, implied_column=column)
    columns = {str(index): column(str(index)) for index in used}
    roles = dict.fromkeys(columns, "number")
    return Table(
        name, pd.DataFrame(columns | {"label": cells["label"]}), roles, implied_column=column
    )
