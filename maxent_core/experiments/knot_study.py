"""Yu, Deng and Acero's experiment: moments, buckets and splines against K, on the same folds."""

from dataclasses import replace
from itertools import product

import pandas as pd

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.choosing import without_found_pairs
from maxent_core.config.columns import TREATMENTS
from maxent_core.config.wording import describe
from maxent_core.data.dataset import Dataset
from maxent_core.experiments.analysis import (
    Analysis,
    accuracies,
    figure_text,
    log_losses,
    summarised,
)
from maxent_core.experiments.cross_validation import compare_on_folds, fold_draws
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.significance import holm
from maxent_core.store.plan import Cell, Grid, Plan

KNOTS = (2, 4, 6, 8, 12)
# The treatments are tested at a K that is fixed beforehand, not at each one's luckiest.
_TESTED_K = 8
_ARMS = (("moment", 1), *product(("bucket", "spline"), KNOTS))


def plan(dataset: Dataset, config: Config, folds: int = 5) -> Plan:
    if not dataset.columns("number"):
        raise InputError("The treatments are those of number columns, and this data has none.")
    base = without_found_pairs(config).replace(continuous="spline", knots=_TESTED_K, column=())
    cells = (
        Cell({"treatment": name, "knots": k}, base.replace(continuous=name, knots=max(k, 2)), draw)
        for draw in fold_draws(dataset, folds, 1, config.seed)
        for name, k in _ARMS
    )
    return Plan.of("knots", f"Treatments against K, {folds} folds ({describe(base)})", cells)


def analyse(grid: Grid) -> Analysis:
    so_far = grid.whole_rounds()
    runs = {arm: found for arm in _ARMS if (found := so_far.select(treatment=arm[0], knots=arm[1]))}
    records = [
        {"treatment": treatment, "knots": k}
        | summarised("accuracy", accuracies(own))
        | summarised("log_loss", log_losses(own))
        for (treatment, k), own in runs.items()
    ]
    sentences = []
    if grid.is_complete:
        moment, bucket, spline = _ARMS[0], ("bucket", _TESTED_K), ("spline", _TESTED_K)
        pairs = ((moment, spline), (bucket, spline), (moment, bucket))
        differences = [compare_on_folds(runs[a], runs[b]) for a, b in pairs]
        adjusted = holm([difference.p_value for difference in differences])
        sentences = [
            f"At K = {_TESTED_K}, {verdict(a[0], b[0], difference, p_value)}"
            for (a, b), difference, p_value in zip(pairs, differences, adjusted, strict=True)
        ]
        best = max(runs, key=lambda arm: accuracies(runs[arm]).mean())
        if best not in (moment, bucket, spline):
            sentences.append(
                f"The best row is {best[0]} at K = {best[1]}. It is not tested, since the best of "
                f"{len(runs)} rows owes something to luck."
            )
        sentences.append("± is the standard deviation over folds of the training rows.")
    table = pd.DataFrame(
        [
            [r["treatment"], str(r["knots"]), figure_text(r), figure_text(r, "log_loss")]
            for r in records
        ],
        columns=["treatment", "K", "accuracy, %", "log loss"],
    )
    return Analysis("knots", grid.plan.title, records, {"On the held-out folds": table}, sentences)


def treatments(config: Config, column: str) -> dict[str, Config]:
    """`config` under the treatment that `column` has, then with every column treated otherwise."""
    config = without_found_pairs(config)
    own = next((s.continuous for s in config.column if s.name == column), None) or config.continuous
    knots_only = [replace(setting, continuous=None) for setting in config.column]
    others = (name for name in reversed(TREATMENTS) if name != own)
    return {own: config} | {
        name: config.replace(continuous=name, column=() if name == "moment" else knots_only)
        for name in others
    }
