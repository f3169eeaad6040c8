"""Excel workbooks, through openpyxl."""

import io
import re
import warnings
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import (
    Cure,
    InputError,
    counted,
    listing,
    quoted,
    quoted_listing,
)
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import archives
from maxent_core.reading.readers.grid import GridHints, grid_tables, joined
from maxent_core.reading.readers.headers import Row
from maxent_core.reading.readers.sheet_marks import filled_across, filled_down, scan
from maxent_core.reading.source import Source
from maxent_core.reading.table import (
    MissingPartError,
    Table,
    cell_text,
    explained_by,
    two_way,
)

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
# How a workbook stores control characters, and the "_" of a text that looks like one of these.
_ESCAPE = re.compile("(?i)_x(00[01][0-9A-F]|005F)_")
_SIZING_ROWS = 2000
# Room for a title and a header above the data.
_TITLE_ROWS = 100


def recognises(source: Source, start: str) -> bool:
    if source.head.startswith(archives.MAGIC):
        with archives.open_zip(source) as archive:
            return any(name.startswith("xl/workbook") for name in archive.namelist())
    return source.head.startswith(_OLD_EXCEL)


def read(source: Source, options: DataOptions, expected: Sequence[str] = ()) -> Table:
    """`expected` are the columns that a model needs, if the rows are to be predicted."""
    numbers: set[str] = set()
    percents: set[str] = set()
    with _open(source) as sheets:
        title, notices = _choose(quoted(source.name), sheets, options.sheet)
        marks = scan(sheets[title])
        limits.ROWS.check(marks.rows - _TITLE_ROWS, f"The sheet {quoted(title)}")
        doubts = _formula_doubts(source.name, marks.uncalculated)
        rows = _rows(sheets[title], numbers, percents, set(marks.uncalculated))
        grid = filled_down(rows, marks.merged)
        with explained_by(doubts):
            table = joined(grid_tables(source.name, grid, GridHints(options, "point", expected)))
    return replace(
        table,
        cells=filled_across(table.cells, marks.merged),
        stored_numbers=frozenset(numbers),
        stored_percents=frozenset(percents),
        sheets=tuple(sheets),
        notices=(*notices, *doubts, *table.notices),
        doubts=(*doubts, *table.doubts),
    )


def _formula_doubts(name: str, cells: list[str]) -> tuple[Notice, ...]:
    message = (
        f"{quoted(name)} has {counted(len(cells), 'uncalculated formula')}, "
        f"read as blank: {listing(cells)}. Open the workbook in a spreadsheet program, and save it."
    )
    return (Notice("uncalculated", message, is_grave=True),) if cells else ()


def raw_rows(source: Source, options: DataOptions) -> Iterator[Row]:
    with _open(source) as sheets:
        yield from _rows(sheets[_choose(quoted(source.name), sheets, options.sheet)[0]])


@contextmanager
def _open(source: Source) -> Iterator[dict[str, Any]]:
    """The sheets by title. They are parsed as they are read, so damage may show at any time."""
    import openpyxl  # slow to import

    name = quoted(source.name)
    if source.head.startswith(_OLD_EXCEL):
        raise InputError(
            f"{name} is an old .xls workbook, or has a password. Save it as plain xlsx."
        )
    with archives.open_zip(source):
        pass  # for its limits
    # They concern styles and extensions, which are not read.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        book = openpyxl.load_workbook(io.BytesIO(source.read()), read_only=True, data_only=True)
        yield {sheet.title: sheet for sheet in book.worksheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(
            f"{name} is damaged, or is not an xlsx workbook. Save it again."
        ) from error


def _rows(
    sheet: Any,
    numbers: set[str] | None = None,
    percents: set[str] | None = None,
    blanks: Container[str] = (),
) -> Iterator[Row]:
    """Up to the last row that holds something.

    Stored numbers such as 1.234 go into `numbers`, and those shown as percentages into `percents`.
    The zeros in the cells that `blanks` names are no values.
    """
    # The size that a sheet declares is often wrong, and would cut rows off or pad them.
    sheet.reset_dimensions()
    last = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        values = [
            None if cell.value == 0 and cell.coordinate in blanks else cell.value for cell in row
        ]
        limits.ROWS.check(number - _TITLE_ROWS, f"The sheet {quoted(sheet.title)}")
        if all(value is None for value in values):
            continue
        yield from ((blank, []) for blank in range(last + 1, number))
        last, cells = number, [_unescaped(cell_text(value)) for value in values]
        if numbers is not None:
            numbers |= two_way(c for c, v in zip(cells, values, strict=True) if type(v) is float)
        if percents is not None:
            percents |= {t for t, cell in zip(cells, row, strict=True) if _is_percentage(cell)}
        yield number, cells


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _is_percentage(cell: Any) -> bool:
    """A percent sign in quotes, or after a backslash, is mere text and multiplies nothing."""
    is_number = type(cell.value) in (int, float)
    return is_number and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "")


def _choose(name: str, sheets: dict[str, Any], wanted: str | None) -> tuple[str, list[Notice]]:
    if wanted is not None:
        matches = [title for title in sheets if name_key(title) == name_key(wanted)]
        if not matches:
            raise MissingPartError(
                f"{name} has no sheet {quoted(wanted)}. It has {quoted_listing(sheets, 20)}.",
                Cure("sheet"),
            )
        return wanted if wanted in sheets else matches[0], []
    if len(sheets) == 1:
        return next(iter(sheets)), []
    sizes = {
        title: sum(bool(cell) for _, cells in islice(_rows(sheet), _SIZING_ROWS) for cell in cells)
        for title, sheet in sheets.items()
    }
    largest = max(sizes, key=lambda title: (sheets[title].sheet_state == "visible", sizes[title]))
    others = [title for title in sizes if sizes[title] and title != largest]
    notice = f"Read the sheet {quoted(largest)}. For {quoted_listing(others)}, name it."
    return largest, [Notice("sheet", notice, Cure("sheet"))] if others else []
