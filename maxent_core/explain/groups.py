"""Rows grouped by a column: by its values, or in bands if it holds many different numbers."""

from contextlib import suppress

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import Cure, InputError
from maxent_core.data.dataset import Dataset
from maxent_core.data.row_columns import quantities
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.cells.spelling import fold_case
from maxent_core.reading.kinds import guess_kind
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import Table

BLANK = "(blank)"
_BANDS = 4
# With no more different numbers than this, each is a group.
_FEW_NUMBERS = 10


def all_columns(rows: Dataset) -> pd.DataFrame:
    """The typed inputs, and beside them the cells of the columns that the model doesn't use."""
    return pd.concat([rows.inputs, rows.ignored], axis=1)


def column_to_group_by(rows: Dataset, name: str) -> pd.Series:
    cells = all_columns(rows).assign(**dict.fromkeys(rows.columns("label"), rows.labels))
    return cells[Table(rows.name, cells).require(name, "to group the results by", Cure("by"))]


def groups_of(rows: Dataset, name: str) -> dict[str, Ints]:
    """Positions by title. Numbers come in their order, and other values the commonest first."""
    cells = column_to_group_by(rows, name)
    column = str(cells.name)
    if cells.dtype.kind == "f":
        return _by_number(cells.to_numpy(), rows.readings.get(column, Reading()))
    cells = cells.astype("str").str.strip()
    if rows.roles.get(column) == "ignored" and guess_kind(cells) == "number":
        with suppress(InputError):  # then its cells serve as they are
            table = Table(rows.name, cells.to_frame())
            values, reading = quantities(table, column, DataOptions(), [], Cure("by"))
            if len(np.unique(values)) > _FEW_NUMBERS:
                return _by_number(values, reading)
    spellings = cells.value_counts().index
    usual = {fold_case(spelling): spelling for spelling in reversed(spellings)}
    titles = cells.map({one: usual[fold_case(one)] or BLANK for one in spellings}).to_numpy()
    found = pd.Series(titles).groupby(titles).indices
    return dict(sorted(found.items(), key=lambda group: -len(group[1])))


def _by_number(values: Floats, reading: Reading) -> dict[str, Ints]:
    def shown(value: float) -> str:
        return reading.show(value) if reading.holds in ("date", "time") else f"{value:.12g}"

    is_blank = np.isnan(values)
    tops = np.unique(values[~is_blank])
    if len(tops) > _FEW_NUMBERS:
        tops = _band_tops(values[~is_blank])
    bands, groups = np.searchsorted(tops, values), {}
    for band in range(len(tops)):
        rows = np.flatnonzero(bands == band)
        ends = dict.fromkeys(map(shown, (values[rows].min(), values[rows].max())))
        groups[" to ".join(ends)] = rows
    return groups | ({BLANK: np.flatnonzero(is_blank)} if is_blank.any() else {})


def _band_tops(values: Floats) -> Floats:
    """Each band takes its share of the rows that are left, so one common value takes only one."""
    left, tops = np.sort(values), []
    for bands in range(_BANDS, 0, -1):
        if len(left):
            tops.append(left[-(-len(left) // bands) - 1])
            left = left[left > tops[-1]]
    return np.array(tops)
