"""A model's figures as tables of text."""

from collections.abc import Mapping

import pandas as pd

from maxent_core.base.errors import quoted
from maxent_core.explain.figures import Estimate, Figures

_TITLES = {
    "accuracy": "accuracy",
    "weighted_accuracy": "weighted accuracy",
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


def _number(name: str, value: float) -> str:
    return f"{value:,.3f}" if name in _PLAIN_NUMBERS else f"{value:.1%}"


def _value(name: str, estimate: Estimate | None) -> str:
    return _number(name, estimate.value) if estimate else "–"


def _interval(name: str, estimate: Estimate | None) -> str:
    ends = estimate.interval if estimate else None
    return " to ".join(_number(name, end) for end in ends or ())


def overall_table(estimates: Mapping[str, Estimate | None], target_class: str) -> pd.DataFrame:
    target = f", for {quoted(target_class)}"
    rows = [
        (
            title + (target if name in _OF_THE_TARGET else ""),
            _value(name, own),
            _interval(name, own),
        )
        for name, title in _TITLES.items()
        if (own := estimates.get(name))
    ]
    return pd.DataFrame(rows, columns=["figure", "value", "95% interval"])


def group_table(groups: Mapping[str, Figures], overall: Figures) -> pd.DataFrame:
    more = ("log_loss", "auc", "recall", "false_alarm_rate", "cost")
    names = [name for name in more if overall.estimates.get(name)]
    rows = [
        [
            title,
            f"{figures.rows:,}",
            *(show("accuracy", figures.estimates["accuracy"]) for show in (_value, _interval)),
            *(_value(name, figures.estimates.get(name)) for name in names),
        ]
        for title, figures in groups.items()
    ]
    header = ["group", "rows", "accuracy", "95% interval", *(_TITLES[name] for name in names)]
    return pd.DataFrame(rows, columns=header)
