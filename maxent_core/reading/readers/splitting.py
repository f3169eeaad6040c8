"""Lines into rows of cells. Exported predictors hold a copy: it needs only the standard library."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property

# Stands for "no separator": no line that was read as text holds it.
ONE_COLUMN = "\r"
SAMPLE_LINES = 1000
_SURVEY_WORDS = re.compile(r'(Open-Ended )?Response|\{"ImportId":.*')


def is_content(cells: list[str]) -> bool:
    """False for empty rows, and for rules drawn with dashes."""
    if cells == [""]:
        return True  # written as "": the blank text of a file with one column
    joined = "".join(cells).strip()
    return bool(joined) and not (joined[:3] in ("---", "===") and not joined.strip("-=+: "))


def needs_answer(cells: list[str], width: int) -> bool:
    """In a file to predict, a blank line is a row if there is one column, and so is ",,"."""
    return width == 1 or is_content(cells) or (len(cells) > 1 and not "".join(cells).strip())


def is_marked_header(cells: list[str]) -> bool:
    """Whether a row has what survey tools write under a question, and is no mere example."""
    marks = len([*filter(_SURVEY_WORDS.fullmatch, cells)])
    # One alone, in a full row, may be a class called "Response".
    return marks > 1 or (marks == 1 and "" in cells and len(cells) > 2)


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


class Splitter:
    """The csv module splits what keeps its rules. Any other line is mended alone, and listed.

    `spanning` says when a quoted cell may run over lines: "always", "never", or "if needed", that
    is, unless each of its lines is a whole row already. So a stray mark swallows no row.
    """

    def __init__(
        self, separator: str, sample: list[str], quote: str = '"', spanning: str = "if needed"
    ) -> None:
        self.separator, self.quote, self.spanning = separator, quote, spanning
        # The numbers of the rows that were mended, and of those that ran over several lines.
        self.mended: list[int] = []
        self.spanned: list[int] = []
        # The csv module takes no line break as a separator; U+001F is ASCII's unit separator.
        self._delimiter = "\x1f" if separator == ONE_COLUMN else separator
        self._filled = [line for line in sample if line.strip()]

    @cached_property
    def _plain(self) -> list[list[str]]:
        return [self._unquoted(line) for line in self._filled if not self._has_quote(line)]

    @cached_property
    def _width(self) -> int | None:
        rows = self._plain or list(filter(None, (self._parse([line]) for line in self._filled)))
        return Counter(map(len, rows)).most_common(1)[0][0] if rows else None

    @cached_property
    def _seen(self) -> set[tuple[int, str]]:
        return {(n, c.strip()) for row in self._plain for n, c in enumerate(row) if c.strip()}

    def rows(self, source: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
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
            if not self._has_quote(line):
                yield number, self._unquoted(line)
                continue
            taken = [line]
            cells = self._parse([line] if self.spanning == "never" else take(taken))
            if cells is None or (len(taken) > 1 and self._are_whole_rows(taken, cells)):
                put_back.extendleft(reversed(taken[1:]))
                self.mended.append(number)
                cells = self._mend(line.rstrip("\n"))
            elif len(taken) > 1:
                self.spanned.append(number)
            yield number, cells

    def _has_quote(self, line: str) -> bool:
        return bool(self.quote) and self.quote in line

    def _unquoted(self, line: str) -> list[str]:
        if self.separator == " " or (line.isspace() and self.separator not in line):
            return line.split()
        return line.rstrip("\n").split(self.separator)

    def _parse(self, lines: Iterable[str]) -> list[str] | None:
        reader = csv.reader(
            lines,
            delimiter=self._delimiter,
            quotechar=self.quote,
            skipinitialspace=True,
            strict=True,
        )
        try:
            return next(reader, None)
        except csv.Error:
            return None

    def _are_whole_rows(self, lines: list[str], as_one: list[str]) -> bool:
        """Whether the lines, taken apart, are like the rows without quotation marks."""
        if self.spanning == "always":
            return False
        first, *others = (self._unquoted(line) for line in lines if line.strip())
        if len(as_one) == self._width and any(len(cells) != self._width for cells in others):
            return False
        first = [cell.strip() for cell in first]
        opening = max((n for n, c in enumerate(first) if c.startswith(self.quote)), default=0)
        later = list(enumerate(first))[opening + 1 :]
        return len(first) == self._width and not self._seen.isdisjoint(later)

    def _mend(self, line: str) -> list[str]:
        """Marks at both ends of a cell enclose it. Any other mark is plain text."""
        mark, separator = self.quote, re.escape(self.separator)
        inner = rf"{mark}{mark}|\\{mark}|[^{mark}]"
        enclosed = rf"((?:{inner})*)"
        if self._width and len(self._unquoted(line)) > self._width:
            # A separator must be inside a cell, so marks that nobody escaped don't end one.
            enclosed = rf"((?:{inner})*|(?:(?!{separator}{mark}).)*?)"
        cell = rf" *{mark}{enclosed}{mark} *(?={separator}|$)|([^{separator}]*)"
        escaped = 2 * mark + (rf"|\\[\\{mark}]" if f"\\{mark}" in line else "")
        return [
            plain or re.sub(escaped, lambda found: found[0][1], inside)
            for inside, plain in re.findall(rf"{separator}(?:{cell})", self.separator + line)
        ]
