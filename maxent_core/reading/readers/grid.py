"""The table in a grid of cells, a chunk of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.headers import Header, Row, find_header, padded
from maxent_core.reading.readers.splitting import filled_width, is_content, needs_answer
from maxent_core.reading.table import Table, check_size, explained_by, make_cells

_SAMPLE_ROWS = 500
# Rows are Python lists only a chunk at a time; a table holds them far more compactly.
_CHUNK_ROWS, _CHUNK_CELLS = 20_000, 2_000_000


@dataclass(frozen=True)
class GridHints:
    options: DataOptions
    decimal: str | None
    # The columns that a model needs, if the rows are to be predicted. Blank rows then count.
    expected: Sequence[str] = ()


def joined(chunks: Iterable[Table]) -> Table:
    tables, rows = [], 0
    for chunk in chunks:
        tables.append(chunk)
        rows += len(chunk.cells)
        check_size(chunk.name, rows, len(chunk.columns))
    notices = tuple(notice for chunk in tables for notice in chunk.notices)
    return replace(tables[0], cells=pd.concat([chunk.cells for chunk in tables]), notices=notices)


def grid_tables(name: str, grid: Iterable[Row], hints: GridHints) -> Iterator[Table]:
    skipped = hints.options.skip_rows or 0
    rows = (row for row in grid if row[0] > skipped and (hints.expected or is_content(row[1])))
    sample = list(islice(rows, _SAMPLE_ROWS))
    filled = [row for row in sample if is_content(row[1])]
    if not filled:
        below = f" below row {skipped:,}" if skipped else ""
        raise InputError(
            f"The file {quoted(name)} is empty{below}. Give a file with one example a row."
        )
    limits.COLUMNS.check(
        max(filled_width(cells) for _, cells in filled), f"The file {quoted(name)}"
    )
    header = find_header(name, filled, hints.options, hints.expected)
    width = _table_width(header.names, [cells for n, cells in filled if n > header.last_row])
    names = None if header.names is None else padded(header.names, width)

    remaining = (
        (number, cells)
        for number, cells in chain(sample, rows)
        if number > header.last_row and (not hints.expected or needs_answer(cells, width))
    )
    size = min(_CHUNK_ROWS, _CHUNK_CELLS // max(width, 1))
    chunk, notices = list(islice(remaining, size)), header.notices
    while True:
        with explained_by(header.doubts):
            cells, remarks = _fit_rows(name, chunk, names, width)
        yield _table(name, cells, header, hints.decimal, (*notices, *remarks))
        notices = ()
        if not (chunk := list(islice(remaining, size))):
            return


def _table(
    name: str, cells: pd.DataFrame, header: Header, decimal: str | None, notices: tuple[Notice, ...]
) -> Table:
    columns = dict(enumerate(cells.columns))
    return Table(
        name,
        cells,
        {columns[n]: role for n, role in header.roles.items() if n in columns},
        {columns[n]: "the header marks it so" for n in header.left_out if n in columns},
        has_header=header.names is not None,
        decimal=decimal,
        notices=notices,
        doubts=header.doubts,
        usual_label=None if header.label is None else columns.get(header.label),
    )


def _table_width(names: list[str] | None, body: list[list[str]]) -> int:
    if names is None:
        widths = sorted(map(filled_width, body))
        is_even = len({len(cells) for cells in body[1:]}) <= 1
        return max(widths[-1] if is_even else widths[len(widths) // 2], 1)
    widths = sorted(map(filled_width, (names, *body)))
    # A blank name at the header's end still makes a column, if most rows fill it.
    return max(filled_width(names), min(len(names), widths[len(widths) // 2]), 1)


def _fit_rows(
    name: str, rows: list[Row], header: list[str] | None, width: int
) -> tuple[pd.DataFrame, list[Notice]]:
    kept, numbers, short, repeats = [], [], [], []
    for number, cells in rows:
        if len(cells) != width:
            if (filled := filled_width(cells)) > width:
                raise InputError(
                    f"Row {number} of {quoted(name)} has {filled} cells where the table has "
                    f"{width}: it ends in {quoted(cells[filled - 1])}. Put quotation marks around "
                    "a cell that holds the separator, or say how the file is laid out.",
                    *map(Cure, ("separator", "quote", "skip_rows")),
                )
            if 0 < len(cells) < width:
                short.append(number)
            cells = padded(cells, width)
        if cells == header and width > 1:
            repeats.append(number)
        else:
            kept.append(cells)
            numbers.append(number)
    notices = []
    if short:
        notices.append(
            Notice(
                "short-rows",
                f"Too few cells in {counted(len(short), 'row')} of {quoted(name)} "
                f"({listing(short)}): the last columns are taken as blank.",
            )
        )
    if repeats:
        notices.append(
            Notice(
                "repeated-header",
                f"Skipped the repeated header in row {listing(repeats)} of {quoted(name)}.",
            )
        )
    return make_cells(name, header or [str(n) for n in range(width)], kept, numbers), notices
