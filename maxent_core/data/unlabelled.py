"""Read rows to predict, a chunk at a time, as the columns that a model needs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from maxent_core.base.errors import InputError
from maxent_core.data.columns import aligned, file_decimal, typed
from maxent_core.data.loading import Data, as_source, load_table, set_name
from maxent_core.data.options import DataOptions
from maxent_core.data.readers import delimited, format_of
from maxent_core.data.source import Source
from maxent_core.data.table import Table, name_key

_CHUNK_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Chunk:
    table: Table
    inputs: pd.DataFrame


def read_unlabelled(data: Data, roles: Mapping[str, str], options: DataOptions) -> Iterator[Chunk]:
    if not roles:
        raise InputError("This model was trained on a sparse matrix, and takes one from Python.")
    decimal = options.decimal
    for table in _tables(data, roles, options):
        cells = aligned(table, list(roles), "that the model needs")
        # Once settled, the mark holds for the rest of the file.
        decimal = decimal or file_decimal(cells, roles, table.decimal)
        inputs = typed(cells, roles, decimal)
        for start in range(0, len(inputs), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            part = replace(
                table, cells=table.cells.iloc[rows], notices=() if start else table.notices
            )
            yield Chunk(part, inputs.iloc[rows])


def _tables(data: Data, roles: Mapping[str, str], options: DataOptions) -> Iterator[Table]:
    if not set_name(data) and format_of(source := as_source(data), options) == "csv":
        if list(roles.values()) == ["text"] and _is_plain_lines(source, options):
            first = name_key(next(source.lines(options.encoding), ""))
            header = first == name_key(*roles) if options.header is None else options.header
            options = replace(options, separator="none", header=header)
        yield from delimited.read_in_chunks(source, options, list(roles))
    else:
        yield load_table(data, options)


def _is_plain_lines(source: Source, options: DataOptions) -> bool:
    """A .txt file without tabs holds a text a line, commas and all."""
    return source.suffix == ".txt" and not options.separator and b"\t" not in source.head
