"""Numbers as people write them: 1234.5, 1,234.5, 1 234,5, −3, (3), 12%, $5, or ? for none."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError, counted, quoted
from maxent_core.data import dates

MISSING = frozenset(
    (
        "",
        "?",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "<na>",
        "nan",
        "null",
        "none",
        "\\n",
        "-",
        "--",
        "—",
        ".",
    )
)
_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # decimal mark, thousands mark


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.lower().isin(MISSING)


def _without_ornament(cells: pd.Series) -> pd.Series:
    cells = cells.str.normalize("NFKC").str.strip()
    cells = cells.str.replace("^[−–]", "-", regex=True).str.replace(r"[$€£¥] ?", "", regex=True)
    cells = cells.str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    return cells.str.replace(r"^(.*\d)-$", r"-\1", regex=True).str.rstrip("% ")


def _pattern(decimal: str) -> str:
    mark, thousands = _MARKS[decimal]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+)"
    return rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"


def looks_numeric(cells: pd.Series) -> pd.Series:
    if (plain := cells.str.fullmatch(_PLAIN)).all():
        return plain
    either = f"({_pattern('point')}|{_pattern('comma')}|(?i:[+-]?(inf|infinity|∞)))"
    return _without_ornament(cells).str.fullmatch(either)


def decimal_mark(columns: Iterable[pd.Series], implied: str | None) -> str | None:
    """The mark that a file's unambiguous numbers use, or else the one that its format implies."""
    shown = set()
    for cells in columns:
        marked = _without_ornament(cells[cells.str.contains("[.,]")].drop_duplicates())
        point, comma = (marked.str.fullmatch(_pattern(decimal)) for decimal in _MARKS)
        shown |= {"point"} if (point & ~comma).any() else set()
        shown |= {"comma"} if (comma & ~point).any() else set()
    return shown.pop() if len(shown) == 1 else implied


def parse_numbers(cells: pd.Series, decimal: str | None) -> Floats:
    """A column's values, NaN where missing. `decimal` settles only cells such as 1,234."""
    values = np.full(len(cells), np.nan)
    missing = is_missing(cells).to_numpy()
    wanted = "a finite number"
    if dates.are_dates(cells[~missing]):
        values, wanted = dates.as_years(cells), "a date such as 2024-02-05"
    elif decimal == "point" and cells[~missing].str.fullmatch(_PLAIN).all():
        values[~missing] = cells[~missing].astype(float)
    else:
        point, comma = (_read(_without_ornament(cells), mark) for mark in _MARKS)
        ambiguous = np.abs(point - comma) > 0
        if decimal is None and ambiguous.any():
            raise InputError(
                f"{_place(cells, ambiguous)}, in which the mark may be a decimal or a thousands "
                "mark. Say which the decimal mark is: --decimal point or --decimal comma."
            )
        first, second = (comma, point) if decimal == "comma" else (point, comma)
        values = np.where(np.isnan(first), second, first)
    if (bad := ~np.isfinite(values) & ~missing).any():
        raise InputError(
            f"{_place(cells, bad)}, which is not {wanted} ({counted(bad.sum(), 'such row')}). "
            "Correct or empty the cell, or train with the column in another role "
            "(--category, --ignore)."
        )
    return values


def _read(cells: pd.Series, decimal: str) -> Floats:
    mark, thousands = _MARKS[decimal]
    valid = cells.str.fullmatch(_pattern(decimal)).to_numpy()
    digits = cells[valid].str.replace(f"[{thousands} '’]", "", regex=True).str.replace(mark, ".")
    values = np.full(len(cells), np.nan)
    values[valid] = digits.astype(float)
    return values


def _place(cells: pd.Series, marked: np.ndarray) -> str:
    first = int(marked.argmax())
    return (
        f"Column {quoted(cells.name)} has {quoted(cells.iloc[first])} in row {cells.index[first]}"
    )
