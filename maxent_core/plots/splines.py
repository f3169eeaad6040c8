"""A number column's curves, the basis behind them, and decision regions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Objects
from maxent_core.base.errors import InputError, quoted
from maxent_core.explain.distribution import Distributions
from maxent_core.explain.effects import CategoryEffect, Effect
from maxent_core.explain.regions import Regions
from maxent_core.features.continuous import NumberBlock
from maxent_core.plots import effects as effect_plots
from maxent_core.plots import style
from maxent_core.plots.style import GREY, Figure, axis, line, literal, on_panel
from maxent_core.reading.cells.reading import Reading

TREATMENT_COLOURS = {
    "moment": style.PALETTE[3],
    "bucket": style.PALETTE[1],
    "spline": style.PALETTE[0],
}
_TREATMENT_DASHES = {"moment": "dash", "bucket": "dot", "spline": "solid"}
# The level lines of a blank and of codes.
_APART_COLOUR, _APART_DASHES = style.PALETTE[2], ("longdash", "solid", "dot", "dashdot")
# More knots than this are not marked: they would hide the curve.
MOST_MARKED_KNOTS = 20
SCALES = ("weight", "score", "probability")
_MOST_POINTS = 1500
# In log odds.
_LEAST_CUT = 3.0
_SYMBOLS = ("circle", "diamond", "square", "triangle-up")


def effect_curves(
    effects: Mapping[str, Effect],
    labels: Sequence[str],
    numbers: pd.Series,
    truth: pd.DataFrame | None = None,
    knots: Sequence[float] | None = None,
    scale: str | None = None,
) -> Figure:
    """Draw one number column's curves under several treatments.

    Parameters
    ----------
    effects : dict from str to Effect
        The column's effect under "moment", "bucket" or "spline". The first has its band drawn.
    labels : list of str
        The classes to draw.
    numbers : Series
        The column's values, for the histogram.
    truth : DataFrame, default=None
        The true scores, if they are known: a column for each class, indexed by the column's value.
    knots : list of float, default=None
        The knots to mark. None means those of the first effect.
    scale : {"weight", "score", "probability"}, default=None
        Draw only this panel, and large. None means all three.

    Returns
    -------
    plotly.graph_objects.Figure
        Panels for the weight, the score and the probability.

    Examples
    --------
    >>> from maxent_core import load_dataset, plots, train
    >>> from maxent_core.explain import column_effect
    >>> data = load_dataset("moons")
    >>> model, rows = train(data).model, data.inputs.iloc[data.rows("train")]
    >>> effects = {"spline": column_effect(model, "x", rows)}
    >>> figure = plots.effect_curves(effects, [model.target_class], rows["x"])
    """
    main = next(iter(effects.values()))
    if isinstance(main, CategoryEffect):
        return effect_plots.category_intervals(main, labels)
    if scale not in (None, *SCALES):
        raise InputError(f"The scale must be one of {', '.join(SCALES)}, not {quoted(scale)}.")
    shown = (scale,) if scale else SCALES
    drawn: list[tuple[str, style.Spec]] = []
    scores = []
    ends: list[Floats] = []
    bands: list[Floats] = []
    for treatment, effect in effects.items():
        for n, label in enumerate(labels):
            is_alone, c = len(labels) == 1, effect.classes.index(label)
            name = treatment if is_alone else f"{literal(label)}, {treatment}"
            colour = TREATMENT_COLOURS[treatment] if is_alone else style.colour(n)
            look = {"width": 3 if effect is main else 1.8, "legendgroup": name}
            scores.append(effect.score(label))
            if effect is main and effect.error is not None:
                drawn.append(("score", effect_plots.band(effect, label, colour)))
                bands += effect.band(label)
            for k, own in enumerate(effect.apart if effect is main else ()):
                ends.append(level := own.score(label).repeat(2))
                title = f"code {literal(own.values[0])}" if own.values[0] else "a blank"
                tint, dash = _APART_COLOUR if is_alone else colour, _APART_DASHES[k % 4]
                rule = line(effect.values[[0, -1]], level, title, tint, dash, width=1.5)
                drawn.append(("score", rule | {"showlegend": n == 0}))
            hover = effect_plots.hover(effect.reading, effect.values)
            weight = effect.weight[:, c].round(
                10
            )  # or the axis would zoom in on a moment's rounding
            for panel, y in zip(
                SCALES, (weight, scores[-1], effect.probability[:, c]), strict=True
            ):
                curve = line(effect.values, y, name, colour, _TREATMENT_DASHES[treatment], **look)
                clickable = {"customdata": effect.values.tolist(), "showlegend": panel == shown[0]}
                drawn.append((panel, curve | clickable | hover))
    for n, label in enumerate(labels if truth is not None else ()):
        assert truth is not None
        true = true_score(truth, label, numbers)
        ends.append(true.to_numpy())
        look = {"width": 7, "opacity": 0.35, "showlegend": n == 0}
        drawn.insert(0, ("score", line(truth.index, true, "true curve", GREY, **look)))
    traces = [on_panel(shown.index(panel), trace) for panel, trace in drawn if panel in shown]

    low, high = main.values[0], main.values[-1]
    margin = high / 40 - low / 40
    x = effect_plots.value_axis(main.column, main.reading, low, high) | {
        "range": [low - margin, high + margin]
    }
    kind = "odds" if len(main.classes) == 2 else "score"
    specs = (
        ("Weight function λ", x, axis("weight")),
        (f"Effect on the {kind}", x, _curves_axis(main.classes, [*scores, *ends], bands)),
        ("Effect on the probability", x, axis("mean probability", **style.PERCENT)),
    )
    layout = style.panels(*(specs[SCALES.index(panel)] for panel in shown), gap=0.09)
    counts, edges = np.histogram(numbers.dropna(), 40, (low, high))
    for place, suffix in enumerate(("", "2", "3")[: len(shown)]):
        below = place + len(shown) + 1
        layout[f"yaxis{suffix}"]["domain"] = [0.16, 1]
        layout[f"yaxis{below}"] = {"domain": [0, 0.14], "visible": False, "fixedrange": True}
        layout[f"xaxis{suffix}"]["anchor"] = f"y{below}"
        bars = {
            "type": "bar",
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": counts,
            "name": "training rows",
        }
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{below}", "showlegend": place == 0}
        traces.append(bars | axes | {"marker": {"color": style.tinted(GREY, 0.5)}})
    if knots is None:
        knots = main.knots.tolist() if len(main.knots) <= MOST_MARKED_KNOTS else []
    faint = style.tinted(GREY, 0.6)
    shapes = [
        style.vertical_rule(knot, place, faint, "dot")
        for place in range(len(shown))
        for knot in knots
    ]
    return style.figure(traces, height=400 if scale else 370, shapes=shapes, bargap=0.05, **layout)


def _curves_axis(classes: Sequence[str], curves: list[Floats], bands: list[Floats]) -> style.Spec:
    """Cut off a band that is so wide, where rows are few, that it would flatten the curves."""
    most = max(1.5 * float(np.abs(np.concatenate(curves)).max()), _LEAST_CUT)
    every = np.concatenate([*curves, *bands])
    seen = every.clip(-most, most)
    cut = {} if np.array_equal(seen, every) else {"range": [seen.min() - 0.2, seen.max() + 0.2]}
    return effect_plots.score_axis(classes, seen) | cut


def true_score(truth: pd.DataFrame, label: str, numbers: pd.Series) -> pd.Series:
    """A sample's true curve, on the scale of `Effect.score`."""
    centred = truth[label] - np.interp(numbers.dropna(), truth.index, truth[label]).mean()
    return 2 * centred if truth.shape[1] == 2 else centred


