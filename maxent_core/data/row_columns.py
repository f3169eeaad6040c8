"""Columns that say something of each row, and are no features: its weight, and its time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted, with_cures
from maxent_core.data.cells.reading import Reading
from maxent_core.data.columns import feature_cells, parse_numbers
from maxent_core.data.dataset import SPLITS, Dataset
from maxent_core.data.options import DataOptions
from maxent_core.data.readings import Readings, doubtful_marks, settle_readings
from maxent_core.data.splits import split_in_time
from maxent_core.data.table import Table

# Weights whose mean is this many times larger or smaller than 1 are hardly counts of rows.
_FAR_FROM_ONE = 20
_LARGEST_WEIGHT = 1e12


def quantities(
    table: Table, column: str, options: DataOptions, notices: list[str], cure: Cure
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


def row_weights(table: Table, options: DataOptions, notices: list[str]) -> pd.Series | None:
    """By row number: those of the column that `options` names, or else the format's own."""
    if options.weight is None or (column := table.find(options.weight)) is None:
        return table.weights
    values, reading = quantities(table, column, options, notices, Cure("weight"))
    weights = pd.Series(values, table.cells.index)
    is_bad = ~weights.between(0, _LARGEST_WEIGHT) | (reading.holds != "number")
    if is_bad.any():
        row = is_bad.idxmax()
        cell = table.cells[column][row].strip()
        raise InputError(
            f"Column {quoted(column)} of {quoted(table.name)} has "
            f"{quoted(cell) if cell else 'a blank'} in row {row} "
            f"({counted(is_bad.sum(), 'such row')}). A weight is a number from 0 to "
            f"{_LARGEST_WEIGHT:g}. Correct the cell, or choose another column.",
            Cure("weight"),
        )
    if len(unused := weights.index[weights == 0]):
        notices.append(f"Left out {counted(len(unused), 'row')} of weight 0: {listing(unused)}.")
    return weights


def describe_weights(weights: Floats, column: str) -> str:
    told = (
        f"In training, a row counts as many times as column {quoted(column)} says. "
        "In the accuracy, every row counts once."
    )
    if 1 / _FAR_FROM_ONE < (mean := float(np.mean(weights))) < _FAR_FROM_ONE:
        return told
    return with_cures(
        f"{told} The weights average {mean:,.6g}, so the model is as sure as if it had seen "
        f"{weights.sum():,.6g} rows. If they are not counts, divide them by their average.",
        Cure("weight"),
    )


def by_time(
    dataset: Dataset, times: Floats, reading: Reading, options: DataOptions, notices: list[str]
) -> Dataset:
    split = split_in_time(times, None if options.group is None else dataset.groups)
    column, is_blank = quoted(options.split_by_time), np.isnan(times)
    if not (split == "test").any():
        raise InputError(
            f"Column {column} doesn't tell earlier rows or groups from later ones. Choose another.",
            Cure("split_by_time"),
        )
    spans = [
        f"{part} from {reading.show(own.min())} to {reading.show(own.max())}"
        for part in SPLITS
        if len(own := times[(split == part) & ~is_blank])
    ]
    notices.append(f"The rows are split by column {column}: {', '.join(spans)}.")
    if len(blank := dataset.inputs.index[is_blank]):
        notices.append(
            f"Column {column} is blank in {counted(len(blank), 'row')}, taken as the earliest: "
            f"{listing(blank)}."
        )
    return replace(dataset, split=split)


def dates_at_random(readings: Readings) -> list[str]:
    dates = [name for name, reading in readings.items() if reading.holds == "date"]
    return [
        with_cures(
            f"The model uses the dates in column {quoted(name)}, and the split is at random, so "
            "the test rows lie among the training rows in time. To see how it does on later rows, "
            "split by time.",
            Cure("split_by_time", name),
        )
        for name in dates[:1]
    ]
