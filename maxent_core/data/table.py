"""What every reader returns: cells as text, before any column has a role."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from maxent_core import limits
from maxent_core.errors import InputError, quoted, quoted_listing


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


def make_cells(
    name: str, columns: Sequence[str], rows: Sequence[Sequence[str]], row_numbers: Iterable[int]
) -> pd.DataFrame:
    subject = f"The file {quoted(name)}"
    if not rows:
        raise InputError(f"{subject} has no rows of data. Give a file with one example a row.")
    limits.ROWS.check(len(rows), subject)
    limits.COLUMNS.check(len(columns), subject)
    cells = pd.DataFrame(rows, columns=_distinct(columns), index=list(row_numbers), dtype="str")
    for column in cells:
        lengths = cells[column].str.len()
        limits.TEXT_LENGTH.check(lengths.max(), f"Row {lengths.idxmax()} of {quoted(name)}")
    return cells


def _distinct(names: Sequence[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names):
        base = distinct = name.strip() or f"unnamed {position}"
        copy = 1
        while distinct in seen:
            copy += 1
            distinct = f"{base} ({copy})"
        seen[distinct] = None
    return list(seen)
