"""From cells to typed feature columns, the same way for training and for prediction."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.data.cells.numbers import PLAIN_NUMBER
from maxent_core.data.cells.reading import Reading, UnreadableCellError
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.data.table import Table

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
    columns = {c: cells[c].str.strip() for c, role in roles.items() if role in FEATURE_ROLES}
    if table.stored_numbers:
        for name in (name for name, role in roles.items() if role == "number"):
            column = columns[name]
            columns[name] = column.mask(column.isin(table.stored_numbers), column + "0")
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
    for name, reading in readings.items():
        is_in_percent = "%" in reading.units and holds_fractions(cells[name], table)
        columns[name] = parse_numbers(cells[name], reading) * (100 if is_in_percent else 1)
    return pd.DataFrame(columns, index=cells.index)


def parse_numbers(cells: pd.Series, reading: Reading) -> Floats:
    """`reading.parse` of every cell; but the simplest, which are most, are converted at once."""
    values = np.full(len(cells), np.nan)
    if reading.holds in ("number", "unknown"):
        is_simple = cells.str.fullmatch(_SIMPLE[reading.decimal]).to_numpy()
        values[is_simple] = cells[is_simple].str.replace(",", ".").astype(float)
    is_other = ~np.isfinite(values)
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
