"""Which experiment reads which kind of grid."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from maxent_core.base.errors import Cure, counted, listing
from maxent_core.base.notices import Notice
from maxent_core.experiments import cross_validation, knot_study, learning_curve, paper_table, sweep
from maxent_core.experiments.analysis import Analysis, is_untrained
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
    if not grid.is_complete:
        return replace(analysis, unfinished=grid.describe())
    if grid.plan.kind == "table":  # it marks its own cells
        return analysis
    return replace(analysis, sentences=[*analysis.sentences, *_untrained(grid)])


def _untrained(grid: Grid) -> Iterator[str]:
    """A lead over a model that was never trained says nothing about its settings."""
    if cells := [grid.plan.cells[n] for n, run in sorted(grid.runs.items()) if is_untrained(run)]:
        where = dict.fromkeys(f"({', '.join(map(str, cell.tags.values()))})" for cell in cells)
        yield Notice(
            "untrained-fits",
            f"Take care: in {len(cells):,} of the {counted(len(grid.runs), 'fit')}, early stopping "
            "kept the untrained start, since no pass improved on it for the dev rows. That "
            f"affects {listing(where, 8)}. Training can go on without early stopping.",
            Cure("no_early_stopping"),
        )
