"""Several training files as one table, from which the roles of the columns are guessed."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.reading.table import Table, check_size


def with_names_of(first: Table, other: Table) -> Table:
    """`other`, its columns spelt as those of `first` are."""
    if not other.has_header and len(other.columns) == len(first.columns):
        return replace(other, cells=other.cells.set_axis(first.columns, axis=1))
    names = {own: name for name in first.columns if (own := other.find(name))}
    if not names:
        raise InputError(
            f"{quoted(other.name)} has none of the columns of {quoted(first.name)}. "
            "Training files must name their columns alike.",
            Cure("header"),
        )
    return replace(other, cells=other.cells.rename(columns=names))


def joined(first: Table, others: Sequence[Table]) -> Table:
    """`others` are `with_names_of` the first. Only the first file's columns can be features."""
    if not others:
        return first
    parts = [table.cells for table in (first, *others)]
    columns = list(dict.fromkeys(name for part in parts for name in part))
    check_size(f"{first.name}, with the others", sum(map(len, parts)), len(columns))
    cells = pd.concat(parts, ignore_index=True).fillna("")
    reasons = {column: why for other in others for column, why in other.left_out.items()}
    lacking = columns[len(first.columns) :]
    extra = {column: reasons.get(column, "the first training file lacks it") for column in lacking}
    return replace(first, cells=cells, left_out=first.left_out | extra)
