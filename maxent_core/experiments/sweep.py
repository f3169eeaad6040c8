"""One or two settings over lists of values. Dev rows choose the best; test is only reported."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.config import OWN_PRIOR_SETTINGS, SETTINGS, Config, as_text, parse_setting
from maxent_core.config.choosing import with_choices, without_found_pairs
from maxent_core.config.resolving import why_no_effect
from maxent_core.config.wording import describe, short_name
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.folds import Draw
from maxent_core.experiments.analysis import Analysis, figure_text
from maxent_core.stats.significance import LEVEL
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.runs import Run

_NOT_SWEEPABLE = (
    "column",
    "interaction",
    "rising",
    "falling",
    "leave_out",
    "target_class",
    "encoder",
    *OWN_PRIOR_SETTINGS,
    "abstain_below",
    "keep",
    "pinned",
    "costs",
    "threshold",
)
SWEEPABLE = tuple(name for name in SETTINGS if name not in _NOT_SWEEPABLE)
_USUAL_VALUES = {
    "sigma2": "0.3, 1, 3, 10, 30, 100, 1000",
    "scale": "0, 1, 2, 5, 10, 20",
    "delta": "0.1, 0.3, 0.5, 0.7, 0.9",
    "alpha": "0.01, 0.1, 1",
    "learning_rate": "0.01, 0.02, 0.05, 0.1, 0.3",
    "most_columns": "2, 4, 8, 16, 0",
    "knots": "2, 4, 6, 8, 12",
    "word_ngrams": "1, 1-2, 1-3",
    "char_ngrams": "none, 2-4, 2-5, 3-6",
    "tol": "0.1, 0.01, 0.001",
    "contrast": "0, 0.25, 0.5, 1",
    "encoder_share": "0.5, 0.65, 0.8, 0.9",
    "min_count": "1, 2, 3, 5",
    "patience": "1, 2, 3, 5",
    "max_passes": "1, 3, 10, 30, 100",
    "seed": "0, 1, 2, 3",
}
# Fits that predict alike, and whose log losses are this close, differ only in where they stopped.
_SAME_LOSS = 0.002


def sweepable(dataset: Dataset) -> list[str]:
    """Those of the settings that this data's columns have any use for."""
    needs = {"Text": "text", "Oracle": "text", "Prior": "text", "Numbers": "number"}
    has_table = dataset.columns("number") or dataset.columns("category")
    return [
        name
        for name in SWEEPABLE
        if (has_table or name not in ("variances", "most_columns"))
        and (
            name in ("sigma2", "variances")
            or (role := needs.get(SETTINGS[name].group)) is None
            or dataset.columns(role)
        )
    ]


def usual_values(name: str, config: Config, dataset: Dataset) -> str:
    """Values to offer. They go with the other settings and with the data."""
    if isinstance(getattr(Config, name), bool):
        usual = "false, true"
    else:
        usual = _USUAL_VALUES.get(name) or ", ".join(SETTINGS[name].choices)
    own = as_text(getattr(config, name))
    return (
        ", ".join(v for v in usual.split(", ") if v and _goes_with(config, name, v, dataset)) or own
    )


def _goes_with(config: Config, name: str, value: str, dataset: Dataset) -> bool:
    try:
        tried = config.replace(**{name: value})
    except InputError:
        return False
    starts_elsewhere = tried.early_stopping and tried.start not in ("flat", tried.prior_mean)
    has_signed_features = tried.encoder or (
        dataset.columns("number") and tried.continuous == "spline"
    )
    return not (
        (name in ("start", "prior_mean") and tried.brings_prior and not config.brings_prior)
        or (tried.prior == "ngram" and tried.weighting != "counts")
        or (tried.solver == "dual" and (tried.sigma2 == math.inf or starts_elsewhere))
        or (tried.solver == "gis" and has_signed_features)
    )


