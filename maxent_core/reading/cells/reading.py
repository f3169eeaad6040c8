"""How a number column is read. Training settles it, and the model keeps it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from maxent_core.reading.cells.dates import (
    LAST_YEAR,
    date_text,
    time_text,
    written_date,
    written_time,
)
from maxent_core.reading.cells.numbers import (
    MISSING,
    PLAIN_NUMBER,
    TRUTH_VALUES,
    is_sign,
    written_number,
)


class UnreadableCellError(ValueError):
    """The message continues "The column has this value, which …"."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        # The reading option that would settle it, if one would.
        self.option = option


class Reading(NamedTuple):
    # "number", "date" or "time". "unknown" takes numbers and dates: older models don't say.
    holds: str = "unknown"
    # "point" or "comma". It decides only cells that can be read both ways, such as 1,234.
    # For one file it may be "either": then no mark is taken for a thousands mark.
    decimal: str | None = None
    units: tuple[str, ...] = ()
    # "dmy" or "mdy".
    date_order: str | None = None
    # Whether the other mark is known to part thousands: it did in training, or the user said so.
    has_thousands: bool = False
    # Whether it was trained on percentages stored as fractions, so that 25% is 0.25.
    has_fractions: bool = False
    # The latest year that two digits can stand for.
    last_year: int = LAST_YEAR

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Reading:
        if stored["decimal"] not in (None, "point", "comma"):
            raise ValueError("no decimal mark")
        units = tuple(map(str, stored["units"]))
        return cls(
            stored["holds"],
            stored["decimal"],
            units,
            stored["date_order"],
            stored["has_thousands"],
            stored["has_fractions"],
            int(stored.get("last_year", LAST_YEAR)),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "holds": self.holds,
            "decimal": self.decimal,
            "units": list(self.units),
            "date_order": self.date_order,
            "has_thousands": self.has_thousands,
            "has_fractions": self.has_fractions,
            "last_year": self.last_year,
        }

    def in_file(self, implied_mark: str | None) -> Reading:
        """A file with semicolons implies no mark, and its 1,234 seldom means a thousand."""
        if implied_mark is None and self.decimal == "point" and not self.has_thousands:
            return self._replace(decimal="either")
        return self._replace(decimal=self.decimal or implied_mark)

    @property
    def is_timed(self) -> bool:
        """Whether its numbers stand for dates or times, which people should see as such."""
        return self.holds in ("date", "time")

    def parse(self, text: str) -> float:
        """NaN for a blank. Dates and times may also be given as their years and hours."""
        text = text.strip()
        if text.lower() in MISSING:
            return math.nan
        if self.holds in ("date", "unknown") and (dates := written_date(text, self.last_year)):
            return self._date(dates)
        if self.holds == "time" and (hours := written_time(text)) is not None:
            return hours
        if not self.is_timed:
            return self._number(text) / (100 if self.has_fractions and "%" in text else 1)
        low, high, example = (
            (1000, 3000, "2024-02-05") if self.holds == "date" else (0, 24, "21:30")
        )
        if re.fullmatch(PLAIN_NUMBER, text) and low <= float(text) <= high:
            return float(text)
        raise UnreadableCellError(f"is not a {self.holds} such as {example}")

    def show(self, value: float) -> str:
        """The value for people to read: a date or a time to the second, a number to six digits."""
        if math.isnan(value):
            return ""
        if self.holds == "date":
            return date_text(value)
        return time_text(value) if self.holds == "time" else f"{value:.6g}"

    def _date(self, dates: dict[str, float]) -> float:
        if self.date_order in dates:
            return dates[self.date_order]
        if self.date_order:
            first = "day" if self.date_order == "dmy" else "month"
            raise UnreadableCellError(f"is no date with the {first} first", "date_order")
        if len(set(dates.values())) > 1:
            raise UnreadableCellError("may have the day or the month first", "date_order")
        return next(iter(dates.values()))

    def _number(self, text: str) -> float:
        if text.lower() in TRUTH_VALUES:
            return float(TRUTH_VALUES[text.lower()])
        number = written_number(text)
        if number is None or not all(map(math.isfinite, number.values.values())):
            raise UnreadableCellError("is not a finite number")
        if number.unit and number.unit not in self.units:
            if self.units:
                raise UnreadableCellError(f'is not in the column\'s unit, "{self.units[0]}"')
            if not is_sign(number.unit):
                raise UnreadableCellError("is not a finite number")
        if self.decimal in number.values:
            return number.values[self.decimal]
        if self.decimal == "either":
            return min(number.values.values(), key=abs)
        if len(set(number.values.values())) > 1:
            raise UnreadableCellError("may have a decimal mark or a thousands mark", "decimal")
        return next(iter(number.values.values()))
