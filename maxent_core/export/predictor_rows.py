"""How an exported predictor reads its rows. `packing` copies this, and what it imports, into it."""

from __future__ import annotations

import csv
import math
import sys
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

from maxent_core.reading.cells.reading import Reading, UnreadableCellError
from maxent_core.reading.cells.spelling import name_key, value_text
from maxent_core.reading.readers.splitting import (
    ONE_COLUMN,
    SAMPLE_LINES,
    Splitter,
    filled_width,
    is_content,
    is_marked_header,
    needs_answer,
)

_LONGEST_LINE = 4_000_000


def typed_row(row: Any, about: Mapping[str, Any], decimal: str | None = "point") -> dict[str, Any]:
    """A blank number is None. `decimal` is the mark that the file implies, if any."""
    columns = about["columns"]
    given = dict(row.items()) if hasattr(row, "items") else {columns[0]["name"]: row}
    typed: dict[str, Any] = {}
    for column in columns:
        name = column["name"]
        value = given[_find(name, list(given))]
        if column["role"] != "number":
            typed[name] = value_text(value).strip()
            continue
        reading = Reading.from_dict(column["reading"]).in_file(decimal)
        if reading.decimal == "either":
            reading = reading._replace(decimal=None)  # only the whole file could bear it out
        is_number = isinstance(value, (Real, Decimal)) and not math.isinf(value)
        try:
            number = float(value) if is_number else reading.parse(value_text(value))
        except UnreadableCellError as error:
            raise ValueError(f"Column {name!r} has {value!r}, which {error}.") from None
        typed[name] = None if math.isnan(number) else number
    return typed


def _find(name: str, columns: list[Any]) -> Any:
    if name in columns:
        return name
    similar = [column for column in columns if name_key(str(column)) == name_key(name)]
    if len(similar) != 1:
        raise ValueError(f"The row has no column {name!r}. It has {columns}.")
    return similar[0]


def file_rows(path: Path, about: Mapping[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's number and typed values. What only `maxent predict` can settle is refused."""
    csv.field_size_limit(_LONGEST_LINE)
    with path.open(encoding="utf-8-sig") as file:
        lines = (line.removeprefix("\ufeff") for line in file)
        try:
            sample = list(islice(lines, SAMPLE_LINES))
        except UnicodeDecodeError:
            raise ValueError("The file is not UTF-8. Save it so, or use maxent predict.") from None
        names = [column["name"] for column in about["columns"]]
        splitter, header, header_row = _layout(path, sample, names)
        width = max(filled_width(header), 1)
        decimal = None if splitter.separator == ";" else "point"
        for number, cells in splitter.rows(chain(sample, lines)):
            if number <= header_row or not needs_answer(cells, width):
                continue
            if cells == header and width > 1:
                continue
            try:
                if filled_width(cells) > len(header):
                    raise ValueError("It has more cells than the header. Try maxent predict.")
                if number <= header_row + 2 and is_marked_header(cells):
                    raise ValueError("It may be part of the header. Try maxent predict.")
                padded = [*cells, *[""] * len(header)]
                # Of two columns with one name, the first counts.
                row = {name.strip(): padded[n] for n, name in reversed(list(enumerate(header)))}
                yield number, typed_row(row, about, decimal)
            except ValueError as error:
                raise ValueError(f"Row {number}: {error}") from None
    if splitter.mended:
        print(f"Note: mended stray quotation marks in rows {splitter.mended[:5]}.", file=sys.stderr)


def _layout(path: Path, sample: list[str], names: list[str]) -> tuple[Splitter, list[str], int]:
    """How to split the lines, the header that names the model's columns, and its row number."""
    fault = ValueError("The file is empty.")
    for separator in (ONE_COLUMN, "\t", ";", "|", ","):
        is_plain_lines = separator == ONE_COLUMN and path.suffix.lower() == ".txt"
        spanning = "never" if is_plain_lines else "if needed"
        rows = Splitter(separator, sample, spanning=spanning).rows(sample)
        for number, cells in islice((row for row in rows if is_content(row[1])), 1):
            try:
                for name in names:
                    _find(name, [cell.strip() for cell in cells])
            except ValueError as error:
                fault = error
            else:
                return Splitter(separator, sample, spanning=spanning), cells, number
    raise fault
