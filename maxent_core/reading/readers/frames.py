"""Typed columns as a table: Arrow's, and through narwhals those of any kind of DataFrame."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.errors import InputError, quoted
from maxent_core.reading.cells.numbers import TWO_WAY_NUMBER
from maxent_core.reading.readers.records import NESTED, nested_cell
from maxent_core.reading.table import Table, cell_text, check_size, checked_cells

INDEX = "it is a DataFrame's index"
# It is slow to import, and these need no converting.
_NOT_FOR_NARWHALS = (pd.DataFrame, pd.Series, str, PathLike, list, tuple, dict, np.ndarray)


def is_frame(value: Any) -> bool:
    if isinstance(value, _NOT_FOR_NARWHALS):
        return isinstance(value, pd.DataFrame)
    import narwhals.stable.v2 as nw

    return isinstance(nw.from_native(value, pass_through=True), nw.DataFrame | nw.LazyFrame)


def in_pandas(value: Any) -> Any:
    """A DataFrame or Series of any kind as pandas' own. Anything else stays as it is."""
    if isinstance(value, _NOT_FOR_NARWHALS):
        return value
    import narwhals.stable.v2 as nw

    wrapped = nw.from_native(value, pass_through=True, allow_series=True)
    wrapped = wrapped.collect() if isinstance(wrapped, nw.LazyFrame) else wrapped
    if isinstance(wrapped, nw.Series):
        return in_pandas(wrapped.to_frame()).iloc[:, 0]
    if not isinstance(wrapped, nw.DataFrame):
        return value
    # Arrow has no type for these.
    widest = [name for name, kind in wrapped.schema.items() if kind in (nw.Int128, nw.UInt128)]
    wrapped = wrapped.with_columns(nw.col(widest).cast(nw.String)) if widest else wrapped
    # A blank must not turn long whole numbers, such as ids, into floats.
    frame = wrapped.to_arrow().to_pandas(integer_object_nulls=True)
    for name in widest:
        frame[name] = pd.Series([None if pd.isna(n) else int(n) for n in frame[name]], dtype=object)
    return frame


def frame_table(name: str, frame: Any) -> Table:
    """Rows are numbered by their position, from 0."""
    import pyarrow as pa

    frame = in_pandas(frame)
    check_size(name, *frame.shape)
    if frame.empty:
        raise InputError(f"The {name} is empty. Give one with one example a row.")
    names = [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    columns = [
        column.tolist()
        if column.dtype.kind in "Oc" or isinstance(column.dtype, pd.SparseDtype)
        else pa.array(column)
        for _, column in frame.items()
    ]
    table = arrow_table(name, names, columns, first_row=0)
    dtypes = zip(table.columns, frame.dtypes, strict=True)
    categories = [column for column, dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)]
    return replace(table, declared_roles=dict.fromkeys(categories, "category"))


def arrow_table(name: str, names: Sequence[str], columns: Sequence[Any], first_row: int) -> Table:
    """A column is an Arrow array, or a list of Python's values."""
    if not columns:
        raise InputError(f"{quoted(name)} has no columns. Give a table with one example a row.")
    read = [
        _column(column_name, column) for column_name, column in zip(names, columns, strict=True)
    ]
    cells = pd.concat([strings for strings, _, _ in read], axis=1)
    cells = checked_cells(name, names, cells.set_axis(cells.index + first_row))
    left_out = {column: why for column, (_, _, why) in zip(cells, read, strict=True) if why}
    left_out |= {column: INDEX for column in cells if re.fullmatch(r"__index_level_\d+__", column)}
    numbers = (stored[stored.str.fullmatch(f"-?{TWO_WAY_NUMBER}")] for _, stored, _ in read)
    return Table(
        name,
        cells,
        left_out=left_out,
        stored_numbers=frozenset(number for column in numbers for number in column.unique()),
    )


def _column(name: str, column: Any) -> tuple[pd.Series, pd.Series, str | None]:
    """The cells, those of them that were numbers, and any reason to leave the column out."""
    import pyarrow as pa

    if not isinstance(column, list):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        is_number = pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
        if is_number or pa.types.is_integer(column.type) or _is_text_or_date(column.type):
            cast = column.cast("string").to_pandas().astype("str")
            strings = cast.where(~column.is_null(nan_is_null=True).to_pandas(), "")
            return strings, strings if is_number else strings[:0], None
        column = column.to_pylist()
    values = [v.tolist() if isinstance(v, np.ndarray) else v for v in column]
    is_nested = any(isinstance(value, list | tuple | dict) for value in values)
    try:
        strings = pd.Series([_cell(name, value) for value in values], dtype="str")
    except UnicodeDecodeError:
        blank = pd.Series("", range(len(values)), dtype="str")
        return blank, blank[:0], "it holds binary data"
    stored = strings[[not isinstance(value, str | bytes) for value in values]]
    return strings, stored, NESTED if is_nested else None


def _is_text_or_date(kind: Any) -> bool:
    return str(kind).startswith(("string", "large_string", "timestamp", "date", "time"))


def _cell(name: str, value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        return nested_cell(name, value if isinstance(value, dict) else list(value))
    if isinstance(value, bytes):
        return value.decode()
    return "" if pd.isna(value) is True else cell_text(value)
