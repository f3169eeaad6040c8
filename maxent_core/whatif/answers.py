"""A fit's figures and answers, set against a baseline's."""

from typing import Any

import numpy as np

from maxent_core.base.errors import counted
from maxent_core.config import PRIORS, SETTINGS
from maxent_core.config.wording import describe, short_name, shown
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.scored import Scored
from maxent_core.model import Model
from maxent_core.stats.intervals import Z_95
from maxent_core.stats.significance import LEVEL, p_text
from maxent_core.training import Fit, Report, training_data

_ROWS_LISTED = 20
_LEAST_LOSS_SHOWN = 0.0005
_MOST_CHANGES_NAMED = 4


def comparison_of(report: Report, baseline: Report | None) -> Comparison | None:
    """Compare two fits on the rows that judge the first. None if the second has other rows."""
    split = report.headline_split
    if not (baseline and split in report.scored and split in baseline.scored):
        return None
    # Dev rows may have been set aside, and then the settings decide which.
    if split == "dev" and report.fingerprint != baseline.fingerprint:
        return None
    before, after = baseline.scored[split], report.scored[split]
    return (
        Comparison.of(before, after) if np.isin(after.positions, before.positions).any() else None
    )


def headline(report: Report, comparison: Comparison | None) -> dict[str, Any]:
    """Return the accuracy, the sentence that goes on from it, and its verdict in a word."""
    split = report.headline_split
    if split == "train":
        is_seen = any(notice.code == "all-rows-seen" for notice in report.notices)
        said = "No held-out row is new to this model." if is_seen else report.describe()
        return {"accuracy": None, "said": said, "verdict": ""}
    metrics, verdict = report.metrics[split], ""
    # Pinning a wrong answer takes it out of the figure, which must not pass for a gain.
    has_pins = any(notice.code == "pinned-rows-left-out" for notice in report.notices)
    kind = f"unpinned {split} row" if has_pins else f"{split} row"
    said = f"of {counted(metrics.rows, kind)} right"
    if report.scored[split].sampling.is_weighted:
        said += " by weight"
    if comparison is None:
        low, high = metrics.interval
        said += f". On new rows like them, expect {low:.0%} to {high:.0%}."
    elif not comparison.mended and not comparison.broke:
        said += ": the same rows as for the baseline."
    else:
        words = "within noise"
        if comparison.p_value < LEVEL:
            verdict = "better" if comparison.is_better else "worse"
            words = f"{verdict}, beyond noise"
        said += (
            f", against {comparison.accuracy_before:.1%} for the baseline: {words} "
            f"({p_text(comparison.p_value)})."
        )
    return {"accuracy": metrics.accuracy, "said": said, "verdict": verdict}


def describe_cost(report: Report, baseline: Report, other: str) -> str:
    """Say what a fit costs on held-out rows. `other` is such as "for the baseline"."""
    if not (comparison := comparison_of(report, baseline)):
        return "No held-out row can show what that costs."
    split = report.headline_split
    before, after = baseline.scored[split].known, report.scored[split].known
    _, *shared = np.intersect1d(before.positions, after.positions, return_indices=True)
    before, after = before.subset(shared[0]), after.subset(shared[1])

    def verdict(is_real: bool, is_better: bool) -> str:
        return f"{'better' if is_better else 'worse'}, beyond noise" if is_real else "within noise"

    said = (
        f"On {counted(report.metrics[split].rows, f'{split} row')} the accuracy is "
        f"{comparison.accuracy_before + comparison.value:.1%}, against "
        f"{comparison.accuracy_before:.1%} {other} ({len(comparison.mended):,} mended and "
        f"{len(comparison.broke):,} broken: "
        f"{verdict(comparison.p_value < LEVEL, comparison.is_better)})"
    )
    if not len(after):
        return f"{said}."
    gains = before.losses - after.losses
    gain, error = after.sampling.average(gains), after.sampling.variance(gains) ** 0.5
    is_real = abs(gain) > max(Z_95 * error, _LEAST_LOSS_SHOWN)
    return (
        f"{said}, and the log loss is {after.log_loss:.3f} against {before.log_loss:.3f} "
        f"({verdict(is_real, gain > 0)})."
    )


