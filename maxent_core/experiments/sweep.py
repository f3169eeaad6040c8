"""One or two settings over lists of values. Dev rows choose the best; test is only reported."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from maxent_core.base.errors import InputError, counted, listing, quoted
from maxent_core.config import SETTINGS, Config, as_text, parse_setting
from maxent_core.config.wording import describe, short_name
from maxent_core.experiments.analysis import Analysis, figure_text
from maxent_core.stats.significance import LEVEL, compare_rows
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.runs import Draw, Run

SWEEPABLE = tuple(
    name for name in SETTINGS if name not in ("column", "interaction", "encoder", "abstain_below")
)
_USUAL_VALUES = {
    "sigma2": "0.3, 1, 3, 10, 30, 100, 1000",
    "scale": "0, 1, 2, 5, 10, 20",
    "delta": "0.1, 0.3, 0.5, 0.7, 0.9",
    "alpha": "0.01, 0.1, 1",
    "learning_rate": "0.01, 0.02, 0.05, 0.1, 0.3",
    "knots": "2, 4, 6, 8, 12",
    "word_ngrams": "1, 1-2, 1-3",
    "char_ngrams": "none, 2-4, 2-5, 3-6",
    "tol": "0.1, 0.01, 0.001",
}


def usual_values(name: str) -> str:
    if isinstance(getattr(Config(), name), bool):
        return "false, true"
    return _USUAL_VALUES.get(name) or ", ".join(SETTINGS[name].choices) or "1, 2, 3, 5"


def plan(config: Config, axes: Mapping[str, str | Sequence[Any]]) -> Plan:
    """`axes` maps a setting to its values, as a list or with commas between them."""
    if not 1 <= len(axes) <= 2:
        raise InputError("A sweep takes one or two settings, such as --sweep sigma2=1,10,100.")
    texts = {}
    for name, values in axes.items():
        if name not in SWEEPABLE:
            raise InputError(f"Can't sweep {quoted(name)}. Choose from {listing(SWEEPABLE, 99)}.")
        items = values.split(",") if isinstance(values, str) else values
        texts[name] = list(dict.fromkeys(as_text(parse_setting(name, item)) for item in items))
    # Settings that change the features vary slowest, so that neighbours share theirs.
    names = sorted(texts, key=lambda name: SETTINGS[name].group not in ("Text", "Numbers"))
    places = (dict(zip(names, v, strict=True)) for v in product(*(texts[n] for n in names)))
    draw = Draw(config.seed, needs_dev=True)
    cells = (Cell({n: place[n] for n in axes}, config.replace(**place), draw) for place in places)
    title = f"Sweep of {' and '.join(map(short_name, axes))} ({describe(config)})"
    return Plan.of("sweep", title, cells)


def analyse(grid: Grid) -> Analysis:
    names = list(grid.plan.cells[0].tags)
    runs = dict(sorted(grid.runs.items()))
    records = [
        grid.plan.cells[place].tags
        | {
            "dev_accuracy": run.report.metrics["dev"].accuracy,
            "dev_log_loss": run.report.metrics["dev"].log_loss,
            "test_accuracy": run.report.accuracy,
            "run": run.id,
        }
        for place, run in runs.items()
    ]
    figures = {"dev_accuracy": "dev, %", "dev_log_loss": "dev log loss", "test_accuracy": "test, %"}
    table = pd.DataFrame(
        [[*(r[n] for n in names), *(figure_text(r, f) for f in figures)] for r in records],
        columns=[*map(short_name, names), *figures.values()],
    )
    facts: dict[str, Any] = {"axes": {name: grid.plan.values(name) for name in names}, "best": None}
    sentences = []
    if grid.is_complete:
        best = max(records, key=lambda r: (r["dev_accuracy"], -(r["dev_log_loss"] or math.inf)))
        facts["best"] = best
        sentences = _sentences(best, names, list(runs.values()))
    return Analysis("sweep", grid.plan.title, records, {"Results": table}, sentences, facts)


def _sentences(best: dict[str, Any], names: list[str], runs: list[Run]) -> list[str]:
    place = ", ".join(f"{short_name(name)} = {best[name]}" for name in names)
    test = best["test_accuracy"]
    reported = "" if test is None else f" It scores {test:.2%} on test, which had no say."
    sentences = [f"On dev, the best is {place}, with {best['dev_accuracy']:.2%}.{reported}"]
    right = {run.id: run.report.outcomes["dev"].correct for run in runs}
    top = right.pop(best["run"])
    if right:
        # The best was picked from all, so in effect every pair was compared.
        pairs = len(runs) * (len(runs) - 1) / 2
        worse = sum(compare_rows(other, top).p_value * pairs < LEVEL for other in right.values())
        rest = " The rest are within noise of it." if worse < len(right) else ""
        sentences.append(
            f"On {counted(len(top), 'dev row')}, it is clearly better than {worse} of the "
            f"{counted(len(right), 'other setting')}.{rest}"
        )
    return sentences
