"""Find the table in a grid of cells: below any title, with or without a header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import InputError, counted, listing, quoted
from maxent_core.data.names import LABEL_NAMES, TEXT_NAMES
from maxent_core.data.numbers import is_missing, looks_numeric
from maxent_core.data.table import Table, check_size, make_cells, name_key

Row = tuple[int, list[str]]  # its number in the file, and its cells
_SAMPLE_ROWS = 500
# Rows are Python lists only a chunk at a time; a table holds them far more compactly.
_CHUNK_ROWS, _CHUNK_CELLS = 20_000, 2_000_000
_KNOWN_NAMES = frozenset((*LABEL_NAMES, *TEXT_NAMES))


@dataclass(frozen=True)
class GridHints:
    header: bool | None
    decimal: str | None
    # Names that the header is expected to hold, when a model says what it needs.
    expected: Sequence[str] = ()


def whole_table(name: str, grid: Iterable[Row], hints: GridHints) -> Table:
    chunks, rows = [], 0
    for chunk in grid_tables(name, grid, hints):
        chunks.append(chunk)
        rows += len(chunk.cells)
        check_size(name, rows, len(chunk.columns))
    notices = tuple(notice for chunk in chunks for notice in chunk.notices)
    return replace(chunks[0], cells=pd.concat([chunk.cells for chunk in chunks]), notices=notices)


def grid_tables(name: str, grid: Iterable[Row], hints: GridHints) -> Iterator[Table]:
    rows = ((number, cells) for number, cells in grid if _is_content(cells))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise InputError(f"The file {quoted(name)} is empty. Give a file with one example a row.")
    limits.COLUMNS.check(max(_width(cells) for _, cells in sample), f"The file {quoted(name)}")
    known = _KNOWN_NAMES | {name_key(column) for column in hints.expected}
    top = _first_table_row([cells for _, cells in sample], known)
    first, body = sample[top][1], [cells for _, cells in sample[top + 1 :]]
    has_header = _is_header(first, body, known) if hints.header is None else hints.header
    width = _table_width(first, body, has_header)
    header = _padded(first, width) if has_header else None

    notices = []
    if top:
        skipped = listing(number for number, _ in sample[:top])
        notices.append(f"Skipped what stands above the table in {quoted(name)} (row {skipped}).")
    if not has_header and hints.header is None:
        notices.append(
            f"The first row of {quoted(name)} looks like data, so the columns are numbered "
            "from 0. If it is a header, say so (--header)."
        )
    remaining = chain(sample[top + has_header :], rows)
    size = min(_CHUNK_ROWS, _CHUNK_CELLS // max(width, 1))
    chunk = list(islice(remaining, size))
    while True:
        cells, remarks = _fit_rows(name, chunk, header, width)
        yield Table(name, cells, {}, has_header, hints.decimal, (*notices, *remarks))
        notices = []
        if not (chunk := list(islice(remaining, size))):
            return


def _is_content(cells: list[str]) -> bool:
    """False for empty rows, and for rules drawn with dashes."""
    if cells == [""]:
        return True  # written as "": the blank text of a file with one column
    joined = "".join(cells).strip()
    return bool(joined) and not (joined[:3] in ("---", "===") and not joined.strip("-=+: "))


def _width(cells: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _first_table_row(rows: list[list[str]], known: frozenset[str]) -> int:
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    full = [n for n, count in enumerate(filled[:30]) if count > max(usual / 2, min(usual - 1, 1))]
    # A title with a separator in it fills a row too; then only the names tell the header.
    for n in full[:10]:
        names = {name_key(cell) for cell in rows[n]} & known
        if not names:
            continue
        later = {name_key(c) for cells in rows[n + 1 : n + 100] if cells != rows[n] for c in cells}
        if filled[n] >= usual and (names - later) and (n == full[0] or _is_apart(rows, n, names)):
            return n
    return next((n for n in full if not rows[n][0].startswith("# ")), full[0] if full else 0)


def _is_apart(rows: list[list[str]], n: int, names: set[str]) -> bool:
    """Whether row n is a header rather than an example whose label is a word such as "question"."""
    is_all_names = len(names) > 1 or "label" in names
    return is_all_names or all(_width(cells) < _width(rows[n]) for cells in rows[:n])


def _is_header(first: list[str], body: list[list[str]], known: frozenset[str]) -> bool:
    width = len(first)
    columns = pd.DataFrame([_padded(r, width) for r in body if r != first], dtype="str")
    top = pd.Series(first, dtype="str").str.strip()
    top_numeric, top_missing = looks_numeric(top), is_missing(top)
    like_data = like_header = 0
    for n, cell in enumerate(top):
        below = columns[n].str.strip() if len(columns) else top[:0]
        below = below[~is_missing(below)]
        recurs = (below == cell).any()
        if top_missing[n]:
            continue
        if name_key(cell) in known and not recurs:
            return True
        if len(below) and looks_numeric(below).mean() > 0.9:
            if not top_numeric[n]:
                return True
            like_data += 1
        elif recurs:
            like_data += width
        elif below.nunique() * 2 < len(below):
            like_header += 1
        elif len(cell.split()) > 3:
            like_data += 1
    # Numbers can be names (years, or 0, 1, 2) when a column of few values has a new one on top.
    whole = top[top_numeric].str.fullmatch(r"\d{1,4}")
    if like_header and like_data < width and whole.all() and top[top_numeric].is_unique:
        return len(whole) > 1 or like_data == 0
    return like_data == 0


def _table_width(first: list[str], body: list[list[str]], has_header: bool) -> int:
    widths = sorted(_width(cells) for cells in (first, *body))
    if not has_header:
        return widths[-1] if len({len(cells) for cells in body}) == 1 else widths[len(widths) // 2]
    # A blank name at the header's end still makes a column, if most rows fill it.
    return max(_width(first), min(len(first), widths[len(widths) // 2]))


def _fit_rows(
    name: str, rows: list[Row], header: list[str] | None, width: int
) -> tuple[pd.DataFrame, list[str]]:
    kept, numbers, short, repeats = [], [], [], []
    for number, cells in rows:
        if len(cells) != width:
            if _width(cells) > width:
                raise InputError(
                    f"Row {number} of {quoted(name)} has {_width(cells)} cells where the table has "
                    f"{width}: it ends in {quoted(cells[_width(cells) - 1])}. Put quotation marks "
                    "around a cell that holds the separator, or name it (--separator)."
                )
            if len(cells) < width:
                short.append(number)
            cells = _padded(cells, width)
        if cells == header and width > 1:
            repeats.append(number)
        else:
            kept.append(cells)
            numbers.append(number)
    notices = []
    if short:
        notices.append(
            f"Too few cells in {counted(len(short), 'row')} of {quoted(name)} ({listing(short)}): "
            "the last columns are taken as blank."
        )
    if repeats:
        notices.append(f"Skipped the repeated header in row {listing(repeats)} of {quoted(name)}.")
    return make_cells(name, header or [str(n) for n in range(width)], kept, numbers), notices
