"""Type the cells of every row. Loading a data set types only those of the labelled rows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import InputError
from maxent_core.data.columns import aligned, feature_cells, holds_fractions, typed
from maxent_core.data.dataset import FEATURE_ROLES, SPLITS
from maxent_core.data.readings import Readings, for_held_out, settle_readings
from maxent_core.reading.cells.reading import Reading, UnreadableCellError
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import Table, cells_in


def with_training_names(tables: Mapping[str, Table], roles: Mapping[str, str]) -> dict[str, Table]:
    """Give dev and test files just the features and the label, named as in the training file."""
    first = tables["train"]
    used = [column for column, role in roles.items() if role in (*FEATURE_ROLES, "label")]

    def renamed(table: Table) -> Table:
        same_layout = not table.has_header and len(table.columns) == len(first.columns)
        return replace(table, cells=aligned(table, first.columns if same_layout else used, ""))

    return {part: renamed(t) if part in SPLITS[1:] else t for part, t in tables.items()}


def typed_rows(
    tables: Mapping[str, Table], roles: Mapping[str, str], options: DataOptions
) -> tuple[pd.DataFrame, Readings, Mask]:
    """Return the inputs of all files, their readings, and the rows with an unreadable number."""
    frames: list[pd.DataFrame] = []
    readings: Readings = {}
    faults = []
    for table in tables.values():
        features = [column for column, role in roles.items() if role in FEATURE_ROLES]
        cells = feature_cells(aligned(table, features, ""), roles, table)
        numbers = cells[[name for name in cells if roles[name] == "number"]]
        if frames:
            own = for_held_out(readings, numbers, options, table.decimal)
        else:
            settled = settle_readings(numbers, options, table.decimal, table.date_orders)
            readings = own = {
                name: reading._replace(has_fractions=holds_fractions(numbers[name], table))
                for name, reading in settled.items()
            }
        is_faulty = np.zeros(len(cells), bool)
        try:
            frames.append(typed(cells, own, table))
        except InputError:
            for name, reading in own.items():
                is_unreadable = _unreadable(cells[name], reading)
                cells[name] = cells[name].mask(is_unreadable, "")
                is_faulty |= is_unreadable
            frames.append(typed(cells, own, table))
        faults.append(is_faulty)
    return pd.concat(frames), readings, np.concatenate(faults)


def quantities_of(tables: Mapping[str, Table], column: str, options: DataOptions) -> Floats:
    """Return a column's numbers: NaN where a file lacks it, or a cell is blank or unreadable."""
    cells = pd.DataFrame({column: cells_in(tables.values(), column)}, dtype="str")
    whole = {"train": replace(tables["train"], cells=cells, has_header=True)}
    return typed_rows(whole, {column: "number"}, options)[0][column].to_numpy(float)


def _unreadable(cells: pd.Series, reading: Reading) -> Mask:
    readable = []
    for cell in cells.unique():
        with suppress(UnreadableCellError):
            reading.parse(cell)
            readable.append(cell)
    return ~cells.isin(readable).to_numpy()
