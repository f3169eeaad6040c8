"""All the figures of some scored rows: by name, as JSON values, and as tables of text."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from maxent_core.base.errors import quoted
from maxent_core.evaluation.scored import Scored
from maxent_core.evaluation.two_classes import TwoClasses
from maxent_core.model.decision import DecisionRule
from maxent_core.stats.intervals import Estimate

# None stands for a figure that these rows don't have, such as the AUC of one class's rows.
Figures = dict[str, Estimate | None]

_TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "log_loss": "log loss",
    "auc": "AUC",
    "precision": "precision",
    "recall": "recall",
    "false_alarm_rate": "false alarm rate",
    "cost": "cost per row",
    "answered": "rows answered",
    "accuracy_if_answered": "accuracy where answered",
    "off_topic_rejected": "off-topic rows rejected",
}
_PLAIN_NUMBERS = ("log_loss", "auc", "cost")
_OF_THE_TARGET = ("precision", "recall", "false_alarm_rate")
_OF_KNOWN_ROWS = (*_PLAIN_NUMBERS, *_OF_THE_TARGET)
_WITHOUT_INTERVAL = ("macro_f1",)


def figures_of(scored: Scored, rule: DecisionRule) -> Figures:
    known, macro_f1 = scored.known, scored.macro_f1
    found = {
        "accuracy": scored.share(scored.correct),
        "macro_f1": Estimate(macro_f1, 0.0, 1.0),
        "log_loss": known.sampling.mean(known.losses),
        "auc": scored.auc,
    }
    if two := TwoClasses.of(scored, rule):
        found |= {"precision": two.precision, "recall": two.recall}
        found |= {"false_alarm_rate": two.false_alarm_rate}
        found |= {"cost": two.cost} if two.costs else {}
    return found


def figures_json(scored: Scored, figures: Figures) -> dict[str, Any]:
    values: dict[str, Any] = {"rows": len(scored), "log_loss_rows": len(scored.known)}
    if scored.sampling.is_weighted:
        figures = figures | {"weighted_accuracy": figures["accuracy"]}
    for name, estimate in figures.items():
        values[name] = estimate and estimate.value
        if name not in _WITHOUT_INTERVAL:
            values[f"{name}_interval"] = _interval(name, estimate)
    return values


def overall_table(scored: Scored, figures: Figures, rule: DecisionRule) -> pd.DataFrame:
    target, known = f", for {quoted(scored.classes[rule.target])}", len(scored.known)
    covered = f", of the {known:,} rows with a known label" if known < len(scored) else ""
    rows = [
        (
            title + target * (name in _OF_THE_TARGET) + covered * (name in _OF_KNOWN_ROWS),
            _value_text(name, own),
            _interval_text(name, own),
        )
        for name, title in _TITLES.items()
        if (own := figures.get(name))
    ]
    return pd.DataFrame(rows, columns=["figure", "value", "95% interval"])


def group_table(groups: Mapping[str, Scored], overall: Figures, rule: DecisionRule) -> pd.DataFrame:
    names = [n for n in ("log_loss", "auc", "recall", "false_alarm_rate", "cost") if overall.get(n)]
    rows = []
    for title, scored in groups.items():
        own = figures_of(scored, rule)
        accuracy = [show("accuracy", own["accuracy"]) for show in (_value_text, _interval_text)]
        rows.append(
            [title, f"{len(scored):,}", *accuracy, *(_value_text(n, own.get(n)) for n in names)]
        )
    header = ["group", "rows", "accuracy", "95% interval", *(_TITLES[name] for name in names)]
    return pd.DataFrame(rows, columns=header)


def _interval(name: str, estimate: Estimate | None) -> tuple[float, float] | None:
    """A single row or group shows no spread, so a mean of it has none."""
    is_known = estimate and name not in _WITHOUT_INTERVAL and estimate.high < float("inf")
    return estimate.interval if estimate and is_known else None


def _number_text(name: str, value: float) -> str:
    return f"{value:,.3f}" if name in _PLAIN_NUMBERS else f"{value:.1%}"


def _value_text(name: str, estimate: Estimate | None) -> str:
    return _number_text(name, estimate.value) if estimate else "–"


def _interval_text(name: str, estimate: Estimate | None) -> str:
    return " to ".join(_number_text(name, end) for end in _interval(name, estimate) or ())
