"""Repeated stratified cross-validation of settings, on the same folds of the training rows."""

from collections.abc import Iterator

import pandas as pd

from maxent_core.base.errors import Cure, InputError
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import Draw, make_folds
from maxent_core.experiments.analysis import (
    Analysis,
    accuracies,
    figure_text,
    log_losses,
    summarised,
)
from maxent_core.experiments.contenders import Contenders, titled
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.significance import Difference, compare_repeats, holm
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.runs import Run


def fold_draws(dataset: Dataset, folds: int, repeats: int, seed: int) -> Iterator[Draw]:
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.", Cure("folds"))
    for repeat in range(repeats):
        if len(make_folds(dataset, folds, seed + repeat)) < folds:
            raise InputError(
                f"There are too few training rows or groups for {folds} folds. Use fewer.",
                Cure("folds"),
            )
        yield from (Draw(seed + repeat, fold=fold, folds=folds) for fold in range(folds))


def plan(dataset: Dataset, contenders: Contenders, folds: int = 5, repeats: int = 2) -> Plan:
    seed = next(iter(contenders.values())).seed
    cells = (
        Cell({"setting": name}, config.replace(seed=draw.seed), draw)
        for draw in fold_draws(dataset, folds, repeats, seed)
        for name, config in contenders.items()
    )
    return Plan.of("folds", f"{repeats} × {folds} folds: {titled(contenders)}", cells)


def compare_on_folds(first: list[Run], second: list[Run]) -> Difference:
    overlap = 1 / ((first[0].draw.folds or 2) - 1)
    return compare_repeats(accuracies(first), accuracies(second), overlap)


def analyse(grid: Grid) -> Analysis:
    names = grid.plan.values("setting")
    so_far = grid.whole_rounds()
    runs = {name: found for name in names if (found := so_far.select(setting=name))}
    records = [
        {
            "setting": name,
            **summarised("accuracy", accuracies(own)),
            **summarised("log_loss", log_losses(own)),
            "folds": accuracies(own).tolist(),
            "p_value": None,
        }
        for name, own in runs.items()
    ]
    sentences = []
    if grid.is_complete:
        first, *others = runs
        differences = [compare_on_folds(runs[first], runs[other]) for other in others]
        adjusted = holm([difference.p_value for difference in differences])
        for record, difference, p_value in zip(records[1:], differences, adjusted, strict=True):
            record["p_value"] = p_value
            sentences.append(verdict(first, str(record["setting"]), difference, p_value))
        sentences.append(
            "The test is a paired t-test, corrected for the folds' shared training rows. "
            "± is the standard deviation over folds. The test rows were not used."
        )
    table = pd.DataFrame(
        [[r["setting"], figure_text(r), figure_text(r, "log_loss")] for r in records],
        columns=["setting", "accuracy, %", "log loss"],
    )
    return Analysis("folds", grid.plan.title, records, {"On the held-out folds": table}, sentences)
