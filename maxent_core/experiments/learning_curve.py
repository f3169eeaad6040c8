"""Test accuracy against the number of training examples per class."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.config import parsers
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import Draw
from maxent_core.experiments.analysis import (
    PENDING,
    Analysis,
    accuracies,
    figure_text,
    require_test_rows,
    row_gains,
    summarised,
)
from maxent_core.experiments.contenders import Contenders, titled
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.significance import Difference, compare_repeats, holm
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.runs import Run

USUAL_SHOTS = "2, 5, 10, 20"


def plan(
    dataset: Dataset,
    contenders: Contenders,
    shots: str | Sequence[int] = USUAL_SHOTS,
    draws: int = 5,
) -> Plan:
    require_test_rows(dataset)
    try:
        given = shots.split(",") if isinstance(shots, str) else shots
        wanted = set(map(parsers.whole(1, 1_000_000), given))
    except ValueError:
        raise InputError(
            "Examples per class must be whole numbers from 1, such as 2, 5, 10.", Cure("per_class")
        ) from None
    # Past the largest class, every size is all the rows.
    largest = int(dataset.class_counts()["train"].max())
    sizes = sorted({min(size, largest) for size in wanted})
    seed = next(iter(contenders.values())).seed
    cells = (
        Cell({"setting": name, "shots": size}, config.replace(seed=seed + n), Draw(seed + n, size))
        for size, n, (name, config) in product(sizes, range(draws), contenders.items())
    )
    title = f"Learning curve, {counted(draws, 'draw')}: {titled(contenders)}"
    return Plan.of("curve", title, cells)


def compare_on_draws(first: list[Run], second: list[Run]) -> Difference:
    """The draws of training rows add noise, and so does the one set of test rows they share."""
    gains, sampling = row_gains(first, second)
    shared = min(sampling.variance(gains), 1.0)
    return compare_repeats(accuracies(first), accuracies(second), shared_variance=shared)


def _training_rows(run: Run) -> int:
    return run.report.metrics["train"].rows


def _amount(size: int, run: Run) -> str:
    """Small classes have fewer rows than were asked for, and some may be set aside as dev rows."""
    if (rows := _training_rows(run)) >= size * len(run.report.classes):
        return f"{size:,} per class"
    return f"up to {size:,} per class ({rows:,} rows in all)"


def analyse(grid: Grid) -> Analysis:
    names, sizes = grid.plan.values("setting"), grid.plan.values("shots")
    runs = {
        (n, s): found
        for n, s in product(names, sizes)
        if (found := grid.select(setting=n, shots=s))
    }
    records = {
        (name, size): {"setting": name, "shots": size, "rows": _training_rows(own[0])}
        | summarised("accuracy", accuracies(own))
        for (name, size), own in runs.items()
    }
    amounts = {size: _amount(size, own[0]) for (_, size), own in reversed(runs.items())}
    sentences = []
    if grid.is_complete:
        pairs = list(product(names[1:], sizes))
        differences = [
            compare_on_draws(runs[names[0], size], runs[name, size]) for name, size in pairs
        ]
        adjusted = holm([difference.p_value for difference in differences])
        for (name, size), difference, p_value in zip(pairs, differences, adjusted, strict=True):
            records[name, size]["p_value"] = p_value
            sentences.append(
                f"With {amounts[size]}, {verdict(names[0], name, difference, p_value)}"
            )
        sentences.append("± is the standard deviation over draws of the training rows.")
    rows = [
        [
            amounts.get(size, str(size)).replace(" per class", ""),
            *(figure_text(records[n, size]) if (n, size) in records else PENDING for n in names),
        ]
        for size in sizes
    ]
    tables = {"Test accuracy, %": pd.DataFrame(rows, columns=["examples per class", *names])}
    return Analysis("curve", grid.plan.title, list(records.values()), tables, sentences)
