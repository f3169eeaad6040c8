"""Columns that say something of each row, and are no features: its weight, count and time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.data.columns import feature_cells, parse_numbers
from maxent_core.data.dataset import SPLITS, Dataset
from maxent_core.data.readings import Readings, doubtful_marks, settle_readings
from maxent_core.data.splits import split_in_time
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import Table

_LARGEST_WEIGHT = 1e12


def quantities(
    table: Table, column: str, options: DataOptions, notices: list[Notice], cure: Cure
) -> tuple[Floats, Reading]:
    """A column read as numbers, dates or times; blank as NaN."""
    cells = feature_cells(table.cells, {column: "number"}, table)
    readings = settle_readings(cells, options, table.decimal, table.date_orders)
    try:
        values = parse_numbers(cells[column], readings[column])
    except InputError as error:
        if Cure("ignore") not in error.cures:
            raise
        fault = error.message.partition(" Correct or empty")[0]
        raise InputError(f"{fault} Correct the cell, or choose another column.", cure) from None
    notices += doubtful_marks(cells, readings, options)
    return values, readings[column]


def require_amounts(table: Table, options: DataOptions) -> None:
    for option, purpose in (("weight", "of weights"), ("frequency", "of counts")):
        if (name := getattr(options, option)) is not None:
            table.require(name, purpose, Cure(option))


def row_amounts(
    table: Table, options: DataOptions, option: str, notices: list[Notice]
) -> pd.Series | None:
    """Read the column of the option "weight" or "frequency", by row number.

    Without a column of weights, they are the format's own if it has any.
    """
    name, is_weight = getattr(options, option), option == "weight"
    if name is None or (column := table.find(name)) is None:
        return table.weights if is_weight else None
    values, reading = quantities(table, column, options, notices, Cure(option))
    amounts = pd.Series(values, table.cells.index)
    is_bad = ~amounts.between(0, _LARGEST_WEIGHT) | (reading.holds != "number")
    is_bad |= (amounts % 1 != 0) & (not is_weight)
    if is_bad.any():
        row = is_bad.idxmax()
        cell = table.cells[column][row].strip()
        wanted = "A weight is a number" if is_weight else "A count is a whole number"
        raise InputError(
            f"Column {quoted(column)} of {quoted(table.name)} has "
            f"{quoted(cell) if cell else 'a blank'} in row {row} "
            f"({counted(is_bad.sum(), 'such row')}). {wanted} from 0 to "
            f"{_LARGEST_WEIGHT:g}. Correct the cell, or choose another column.",
            Cure(option),
        )
    if len(unused := amounts.index[amounts == 0]):
        rows = counted(len(unused), "row")
        notices.append(Notice("no-weight", f"Left out {rows} of {option} 0: {listing(unused)}."))
    return amounts


def describe_weights(dataset: Dataset, column: str) -> Notice:
    """Say what the weights do, and name the other option where they may be counts."""
    assert dataset.weights is not None
    are_whole, cure = not (dataset.weights % 1).any(), Cure("frequency", column)
    rows = pd.DataFrame({"inputs": pd.util.hash_pandas_object(dataset.inputs, index=False)})
    # A table of counts has each kind of row once for each label.
    is_tallied = rows.duplicated(keep=False).mean() > 0.5
    if are_whole and is_tallied and not rows.assign(label=dataset.labels).duplicated().any():
        message = (
            f"Column {quoted(column)} seems to count rows. As relative weights, its numbers add "
            "no evidence, and a row is held out with all that it stands for. Give it as the "
            "frequency instead."
        )
        return Notice("weights-are-counts", message, cure, is_grave=True)
    effective = dataset.part("train").row_weights.sum()
    message = (
        f"Column {quoted(column)} says how much each row matters, in training and in every "
        f"figure. The training rows then say as much as {effective:,.0f} equal ones."
    )
    if not are_whole:
        return Notice("weights", message)
    return Notice("weights", f"{message} If it counts identical rows, say so.", cure)


def by_time(
    dataset: Dataset, times: Floats, reading: Reading, options: DataOptions, notices: list[Notice]
) -> Dataset:
    split = split_in_time(times, None if options.group is None else dataset.groups)
    column, is_blank = quoted(options.split_by_time), np.isnan(times)
    if not (split == "test").any():
        raise InputError(
            f"Column {column} doesn't tell earlier rows or groups from later ones. Choose another.",
            Cure("split_by_time"),
        )
    # A group that is held out may have begun while the training rows went on.
    is_early = (split != "train") & (times <= np.nanmax(times[split == "train"]))
    if is_early.sum() > (split != "train").sum() / 2:
        raise InputError(
            f"The groups of column {quoted(options.group)} overlap in time, so the test rows can't "
            f"be both later in column {column} and of new groups. Split by one or the other.",
            Cure("split_by_time"),
            Cure("group"),
        )
    if len(early := dataset.inputs.index[is_early]):
        message = (
            f"Left out {counted(len(early), 'row')} of dev and test groups, for being no later "
            f"than the training rows: {listing(early)}."
        )
        notices.append(Notice("early-rows", message))
    split[is_early] = ""
    spans = [
        f"{part} from {reading.show(own.min())} to {reading.show(own.max())}"
        for part in SPLITS
        if len(own := times[(split == part) & ~is_blank])
    ]
    notices.append(
        Notice("split-by-time", f"The rows are split by column {column}: {', '.join(spans)}.")
    )
    if len(blank := dataset.inputs.index[is_blank]):
        notices.append(
            Notice(
                "blank-times",
                f"Column {column} is blank in {counted(len(blank), 'row')}, taken as the earliest: "
                f"{listing(blank)}.",
            )
        )
    return replace(dataset, split=split).subset(np.flatnonzero(~is_early))


def dates_at_random(readings: Readings) -> list[Notice]:
    dates = [name for name, reading in readings.items() if reading.holds == "date"]
    return [
        Notice(
            "dates-at-random",
            f"The model uses the dates in column {quoted(name)}, and the split is at random, so "
            "the test rows lie among the training rows in time. To see how it does on later rows, "
            "split by time.",
            Cure("split_by_time", name),
        )
        for name in dates[:1]
    ]
