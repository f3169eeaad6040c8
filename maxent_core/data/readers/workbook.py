"""Excel workbooks, through openpyxl."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted, quoted_listing
from maxent_core.data.options import DataOptions
from maxent_core.data.readers import archives
from maxent_core.data.readers.grid import GridHints, Row, whole_table
from maxent_core.data.source import Source
from maxent_core.data.table import Table, cell_text, name_key

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_SIZING_ROWS = 2000
# Room for a title and a header above the data.
_TITLE_ROWS = 100


def recognises(source: Source, start: str) -> bool:
    if source.head.startswith(archives.MAGIC):
        with archives.open_zip(source) as archive:
            return any(name.startswith("xl/workbook") for name in archive.namelist())
    return source.head.startswith(_OLD_EXCEL)


def read(source: Source, options: DataOptions) -> Table:
    with _open(source) as sheets:
        title, notices = _choose(quoted(source.name), sheets, options.sheet)
        _refuse_too_many_rows(sheets[title])
        table = whole_table(source.name, _rows(sheets[title]), GridHints(options.header, None))
    # Real numbers were written with a point just now; only those typed as text could be unclear.
    return replace(table, decimal="point", sheets=tuple(sheets), notices=(*notices, *table.notices))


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


def _refuse_too_many_rows(sheet: Any) -> None:
    """Counting tags takes a fraction of the time that openpyxl needs to reach the limit."""
    with sheet._get_source() as xml:
        rows = sum(part.count(b"</row>") for part in iter(lambda: xml.read(1 << 22), b""))
    limits.ROWS.check(rows - _TITLE_ROWS, f"The sheet {quoted(sheet.title)}")


def _rows(sheet: Any) -> Iterator[Row]:
    # The size that a sheet declares is often wrong, and would cut rows off or pad them.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.ROWS.check(number - _TITLE_ROWS, f"The sheet {quoted(sheet.title)}")
        yield (
            number,
            [cell_text(value) for value in values] if any(v is not None for v in values) else [],
        )


def _choose(name: str, sheets: dict[str, Any], wanted: str | None) -> tuple[str, list[str]]:
    if wanted is not None:
        matches = [title for title in sheets if name_key(title) == name_key(wanted)]
        if not matches:
            raise InputError(
                f"{name} has no sheet {quoted(wanted)}. It has {quoted_listing(sheets, 20)}."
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
    notice = f"Read the sheet {quoted(largest)}. For {quoted_listing(others)}, name it (--sheet)."
    return largest, [notice] if others else []
