"""What a download of labels adds to the user's file, and how such a file is read again."""

from dataclasses import replace

import pandas as pd

from maxent_core.base.errors import counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.base.spreadsheet import as_typed
from maxent_core.reading.table import Table

SOURCE, GUESS, GUESS_PROBABILITY = "label_source", "label_guess", "label_guess_probability"
ADDED_COLUMNS = (SOURCE, GUESS, GUESS_PROBABILITY)
# Why they are left out, which needs no notice.
ADDED = "it was added for labelling"
_OF_SUGGESTIONS = ("row", "file", "runner_up", "margin")
GIVEN, DROPPED = "given here", "dropped here"


def _unmarked(cells: pd.Series) -> pd.Series:
    has_mark = cells.str.contains("'", regex=False)
    return cells.mask(has_mark, cells[has_mark].map(as_typed))


def as_before_download(table: Table) -> Table:
    """Its cells as they were typed, and the added columns no features. Other files stay."""
    if SOURCE not in table.columns and GUESS not in table.columns:
        return table
    names = _unmarked(pd.Series(table.columns, dtype="str"))
    cells = table.cells.apply(_unmarked).set_axis(names.tolist(), axis=1)
    added = [*ADDED_COLUMNS]
    if is_sheet(table):  # its own columns come first
        last = table.columns.index(GUESS) + 2
        added += [c for c in table.columns[: last + 1] if c.rstrip("_") in _OF_SUGGESTIONS]
    return replace(table, cells=cells, left_out=table.left_out | dict.fromkeys(added, ADDED))


def without_dropped(table: Table) -> Table:
    if SOURCE not in table.columns or not (is_dropped := table.cells[SOURCE] == DROPPED).any():
        return table
    rows = table.cells.index[is_dropped]
    notice = Notice(
        "dropped-rows",
        f"Left out {counted(len(rows), 'row')} of {quoted(table.name)} that {quoted(SOURCE)} marks "
        f"as dropped: {listing(rows)}. To use such a row, empty that cell.",
    )
    return replace(table, cells=table.cells[~is_dropped], notices=(*table.notices, notice))


def is_sheet(table: Table) -> bool:
    """Whether it is a sheet of suggestions."""
    return GUESS in table.columns and SOURCE not in table.columns


def was_asked_for(table: Table) -> pd.Series:
    """By row, whether the queue asked for its label. A sheet without guesses is random."""
    if is_sheet(table):
        return table.cells[GUESS] != ""
    return table.cells.get(SOURCE, pd.Series("", table.cells.index)) == GIVEN
