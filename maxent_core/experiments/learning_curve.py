"""Test accuracy against the number of training examples per class."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from maxent_core.base.errors import InputError, counted
from maxent_core.config import parsers
from maxent_core.data.dataset import Dataset
from maxent_core.experiments.analysis import (
    PENDING,
    Analysis,
    accuracies,
    figure_text,
    require_test_rows,
    share_right,
    summarised,
)
from maxent_core.experiments.contenders import Contenders, titled
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.significance import Difference, compare_repeats, holm
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.runs import Draw, Run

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
        sizes = sorted(set(map(parsers.whole(1, 1_000_000), given)))
    except ValueError:
        raise InputError(
            "Examples per class must be whole numbers from 1, such as 2, 5, 10."
        ) from None
    seed = next(iter(contenders.values())).seed
    cells = (
        Cell({"setting": name, "shots": size}, config.replace(seed=seed + n), Draw(seed + n, size))
        for size, n, (name, config) in product(sizes, range(draws), contenders.items())
    )
    title = f"Learning curve, {counted(draws, 'draw')}: {titled(contenders)}"
    return Plan.of("curve", title, cells)


def compare_on_draws(first: list[Run], second: list[Run]) -> Difference:
    """The draws of training rows add noise, and so does the one set of test rows they share."""
    by_row = share_right(second) - share_right(first)
    shared = float(by_row.var()) / len(by_row)
    return compare_repeats(accuracies(first), accuracies(second), shared_variance=shared)


def analyse(grid: Grid) -> Analysis:
    names, sizes = grid.plan.values("setting"), grid.plan.values("shots")
    runs = {
        (n, s): found
        for n, s in product(names, sizes)
        if (found := grid.select(setting=n, shots=s))
    }
    records = {
        key: {"setting": key[0], "shots": key[1], **summarised("accuracy", accuracies(own))}
        for key, own in runs.items()
    }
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
                f"With {size} per class, {verdict(names[0], name, difference, p_value)}"
            )
        sentences.append("Bands and ± show the standard deviation over draws of the training rows.")
    rows = [
        [
            str(size),
            *(figure_text(records[n, size]) if (n, size) in records else PENDING for n in names),
        ]
        for size in sizes
    ]
    tables = {"Test accuracy, %": pd.DataFrame(rows, columns=["examples per class", *names])}
    return Analysis("curve", grid.plan.title, list(records.values()), tables, sentences)
