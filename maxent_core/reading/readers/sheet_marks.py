"""What openpyxl's streaming reader leaves out of a sheet: merged cells and formulas."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from maxent_core.base import limits
from maxent_core.reading.readers.headers import Row, padded

_BLOCK = 1 << 22
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell\s[^>]*?ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_FORMULA = re.compile(
    rb'<c r="(\w+)"(?:[^>]*t="(str)")?+[^>]*+>'
    rb"<f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>"
)
_RECALCULATES = re.compile(rb'fullCalcOnLoad="(1|true)"')


class Range(NamedTuple):
    """Counted from 1, with both ends."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass
class SheetMarks:
    rows: int = 0
    merged: list[Range] = field(default_factory=list)
    uncalculated: list[str] = field(default_factory=list)


def scan(sheet: Any) -> SheetMarks:
    """It takes a fraction of the time that parsing the sheet would."""
    from openpyxl.utils import range_boundaries  # slow to import

    marks, rest, zeros, has_results = SheetMarks(), b"", [], False
    with sheet._get_source() as xml:
        while part := rest + (block := xml.read(_BLOCK)):
            # A block ends where a cell or a merged range begins, so that none is cut in two.
            end = max(part.rfind(b"<c "), part.rfind(b"<mergeCell ")) if block else 0
            part, rest = (part[:end], part[end:]) if end > 0 else (part, b"")
            marks.rows += part.count(b"</row>")
            if b"mergeCell" in part:
                marks.merged += [
                    Range(*range_boundaries(r.decode())) for r in _MERGED.findall(part)
                ]
            for cell, is_text, result in _FORMULA.findall(part) if b"<f" in part else ():
                if result == b"0":
                    zeros.append(cell.decode())
                elif result or is_text:  # which may be the empty text
                    has_results = True
                else:
                    marks.uncalculated.append(cell.decode())
    # Programs that can't calculate store 0 for every formula, and mark the workbook.
    if zeros and not has_results:
        archive = sheet.parent._archive
        book = next(name for name in archive.namelist() if name.startswith("xl/workbook"))
        marks.uncalculated += zeros if _RECALCULATES.search(archive.read(book)) else ()
    return marks


def filled_down(rows: Iterable[Row], merged: list[Range]) -> Iterator[Row]:
    """A merged value stands in each row of its range that holds something else too."""
    beginning: dict[int, list[Range]] = {}
    for span in merged:
        if span.bottom > span.top and span.left <= limits.COLUMNS.most:
            beginning.setdefault(span.top, []).append(span)
    carried: dict[int, tuple[Range, str]] = {}
    for number, cells in rows:
        carried = {n: (span, v) for n, (span, v) in carried.items() if span.bottom >= number}
        if cells and carried:
            cells = padded(cells, max(len(cells), max(carried) + 1))
            for column, (_, value) in carried.items():
                cells[column] = value
        for span in beginning.get(number, ()):
            carried[span.left - 1] = span, cells[span.left - 1] if span.left <= len(cells) else ""
        yield number, cells


def filled_across(cells: pd.DataFrame, merged: list[Range]) -> pd.DataFrame:
    """Only within the table, and not for a heading or footnote, which is alone in its row."""
    if not (wide := [span for span in merged if span.left < min(span.right, cells.shape[1])]):
        return cells
    values = cells.to_numpy(dtype=object, copy=True)
    has_more = (values != "").sum(axis=1) > 1
    for span in wide:
        first, end = cells.index.searchsorted([span.top, span.bottom + 1])
        block = values[first:end, span.left - 1 : span.right]
        block[has_more[first:end]] = block[has_more[first:end], :1]
    return pd.DataFrame(values, cells.index, cells.columns, dtype="str")
