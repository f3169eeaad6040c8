"""Numbers as people write them: 1234.5, 1,234.5, 1 234,5, −3, (3), 12%, CHF 5 or 7 kg."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
    | {"-", "--", "—", "."}
)
PLAIN_NUMBER = r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?"
TRUTH_VALUES = {"true": 1, "false": 0}
# A thousand times larger with one decimal mark than with the other.
TWO_WAY_NUMBER = r"[1-9]\d{0,2}[.,]\d{3}"
_CURRENCY = re.compile(
    "usd|eur|gbp|chf|jpy|cny|rmb|inr|cad|aud|nzd|sek|nok|dkk|pln|czk|huf|rub|brl|mxn|zar|krw|sgd"
    "|hkd|aed|idr|rs|rp|kr|zł|kč|руб|円|元"
)
# Not all of NFKC, which would turn the ¹ of a mangled ₹, or the ² of m², into a digit.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    {"−": "-", "–": "-", "\u200b": None, "\u200e": None, "\u200f": None}
)
# A dot after a letter ends an abbreviation, as in Rs.100.
_NUMBER_PARTS = re.compile(
    r"(\D{0,9}?)((?:(?<![^\W\d])[.,])?\d(?:[\d.,'’ ]*\d)?[.,]?(?:[eE][+-]?\d+)?)"
    r"(\D{0,12}(?:(?<=m)[23])?)"
)
_UNIT = re.compile(r"(?![./])(?:[a-z$%?/.23]|[^\0-\x7f≤≥≈±¼-¾⅐-⅞]){1,8}")
# What stands before and after the digits, apart from the unit.
_SIGNS = {("", ""): 1, ("+", ""): 1, ("-", ""): -1, ("(", ")"): -1, ("", "-"): -1}


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+"
    if thousands == ",":
        grouped += r"|[1-9]\d?(,\d\d)+,\d{3}"  # as in India
    fraction = rf"([{decimal}]\d*)?"
    return re.compile(rf"({grouped}){fraction}|(\d+{fraction}|[{decimal}]\d+)([eE][+-]?\d+)?")


_NOTATIONS = {
    name: (_digits_pattern(*marks), str.maketrans(marks[0], ".", marks[1] + " '’"))
    for name, marks in (("point", (".", ",")), ("comma", (",", ".")))
}


class WrittenNumber(NamedTuple):
    # The value under each decimal mark that fits, "point" or "comma".
    values: dict[str, float]
    prefix: str
    digits: str
    # Prefix and suffix together, without case or spaces.
    unit: str


def is_sign(unit: str) -> bool:
    """A currency or percent sign alone, which any number may carry."""
    return all(mark == "%" or unicodedata.category(mark) == "Sc" for mark in unit)


def is_surely_unit(unit: str) -> bool:
    """It has a symbol, even a mangled one, or names a currency. Mere letters may begin a code."""
    has_symbol = any(c in "$%?" or not (c.isascii() or c.isalpha()) for c in unit)
    return has_symbol or bool(_CURRENCY.fullmatch(unit))


def written_number(text: str) -> WrittenNumber | None:
    text = " ".join(text.translate(_PLAIN_FORMS).split())
    if not (parts := _NUMBER_PARTS.fullmatch(text)):
        return _accountants_zero(text)
    before, digits, after = parts.groups()
    if digits[-1] in ".,":
        after = after.removeprefix("-")  # 12.- is twelve exactly
    unit = _unit(before + after)
    sign = _SIGNS.get((re.sub(r"[^()+-]", "", before), re.sub(r"[^()+-]", "", after)))
    if sign is None or unit is None:
        return None
    if re.search(r"\w-$", before) or re.match(r"-\w", after):
        sign = sign if is_surely_unit(unit) else 0  # a hyphen, as in A-5 or 5-star
    values = {
        name: sign * float(digits.translate(plain))
        for name, (pattern, plain) in _NOTATIONS.items()
        if pattern.fullmatch(digits)
    }
    return WrittenNumber(values, before.strip("(+-"), digits, unit) if values and sign else None


def _accountants_zero(text: str) -> WrittenNumber | None:
    """A spreadsheet's accounting format shows zero as a dash beside the currency."""
    unit = _unit(text) if len(text) < 12 and text.count("-") == 1 else None
    if not unit or unit in "%?" or not is_surely_unit(unit) or re.search(r"\d|\w-\w", text):
        return None
    return WrittenNumber(dict.fromkeys(_NOTATIONS, 0.0), "", "0", unit)


def _unit(around: str) -> str | None:
    unit = re.sub(r"[ ()+-]", "", around).lower()
    if unit and not _UNIT.fullmatch(unit):
        return None
    # "1 day" and "2 days" share a unit; "1 m" and "2 ms" don't.
    return re.sub(r"(?<=[a-z]{3})s$", "", unit.rstrip("."))
