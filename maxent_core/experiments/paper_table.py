"""Wang and Acero's table: five settings × five σ², for one oracle."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import ORACLE_TITLES, PAPER_SETTINGS, Config, with_paper_setting
from maxent_core.config.wording import describe, shown
from maxent_core.data.dataset import Dataset
from maxent_core.experiments import published
from maxent_core.experiments.analysis import (
    PENDING,
    Analysis,
    accuracies,
    figure_text,
    is_untrained,
    require_test_rows,
    row_gains,
    summarised,
)
from maxent_core.stats.significance import LEVEL, holm
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.runs import Run

SIGMA2S = ("inf", 40, 30, 20, 10)
# A sixth column: the scaled mean, with k fitted together with the weights.
JOINT = "joint (ours)"
Record = dict[str, Any]
# By setting and σ².
Cells = dict[tuple[str, Any], Record]


def plan(dataset: Dataset, config: Config, oracle: str, seeds: int = 1) -> Plan:
    """With the joint scale, the paper's five columns keep their own, and a sixth has that one."""
    require_test_rows(dataset)
    if oracle not in ORACLE_TITLES:
        raise InputError(
            f"There is no oracle {quoted(oracle)}. Choose tfidf or ngram.", Cure("oracle")
        )
    if config.solver == "dual":
        raise InputError(
            "The table has σ² = ∞, which dual can't take. Use sga.", Cure("solver", "sga")
        )
    if is_joint := config.scale == "joint":
        config = config.replace(scale=Config.preset(config.nearest_preset()).scale)
    settings = {name: with_paper_setting(config, name, oracle) for name in PAPER_SETTINGS}
    if is_joint:
        settings[JOINT] = settings["scaled-mean"].replace(scale="joint")
    cells = (
        Cell(
            {"setting": setting, "sigma2": sigma2, "oracle": oracle},
            settings[setting].replace(sigma2=sigma2, seed=config.seed + n),
        )
        for n, sigma2, setting in product(range(seeds), SIGMA2S, settings)
    )
    flat = settings["flat"]
    base = describe(flat.replace(sigma2=Config.preset(flat.nearest_preset()).sigma2))
    title = f"The paper's table, {ORACLE_TITLES[oracle]} oracle ({base}; {counted(seeds, 'seed')})"
    return Plan.of("table", title, cells)


def analyse(grid: Grid) -> Analysis:
    cells: Cells = {}
    by_cell = {}
    so_far, settings = grid.whole_rounds(), grid.plan.values("setting")
    for sigma2, setting in product(SIGMA2S, settings):
        if runs := so_far.select(setting=setting, sigma2=sigma2):
            by_cell[setting, sigma2] = runs
            cells[setting, sigma2] = {
                "setting": setting,
                "sigma2": sigma2,
                **summarised("accuracy", accuracies(runs)),
                "seconds": float(np.mean([_seconds(run) for run in runs])),
                "p_value": None,
                "marks": "",
                "worse": False,
                "untrained": any(is_untrained(run) for run in runs),
                "runs": [run.id for run in runs],
            }

    tests: list[tuple[bool, float]] = []

    def test(key: tuple[str, Any], flat: tuple[str, Any], mark: str) -> float:
        gains, sampling = row_gains(by_cell[flat], by_cell[key])
        difference = sampling.difference(gains)
        # The sign test counts rows, so with several seeds it can point away from the mean.
        lead = sampling.average(np.sign(gains.round(9)) if sampling.is_plain else gains)
        is_marked = lead > 0 and difference.p_value < LEVEL
        if is_marked:
            cells[key]["marks"] += mark
        if mark == "*":
            cells[key]["worse"] = lead < 0 and difference.p_value < LEVEL
        tests.append((is_marked, difference.p_value))
        return difference.p_value

    def best(setting: str) -> tuple[str, Any]:
        return max(((setting, sigma2) for sigma2 in SIGMA2S), key=lambda k: cells[k]["accuracy"])

    for setting, sigma2 in cells:
        if setting != "flat" and ("flat", sigma2) in cells:
            cells[setting, sigma2]["p_value"] = test((setting, sigma2), ("flat", sigma2), "*")
    facts, sentences = {}, [_key(cells)] if cells else []
    if grid.is_complete:
        for setting in settings[1:]:
            test(best(setting), best("flat"), "†")
        adjusted = holm([p_value for _, p_value in tests])
        marked = [p for (is_marked, _), p in zip(tests, adjusted, strict=True) if is_marked]
        facts = {"marks": len(marked), "marks_after_holm": sum(p < LEVEL for p in marked)}
        facts["losses"] = sum(cell["worse"] for cell in cells.values())
        rows = next(iter(grid.runs.values())).report.metrics["test"].rows
        sentences = [
            _averages(cells, rows),
            _significance(facts, len(tests)),
            *_untrained(cells, grid.plan.cells[-1].config),
            *sentences,
        ]

    tables = {"Test accuracy, %": _table(cells, settings, _marked)}
    if any(published.is_atis(run.report.classes) for run in grid.runs.values()):
        tables[published.CAPTION] = published.published_table(grid.plan.values("oracle")[0])
    tables["Seconds of training, with building and scaling the oracle"] = _table(
        cells, settings, lambda cell: f"{cell['seconds']:.3f}"
    )
    return Analysis("table", grid.plan.title, list(cells.values()), tables, sentences, facts)


