"""What every reader returns: cells as text, before any column has a role."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted, quoted_listing


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` holds strings, blank as "". Its index numbers the rows as a spreadsheet would."""

    name: str
    cells: pd.DataFrame
    declared_roles: dict[str, str] = field(default_factory=dict)
    has_header: bool = True
    # The decimal mark that the format implies for "1,234" and "1.234", if it implies one.
    decimal: str | None = "point"
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    # The label, by the format's convention, unless the user names another.
    usual_label: str | None = None
    # For formats that leave out what is zero: the cells of a column that is asked for by name.
    implied_column: Callable[[str], pd.Series | None] | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def find(self, name: str) -> str | None:
        """The column of that name, or else the only one that differs in case or spacing alone."""
        if name in self.cells.columns:
            return name
        similar = [column for column in self.columns if name_key(column) == name_key(name)]
        return similar[0] if len(similar) == 1 else None

    def require(self, name: str, purpose: str) -> str:
        if (column := self.find(name)) is None:
            raise InputError(
                f"{quoted(self.name)} has no column {quoted(name)} {purpose}. "
                f"Its columns are {quoted_listing(self.columns, 20)}."
            )
        return column


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def cell_text(value: object) -> str:
    """A typed value as a CSV would have it. A whole number has no ".0", so a label 1 stays "1"."""
    if isinstance(value, str):
        # JSON's escapes can spell half a character, which can't be stored.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def check_size(name: str, rows: int, columns: int) -> None:
    subject = f"The file {quoted(name)}"
    limits.ROWS.check(rows, subject)
    limits.COLUMNS.check(columns, subject)
    limits.TABLE_CELLS.check(rows * columns, subject)


def make_cells(
    name: str, columns: Sequence[str], rows: Sequence[Sequence[str]], row_numbers: Iterable[int]
) -> pd.DataFrame:
    check_size(name, len(rows), len(columns))
    return checked_cells(name, columns, pd.DataFrame(rows, list(row_numbers), dtype="str"))


def checked_cells(name: str, columns: Sequence[str], cells: pd.DataFrame) -> pd.DataFrame:
    if cells.empty:
        raise InputError(
            f"The file {quoted(name)} has no rows of data. Give a file with one example a row."
        )
    for _, column in cells.items():
        lengths = column.str.len()
        limits.TEXT_LENGTH.check(lengths.max(), f"Row {lengths.idxmax()} of {quoted(name)}")
    return cells.set_axis(_distinct(columns), axis=1)


def _distinct(names: Sequence[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names):
        base = distinct = cell_text(name).strip() or f"unnamed {position}"
        copy = 1
        while distinct in seen:
            copy += 1
            distinct = f"{base} ({copy})"
        seen[distinct] = None
    return list(seen)
