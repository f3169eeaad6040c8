"""Texts, arrays and DataFrames from Python, as typed feature columns."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from maxent_core.base.arrays import Floats, Objects
from maxent_core.base.errors import InputError, quoted
from maxent_core.base.notices import Notice
from maxent_core.data.columns import own_names, parse_numbers
from maxent_core.data.dataset import Inputs, take
from maxent_core.data.readings import Readings, doubtful_marks, settle_readings
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.cells.spelling import name_key, value_text
from maxent_core.reading.kinds import is_free_text, survey
from maxent_core.reading.names import TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.frames import in_pandas
from maxent_core.reading.table import Table

_NUMBER_TYPES = (Real, Decimal, np.bool_)


def is_flat(rows: Any) -> bool:
    if isinstance(rows, list | tuple):
        return all(map(pd.api.types.is_scalar, rows))
    return getattr(rows, "ndim", None) == 1 and not sparse.issparse(rows)


def is_texts(rows: Any) -> bool:
    """A flat list, array or Series with strings in it. A number among them is a text too."""
    return is_flat(rows) and any(isinstance(value, str) for value in rows)


def infer_columns(rows: Any) -> tuple[dict[str, str], Readings, list[Notice]]:
    """The roles and readings, and any notices. Every column is used: by its type, or its look."""
    if sparse.issparse(rows):
        return {}, {}, []
    if is_texts(rows):
        return {"text": "text"}, {}, []
    frame = _as_frame(rows)
    roles = {name: _role(frame[name]) for name in frame}
    numbers = [name for name, role in roles.items() if role == "number"]
    written = pd.DataFrame({c: _written(frame[c]) for c in numbers if not _is_numeric(frame[c])})
    with _without_options():
        settled = settle_readings(written, DataOptions(), "point", {})
    readings = {name: settled.get(name, Reading("number")) for name in numbers}
    return roles, readings, doubtful_marks(written, settled, DataOptions())


@dataclass(frozen=True, eq=False)
class Columns:
    """Inputs for blocks to read, without what pandas costs for each look at a column."""

    arrays: dict[str, Any]
    shape: tuple[int, int]

    def __getitem__(self, name: str) -> Any:
        return self.arrays[name]


def conform(rows: Any, roles: Mapping[str, str], readings: Readings) -> Inputs:
    """`rows` are texts, one text, one row as a mapping, an array, or a DataFrame of any kind."""
    if not roles:
        return _as_matrix(in_pandas(rows))
    columns = _needed_columns(rows, roles, readings)
    return pd.DataFrame({c: a if roles[c] == "number" else _series(a) for c, a in columns.items()})


def conformed_batches(
    rows: Any, roles: Mapping[str, str], readings: Readings, size: int
) -> tuple[int, Iterator[Inputs | Columns]]:
    """How many rows there are; and as `conform` gives them, `size` at a time to spare memory."""
    if not roles or "sparse" in roles.values():  # whose cells pandas reads
        inputs = conform(rows, roles, readings)
        return inputs.shape[0], batches(inputs, size)
    columns = _needed_columns(rows, roles, readings)
    total = len(next(iter(columns.values())))

    def batch(start: int) -> Columns:
        parts = ((name, array[start : start + size]) for name, array in columns.items())
        arrays = {name: a if roles[name] == "number" else _texts(a) for name, a in parts}
        return Columns(arrays, (min(size, total - start), len(arrays)))

    return total, map(batch, range(0, total, size))


def batches(inputs: Inputs, size: int) -> Iterator[Inputs]:
    total = inputs.shape[0]
    for start in range(0, total, size):
        yield take(inputs, np.arange(start, min(start + size, total)))


def _needed_columns(rows: Any, roles: Mapping[str, str], readings: Readings) -> dict[str, Any]:
    """An array for each. Numbers have been read, and all else is as it was given."""
    rows, names = in_pandas(rows), list(roles)
    rows = [rows] if isinstance(rows, str) or _is_one_row(rows) else rows
    if is_flat(rows) and (len(names) == 1 or is_texts(rows)):
        column = pd.Series(list(rows), dtype=object)
        rows = pd.DataFrame({names[0] if len(names) == 1 else "text": column})
    table = Table("the input", _as_frame(rows))
    # A model that was trained on an array knows its columns by position alone.
    if _are_positions(table.columns) or (
        _are_positions(names) and not set(names) & set(table.columns)
    ):
        table = replace(table, has_header=False)
    columns = (table.cells[own] for own in own_names(table, names, "that the model needs"))
    return {
        name: _numbers(column, name, readings.get(name, Reading()))
        if roles[name] == "number"
        else column.array
        for name, column in zip(names, columns, strict=True)
    }


def _is_one_row(rows: Any) -> bool:
    return isinstance(rows, Mapping) and any(map(pd.api.types.is_scalar, rows.values()))


def _are_positions(names: Any) -> bool:
    return all(name == str(n) for n, name in enumerate(names))


def _as_matrix(rows: Any) -> sparse.csr_array:
    try:
        matrix = sparse.csr_array(rows, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("This model takes a sparse matrix of numbers.") from error
    matrix = matrix.reshape(1, -1).tocsr() if matrix.ndim == 1 else matrix
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if not (is_finite := np.isfinite(matrix.data)).all():
        place = is_finite.argmin()
        row = np.searchsorted(matrix.indptr, place, "right") - 1
        raise InputError(
            f"The sparse matrix has {'NaN' if np.isnan(matrix.data[place]) else 'infinity'} in row "
            f"{row}, column {matrix.indices[place]}. Its values are used as they are, so each must "
            "be a finite number. For blanks, give an array or a DataFrame."
        )
    return matrix


def _as_frame(rows: Any) -> pd.DataFrame:
    frame = rows.toarray() if sparse.issparse(rows) else in_pandas(rows)
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(frame, dtype=object if isinstance(frame, list | tuple) else None)
    if frame.columns.dtype != "str" or frame.columns.hasnans:
        frame = frame.rename(columns=str)
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {quoted(repeated)}. Rename one.")
    return frame


def _is_numeric(column: pd.Series) -> bool:
    if column.dtype != object:
        return pd.api.types.is_numeric_dtype(column)
    types = set(map(type, column.dropna()))
    return bool(types) and all(issubclass(kind, _NUMBER_TYPES) for kind in types)


def _role(column: pd.Series) -> str:
    if (
        isinstance(column.dtype, pd.CategoricalDtype)
        or pd.api.types.infer_dtype(column) == "boolean"
    ):
        return "category"
    if _is_numeric(column) or column.dtype.kind in "Mm":
        return "number"
    if name_key(str(column.name)) in TEXT_NAMES:
        return "text"
    strings, found = _series(column.array), survey(_written(column))
    # Digits that someone keeps as strings are codes, such as postcodes.
    are_codes = found.values.str.isdecimal().all()
    if found.is_quantities and not are_codes and (found.fits.all() or found.holds != "number"):
        return "number"
    return "text" if is_free_text(strings) else "category"


def _texts(array: Any) -> Objects:
    return np.array([value_text(value).strip() for value in array.astype(object)], object)


def _series(array: Any) -> pd.Series:
    return pd.Series(_texts(array), dtype="str")


def _written(column: pd.Series) -> pd.Series:
    """As strings. A true number among them gets an exponent, so no decimal mark applies to it."""
    if column.dtype == object:
        column = column.map(
            lambda v: f"{float(v):.17e}" if isinstance(v, _NUMBER_TYPES) else v, na_action="ignore"
        )
    return _series(column.array)


def _numbers(column: pd.Series, name: str, reading: Reading) -> Floats:
    if _is_numeric(column):
        values = column.array.to_numpy(dtype=float, na_value=np.nan)
        if not np.isinf(values).any():
            return values
    reading = reading._replace(decimal=reading.decimal or "point")
    with _without_options():
        return parse_numbers(_written(column).rename(name), reading)


@contextmanager
def _without_options() -> Iterator[None]:
    """Word a question about dates for a caller who can give no `DataOptions`."""
    try:
        yield
    except InputError as error:
        if not error.cures or error.cures[0].name not in ("date_order", "last_year"):
            raise
        raise InputError(
            f"{error.message} Convert the column with pandas.to_datetime, or read the rows with "
            f"load_dataset, which has the option {error.cures[0].name}."
        ) from error
