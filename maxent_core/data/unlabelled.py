"""Read rows to predict, a chunk at a time, as the columns that a model needs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.data.columns import aligned, feature_cells, typed
from maxent_core.data.dataset import joined_text
from maxent_core.data.loading import Data, as_source, named_table, set_name
from maxent_core.data.readings import Readings, doubtful_marks, for_prediction
from maxent_core.data.roles import split_words
from maxent_core.data.selection import without_total_words
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import SPLIT_NAME, TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import format_of, read_to_predict
from maxent_core.reading.readers.frames import is_frame
from maxent_core.reading.source import Source
from maxent_core.reading.table import MissingPartError, Table, explained_by

_CHUNK_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Chunk:
    table: Table
    inputs: pd.DataFrame


def read_unlabelled(
    data: Data,
    roles: Mapping[str, str],
    readings: Readings,
    options: DataOptions,
    trained_with: DataOptions | None = None,
) -> Iterator[Chunk]:
    """For a model with one text column, `options.text` may name the file's own."""
    if not roles:
        raise InputError("This model was trained on a sparse matrix, and takes one from Python.")
    names, cures = list(roles), []
    if len(texts := [name for name in roles if roles[name] == "text"]) == 1:
        names = [options.text[0] if options.text and name in texts else name for name in names]
        cures = [Cure("text")]
    elif options.text:
        raise InputError("Only a model with one text column can be told which it is.", Cure("text"))
    settled, has_doubted = None, False
    for table in _tables(data, names, list(roles.values()) == ["text"], options, trained_with):
        table = without_total_words(table, [name for name in roles if roles[name] == "number"])
        with explained_by(table.doubts):
            found = aligned(table, names, "that the model needs", *cures)
            cells = feature_cells(found.set_axis(list(roles), axis=1), roles, table)
            numbers = cells[[name for name in roles if roles[name] == "number"]]
            settled = settled or for_prediction(readings, numbers, options, table.decimal)
            inputs = typed(cells, settled, table)
        doubts = doubtful_marks(numbers, settled, options)
        remarks = [*table.notices, *(() if has_doubted else doubts), *_blank_rows(table)]
        has_doubted |= bool(doubts)
        for start in range(0, len(inputs), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            notices = () if start else tuple(remarks)
            part = replace(table, cells=table.cells.iloc[rows], notices=notices)
            yield Chunk(part, inputs.iloc[rows])


def read_texts(source: Source, columns: list[str]) -> list[str]:
    """A file's texts, whatever its labels say, but for rows that it marks as dev or test rows."""
    texts: list[str] = []
    for table in _tables(source, columns, len(columns) == 1, DataOptions(), None):
        own = [c for c in table.columns if name_key(c) in TEXT_NAMES or len(table.columns) == 1]
        is_renamed = len(columns) == len(own) == 1 and not table.find(columns[0])
        names = own if is_renamed else columns
        cells = aligned(table, names, "of unlabelled texts", Cure("unlabelled"))
        if split := table.find(SPLIT_NAME):
            cells = cells[~split_words(table.cells[split]).isin(["dev", "test"])]
        texts += filter(None, map(str.strip, joined_text(cells, names)))
        limits.ROWS.check(len(texts), f"The file {quoted(source.name)}")
    return texts


def as_lines(data: Data | Any, column: str, options: DataOptions) -> Table | None:
    """Read a file of a text a line as `read_unlabelled` does. Return None for any other data."""
    if is_frame(data) or set_name(data):
        return None
    if format_of(source := as_source(data), options) != "csv" or not _is_plain_lines(
        source, options
    ):
        return None
    tables = list(_tables(source, [column], True, options, None))
    return replace(tables[0], cells=pd.concat([table.cells for table in tables]))


def _blank_rows(table: Table) -> Iterator[Notice]:
    if len(rows := table.cells.index[(table.cells == "").all(axis=1)]):
        yield Notice(
            "blank-rows",
            f"Blank rows get an answer too: {counted(len(rows), 'row')} ({listing(rows)}).",
        )


def _tables(
    data: Data,
    names: list[str],
    is_one_text: bool,
    options: DataOptions,
    trained_with: DataOptions | None,
) -> Iterator[Table]:
    if name := set_name(data):
        yield named_table(name)
        return
    source = as_source(data)
    if is_one_text and format_of(source, options) == "csv" and _is_plain_lines(source, options):
        lines = source.lines(options.encoding)
        first = next((line for n, line in enumerate(lines) if n == (options.skip_rows or 0)), "")
        is_named = name_key(first.strip().strip('"')) == name_key(names[0])
        header = is_named if options.header is None else options.header
        options = replace(
            options, separator="none", header=header, skip_rows=options.skip_rows or 0
        )
    # The sheet or list that was trained on is the likeliest, if this file has it.
    earlier = trained_with or options
    likeliest = replace(
        options, sheet=options.sheet or earlier.sheet, records=options.records or earlier.records
    )
    try:
        yield from read_to_predict(source, likeliest, names)
    except MissingPartError:
        yield from read_to_predict(source, options, names)


def _is_plain_lines(source: Source, options: DataOptions) -> bool:
    """A .txt file without tabs holds a text a line, commas and all."""
    return source.suffix == ".txt" and not options.separator and b"\t" not in source.head
