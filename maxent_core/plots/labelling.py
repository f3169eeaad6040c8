"""Accuracy against the labels given."""

from collections.abc import Sequence

from maxent_core.labelling import Curve, RacePoint
from maxent_core.plots import style
from maxent_core.plots.style import Figure

_HOVER = "%{x:,} labels: %{y:.1%}"


def accuracy_curve(curve: Curve) -> Figure:
    points, colour = curve.points, style.colour(0)
    labels = [point.labels for point in points]
    low, high = [point.low for point in points], [point.high for point in points]
    accuracies = [point.accuracy for point in points]
    # A band needs two points, so the latest one has a bar as well.
    bar = {
        "array": [*(None for _ in points[:-1]), high[-1] - accuracies[-1]],
        "arrayminus": [*(None for _ in points[:-1]), accuracies[-1] - low[-1]],
        "thickness": 1.5,
    }
    line = style.line(
        labels, accuracies, "", colour, mode="lines+markers", error_y=bar, hovertemplate=_HOVER
    )
    return style.figure(
        [style.band(labels, low, high, colour), line],
        height=210,
        margin={"l": 40, "r": 12, "t": 8, "b": 40},
        xaxis=style.axis("Labels trained on", tickformat=",d"),
        yaxis=style.axis(tickformat=".0%"),
        showlegend=False,
    )


def race_curves(points: Sequence[RacePoint]) -> Figure:
    labels = [point.labels for point in points]
    look = {"mode": "lines+markers", "hovertemplate": _HOVER}
    chosen, at_random = [point.chosen for point in points], [point.random for point in points]
    return style.figure(
        [
            style.line(labels, chosen, "chosen rows", style.colour(0), **look),
            style.line(labels, at_random, "random rows", style.colour(1), "dash", **look),
        ],
        "Test accuracy",
        xaxis=style.axis("Labels given"),
        yaxis=style.axis(tickformat=".0%"),
        legend=style.LEGEND_ABOVE,
    )
