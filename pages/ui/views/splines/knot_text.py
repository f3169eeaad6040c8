"""Knots as people read and type them: numbers, dates or times."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from maxent_core.base.errors import InputError, quoted
from maxent_core.config import as_text
from maxent_core.reading.cells.reading import Reading, UnreadableCellError

_DAY = len("2024-08-05")


@dataclass(frozen=True)
class KnotText:
    reading: Reading
    # The column's present knots, which say how precise others need to be.
    knots: Sequence[float]

    def exact(self, knot: float) -> str:
        return self.reading.show(knot) if self.reading.is_timed else as_text(float(knot))

    def rounded(self, knot: float) -> str:
        """To a small part of the narrowest gap between knots, however far they are from 0."""
        gaps = [b / 2 - a / 2 for a, b in pairwise(self.knots) if b > a]
        if self.reading.is_timed:
            is_by_day = self.reading.holds == "date" and min(gaps, default=1) > 1 / 365
            return self.exact(knot)[:_DAY] if is_by_day else self.exact(knot)
        size = max(abs(knot), *map(abs, self.knots))
        digits = 3 + math.ceil(math.log10(size) - math.log10(min(gaps))) if gaps else 5
        return as_text(float(f"{knot:.{min(max(digits, 5), 17)}g}"))

    def parsed(self, texts: str | list[str]) -> str | Sequence[str | float]:
        """For `ColumnSetting`, which reads numbers itself."""
        if not self.reading.is_timed:
            return texts
        items = texts.split(",") if isinstance(texts, str) else texts
        numbers = [self.number(item) for item in items if item.strip()]
        # A whole day goes on as its date, so that names and commands can show it so.
        return [day if len(day := self.exact(n)) == _DAY and "-" in day[1:] else n for n in numbers]

    def number(self, text: str) -> float:
        try:
            return self.reading.parse(text) if self.reading.is_timed else float(text)
        except UnreadableCellError as error:
            raise InputError(f"The knots include {quoted(text.strip())}, which {error}.") from None
