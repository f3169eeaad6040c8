"""Texts, arrays and DataFrames from Python, as typed feature columns."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from maxent_core.base.errors import InputError, quoted
from maxent_core.data.cells.reading import Reading
from maxent_core.data.cells.spelling import name_key, value_text
from maxent_core.data.columns import aligned, parse_numbers
from maxent_core.data.dataset import Inputs
from maxent_core.data.kinds import is_free_text, survey
from maxent_core.data.names import TEXT_NAMES
from maxent_core.data.options import DataOptions
from maxent_core.data.readers.frames import in_pandas
from maxent_core.data.readings import Readings, doubtful_marks, settle_readings
from maxent_core.data.table import Table

_NUMBER_TYPES = (Real, Decimal, np.bool_)


def is_flat(rows: Any) -> bool:
    if isinstance(rows, list | tuple):
        return all(map(pd.api.types.is_scalar, rows))
    return getattr(rows, "ndim", None) == 1 and not sparse.issparse(rows)


def is_texts(rows: Any) -> bool:
    """A flat list, array or Series with strings in it. A number among them is a text too."""
    return is_flat(rows) and any(isinstance(value, str) for value in rows)


def infer_columns(rows: Any) -> tuple[dict[str, str], Readings, list[str]]:
    """The roles and readings, and any notices. Every column is used: by its type, or its look."""
    if sparse.issparse(rows):
        return {}, {}, []
    if is_texts(rows):
        return {"text": "text"}, {}, []
    frame = _as_frame(rows)
    roles = {name: _role(frame[name]) for name in frame}
    numbers = [name for name, role in roles.items() if role == "number"]
    written = pd.DataFrame({c: _written(frame[c]) for c in numbers if not _is_numeric(frame[c])})
    settled = settle_readings(written, DataOptions(), "point", {})
    readings = {name: settled.get(name, Reading("number")) for name in numbers}
    return roles, readings, doubtful_marks(written, settled, DataOptions())


def conform(rows: Any, roles: Mapping[str, str], readings: Readings) -> Inputs:
    """`rows` are texts, one text, one row as a mapping, an array, or a DataFrame of any kind."""
    rows = in_pandas(rows)
    if not roles:
        return _as_matrix(rows)
    names = list(roles)
    rows = [rows] if isinstance(rows, str) or _is_one_row(rows) else rows
    if is_flat(rows) and (len(names) == 1 or is_texts(rows)):
        column = pd.Series(list(rows), dtype=object)
        rows = pd.DataFrame({names[0] if len(names) == 1 else "text": column})
    frame = _as_frame(rows)
    # A model that was trained on an array knows its columns by position alone.
    is_by_position = _are_positions(frame.columns) or (
        _are_positions(names) and not set(names) & set(frame.columns)
    )
    table = Table("the input", frame, has_header=not is_by_position)
    cells = aligned(table, names, "that the model needs")
    return pd.DataFrame(
        {
            name: _numbers(cells[name], readings.get(name, Reading()))
            if role == "number"
            else _strings(cells[name])
            for name, role in roles.items()
        }
    )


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
    rows = rows.toarray() if sparse.issparse(rows) else in_pandas(rows)
    frame = pd.DataFrame(rows, dtype=object if isinstance(rows, list | tuple) else None)
    frame = frame.rename(columns=str).reset_index(drop=True)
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
    strings, found = _strings(column), survey(_written(column))
    # Digits that someone keeps as strings are codes, such as postcodes.
    are_codes = found.values.str.isdecimal().all()
    if found.is_quantities and not are_codes and (found.fits.all() or found.holds != "number"):
        return "number"
    return "text" if is_free_text(strings) else "category"


def _strings(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(value_text, na_action="ignore")
    return column.astype("str").fillna("").str.strip()


def _written(column: pd.Series) -> pd.Series:
    """As strings. A true number among them gets an exponent, so no decimal mark applies to it."""
    if column.dtype == object:
        column = column.map(
            lambda v: f"{float(v):.17e}" if isinstance(v, _NUMBER_TYPES) else v, na_action="ignore"
        )
    return _strings(column)


def _numbers(column: pd.Series, reading: Reading) -> Any:
    if _is_numeric(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if not np.isinf(values).any():
            return values
    try:
        return parse_numbers(_written(column), reading._replace(decimal=reading.decimal or "point"))
    except InputError as error:
        if not any(cure.name == "date_order" for cure in error.cures):
            raise
        raise InputError(
            f"{error.message} Convert the column with pandas.to_datetime, or read the rows with "
            "load_dataset, which has the option date_order."
        ) from error