def observed_and_expected(found: Distributions) -> Figure:
    places = list(range(len(found.titles)))
    ranges = [literal(title) for title in found.titles]
    hover = {"hovertext": ranges, "hovertemplate": "%{hovertext}: %{y:,.1f} rows"}
    observed = {"type": "bar", "x": places, "y": found.observed, "name": "observed"}
    traces = [observed | hover | {"marker": {"color": style.tinted(GREY, 0.45)}}]
    for name, rows in found.expected.items():
        look = {"mode": "lines+markers", "marker": {"size": 6}} | hover
        traces.append(
            line(
                places,
                rows,
                f"expected under {name}",
                TREATMENT_COLOURS[name],
                _TREATMENT_DASHES[name],
                **look,
            )
        )
    starts = [title.split(" to ")[0] for title in found.titles]
    return style.figure(
        traces,
        f"The {literal(found.label)} rows, observed and expected",
        height=320,
        xaxis=style.category_axis(starts, f"{literal(found.column)}, from"),
        yaxis=axis("training rows", rangemode="tozero"),
        bargap=0.05,
    )


def basis_functions(block: NumberBlock, low: float, high: float, reading: Reading) -> Figure:
    by_unit = block.from_unit(np.linspace(1, 2, 200))
    values = np.union1d(np.linspace(low, high, 200), np.clip(by_unit, low, high))
    u = block.to_unit(values)
    columns = block.basis(u)
    shapes = (columns > 0) * 1.0 if block.treatment == "bucket" else columns / u[:, None]
    traces = [
        on_panel(panel, line(values, curves[:, k], f"k = {k + 1}", style.colour(k), width=2))
        for panel, curves in enumerate((shapes, columns))
        for k in range(block.size)
    ]
    x = effect_plots.value_axis(block.column, reading, low, high)
    layout = style.panels(
        ("Basis functions a<sub>k</sub>", x, axis("share of weight k")),
        ("The features that the model sees", x, axis("feature value")),
    )
    knots = [knot for knot in block.knots() if low <= knot <= high]
    rules = [style.vertical_rule(knot, panel, dash="dot") for panel in (0, 1) for knot in knots]
    return style.figure(traces, shapes=rules, showlegend=False, **layout)


