"""Which rows of a table are examples: not its totals, and only those that the user asks for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, listing, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.numbers import WrittenNumber, written_number
from maxent_core.reading.cells.spelling import fold_case, value_key
from maxent_core.reading.downloaded import as_before_download, without_dropped
from maxent_core.reading.kinds import guess_kind, is_missing
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import Table

_TOTAL = (
    "(sub-?)?totals?|sum|summe|gesamt|gesamtergebnis|totaal|totale|suma|итого|всего|合计|总计|合計"
)
_MEAN = "average|avg|mean|mittelwert|moyenne|promedio"
_ONLY_THE_WORD = rf"(?i)\s*(grand )?({_TOTAL}|{_MEAN}):?\s*"
_HAS_THE_WORD = rf"(?i)\s*(.{{1,40}} )?({_TOTAL}|{_MEAN})(:| .{{1,30}})?\s*"
_FOOTER_ROWS = 5
# A total is named in one of the first columns, and a few of its numbers are enough to know it by.
_NAMING_COLUMNS, _CHECKED_COLUMNS = 4, 3
_MOST_SUBTOTALS = 2000


def selected_rows(table: Table, options: DataOptions, is_held_out: bool = False) -> Table:
    """A dev or test file need not have the columns that `options.where` names."""
    table = without_dropped(as_before_download(table))
    cells, notices = table.cells, []
    if len(totals := cells.index[_total_rows(cells)]):
        cells = cells.drop(totals)
        notices.append(
            Notice(
                "totals",
                f"Left out {counted(len(totals), 'row')} of {quoted(table.name)} with totals or "
                f"averages: {listing(totals)}.",
            )
        )
    for name, wanted in options.conditions().items():
        if is_held_out and not table.find(name):
            continue
        column = cells[table.require(name, "to choose rows by", Cure("where"))].str.strip()
        keys = {value_key(fold_case(value)) for value in wanted}
        kept = column.isin([v for v in column.unique() if value_key(fold_case(v)) in keys])
        values = " or ".join(map(quoted, wanted))
        if not kept.any():
            raise InputError(
                f"No row of {quoted(table.name)} has {values} in column {quoted(name)}. "
                f"It has {quoted_listing(column.value_counts().index)}.",
                Cure("where"),
            )
        notices.append(
            Notice(
                "rows-chosen",
                f"Kept the {kept.sum():,} of {counted(len(kept), 'row')} of {quoted(table.name)} "
                f"that have {values} in column {quoted(name)}.",
            )
        )
        cells = cells[kept]
    return replace(table, cells=cells, notices=(*table.notices, *notices))


def without_total_words(table: Table, numbers: list[str]) -> Table:
    """A row of totals is predicted too, but its name, in one of `numbers`, is no value."""
    if not numbers or not len(totals := table.cells.index[_total_rows(table.cells)]):
        return table
    cells = table.cells.copy()
    for column in filter(None, map(table.find, numbers)):
        is_name = cells.index.isin(totals) & cells[column].str.fullmatch(_HAS_THE_WORD)
        cells.loc[is_name, column] = ""
    notice = Notice(
        "totals",
        f"Ignore the answer for {counted(len(totals), 'row')} of totals: {listing(totals)}.",
    )
    return replace(table, cells=cells, notices=(*table.notices, notice))


def _total_rows(cells: pd.DataFrame) -> list[int]:
    """Positions. A word alone would not do, since a class may be called "total" or "average"."""
    if len(cells) < 3 or cells.shape[1] < 2:
        return []
    names = pd.Series("", range(len(cells)), dtype="str")
    for _, column in cells.iloc[:, [*range(cells.shape[1])[:_NAMING_COLUMNS], -1]].items():
        names = names.mask(column.str.fullmatch(_HAS_THE_WORD).to_numpy(), column.to_numpy())
    named = names[names != ""]
    named = named[:0] if len(named) > _MOST_SUBTOTALS else named
    sums = _Sums(cells, named.index.to_numpy())
    # All the rows with one name must add up, as the rows of a class never would.
    totals = {
        row
        for _, group in named.groupby(named)
        if all(sums.adds_up(row) for row in group.index)
        for row in group.index
    }
    for row in range(len(cells) - 1, max(len(cells) - 1 - _FOOTER_ROWS, 1), -1):
        if row in totals or sums.is_called_total(row) or sums.is_unnamed_total(row):
            totals.add(row)
        elif (cells.iloc[row].str.strip() != "").sum() > 1:  # and so no footnote
            break
    return sorted(totals)


def _words(cells: pd.DataFrame, row: int) -> pd.Series:
    own = cells.iloc[row].str.strip()
    return own[~is_missing(own) & own.map(written_number).isna()]


class _Sums:
    """Whether a row's numbers are the sums or means of other rows'."""

    def __init__(self, cells: pd.DataFrame, named: np.ndarray) -> None:
        self.cells, self.named = cells, named
        self.parsed: dict[tuple[str, str], np.ndarray] = {}

    def adds_up(self, row: int) -> bool:
        if len(_words(self.cells, row)) > 2:
            return False
        since = self.named[self.named < row].max(initial=-1) + 1
        rest = np.ones(len(self.cells), bool)
        rest[self.named] = False
        is_footer = row >= len(self.cells) - _FOOTER_ROWS and rest.sum() >= 5
        with_means = is_footer and not rest[row:].any()
        return self._matches(row, np.arange(since, row), False) or self._matches(
            row, np.flatnonzero(rest), with_means
        )

    def is_called_total(self, row: int) -> bool:
        """Its only word is such as "Total", which no other row has. The sum may be out of date."""
        words = _words(self.cells, row)
        if len(words) != 1 or not words.str.fullmatch(_ONLY_THE_WORD).all():
            return False
        column = self.cells[words.index[0]]
        if (column.str.strip().str.lower() == words.iloc[0].lower()).sum() > 1:
            return False
        # Among numbers or ids it can be no class, and among texts it can be one of them.
        if (kind := guess_kind(column)) != "category" or (column.is_unique and row >= 20):
            return kind != "text"
        # It may be a rare class, unless a number in it is far beyond those above.
        numbers = self._numbers(row)
        columns = (np.abs(self._values(name, min(n.values))) for name, n in numbers)
        is_bare = not numbers and not words.str.fullmatch(f"(?i){_MEAN}").all()
        return is_bare or any(not (v[:row] >= v[row] / 2).any() for v in columns)

    def _numbers(self, row: int) -> list[tuple[str, WrittenNumber]]:
        cells = self.cells.iloc[row].items()
        return [(name, n) for name, text in cells if (n := written_number(text))][
            -_CHECKED_COLUMNS:
        ]

    def is_unnamed_total(self, row: int) -> bool:
        """In any language: its words, if it has any, occur in no row above."""
        words = _words(self.cells, row)
        if (
            row < 5
            or len(words) > 1
            or all(guess_kind(self.cells[name]) != "number" for name, _ in self._numbers(row))
            or (words.empty and not is_missing(self.cells.iloc[row]).any())
        ):
            return False
        for name, word in words.items():
            column = self.cells[name]
            if (column.iloc[:row].str.strip() == word).any() or guess_kind(column) == "text":
                return False
        return self._matches(row, np.delete(np.arange(row), self.named[self.named < row]), False)

    def _matches(self, row: int, others: np.ndarray, with_means: bool) -> bool:
        verdicts = list(self._verdicts(row, others, with_means))
        return bool(verdicts) and sum(verdicts) > len(verdicts) / 2

    def _verdicts(self, row: int, others: np.ndarray, with_means: bool) -> Iterator[bool]:
        for column, number in self._numbers(row):
            found = False
            for mark, claimed in number.values.items():
                values = self._values(column, mark)[others]
                values = values[~np.isnan(values)]
                if np.count_nonzero(values) < 2 or claimed in values:
                    continue
                decimals = number.digits.partition("." if mark == "point" else ",")[2]
                # Each figure may have been rounded for show.
                step = 10.0 ** -len(decimals) if decimals or (values % 1).any() else 0
                slack = min(step * len(values) ** 0.5, abs(claimed) / 500) + abs(claimed) * 1e-12
                found |= abs(values.sum() - claimed) <= slack
                found |= with_means and abs(values.mean() - claimed) <= step / 2 + slack / 1000
            yield found

    def _values(self, column: str, mark: str) -> np.ndarray:
        if (column, mark) not in self.parsed:
            codes, distinct = pd.factorize(self.cells[column])
            numbers = map(written_number, distinct.tolist())
            values = [n.values.get(mark, min(n.values.values())) if n else np.nan for n in numbers]
            self.parsed[column, mark] = np.array(values)[codes]
        return self.parsed[column, mark]
