"""CSV, TSV and their kin. The csv module parses; this decides the separator and stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.names import LABEL_NAMES, TEXT_NAMES
from maxent_core.data.options import DataOptions
from maxent_core.data.readers.grid import GridHints, Row, grid_tables, whole_table
from maxent_core.data.source import Source
from maxent_core.data.table import Table, name_key

# On a tie the earlier wins: "28,7;hot" is a decimal comma, not a cell "7;hot".
_SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
# Stands for "no separator": `Source.lines` never yields it.
_ONE_COLUMN = "\r"
_SAMPLE_LINES = 1000

csv.field_size_limit(4 * limits.TEXT_LENGTH.most)


def recognises(source: Source, start: str) -> bool:
    return True


def read(source: Source, options: DataOptions) -> Table:
    separators = max(source.read().count(mark) for mark in (b",", b";", b"\t", b"|"))
    limits.TABLE_CELLS.check(separators, f"The file {quoted(source.name)}")
    if source.filled_lines() > limits.ROWS.most:
        # Quoted texts may span lines, so the rows are counted, the quick way, before any is kept.
        with suppress(csv.Error):
            rows = islice(
                filter(None, csv.reader(source.lines(options.encoding))), limits.ROWS.most + 2
            )
            limits.ROWS.check(sum(1 for _ in rows) - 1, f"The file {quoted(source.name)}")
    return whole_table(source.name, *_grid(source, options, ()))


def read_in_chunks(
    source: Source, options: DataOptions, expected: Sequence[str]
) -> Iterator[Table]:
    """`expected` are names that the header should hold."""
    return grid_tables(source.name, *_grid(source, options, expected))


def _grid(
    source: Source, options: DataOptions, expected: Sequence[str]
) -> tuple[Iterator[Row], GridHints]:
    start = source.start(options.encoding)
    if start.count("\0") > start.count("\n") / 10 + 2:
        raise InputError(
            f"{quoted(source.name)} is not a text file, or not a kind of file that can be read. "
            "Save it as CSV."
        )
    lines = source.lines(options.encoding)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator = (_SEPARATORS | {"none": _ONE_COLUMN}).get(options.separator or "")
    if sample and (declared := re.fullmatch(r'"?sep=([^"\n])"?\s*', sample[0])):
        sample[0], separator = "\n", separator or declared[1]
    separator = separator or _guess_separator(sample, expected)

    # Semicolons are the habit of places that write decimal commas, so they imply no mark.
    decimal = None if separator == ";" else "point"
    grid = _Splitter(separator, sample).rows(chain(sample, lines))
    return grid, GridHints(options.header, decimal, expected)


def _guess_separator(sample: list[str], expected: Sequence[str]) -> str:
    lines = [line for line in sample if line.strip()][:200]
    known = {*LABEL_NAMES, *TEXT_NAMES, *map(name_key, expected)}
    if not lines or name_key(lines[0].strip().strip('"').replace("\t", ",")) in known:
        return _ONE_COLUMN

    if '"' not in lines[0]:
        limits.COLUMNS.check(max(lines[0].count(s) for s in ",;\t|"), "The first row")

    def merit(separator: str) -> float:
        """The share of rows with the usual number of cells, and a bonus for a known header."""
        rows = [cells for _, cells in _Splitter(separator, lines).rows(lines)]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if separator == " ":
            is_numeric = sum(map(str.isdigit, text := "".join(lines))) > len(text) / 4
            return (width > 1 and is_numeric) * (count / len(rows) - 0.2)
        named = any(len(r) > 1 and known & set(map(name_key, r)) for r in rows[:1])
        return (width > 1) * count / len(rows) + named - 0.1 * (separator == ",")

    merits = {separator: merit(separator) for separator in _SEPARATORS.values()}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] > 0.35 else _ONE_COLUMN


class _Splitter:
    """Splits lines into rows. A stray quotation mark costs its own row nothing, nor the next."""

    def __init__(self, separator: str, sample: list[str]) -> None:
        self.separator = separator
        # The csv module takes no line break as a separator; U+001F is ASCII's unit separator.
        delimiter = "\x1f" if separator == _ONE_COLUMN else separator
        self.dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
        plain = [self._literal(line) for line in sample if '"' not in line and line.strip()]
        self.width = Counter(map(len, plain)).most_common(1)[0][0] if plain else None
        self.seen = {(n, c.strip()) for row in plain for n, c in enumerate(row) if c.strip()}

    def rows(self, source: Iterable[str]) -> Iterator[Row]:
        lines = iter(source)
        put_back: deque[str] = deque()

        def take(taken: list[str]) -> Iterator[str]:
            yield taken[0]
            while line := put_back.popleft() if put_back else next(lines, ""):
                taken.append(line)
                yield line

        number = 0
        while line := put_back.popleft() if put_back else next(lines, ""):
            number += 1
            if '"' not in line:
                yield number, self._literal(line)
                continue
            taken = [line]
            cells = self._parse(take(taken), strict=True)
            if cells is None or (len(taken) > 1 and self._is_whole_row(line)):
                put_back.extendleft(reversed(taken[1:]))
                cells = self._mend(line)
            yield number, cells

    def _literal(self, line: str) -> list[str]:
        if self.separator == " " or line.isspace():
            return line.split()
        return line.rstrip("\n").split(self.separator)

    def _parse(self, lines: Iterable[str], **dialect: Any) -> list[str] | None:
        try:
            return next(csv.reader(lines, **self.dialect, **dialect), None)
        except csv.Error:
            return None

    def _is_whole_row(self, line: str) -> bool:
        """Whether the line, taken alone, ends as the rows without quotation marks do."""
        cells = self._literal(line)
        opening = max((n for n, c in enumerate(cells) if c.lstrip().startswith('"')), default=0)
        later = [(n, cell.strip()) for n, cell in enumerate(cells)][opening + 1 :]
        return len(cells) == self.width and not self.seen.isdisjoint(later)

    def _mend(self, line: str) -> list[str]:
        """One line that breaks the rules: backslashes, a space after a quote, a lone quote."""
        tidy = re.sub(rf'" +(?={re.escape(self.separator)}|$)', '"', line.rstrip("\n"))
        literal = self._literal(line)
        readings = (
            self._parse([tidy], strict=True),
            self._parse([tidy], strict=True, escapechar="\\"),
            literal,
            self._parse([tidy]),
        )
        return next((r for r in readings if r and self.width in (None, len(r))), literal)
