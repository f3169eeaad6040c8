"""From cells to typed feature columns, the same way for training and for prediction."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.reading.cells.numbers import PLAIN_NUMBER
from maxent_core.reading.cells.reading import Reading, UnreadableCellError
from maxent_core.reading.stacking import by_column, by_shape
from maxent_core.reading.table import Table

_SIMPLE = {
    "point": PLAIN_NUMBER,
    "comma": r"[+-]?\d+(,\d+)?",
    "either": r"[+-]?\d+([.,]\d+)?",
    None: r"[+-]?\d+",
}
_ADVICE = {
    "decimal": ("Say which the decimal mark is.", ("point", "comma")),
    "date_order": ("Say which comes first.", ("dmy", "mdy")),
}


def aligned(table: Table, names: list[str], purpose: str, *cures: Cure) -> pd.DataFrame:
    """The named columns of another file, which may order or capitalise them differently."""
    if table.implied_column:
        implied = {name: table.implied_column(name) for name in names if not table.find(name)}
        present = {name: cells for name, cells in implied.items() if cells is not None}
        table = replace(table, cells=table.cells.join(pd.DataFrame(present)))
    return table.cells[own_names(table, names, purpose, *cures)].set_axis(names, axis=1)


def own_names(table: Table, names: list[str], purpose: str, *cures: Cure) -> list[str]:
    """What `table` calls these columns."""
    if table.has_header:
        return [table.require(name, purpose, *cures) for name in names]
    if set(names) <= set(table.columns):
        return names
    if len(table.columns) == len(names):
        return table.columns
    raise InputError(
        f"{quoted(table.name)} has no header, and {counted(len(table.columns), 'column')} where "
        f"{counted(len(names), 'is', 'are')} needed: {quoted_listing(names, 20)}. Add a header row."
    )


def feature_cells(cells: pd.DataFrame, roles: Mapping[str, str], table: Table) -> pd.DataFrame:
    """The feature columns, trimmed. A number stored as 1.234 becomes 1.2340, which is clear."""
    names = [name for name, role in roles.items() if role in FEATURE_ROLES]
    numbers = [name for name in names if roles[name] == "number" and table.stored_numbers]
    stored = list(table.stored_numbers)

    def clear(own: pd.Series) -> pd.Series:
        own = own.str.strip()
        return own.mask(own.isin(stored), own + "0")

    columns = dict(by_column(cells[names].items(), lambda own: own.str.strip()))
    columns |= dict(by_column(cells[numbers].items(), clear))
    return pd.DataFrame(columns, index=cells.index)


def holds_fractions(column: pd.Series, table: Table) -> bool:
    """Whether these `feature_cells` are a workbook's percentages, which it stores as fractions."""
    if not table.stored_percents:
        return False
    filled, percents = column[column.str.contains(r"\d")], table.stored_percents
    is_stored = filled.isin(percents) | filled.str.removesuffix("0").isin(percents)
    return bool(len(filled) and is_stored.all())


def typed(cells: pd.DataFrame, readings: Mapping[str, Reading], table: Table) -> pd.DataFrame:
    """`cells` are `feature_cells` of `table`, and `readings` has every number column."""
    columns = dict(cells.items())
    simple: dict[str, Floats] = {}
    for pattern in set(map(_simple_pattern, readings.values())):
        alike = [(c, columns[c]) for c in readings if _simple_pattern(readings[c]) == pattern]
        simple |= dict(by_column(alike, partial(_simple_numbers, pattern)))
    for name, reading in readings.items():
        is_in_percent = "%" in reading.units and holds_fractions(columns[name], table)
        values = _with_others(simple.pop(name), columns[name], reading)
        columns[name] = values * (100 if is_in_percent else 1)
    return pd.DataFrame(columns, index=cells.index)


def parse_numbers(cells: pd.Series, reading: Reading) -> Floats:
    """`reading.parse` of every cell; but the simplest, which are most, are converted at once."""
    return _with_others(_simple_numbers(_simple_pattern(reading), cells), cells, reading)


def _simple_pattern(reading: Reading) -> str | None:
    return _SIMPLE[reading.decimal] if reading.holds in ("number", "unknown") else None


def _simple_numbers(pattern: str | None, cells: pd.Series) -> Floats:
    """Infinity where the cell is not blank, and yet to be read."""
    values = np.where(cells == "", np.nan, np.inf)
    if pattern:
        is_simple = by_shape(lambda own: own.str.fullmatch(pattern), cells)
        simple = cells if is_simple.all() else cells[is_simple]
        values[is_simple] = _floats(simple.str.replace(",", ".") if "," in pattern else simple)
    return values


def _floats(cells: pd.Series) -> Floats:
    try:
        return np.asarray(pa.array(cells.array).cast(pa.float64()))
    except pa.ArrowInvalid:  # some versions refuse a plus sign, or a number out of range
        return cells.astype(float).to_numpy()


def _with_others(values: Floats, cells: pd.Series, reading: Reading) -> Floats:
    if not (is_other := np.isinf(values)).any():
        return values
    codes, distinct = pd.factorize(cells[is_other])
    parsed, faults = np.zeros(len(distinct)), {}
    for n, text in enumerate(distinct.tolist()):
        try:
            parsed[n] = reading.parse(text)
        except UnreadableCellError as error:
            faults[text] = error.with_traceback(None)
    if faults:
        raise _refusal(cells[cells.isin(list(faults))], next(iter(faults.values())))
    values[is_other] = parsed[codes]
    return values


def _refusal(bad: pd.Series, error: UnreadableCellError) -> InputError:
    fault = (
        f"Column {quoted(bad.name)} has {quoted(bad.iloc[0])} in row {bad.index[0]}, "
        f"which {error} ({counted(len(bad), 'such row')})."
    )
    if error.option:
        advice, values = _ADVICE[error.option]
        return InputError(f"{fault} {advice}", *(Cure(error.option, value) for value in values))
    return InputError(
        f"{fault} Correct or empty the cell, or train with the column in another role.",
        Cure("category"),
        Cure("ignore"),
    )
