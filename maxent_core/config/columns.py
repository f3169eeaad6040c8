"""How one number column is treated where it differs from the others, and which codes it has."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from maxent_core.base.errors import InputError, quoted
from maxent_core.config import parsers

TREATMENTS = ("moment", "bucket", "spline")
PLACEMENTS = ("even", "quantile")
MOST_KNOTS = 64
MOST_CODES = 12
_DAYS_A_YEAR = 365.2425


@dataclass(frozen=True)
class ColumnSetting:
    """None leaves a choice to the setting for all columns. `at` holds typed knots."""

    name: str
    continuous: str | None = None
    knots: int | None = None
    knot_placement: str | None = None
    at: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        checks = {
            "continuous": ("The treatment", parsers.choice(*TREATMENTS)),
            "knots": ("The number of knots K", parsers.whole(2, MOST_KNOTS)),
            "knot_placement": ("The knot placement", parsers.choice(*PLACEMENTS)),
            "at": ("The typed knots", _typed_knots),
        }
        for field, (subject, parse) in checks.items():
            if (value := getattr(self, field)) is None:
                continue
            try:
                object.__setattr__(self, field, parse(value))
            except ValueError as error:
                raise InputError(
                    f"{subject} of column {quoted(self.name)} must be {error}."
                ) from None

    @classmethod
    def parse(cls, text: str) -> "ColumnSetting":
        """Read NAME=PART:PART…, where a part is a treatment, a placement, K or typed knots."""
        name, equals, parts = text.rpartition("=")
        if not (name and equals):
            raise InputError(
                f"{quoted(text)} is not a column setting. "
                "Write it as age=bucket:4, age=spline:6:even or age=18,30,50,90."
            )
        chosen: dict[str, Any] = {}
        for part in (part.strip().lower() for part in parts.split(":")):
            if part in TREATMENTS:
                chosen["continuous"] = part
            elif part in PLACEMENTS:
                chosen["knot_placement"] = part
            else:
                chosen["at" if "," in part else "knots"] = part
        return cls(name, **chosen)

    def __str__(self) -> str:
        at = self.at and ",".join(map(_spelled, self.at))
        parts = (self.continuous, self.knots, self.knot_placement, at)
        return f"{self.name}={':'.join(str(part) for part in parts if part)}"


def _number_or_date(item: Any) -> float:
    """A date column holds years with a fraction, counted from 1970 in mean years."""
    if isinstance(item, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", item):
        return 1970 + (date.fromisoformat(item) - date(1970, 1, 1)).days / _DAYS_A_YEAR
    return float(item)


def _spelled(knot: float) -> str:
    """As it was typed: only a date gives a year's fraction that is a day to the last digit."""
    if 1000 < knot < 3000 and len(repr(knot)) > 12:
        day = (date(1970, 1, 1) + timedelta(round((knot - 1970) * _DAYS_A_YEAR))).isoformat()
        if _number_or_date(day) == knot:
            return day
    return repr(knot).removesuffix(".0")


def _typed_knots(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        if re.search(r"\d,\d{3}\b", value) and re.search(r",\s", value):
            raise ValueError("written without thousands marks, since commas part them")
        parts = re.split(r",\s+|;\s*", value.strip())
        if len(parts) > 1 and sum(bool(re.fullmatch(r"-?\d+,\d+", part)) for part in parts) > 1:
            raise ValueError("written with decimal points, as in 2.5, since commas part them")
        value = [item.strip() for item in value.split(",") if item.strip()]
    knots, item = [], value
    try:
        for item in value:
            knots.append(_number_or_date(item))
    except (TypeError, ValueError):
        raise ValueError(
            "numbers, or dates such as 2024-03-01, with commas between them, "
            f"and {quoted(item)} is neither"
        ) from None
    knots.sort()
    if not (2 <= len(knots) <= MOST_KNOTS and all(map(math.isfinite, knots))):
        raise ValueError(f"from 2 to {MOST_KNOTS} finite numbers")
    if repeated := [knot for knot in knots if knots.count(knot) > 1]:
        raise ValueError(f"all different, but {repeated[0]:g} is repeated")
    return tuple(knots)


def column_settings(value: Any) -> tuple[ColumnSetting, ...]:
    """Accept settings, their text forms (a list, or one a line), or a mapping of name to parts."""
    if isinstance(value, Mapping):
        value = [
            f"{name}={parts}" if isinstance(parts, str | int) else ColumnSetting(name, at=parts)
            for name, parts in value.items()
        ]
    elif isinstance(value, str):
        value = value.splitlines()
    settings = [v if isinstance(v, ColumnSetting) else ColumnSetting.parse(str(v)) for v in value]
    by_name = {setting.name: setting for setting in settings}
    return tuple(s for name, s in sorted(by_name.items()) if s != ColumnSetting(name))


# None stands for the codes that the training rows show.
Codes = tuple[float, ...] | None


def code_settings(value: Any) -> tuple[str, ...]:
    """Accept auto, none, VALUES and COL=VALUES (a list, or one a line), or a mapping by column."""
    if isinstance(value, Mapping):
        value = [f"{name}={_as_typed(codes)}" for name, codes in value.items()]
    lines = value if isinstance(value, list | tuple) else _as_typed(value).splitlines()
    given = codes_by_column([line for line in map(_as_typed, lines) if line.strip()])
    common = given.pop(None)
    own = [f"{name}={_spelled_codes(given[name])}" for name in sorted(map(str, given))]
    is_implied = common == (None if own else ())
    return tuple(own if is_implied else [_spelled_codes(common), *own])


def codes_by_column(lines: Iterable[str]) -> dict[str | None, Codes]:
    """Return the codes by column. Under None are those of the columns that are not named."""
    given: dict[str | None, Codes] = {}
    for line in lines:
        name, equals, typed = line.rpartition("=")
        column, codes = name.strip() if equals else None, _typed_codes(typed)
        given[column] = codes and tuple(sorted({*(given.get(column) or ()), *codes}))
        if len(given[column] or ()) > MOST_CODES:
            raise ValueError(f"at most {MOST_CODES} values for a column")
    return {None: None if given else (), **given}


def _as_typed(codes: Any) -> str:
    is_many = isinstance(codes, Iterable) and not isinstance(codes, str)
    return ",".join(map(str, codes)) if is_many else str(codes)


def _typed_codes(text: str) -> Codes:
    if (text := text.strip().lower().replace("−", "-")) in ("auto", "none", ""):
        return None if text == "auto" else ()
    with suppress(ValueError):
        codes = tuple(_number_or_date(item) + 0.0 for item in text.replace(",", " ").split())
        if all(map(math.isfinite, codes)):
            return codes
    raise ValueError("auto, none, numbers such as -9,999, or a column's own, as in age=-9,999")


def _spelled_codes(codes: Codes) -> str:
    return "auto" if codes is None else ",".join(map(_spelled, codes)) or "none"
