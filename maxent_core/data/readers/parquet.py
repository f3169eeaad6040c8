"""Parquet, through pyarrow."""

from typing import Any

import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.options import DataOptions
from maxent_core.data.readers.records import nested_cell
from maxent_core.data.source import Source
from maxent_core.data.table import Table, cell_text, check_size, checked_cells


def recognises(source: Source, start: str) -> bool:
    return source.head.startswith(b"PAR1") and (source.suffix == ".parquet" or "\0" in start)


def read(source: Source, options: DataOptions) -> Table:
    import pyarrow as pa
    import pyarrow.compute as compute
    import pyarrow.parquet as pq

    subject = f"The file {quoted(source.name)}"
    try:
        content = pa.BufferReader(source.read())
        meta = pq.read_metadata(content)
        check_size(source.name, meta.num_rows, meta.num_columns)
        groups = (meta.row_group(n) for n in range(meta.num_row_groups))
        limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), subject)
        # A text stored once may stand in every row, so it stays a dictionary until measured.
        stored = pq.ParquetFile(content, read_dictionary=meta.schema.to_arrow_schema().names).read()
        unpacked = sum(
            compute.sum(compute.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in stored.columns
            for chunk in column.chunks
            if pa.types.is_dictionary(column.type) and "string" in str(column.type.value_type)
        )
        limits.UNPACKED_BYTES.check(unpacked, subject)
        nested = [field.name for field in stored.schema if pa.types.is_nested(field.type)]
        columns = [
            _strings(name, column, name in nested)
            for name, column in zip(stored.column_names, stored.columns, strict=True)
        ]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{quoted(source.name)} is damaged, or is not Parquet. Save it again."
        ) from error
    cells = pd.concat(columns, axis=1).set_axis(range(1, len(stored) + 1))
    roles = dict.fromkeys(nested, "ignored")
    return Table(source.name, checked_cells(source.name, stored.column_names, cells), roles)


def _strings(name: str, column: Any, is_nested: bool) -> pd.Series:
    if is_nested:
        return pd.Series([nested_cell(name, value) for value in column.to_pylist()], dtype="str")
    if str(column.type) in ("bool", "null"):
        return pd.Series([cell_text(value) for value in column.to_pylist()], dtype="str")
    strings = column.cast("string").to_pandas().astype("str")
    return strings.where(~column.is_null(nan_is_null=True).to_pandas(), "")
