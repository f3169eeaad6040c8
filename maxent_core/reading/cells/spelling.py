"""When two spellings mean the same."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Literal

from maxent_core.reading.cells.numbers import MISSING, TRUTH_VALUES

# "lower" is what older models do, for which a word in capitals may be another word.
Case = Literal["keep", "fold", "lower"]
# Typographic marks become their plain twins; invisible ones go.
_PLAIN_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "\ufe0f": "", "\u200b": "", "\0": ""}
)
# Turkish pairs I with ı and İ with i, and Greek capitals drop their accents.
_LOST_IN_CAPITALS = str.maketrans("ıάέήίόύώΐΰ", "iαεηιουωϊϋ")


def fold_case(text: str) -> str:
    """The same for a word in small letters and in capitals, in any language."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i"))
    return folded.translate(_LOST_IN_CAPITALS)


def normalise(text: str, case: Case) -> str:
    """A word or category as a model's vocabulary spells it."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS)
    if case == "keep":
        return text
    return text.lower() if case == "lower" else fold_case(text)


def text_key(text: str) -> str:
    """Equal for copies of a text: those that a model which ignores case can't tell apart."""
    return " ".join(normalise(text, "fold").split())


def value_text(value: object) -> str:
    """A value from Python as a cell. A float that is a whole number is written as one."""
    if isinstance(value, str):
        return value
    # What stands for a blank in Python, NumPy and pandas.
    if value is None or str(value) in ("nan", "NaN", "NaT", "<NA>"):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, timedelta):
        if value < timedelta():
            return f"-{value_text(-value)}"
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def name_key(name: str) -> str:
    """Equal for column names that differ in case or spacing alone."""
    return re.sub(r"[\s_-]+", "", fold_case(unicodedata.normalize("NFKC", name)))


def visible(text: str) -> str:
    if text.isascii():
        return text.strip()
    return "".join(c for c in text if unicodedata.category(c) != "Cf").strip()


def value_key(text: str) -> Hashable:
    """Equal for what programs write for one value: 1, 01, 1.0 and True; or NA and a blank."""
    text = visible(text)
    if re.fullmatch(r"[+-]?(\d+(\.\d*|,0)?|\.\d+)([eE][+-]\d{1,3})?", text):
        return Decimal(text.replace(",", "."))
    if text.lower() in MISSING:
        return ""
    return TRUTH_VALUES.get(text.lower(), re.sub(r"(?<=\d)[ T]00:00:00$", "", text))


def places_by_value(levels: Iterable[str]) -> dict[Hashable, int]:
    """Each level's place under its `value_key`, or −1 where several levels share the key."""
    places: dict[Hashable, int] = {}
    for place, key in enumerate(map(value_key, levels)):
        places[key] = -1 if key in places else place
    return places
