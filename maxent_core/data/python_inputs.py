"""Texts, arrays and DataFrames from Python, as typed feature columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from maxent_core.base.errors import InputError, quoted
from maxent_core.data.columns import aligned
from maxent_core.data.dataset import Inputs
from maxent_core.data.dates import are_dates
from maxent_core.data.names import TEXT_NAMES
from maxent_core.data.numbers import parse_numbers
from maxent_core.data.roles import is_free_text
from maxent_core.data.table import Table, name_key


def is_texts(rows: Any) -> bool:
    """A flat list, array or Series of strings, of which some may be missing."""
    if isinstance(rows, list | tuple) and all(map(pd.api.types.is_scalar, rows)):
        rows = np.array(rows, dtype=object)
    if getattr(rows, "ndim", None) != 1 or sparse.issparse(rows):
        return False
    return pd.api.types.infer_dtype(np.asarray(rows, dtype=object), skipna=True) == "string"


def infer_roles(rows: Any) -> dict[str, str]:
    """Every column is used: by its type, and strings as text or categories by their look."""
    if sparse.issparse(rows):
        return {}
    if is_texts(rows):
        return {"text": "text"}
    frame = _as_frame(rows)
    return {name: _role(frame[name]) for name in frame}


def conform(rows: Any, roles: Mapping[str, str]) -> Inputs:
    if not roles:
        return _as_matrix(rows)
    names = list(roles)
    if isinstance(rows, str):
        rows = [rows]
    if is_texts(rows):
        frame = pd.DataFrame({names[0] if len(names) == 1 else "text": list(rows)})
        return conform(frame, roles)
    frame = _as_frame(rows)
    has_names = isinstance(rows, pd.DataFrame) and not isinstance(rows.columns, pd.RangeIndex)
    cells = aligned(Table("the input", frame, has_header=has_names), names, "that the model needs")
    return pd.DataFrame({name: _typed(cells[name], role) for name, role in roles.items()})


def _as_matrix(rows: Any) -> sparse.csr_array:
    matrix = sparse.csr_array(rows, dtype=float)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _as_frame(rows: Any) -> pd.DataFrame:
    frame = pd.DataFrame(rows.toarray() if sparse.issparse(rows) else rows)
    frame = frame.rename(columns=str).reset_index(drop=True).infer_objects()
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {quoted(repeated)}. Rename one.")
    return frame


def _role(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
        return "category"
    if pd.api.types.is_numeric_dtype(column) or column.dtype.kind == "M":
        return "number"
    if column.dtype.kind == "m":
        raise InputError(f"Column {quoted(column.name)} holds durations. Turn them into numbers.")
    strings = _strings(column)
    if are_dates(strings[strings != ""]):
        return "number"
    is_text = name_key(str(column.name)) in TEXT_NAMES or is_free_text(strings)
    return "text" if is_text else "category"


def _strings(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.StringDtype):
        # A blank turns a column of whole numbers into floats, and must not rename its categories.
        column = column.astype(object).map(
            lambda v: str(int(v) if isinstance(v, float) and v.is_integer() else v),
            na_action="ignore",
        )
    return column.astype("str").fillna("").str.strip()


def _typed(column: pd.Series, role: str) -> Any:
    if role != "number":
        return _strings(column)
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if not np.isinf(values).any():
            return values
    return parse_numbers(_strings(column), "point")
