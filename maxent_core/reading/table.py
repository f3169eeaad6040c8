"""What every reader returns: cells as text, before any column has a role."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from maxent_core.base import limits
from maxent_core.base.arrays import Objects
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.numbers import TWO_WAY_NUMBER
from maxent_core.reading.cells.spelling import name_key, value_text
from maxent_core.reading.stacking import by_column, text_array

# Readers put this between the labels of a row that has several.
SEVERAL = "␟"
_TWO_WAY = re.compile(f"-?{TWO_WAY_NUMBER}")


class MissingPartError(InputError):
    """The file has no sheet, or no list of records, of the name that an option gives."""


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` holds strings, blank as "". Its index numbers the rows as a spreadsheet would."""

    name: str
    cells: pd.DataFrame
    declared_roles: dict[str, str] = field(default_factory=dict)
    # Columns that are no features unless the user says so, each with the reason.
    left_out: dict[str, str] = field(default_factory=dict)
    has_header: bool = True
    # The decimal mark that the format implies for "1,234" and "1.234", if it implies one.
    decimal: str | None = "point"
    # Cells such as 1.234 that the file holds as numbers, so that no decimal mark applies to them.
    stored_numbers: frozenset[str] = frozenset()
    # Cells such as 0.25 that a workbook shows as 25%.
    stored_percents: frozenset[str] = frozenset()
    # For the columns whose order of day and month the file declares.
    date_orders: dict[str, str] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    # What a reader could not be sure of, and that may be why the data is refused.
    doubts: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    # The label, by the format's convention, unless the user names another.
    usual_label: str | None = None
    # Then +1 and 1 are one class.
    labels_are_numbers: bool = False
    # By row number, if the format gives rows weights.
    weights: pd.Series | None = None
    # For formats that leave out what is zero: the cells of a column that is asked for by name.
    implied_column: Callable[[str], pd.Series | None] | None = None

    @property
    def columns(self) -> list[str]:
        return list(self._names)

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(self.cells.columns.to_numpy().tolist())

    def find(self, name: str) -> str | None:
        """The column of that name, or else the only one that differs in case or spacing alone."""
        if name in self._names:
            return name
        similar = [column for column in self.columns if name_key(column) == name_key(name)]
        return similar[0] if len(similar) == 1 else None

    def require(self, name: str, purpose: str, *cures: Cure) -> str:
        if (column := self.find(name)) is None:
            raise InputError(
                f"{quoted(self.name)} has no column {quoted(name)} {purpose}. "
                f"Its columns are {quoted_listing(self.columns, 20)}.",
                *cures,
            )
        return column


@contextmanager
def explained_by(doubts: Sequence[Notice]) -> Iterator[None]:
    """Add the doubts to any refusal, since their notices would never be shown."""
    try:
        yield
    except InputError as error:
        if not doubts:
            raise
        cures = (*error.cures, *(cure for doubt in doubts for cure in doubt.cures))
        message = " ".join([error.message, *(doubt.message for doubt in doubts)])
        raise InputError(message, *dict.fromkeys(cures)) from error


def cells_in(tables: Iterable[Table], column: str) -> Objects:
    """Return a column's trimmed cells in all the files. They are blank in a file that lacks it."""
    return np.concatenate(
        [
            table.cells[own].str.strip().to_numpy(object)
            if (own := table.find(column))
            else np.full(len(table.cells), "", object)
            for table in tables
        ]
    )


def two_way(numbers: Iterable[str]) -> frozenset[str]:
    """Of the numbers that a file stores, those for `Table.stored_numbers`."""
    return frozenset(filter(_TWO_WAY.fullmatch, numbers))


def cell_text(value: object) -> str:
    """A typed value as a CSV would have it. A whole number has no ".0", so a label 1 stays "1"."""
    if isinstance(value, str):
        # JSON's escapes can spell half a character, which can't be stored.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    return value_text(value)


def check_size(name: str, rows: int, columns: int) -> None:
    subject = f"The file {quoted(name)}"
    limits.ROWS.check(rows, subject)
    limits.COLUMNS.check(columns, subject)
    limits.TABLE_CELLS.check(rows * columns, subject)


def make_cells(
    name: str, columns: Sequence[str], rows: Sequence[Sequence[str]], row_numbers: Iterable[int]
) -> pd.DataFrame:
    """Each row has a cell for each column."""
    check_size(name, len(rows), len(columns))
    # Row by row is the order in which the strings lie in memory.
    flat = pa.array(rows, pa.large_list(pa.large_string())).values
    turned = flat.take(np.arange(len(flat)).reshape(len(rows), len(columns)).T.ravel())
    arrays = (text_array(turned.slice(n * len(rows), len(rows))) for n in range(len(columns)))
    named = dict(zip(_distinct(columns), arrays, strict=True))
    cells = pd.DataFrame(named, list(row_numbers), copy=False)
    is_plain = len(flat) and pc.max(pc.binary_length(flat)).as_py() <= limits.TEXT_LENGTH.most
    return cells if is_plain else checked_cells(name, columns, cells)


def checked_cells(name: str, columns: Sequence[str], cells: pd.DataFrame) -> pd.DataFrame:
    if cells.empty:
        raise InputError(
            f"The file {quoted(name)} has no rows of data. Give a file with one example a row."
        )
    cells = cells.set_axis(_distinct(columns), axis=1)
    for _, lengths in by_column(cells.items(), lambda own: own.str.len()):
        row = lengths.argmax()
        limits.TEXT_LENGTH.check(lengths[row], f"Row {cells.index[row]} of {quoted(name)}")
    return cells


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
