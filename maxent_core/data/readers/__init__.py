"""File formats. A reader is a module with `read(source, options) -> Table`."""

from dataclasses import replace

from maxent_core.data.options import DataOptions
from maxent_core.data.readers import delimited
from maxent_core.data.source import Source
from maxent_core.data.table import Table
from maxent_core.errors import quoted


def read_table(source: Source, options: DataOptions) -> Table:
    unpacked = Source(source.name, source.read())
    table = delimited.read(unpacked, options)
    encoding = unpacked.encoding(options.encoding)
    if options.encoding or encoding.startswith("utf"):
        return table
    guessed = (
        f"{quoted(source.name)} was read in the encoding {encoding}. "
        "If accented letters look wrong, name another (--encoding)."
    )
    return replace(table, notices=(guessed, *table.notices))


def is_delimited(source: Source) -> bool:
    return True
