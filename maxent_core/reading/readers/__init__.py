"""File formats. A reader is a module with `recognises(source, start)` and `read(source, options)`.

`start` is the beginning of the file's text. Content comes before the name, which often misleads.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import StringIO
from itertools import islice
from pathlib import Path
from types import ModuleType

import pandas as pd

from maxent_core.base.errors import Cure, quoted
from maxent_core.base.notices import Notice
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import (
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
from maxent_core.reading.readers.headers import padded
from maxent_core.reading.source import Source
from maxent_core.reading.table import MissingPartError, Table

_PREVIEW_LENGTH = 500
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


def _unzipped(source: Source, options: DataOptions) -> tuple[Source, str]:
    """The file and its format; for a zip of one file, that file."""
    kind = format_of(source, options)
    if kind == "zip" and (only := folders.only_file(source)):
        return only, format_of(only, options)
    return source, kind


def preview_rows(source: Source, options: DataOptions, count: int = 12) -> pd.DataFrame:
    """A file's first rows as they stand, by row number, even if it can't be read as a table.

    Text has the one column "line", and a sheet has A, B, C. Other formats give no rows.
    """
    source, kind = _unzipped(source, options)
    if kind == "xlsx":
        from openpyxl.utils import get_column_letter  # slow to import

        rows = dict(islice(workbook.raw_rows(source, options), count))
        width = max(map(len, rows.values()), default=0)
        cells = pd.DataFrame([padded(row, width) for row in rows.values()], list(rows), dtype="str")
        return cells.rename(columns=lambda n: get_column_letter(n + 1))
    text = "" if kind in _BINARY else source.start(options.encoding)
    lines = [line.rstrip("\n")[:_PREVIEW_LENGTH] for line in islice(StringIO(text, None), count)]
    return pd.DataFrame({"line": lines}, range(1, len(lines) + 1), dtype="str")


def read_table(source: Source, options: DataOptions) -> Table:
    if isinstance(source.content, Path) and source.content.is_dir():
        return folders.read_folder(source.content, options)
    source, kind = _unzipped(Source(source.name, source.read()), options)
    return _with_encoding_notice(READERS[kind].read(source, options), source, kind, options)


def read_held_out(source: Source, options: DataOptions) -> Table:
    """A dev or test file, which need not have the training file's sheet or list of records."""
    try:
        return read_table(source, options)
    except MissingPartError:
        return read_table(source, replace(options, sheet=None, records=None))


def read_to_predict(
    source: Source, options: DataOptions, expected: Sequence[str]
) -> Iterator[Table]:
    """With the blank rows. Delimited text comes in chunks, and so may have any length."""
    kind = format_of(source, options)
    if kind == "zip" and not (isinstance(source.content, Path) and source.content.is_dir()):
        source, kind = _unzipped(source, options)
    if kind == "csv":
        chunks = delimited.read_in_chunks(source, options, expected)
        yield _with_encoding_notice(next(chunks), source, kind, options)
        yield from chunks
    elif kind == "xlsx":
        yield workbook.read(source, options, expected)
    else:
        yield read_table(source, options)


def _with_encoding_notice(table: Table, source: Source, kind: str, options: DataOptions) -> Table:
    if kind in _BINARY or options.encoding or source.encoding().startswith("utf"):
        return table
    guessed = (
        f"{quoted(source.name)} was read in the encoding {source.encoding()}. "
        "If accented letters look wrong, name another."
    )
    return replace(table, notices=(Notice("encoding", guessed, Cure("encoding")), *table.notices))
