"""File formats. A reader is a module with `recognises(source, start)` and `read(source, options)`.

`start` is the beginning of the file's text. Content comes before the name, which often misleads.
"""

from dataclasses import replace
from pathlib import Path
from types import ModuleType

from maxent_core.base.errors import quoted
from maxent_core.data.options import DataOptions
from maxent_core.data.readers import (
    arff_file,
    delimited,
    fasttext,
    folders,
    json_records,
    libsvm,
    parquet,
    rasa,
    workbook,
)
from maxent_core.data.source import Source
from maxent_core.data.table import Table

_BINARY: dict[str, ModuleType] = {"xlsx": workbook, "zip": folders, "parquet": parquet}
# Tried in this order; delimited text takes whatever is left.
READERS: dict[str, ModuleType] = _BINARY | {
    "arff": arff_file,
    "fasttext": fasttext,
    "json": json_records,
    "rasa": rasa,
    "libsvm": libsvm,
    "csv": delimited,
}


def format_of(source: Source, options: DataOptions) -> str:
    if isinstance(source.content, Path) and source.content.is_dir():
        return "zip"
    if options.format:
        return options.format
    start = source.start(options.encoding)
    return next(name for name, reader in READERS.items() if reader.recognises(source, start))


def read_table(source: Source, options: DataOptions) -> Table:
    if isinstance(source.content, Path) and source.content.is_dir():
        return folders.read_folder(source.content, options)
    source = Source(source.name, source.read())
    kind = format_of(source, options)
    if kind == "zip" and (only := folders.only_file(source)):
        source, kind = only, format_of(only, options)
    table = READERS[kind].read(source, options)
    if kind in _BINARY or options.encoding or source.encoding().startswith("utf"):
        return table
    guessed = (
        f"{quoted(source.name)} was read in the encoding {source.encoding()}. "
        "If accented letters look wrong, name another (--encoding)."
    )
    return replace(table, notices=(guessed, *table.notices))
