"""Figures that judge a model: its curves for two classes, its groups and its columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from maxent_core.base.errors import counted
from maxent_core.evaluation.scored import Scored
from maxent_core.evaluation.two_classes import TwoClasses
from maxent_core.plots import style
from maxent_core.plots.style import GREY, PALETTE, PERCENT, Figure, Spec, axis, line, literal

_MOST_POINTS = 400
_SHARE = {"range": [-0.02, 1.02], **PERCENT}
_HEIGHT = 330


def _by_threshold(table: pd.DataFrame, x: str, y: str) -> Spec:
    """Each point's `customdata` is its threshold."""
    table = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_POINTS).astype(int))]
    thresholds = [float(f"{value:.3g}") for value in table["threshold"]]
    hover = {"customdata": thresholds, "hovertext": [f"threshold {t:g}" for t in thresholds]}
    look = {"width": 2, "showlegend": False, "hoverinfo": "text+x+y"}
    return line(table[x].tolist(), table[y].tolist(), "", PALETTE[0], **look, **hover)


def _mark(x: float, y: float, threshold: float) -> Spec:
    look = {"mode": "markers", "marker": {"size": 12, "symbol": "diamond"}}
    return line([x], [y], f"threshold {threshold:.3g}", PALETTE[1], **look)


def _chance(x: list[float], y: list[float]) -> Spec:
    return line(x, y, "chance", GREY, "dash", width=1.5, hoverinfo="skip")


def roc_curve(two: TwoClasses) -> Figure:
    """Of rows that have both classes, as for the next."""
    area = two.auc
    assert area and two.false_alarm_rate and two.recall
    now = two.false_alarm_rate.value, two.recall.value
    traces = [
        _chance([0, 1], [0, 1]),
        _by_threshold(two.roc(), "false_alarms", "recall"),
        _mark(*now, two.threshold),
    ]
    axes = {"xaxis": axis("false alarm rate", **_SHARE), "yaxis": axis("recall", **_SHARE)}
    return style.figure(traces, f"ROC curve: AUC {area.value:.3f}", _HEIGHT, **axes)


def precision_recall_curve(two: TwoClasses) -> Figure:
    share = two.target_share
    traces = [
        _chance([0, 1], [share, share]),
        _by_threshold(two.precision_recall(), "recall", "precision"),
    ]
    if two.precision and two.recall:
        traces.append(_mark(two.recall.value, two.precision.value, two.threshold))
    axes = {"xaxis": axis("recall", **_SHARE), "yaxis": axis("precision", **_SHARE)}
    return style.figure(traces, f"Average precision {two.average_precision:.3f}", _HEIGHT, **axes)


def cost_curve(two: TwoClasses, of_which_rows: str = "") -> Figure:
    traces = [
        _by_threshold(two.cost_curve(), "threshold", "cost"),
        _mark(two.threshold, two.cost.value, two.threshold),
    ]
    title = "Cost at {:g}:{:g}".format(*two.costs) if two.costs else "Errors"
    y = axis("cost per row") if two.costs else axis("rows wrong", **PERCENT)
    axes = {"xaxis": axis("threshold", range=[-0.02, 1.02]), "yaxis": y | {"rangemode": "tozero"}}
    return style.figure(traces, title + of_which_rows, _HEIGHT, **axes)


def group_intervals(column: str, groups: Mapping[str, Scored], overall: float) -> Figure:
    shares = np.array([scored.accuracy for scored in groups.values()])
    low, high = np.array([scored.metrics.interval for scored in groups.values()]).T
    bars = {"array": high - shares, "arrayminus": shares - low, "symmetric": False}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "with its 95% interval",
        "x": shares.tolist(),
        "y": list(range(len(groups))),
        "marker": {"color": PALETTE[0], "size": 9},
        "error_x": bars | {"color": PALETTE[0], "width": 0, "thickness": 2},
        "hovertext": [
            (f"{literal(title)}: {counted(len(own), 'row')}") for title, own in groups.items()
        ],
        "hoverinfo": "text+x",
    }
    ends = [len(groups) - 0.5, -0.5]
    return style.figure(
        [dots, line([overall] * 2, ends, "all rows", GREY, "dash", width=1.5, hoverinfo="skip")],
        f"Accuracy by {literal(column)}",
        140 + 26 * len(groups),
        xaxis=axis("rows right", autorangeoptions={"clipmax": 1.005}, **PERCENT),
        yaxis=style.category_axis(list(groups), longest=28, range=ends),
    )


def importance_bars(sizes: pd.Series) -> Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes.tolist(),
        "y": list(range(len(sizes))),
        "marker": {"color": PALETTE[0]},
        "hoverinfo": "x",
    }
    return style.figure(
        [bars],
        "Importance of each term",
        100 + 20 * len(sizes),
        xaxis=axis("mean size of its part of the score", hoverformat=".3f"),
        yaxis=style.category_axis(sizes.index, longest=28, range=[len(sizes) - 0.5, -0.5]),
    )