def what_changed(fit: Fit, baseline: Fit) -> str:
    """Name the settings that differ from the baseline's, and say what a change of σ² did."""
    before, after = baseline.report.config, fit.report.config
    names = list(after.changes_from(before))
    if len(names) > _MOST_CHANGES_NAMED:
        return f"Changed: {describe(before)} → {describe(after)}."
    parts = [f"{short_name(n)} {_worded(baseline, n)} → {_worded(fit, n)}" for n in names]
    if not names and fit.report.passes != baseline.report.passes:
        parts = [f"passes {baseline.report.passes} → {fit.report.passes}"]
    if not parts:
        return "This is the baseline. Change a setting, and see what it does."
    said = f"Changed: {', '.join(parts)}."
    if names in (["sigma2"], ["variance_factor"]) and (was := _distance(baseline.model)):
        ratio = _distance(fit.model) / was
        far = f"{ratio:,.1f} times" if ratio >= 1 else f"{ratio:.{0 if ratio > 0.01 else 2}%}"
        said += f" The weights are now {far} as far from the prior."
    return said


def _worded(fit: Fit, name: str) -> str:
    value = getattr(fit.report.config, name)
    if name == "pinned":
        return counted(0 if (rows := fit.model.pinned) is None else len(rows), "row")
    return PRIORS[value].title if SETTINGS[name].choices and value in PRIORS else shown(value)


def _distance(model: Model) -> float:
    prior = 0 if model.prior_mean is None else model.prior_mean
    return float(np.linalg.norm(model.weights - prior))


def judged_rows(
    dataset: Dataset, fit: Fit, baseline: Fit | None, comparison: Comparison | None, listed: bool
) -> dict[str, Any] | None:
    """Count the rows that were mended, broken, right and wrong, and list the first of them."""
    split = fit.report.headline_split
    if not (scored := fit.report.scored.get(split)):
        return None
    changed = {"mended": comparison.mended, "broken": comparison.broke} if comparison else {}
    kinds = np.where(scored.correct, "right", "wrong").astype(object)
    for kind, positions in changed.items():
        kinds[np.isin(scored.positions, positions)] = kind
    counts = {kind: int((kinds == kind).sum()) for kind in ("mended", "broken", "right", "wrong")}
    found = {"counts": counts, "split": split, "listed": []}
    if not (listed and fit.model.features.roles):
        return found
    rows = training_data(dataset, fit.report.config).part(split)
    before = _answers(baseline.report.scored[split]) if baseline and comparison else {}
    chosen = np.concatenate(
        [np.flatnonzero(kinds == kind)[:_ROWS_LISTED] for kind in (*changed, "wrong")]
    )
    entries = [
        {
            "kind": kinds[n],
            "cells": cells,
            "label": rows.labels[n],
            "before": before.get(scored.positions[n]),
            "after": scored.classes[scored.decisions[n]],
        }
        for n, cells in zip(chosen, cells_of(fit.model, rows.inputs.iloc[chosen]), strict=True)
    ]
    return found | {"listed": entries}


def _answers(scored: Scored) -> dict[int, str]:
    return dict(zip(scored.positions.tolist(), scored.answers, strict=True))


def cells_of(model: Model, inputs: Any) -> list[list[str | float]]:
    """Return each row's cells, in the order of the model's columns. A blank is an empty text."""
    columns = []
    for name in model.features.roles:
        reading = model.readings.get(name)
        cells = inputs[name].map(reading.show) if reading and reading.is_timed else inputs[name]
        columns.append(cells.astype(object).where(inputs[name].notna(), "").tolist())
    return [list(row) for row in zip(*columns, strict=True)]
