"""LIBSVM and SVMlight: a label, then index:value entries. An absent index means zero."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import quoted
from maxent_core.reading.options import DataOptions
from maxent_core.reading.source import Source
from maxent_core.reading.sparse_cells import parse_sparse_cells
from maxent_core.reading.table import SEVERAL, Table, cell_text, make_cells, two_way

# With more indices than this, they stay one sparse column rather than becoming a curve each.
_MOST_COLUMNS = 200
_SPARSE_COLUMN = "features"
_LINE = re.compile(r"[+-]?[\d.][-+\d.,eE]*(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)*+\s*(#.*)?")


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
            entries = " ".join(word for word in words if not word.startswith("qid:"))
            rows[number] = [entries, label.replace(",", SEVERAL)]
    cells = make_cells(name, [_SPARSE_COLUMN, "label"], list(rows.values()), rows)
    entries = cells[_SPARSE_COLUMN]
    row_of, indices, values = parse_sparse_cells(entries)

    def column(wanted: str) -> pd.Series | None:
        """A model may need an index that this file never mentions, or the entries as they are."""
        if not wanted.isdecimal():
            return entries if wanted == _SPARSE_COLUMN else None
        dense, own = np.zeros(len(entries)), indices == int(wanted)
        dense[row_of[own]] = values[own]
        return pd.Series(map(cell_text, dense.tolist()), entries.index, "str")

    table = Table(
        name, cells, {_SPARSE_COLUMN: "sparse"}, labels_are_numbers=True, implied_column=column
    )
    short = np.unique(values[(np.abs(values) < 1000) & (np.round(values, 3) == values)])
    table = replace(table, stored_numbers=two_way(map(cell_text, short.tolist())))
    used = np.unique(indices)
    if len(used) > _MOST_COLUMNS or len(used) * len(entries) > limits.TABLE_CELLS.most:
        return table
    columns = {str(index): column(str(index)) for index in used}
    dense = pd.DataFrame(columns | {"label": cells["label"]})
    return replace(table, cells=dense, declared_roles=dict.fromkeys(columns, "number"))