def _seconds(run: Run) -> float:
    return run.report.seconds["fit"] + run.report.seconds.get("oracle", 0.0)


def _marked(cell: Record) -> str:
    signs = [sign for sign, name in (("↓", "worse"), ("°", "untrained")) if cell[name]]
    return "".join([figure_text(cell), cell["marks"], *signs])


def _table(cells: Cells, settings: list[str], text: Callable[[Record], str]) -> pd.DataFrame:
    rows = [
        [
            shown(sigma2),
            *(text(c) if (c := cells.get((s, sigma2))) else PENDING for s in settings),
        ]
        for sigma2 in SIGMA2S
    ]
    return pd.DataFrame(rows, columns=["σ²", *settings])


def _averages(cells: Cells, rows: int) -> str:
    def mean(*settings: str) -> float:
        return float(np.mean([c["accuracy"] for c in cells.values() if c["setting"] in settings]))

    flat, scaled, unscaled = mean("flat"), mean("scaled-init", "scaled-mean"), mean("init", "mean")
    return (
        f"On average flat scores {flat:.2%}, the unscaled settings {unscaled:.2%} and the scaled "
        f"ones {scaled:.2%}. Of {counted(rows, 'test row')}, the scaled ones get about "
        f"{round(abs(scaled - flat) * rows):,} {'more' if scaled >= flat else 'fewer'} right than "
        "flat."
    )


def _significance(facts: dict[str, int], tests: int) -> str:
    if facts["marks"]:
        gains = (
            f"The table has {counted(facts['marks'], 'mark')} (* or †) for beating flat. With "
            f"{tests} tests, some may be luck: Holm's correction for that leaves "
            f"{facts['marks_after_holm']}."
        )
    else:
        gains = (
            "No cell is significantly better than flat, even before Holm's correction for the "
            "number of tests."
        )
    if facts["losses"]:
        cells = counted(facts["losses"], "cell is", "cells are")
        return f"{cells} significantly worse than flat. {gains}"
    return gains if facts["marks"] else f"{gains} None is significantly worse, either."


def _untrained(cells: Cells, config: Config) -> list[str]:
    if not (count := sum(cell["untrained"] for cell in cells.values())):
        return []
    fact = (
        f"In {counted(count, 'cell')}, marked °, no pass improved the dev log likelihood, so early "
        "stopping kept pass 0: the figure is that of the untrained start."
    )
    go_on = Cure("no_early_stopping")
    if config.scale == "heldout":
        return [
            Notice("untrained-cells", f"{fact} Training can go on without early stopping.", go_on)
        ]
    advice = "A scale fitted on held-out rows makes the start less sure of itself."
    return [Notice("untrained-cells", f"{fact} {advice}", Cure("scale", "heldout"), go_on)]


def _key(cells: Cells) -> str:
    key = (
        "* marks a cell that is better than flat in its row, and ↓ one that is worse. † marks a "
        f"column's best cell, if it is better than flat's best (exact sign test, p < {LEVEL})."
    )
    if any(cell["untrained"] for cell in cells.values()):
        key += " ° marks one in which early stopping kept the untrained start."
    has_spread = any(cell["accuracy_spread"] is not None for cell in cells.values())
    if any(setting == JOINT for setting, _ in cells):
        key += " The joint column is not in the paper: its k is fitted together with the weights."
    return f"{key} ± is the standard deviation over seeds." if has_spread else key