def decision_map(regions: Regions, points: pd.DataFrame, labels: Objects) -> Figure:
    """`points` has the two columns, x first."""
    count = len(regions.classes)
    steps = [
        [(c + edge) / count, style.tinted(style.colour(c), 0.25)]
        for c in range(count)
        for edge in (0, 1)
    ]
    names = np.array([literal(label) for label in regions.classes], dtype=object)
    background = {
        "type": "heatmap",
        "x": regions.xs,
        "y": regions.ys,
        "z": regions.winner,
        "zmin": -0.5,
        "zmax": count - 0.5,
        "colorscale": steps,
        "showscale": False,
        "hovertext": names[regions.winner],
        "hoverinfo": "x+y+text",
    }
    shown = np.random.default_rng(0).permutation(len(points))[:_MOST_POINTS]
    x, y = points.to_numpy()[shown].T
    dots = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": x[labels[shown] == label],
            "y": y[labels[shown] == label],
            "name": names[c],
            "marker": {"color": style.colour(c), "size": 5, "symbol": _SYMBOLS[(c + c // 8) % 4]},
        }
        for c, label in enumerate(regions.classes)
    ]
    across, up = (
        effect_plots.value_axis(column, reading, values[0], values[-1])
        | {"range": [values[0], values[-1]]}
        for column, reading, values in zip(
            points.columns, regions.readings, (regions.xs, regions.ys), strict=True
        )
    )
    return style.figure(
        [background, *dots],
        "The likeliest class, under the training rows",
        height=430,
        xaxis=across,
        yaxis=up,
        legend={"x": 1.01, "itemsizing": "constant"},
    )
