"""Parquet, through pyarrow."""

from dataclasses import replace

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.reading.kinds import kind_by_name
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.frames import INDEX, arrow_table
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table, check_size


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
        flat = [f.name for f in meta.schema.to_arrow_schema() if _holds_strings(f.type)]
        stored = pq.ParquetFile(content, read_dictionary=flat).read()
        unpacked = sum(
            compute.sum(compute.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in stored.columns
            for chunk in column.chunks
            if pa.types.is_dictionary(column.type) and _holds_strings(column.type.value_type)
        )
        limits.UNPACKED_BYTES.check(unpacked, subject)
        table = arrow_table(source.name, stored.column_names, stored.columns, first_row=1)
        index = (stored.schema.pandas_metadata or {}).get("index_columns", ())
        reasons = {column: INDEX for column in table.columns if column in index}
        # An index of texts is what there is to learn from.
        reasons = {c: why for c, why in reasons.items() if kind_by_name(c) != "text"}
        return replace(table, left_out=table.left_out | reasons)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{quoted(source.name)} is damaged, or is not Parquet. Save it again."
        ) from error


def _holds_strings(kind: object) -> bool:
    return str(kind).removeprefix("large_").removesuffix("_view") in ("string", "binary")
