"""Figures that look inside a model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from maxent_core.base.errors import counted
from maxent_core.explain.contributions import Explanation
from maxent_core.explain.performance import Performance
from maxent_core.plots import style
from maxent_core.plots.style import (
    GREY,
    PALETTE,
    PERCENT,
    Figure,
    Spec,
    axis,
    line,
    literal,
    on_panel,
)

_MOST_PARTS = 14
_MOST_DOTS = 600
_MOST_NAMED = 30
_MOST_CLASSES = 20
_CELL = 0.92
# Across a confusion matrix, at the usual size of type.
_ROOM_FOR_DIGITS = 50


def _bars(values: pd.Series, name: str, colour: str) -> Spec:
    places = {"x": values.tolist(), "y": list(range(len(values))), "orientation": "h"}
    return {
        "type": "bar",
        "name": name,
        "marker": {"color": colour},
        "hoverinfo": "x+name",
        **places,
    }


def _prior_and_learned(table: pd.DataFrame) -> list[Spec]:
    return [
        _bars(table["prior"], "what the prior gave", PALETTE[1])
        | {"showlegend": bool(table["prior"].any())},
        _bars(table["learned"], "what training learned", PALETTE[0]),
    ]


def _top_down(labels: Sequence[str]) -> Spec:
    return style.category_axis(labels, longest=24, autorange="reversed")


def explanation_bars(
    explanation: Explanation, label: str | None = None, against: str | None = None
) -> Figure:
    """Draw one row's probabilities, and what each word and column adds to a class's lead.

    Parameters
    ----------
    explanation : Explanation
        What `explain` returned.
    label : str, default=None
        The class whose lead is drawn. None means the model's answer.
    against : str, default=None
        The class to compare it with. None means the likeliest other class.

    Returns
    -------
    plotly.graph_objects.Figure
        Two panels of bars.

    Examples
    --------
    >>> from maxent_core import MaxEntClassifier, plots
    >>> from maxent_core.explain import explain
    >>> model = MaxEntClassifier().fit(["good film", "bad film"], ["yes", "no"])
    >>> figure = plots.explanation_bars(explain(model, "a good film"))
    """
    label, against = explanation.contest(label, against)
    table = explanation.frame(label, against)
    is_shown = table["total"].abs().rank(ascending=False, method="first") <= _MOST_PARTS
    if len(others := table[~is_shown]) > 1:
        rest = others.sum(numeric_only=True).to_dict() | {
            "part": f"({counted(len(others), 'other')})"
        }
        table = pd.concat([table[is_shown], pd.DataFrame([rest])])
    likeliest = explanation.likeliest(6)
    made = explanation.prediction
    chances = pd.Series(made.probabilities[0], list(made.classes))[likeliest]
    written = {"texttemplate": "%{x:.1%}", "textposition": "auto", "showlegend": False}
    traces = [_bars(chances, "probability", style.tinted(PALETTE[2], 0.7)) | written]
    traces += [on_panel(1, bars) for bars in _prior_and_learned(table)]
    layout = style.panels(
        ("Probabilities", axis("", range=[0, 1], **PERCENT), _top_down(likeliest)),
        (
            "Contributions",
            axis(f"← {literal(against)}   score   {literal(label)} →"),
            _top_down(table["part"].tolist()),
        ),
        gap=0.3,
    )
    layout["xaxis"]["domain"], layout["xaxis2"]["domain"] = [0, 0.25], [0.47, 1]
    layout["annotations"][1]["x"] = 0.47
    return style.figure(traces, height=370, barmode="relative", **layout)


def strongest_features(table: pd.DataFrame, label: str) -> Figure:
    top = table.iloc[:15]
    return style.figure(
        _prior_and_learned(top),
        f"Strongest for {literal(label)}",
        400,
        barmode="relative",
        xaxis=axis("weight"),
        yaxis=_top_down(top["feature"].tolist()),
    )


def prior_against_weight(table: pd.DataFrame) -> Figure:
    shown = table.loc[(table["prior"].abs() + table["learned"].abs()).nlargest(_MOST_DOTS).index]
    named = {*shown["learned"].nlargest(1).index, *shown["learned"].nsmallest(1).index}
    names = shown["feature"].map(literal)
    dots = {
        "type": "scatter",
        "mode": "markers+text",
        "name": f"the {len(shown)} largest features",
        "x": shown["prior"].tolist(),
        "y": shown["weight"].tolist(),
        "hovertext": names.tolist(),
        "hoverinfo": "text+x+y",
        "text": [name if n in named else "" for n, name in names.items()],
        "textposition": "middle right",
        "marker": {"color": style.tinted(PALETTE[0], 0.55), "size": 6},
    }
    ends = [shown["prior"].min(), shown["prior"].max()]
    traces = [line(ends, ends, "as the prior gave it", PALETTE[1], "dash", width=1.5), dots]
    title = "Where the data overruled the oracle"
    return style.figure(traces, title, 400, xaxis=axis("prior mean"), yaxis=axis("final weight"))


def confusion_matrix(performance: Performance, classes: Sequence[str] | None = None) -> Figure:
    """Draw which classes are taken for which. Only the errors are shaded.

    Parameters
    ----------
    performance : Performance
        Such as an evaluation's `performance`.
    classes : list of str, default=None
        The classes to show, in order. None means the 20 that are confused most.

    Returns
    -------
    plotly.graph_objects.Figure
        A row for each true label, and a column for each predicted one.

    Examples
    --------
    >>> from maxent_core import evaluate, load_dataset, plots, train
    >>> data = load_dataset("moons")
    >>> figure = plots.confusion_matrix(evaluate(train(data).model, data).performance)
    """
    classes = performance.most_confused(_MOST_CLASSES) if classes is None else classes
    counts = performance.confusion.loc[list(classes), list(classes)].to_numpy()
    rows, columns = np.nonzero(counts)
    names = np.array([literal(label) for label in classes], dtype=object)
    values, is_named = counts[rows, columns], len(classes) <= _MOST_NAMED
    worst = values[rows != columns].max(initial=1)
    cells = {
        # Bars, since they keep to their cells at any width.
        "type": "bar",
        "x": columns.tolist(),
        "base": (rows - _CELL / 2).tolist(),
        "y": [_CELL] * len(rows),
        "width": _CELL,
        "text": [f"{v:,}" for v in values],
        "texttemplate": "%{text}",
        "textposition": "inside" if is_named else "none",
        "insidetextanchor": "middle",
        "textangle": 0,
        "constraintext": "none",
        "textfont": {
            "size": 11 if len(classes) * len(f"{values.max():,}") <= _ROOM_FOR_DIGITS else 8
        },
        # For the page that is clicked: each cell's row and column.
        "customdata": np.column_stack([rows, columns]).tolist(),
        "hovertext": [
            f"{names[r]} taken for {names[c]}: {v:,}"
            for r, c, v in zip(rows, columns, values, strict=True)
        ],
        "hoverinfo": "text",
        "marker": {
            "line": {"width": 0},
            "color": [
                style.tinted(GREY, 0.18)
                if r == c
                else style.tinted(PALETTE[5], 0.25 + 0.7 * v / worst)
                for r, c, v in zip(rows, columns, values, strict=True)
            ],
        },
    }
    ends = [-0.6, len(classes) - 0.4]
    ticks: Spec = {"showticklabels": is_named, "tickfont": {"size": 11}}
    return style.figure(
        [cells],
        "Confusion matrix",
        min(170 + 50 * len(classes), 470),
        xaxis=style.category_axis(classes, "predicted", 18, range=ends, **ticks),
        yaxis=style.category_axis(classes, "label", 18, range=ends[::-1], **ticks),
        showlegend=False,
        barmode="overlay",
    )


def _on_rows(title: str, split: str) -> str:
    return f"{title}, on the {split} rows" if split else title


def reliability_diagram(performance: Performance, split: str = "") -> Figure:
    """Draw accuracy against confidence. A well-calibrated model follows the diagonal.

    Parameters
    ----------
    performance : Performance
        Such as an evaluation's `performance`.
    split : str, default=""
        The name of the rows' split, for the title.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each bin of confidence that holds rows.

    Examples
    --------
    >>> from maxent_core import evaluate, load_dataset, plots, train
    >>> data = load_dataset("moons")
    >>> figure = plots.reliability_diagram(evaluate(train(data).model, data).performance)
    """
    bins = performance.reliability()
    sizes = {"size": (5 + 17 * np.sqrt(bins["rows"] / bins["rows"].max())).tolist()}
    look = {
        "mode": "lines+markers",
        "marker": sizes,
        "hovertext": [f"{counted(n, 'row')}" for n in bins["rows"]],
    }
    traces = [
        line([0, 1], [0, 1], "as sure as it is right", GREY, "dash", width=1.5),
        line(
            bins["confidence"],
            bins["accuracy"],
            "the model (larger: more rows)",
            PALETTE[0],
            width=1.5,
            **look,
        ),
    ]
    axes = {"xaxis": axis("confidence", **PERCENT), "yaxis": axis("rows right", **PERCENT)}
    return style.figure(traces, _on_rows("Reliability", split), 330, **axes)


def coverage_curve(performance: Performance, threshold: float, split: str = "") -> Figure:
    """Each point's `customdata` is its threshold."""
    table = performance.coverage()
    answered = performance.answered(threshold)
    chosen = (
        [[answered.mean()], [performance.correct[answered].mean()]] if answered.any() else [[], []]
    )
    thresholds = table["threshold"].tolist()
    hover = {"customdata": thresholds, "hovertext": [f"threshold {t:.2f}" for t in thresholds]}
    mark = {"mode": "markers", "marker": {"size": 13, "symbol": "diamond"}}
    traces = [
        line(table["coverage"], table["accuracy"], "each threshold", PALETTE[0], **hover),
        line(chosen[0], chosen[1], f"threshold {threshold:.3g}", PALETTE[1], **mark),
    ]
    axes = {
        "xaxis": axis("rows answered", **PERCENT),
        "yaxis": axis("of those, right", autorangeoptions={"clipmax": 1.003}, **PERCENT),
    }
    return style.figure(traces, _on_rows("Accuracy against coverage", split), 330, **axes)
