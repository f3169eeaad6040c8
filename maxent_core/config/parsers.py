"""Turn a setting's value, typed or native, into its one canonical form.

A parser raises ValueError with the end of the sentence "<setting> must be …".
"""

import math
import re
from collections.abc import Callable
from typing import Any

Parser = Callable[[Any], Any]


def _to_float(value: Any) -> float:
    if isinstance(value, str):
        value = value.replace("∞", "inf")
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def choice(*options: str) -> Parser:
    def parse(value: Any) -> str:
        if (word := str(value).strip().lower()) not in options:
            raise ValueError(f"one of {', '.join(options)}")
        return word

    return parse


def number(low: float, high: float, *words: str, wanted: str = "") -> Parser:
    """A number from `low` to `high`, or one of `words`. The word "inf" becomes infinity."""

    def parse(value: Any) -> float | str:
        parsed = _to_float(value)
        if low <= parsed <= high or (parsed == math.inf and "inf" in words):
            return parsed
        if (word := str(value).strip().lower()) in words:
            return word
        others = f", or {' or '.join(words)}" if words else ""
        raise ValueError((wanted or f"a number from {low:g} to {high:g}") + others)

    return parse


def whole(low: int, high: int, *words: str) -> Parser:
    def parse(value: Any) -> int | str:
        parsed = _to_float(value)
        if low <= parsed <= high and parsed.is_integer():
            return int(parsed)
        if (word := str(value).strip().lower()) in words:
            return word
        raise ValueError(", or ".join([f"a whole number from {low:,} to {high:,}", *words]))

    return parse


def switch(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false"):
        raise ValueError("true or false")
    return word == "true"


def switch_or_auto(value: Any) -> bool | str:
    return "auto" if str(value).strip().lower() == "auto" else switch(value)


def ngram_range(longest: int) -> Parser:
    def parse(value: Any) -> tuple[int, int] | None:
        text = str(value).strip().lower()
        if text == "none":
            return None
        if match := re.fullmatch(r"[(\[]?(\d)(?: *[-–,] *(\d))?[)\]]?", text):
            low, high = int(match[1]), int(match[2] or match[1])
            if 1 <= low <= high <= longest:
                return low, high
        raise ValueError(f"a range such as 1-2, between 1 and {longest}, or none")

    return parse


def name_or_none(value: Any) -> str | None:
    name = str(value).strip()
    return None if name.lower() in ("", "none") else name


def names(value: Any) -> tuple[str, ...]:
    """A list, or a text with one a line."""
    given = value.splitlines() if isinstance(value, str) else value
    if not isinstance(given, list | tuple):
        raise ValueError("a list of names")
    return tuple(dict.fromkeys(name for item in given if (name := name_or_none(item))))


def column_names(value: Any) -> tuple[str, ...]:
    """A list, or a text with one a line. An array's columns are named by their numbers."""
    given = value.splitlines() if isinstance(value, str) else value
    items = given if isinstance(given, list | tuple) else [given]
    columns = {str(item).strip() for item in items if item is not None} - {""}
    return () if columns == {"none"} else tuple(sorted(columns))


def label(value: Any) -> str:
    """A class may be called none, so a blank stands for no class."""
    return "" if value is None else str(value).strip()


def share(value: Any) -> float:
    """From 0 to 1, or in percent with its sign."""
    text = str(value).strip()
    parsed = round(_to_float(text[:-1]) / 100, 12) if text.endswith("%") else _to_float(value)
    if not 0 <= parsed <= 1:
        raise ValueError("a share from 0 to 1, such as 0.95 or 95%")
    return parsed


def ratio(value: Any) -> str:
    """Such as "5:1", from that, from 5 or from (5, 1). Blank for none."""
    if value is None or name_or_none(value) is None:
        return ""
    sides = list(value) if isinstance(value, list | tuple) else str(value).split(":")
    numbers = [_to_float(side) for side in ([*sides, 1] if len(sides) == 1 else sides)]
    if len(numbers) != 2 or not all(1e-6 <= number <= 1e9 for number in numbers):
        raise ValueError("two numbers above 0, such as 5:1")
    return ":".join(f"{number:.12g}" for number in numbers)
