"""Which experiment reads which kind of grid."""

from collections.abc import Callable
from dataclasses import replace

from maxent_core.experiments import cross_validation, knot_study, learning_curve, paper_table, sweep
from maxent_core.experiments.analysis import Analysis
from maxent_core.store.plan import Grid

_ANALYSES: dict[str, Callable[[Grid], Analysis]] = {
    "table": paper_table.analyse,
    "sweep": sweep.analyse,
    "folds": cross_validation.analyse,
    "curve": learning_curve.analyse,
    "knots": knot_study.analyse,
}


def analyse(grid: Grid) -> Analysis:
    """Of what has finished. Conclusions are drawn only when all has."""
    analysis = _ANALYSES[grid.plan.kind](grid)
    return analysis if grid.is_complete else replace(analysis, unfinished=grid.describe())