def plan(config: Config, axes: Mapping[str, str | Sequence[Any]]) -> Plan:
    """`axes` maps a setting to its values, as a list or with commas between them."""
    if not 1 <= len(axes) <= 2:
        raise InputError("A sweep takes one or two settings.", Cure("sweep", "sigma2=1,10,100"))
    config = without_found_pairs(config) if "continuous" in axes else config
    config = with_choices(
        config, **{n: getattr(config, n) for n in axes.keys() & {"sigma2", "variances"}}
    )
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
    swept = " and ".join(f"{short_name(name)} over {listing(texts[name], 8)}" for name in axes)
    title = f"Sweep of {swept} ({describe(_without(config, axes))})"
    return Plan.of("sweep", title, cells)


def _without(config: Config, names: Iterable[str]) -> Config:
    """With these settings as its preset has them, since the sweep overrules them anyway."""
    preset = Config.preset(config.nearest_preset())
    return config.replace(**{name: getattr(preset, name) for name in names})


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
        idle = {name: why for name in names if (why := _why_idle(grid, name))}
        sentences = [
            f"{SETTINGS[name].label} has no effect here: {why}" for name, why in idle.items()
        ]
        if telling := [name for name in names if name not in idle]:
            first = grid.plan.cells[0].tags
            rivals = [r for r in records if all(r[name] == first[name] for name in idle)]
            best = max(rivals, key=lambda r: (r["dev_accuracy"], -(r["dev_log_loss"] or math.inf)))
            facts["best"] = best
            numbers = {record["run"] for record in rivals}
            sentences += _sentences(best, telling, [r for r in runs.values() if r.id in numbers])
    return Analysis("sweep", grid.plan.title, records, {"Results": table}, sentences, facts)


def _why_idle(grid: Grid, name: str) -> str | None:
    """Why no value of a swept setting can win, if that is so wherever the other setting stands."""
    if len(grid.plan.values(name)) < 2:
        return None
    others = [{n: v for n, v in cell.tags.items() if n != name} for cell in grid.plan.cells]
    lines = [grid.select(**tags) for tags in {str(tags): tags for tags in others}.values()]
    reasons = [[why_no_effect(name, run.config, FEATURE_ROLES) for run in line] for line in lines]
    # A value such as a flat start has no reason: it is what the others come to.
    if all(own.count(None) <= 1 for own in reasons):
        return next(filter(None, reasons[0]))
    if all(_are_alike(line[0], run) for line in lines for run in line):
        return "every value gives the same predictions."
    return None


def _are_alike(first: Run, second: Run) -> bool:
    ours, theirs = (run.report.scored["dev"] for run in (first, second))
    return np.array_equal(ours.decisions, theirs.decisions) and math.isclose(
        ours.log_loss or 0, theirs.log_loss or 0, rel_tol=_SAME_LOSS
    )


def _sentences(best: dict[str, Any], names: list[str], runs: list[Run]) -> list[str]:
    place = ", ".join(f"{short_name(name)} = {best[name]}" for name in names)
    test = best["test_accuracy"]
    reported = (
        ""
        if test is None
        else (f" It scores {test:.2%} on the test rows, which played no part in the choice.")
    )
    result = f"{place}, with {best['dev_accuracy']:.2%}.{reported}"
    right = {run.id: run.report.scored["dev"] for run in runs}
    top = right.pop(best["run"])
    if not right:
        return [f"Only one setting was tried: {result}"]
    # The best was picked from all, so in effect every pair was compared.
    pairs = len(runs) * (len(runs) - 1) / 2
    worse = sum(Comparison.of(other, top).p_value * pairs < LEVEL for other in right.values())
    rows = counted(len(top), "dev row")
    if not worse:
        return [f"On {rows}, no setting is clearly better than another. The highest is {result}"]
    rest = " The rest are within noise of it." if worse < len(right) else ""
    return [
        f"On the dev rows, the best is {result}",
        f"On {rows}, it is clearly better than {worse} of the "
        f"{counted(len(right), 'other setting')}.{rest}",
    ]
