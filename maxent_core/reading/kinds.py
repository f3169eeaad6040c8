"""What a column of strings holds, by its look: numbers, dates, times, free text or categories."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import regex

from maxent_core.base.arrays import Ints
from maxent_core.reading.cells.dates import written_date, written_time
from maxent_core.reading.cells.numbers import (
    MISSING,
    PLAIN_NUMBER,
    WrittenNumber,
    is_sign,
    is_surely_unit,
    written_number,
)
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import TEXT_NAMES
from maxent_core.reading.stacking import by_column, by_shape

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
# Known by name alone, since some files pad real quantities with zeros.
_POSTCODE_NAME = re.compile(r"zip|plz|.*(zip|post|postal)code")
_BARE_NUMBER = rf"{PLAIN_NUMBER}|[+-]?\d+,\d+|(?i:[+-]?(inf|infinity|∞))"
_IS_BARE = re.compile(_BARE_NUMBER).fullmatch
_SAMPLE_ROWS = 5000
# So few distinct values are the levels of a category, or the odd mistake.
_FEW = 10
_MOSTLY = 0.6


@dataclass(frozen=True, eq=False)
class Survey:
    """A sample of a column's filled cells, taken as quantities."""

    values: pd.Series
    # As in `Reading`.
    holds: str
    units: tuple[str, ...]
    fits: pd.Series
    # As A11 or Room 5 do, which have a number in them but are none.
    looks_like_codes: bool = False

    @property
    def is_mostly_quantities(self) -> bool:
        return self.fits.mean() > _MOSTLY and not self.looks_like_codes

    @property
    def is_quantities(self) -> bool:
        """A few words among numbers are mistakes to report. More make a column of another kind."""
        strays = self.values[~self.fits]
        if not self.is_mostly_quantities:
            return False
        if self.fits.mean() >= 0.95:
            return strays.nunique() <= _FEW
        # As "5+" does in 1…4, 5+.
        if strays.duplicated().any() and self.values[self.fits].nunique() <= _FEW:
            return False
        return len(strays) == 1 or (len(strays) <= 3 and not strays.str.contains(r"\d").any())


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.lower().isin(MISSING)


def is_number(text: str) -> bool:
    """Judged alone, without a column to tell a unit from a code."""
    if _IS_BARE(text):
        return True
    number = written_number(text)
    return number is not None and (not number.unit or is_surely_unit(number.unit))


def looks_numeric(cells: pd.Series) -> pd.Series:
    bare = cells.str.fullmatch(_BARE_NUMBER)
    return bare if bare.all() else bare | cells.isin(set(filter(is_number, cells[~bare].unique())))


def bare_number_columns(columns: Mapping[str, pd.Series]) -> set[str]:
    """Short columns whose `survey` would find numbers, with no unit and no stray.

    A survey is slow for its size on these, and quick on a long column, of which it takes a sample.
    """
    short = (item for item in columns.items() if len(item[1]) <= _SAMPLE_ROWS)
    found = by_column(short, partial(by_shape, bare_or_not))
    return {name for name, kinds in found if kinds.max(initial=0) == 1}


def bare_or_not(cells: pd.Series) -> Ints:
    """0 for a blank, 1 for a bare number and 2 for anything else."""
    kinds = cells.str.strip().str.fullmatch(_BARE_NUMBER).to_numpy(int)
    kinds[kinds == 0] = np.where(is_missing(cells[kinds == 0]), 0, 2)
    return kinds


def survey(cells: pd.Series) -> Survey:
    values = cells[~is_missing(cells)]
    values = values.iloc[:: len(values) // _SAMPLE_ROWS + 1].str.strip()
    bare = values.str.fullmatch(_BARE_NUMBER)
    if bare.all():
        return Survey(values, "number", (), bare)
    others = values[~bare & values.str.contains(r"[\d-]|[^\x00-\x7f]")].unique().tolist()
    for holds, parse in (("date", written_date), ("time", written_time)):
        fits = values.isin({text for text in others if parse(text) not in (None, {})})
        if fits.mean() > 0.5:
            return Survey(values, holds, (), fits)

    numbers = {text: number for text in others if (number := written_number(text))}
    units = values.map({text: number.unit for text, number in numbers.items()}).mask(bare, "")
    counts = Counter(units.dropna())
    usual = max(filter(None, counts), key=counts.__getitem__, default="")
    nonzero = len(values) - (values == "0").sum()
    if is_sign(usual) or counts[usual] <= nonzero / 2:
        signs = tuple(sorted(unit for unit in counts if unit and is_sign(unit)))
        return Survey(values, "number", signs, units.isin(("", *signs)))
    is_sure = is_surely_unit(usual)
    fits = (units == usual) | ((units == "") if is_sure else (values == "0"))
    own = [number for number in numbers.values() if number.unit == usual]
    return Survey(values, "number", (usual,), fits, not is_sure and _are_codes(own, len(values)))


def _are_codes(numbers: Sequence[WrittenNumber], rows: int) -> bool:
    """Whether distinct numbers that share some letters are names rather than amounts."""
    prefix, unit = numbers[0].prefix, numbers[0].unit
    digits = [number.digits for number in numbers]
    if unit in ("st", "nd", "rd", "th") or any(re.match(r"0\d", written) for written in digits):
        return True
    if not all(map(str.isdecimal, digits)):
        # E11.9 is a diagnosis and v1.2 a version, but R12.50 is a price.
        is_price = all(re.search(r"[.,]\d\d$", written) for written in digits)
        return len(prefix.strip()) > 4 or (len(prefix) == 1 and prefix.isascii() and not is_price)
    if not prefix:
        return len(digits) <= (2 if len(unit) > 1 else _FEW)
    is_apart = prefix[-1] in " ." or not prefix.isascii()
    is_counting = len(digits) == rows > (max(map(float, digits)) - min(map(float, digits))) / 1.5
    return not is_apart or len(unit) > 3 or len(digits) <= _FEW or is_counting


def kind_by_name(name: str) -> str | None:
    key = name_key(name)
    return "text" if key in TEXT_NAMES else "category" if _POSTCODE_NAME.fullmatch(key) else None


def guess_kind(cells: pd.Series) -> str:
    """Whether a column of strings has the role text, number or category."""
    if named := kind_by_name(str(cells.name)):
        return named
    if (found := survey(cells)).values.empty:
        return "category"
    if found.is_quantities:
        return "number"
    return "text" if is_free_text(found.values) else "category"


def is_free_text(values: pd.Series) -> bool:
    distinct = values[values != ""].drop_duplicates()
    sample = distinct.iloc[:500].tolist()
    words = sum(len(v.split()) + len(UNSPACED.findall(v)) / 2 for v in sample) / (len(sample) or 1)
    letters = sum(c.isalpha() for v in sample for c in v[:50])
    if letters < sum(c.isdigit() for v in sample for c in v[:50]):
        return False
    variety = len(distinct) / max((values != "").sum(), 1)
    return words >= 6 or (words >= 2.5 and variety > 0.2) or (variety > 0.5 and len(distinct) > 20)
