"""A number column's curves, the basis behind them, and decision regions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Objects
from maxent_core.explain.effects import Effect, Regions, Surface
from maxent_core.features.continuous import NumberBlock
from maxent_core.plots import style
from maxent_core.plots.style import GREY, Figure, axis, line, literal, on_panel

TREATMENT_COLOURS = {
    "moment": style.PALETTE[3],
    "bucket": style.PALETTE[1],
    "spline": style.PALETTE[0],
}
_TREATMENT_DASHES = {"moment": "dash", "bucket": "dot", "spline": "solid"}
_PANELS = (
    ("weight", "Weight function λ", "weight"),
    ("contribution", "Contribution to the score", "score, about its mean"),
    ("probability", "Effect on the probability", "mean probability"),
)
_MOST_POINTS = 1500
_SYMBOLS = ("circle", "diamond", "square", "triangle-up")


def effect_curves(
    effects: Mapping[str, Effect],
    labels: Sequence[str],
    numbers: pd.Series,
    truth: pd.DataFrame | None = None,
) -> Figure:
    """`effects` is by treatment; the first's knots are marked, as a run of shapes in each panel."""
    main = next(iter(effects.values()))
    traces = []
    for treatment, effect in effects.items():
        for n, label in enumerate(labels):
            is_alone = len(labels) == 1
            name = treatment if is_alone else f"{literal(label)}, {treatment}"
            colour = TREATMENT_COLOURS[treatment] if is_alone else style.colour(n)
            look = {"width": 3 if effect is main else 1.8, "legendgroup": name}
            for panel, (field, _, _) in enumerate(_PANELS):
                y = getattr(effect, field)[:, effect.classes.index(label)]
                curve = line(effect.values, y, name, colour, _TREATMENT_DASHES[treatment], **look)
                clickable = {"customdata": effect.values.tolist(), "showlegend": panel == 0}
                traces.append(on_panel(panel, curve | clickable))
    for n, label in enumerate(labels if truth is not None else ()):
        assert truth is not None
        centred = truth[label] - np.interp(numbers.dropna(), truth.index, truth[label]).mean()
        look = {"width": 7, "opacity": 0.35, "showlegend": n == 0}
        traces.insert(0, on_panel(1, line(truth.index, centred, "true curve", GREY, **look)))

    low, high = main.values[0], main.values[-1]
    x = axis(literal(main.column), range=[low - (high - low) / 40, high + (high - low) / 40])
    layout = style.panels(*((title, x, axis(unit)) for _, title, unit in _PANELS), gap=0.08)
    layout["yaxis3"] |= style.PERCENT
    counts, edges = np.histogram(numbers.dropna(), 40, (low, high))
    for panel, suffix in enumerate(("", "2", "3")):
        layout[f"yaxis{suffix}"]["domain"] = [0.16, 1]
        layout[f"yaxis{panel + 4}"] = {"domain": [0, 0.14], "visible": False, "fixedrange": True}
        layout[f"xaxis{suffix}"]["anchor"] = f"y{panel + 4}"
        bars = {
            "type": "bar",
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": counts,
            "name": "training rows",
        }
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{panel + 4}", "showlegend": panel == 0}
        traces.append(bars | place | {"marker": {"color": style.tinted(GREY, 0.5)}})
    shapes = [
        style.vertical_rule(knot, panel, dash="dot") for panel in range(3) for knot in main.knots
    ]
    return style.figure(traces, height=370, shapes=shapes, bargap=0.05, **layout)


def basis_functions(block: NumberBlock, low: float, high: float) -> Figure:
    by_unit = np.interp(np.linspace(1, 2, 200), block.positions, block.values)
    values = np.union1d(np.linspace(low, high, 200), np.clip(by_unit, low, high))
    u = block.to_unit(values)
    columns = block.basis(u)
    shapes = (columns > 0) * 1.0 if block.treatment == "bucket" else columns / u[:, None]
    traces = [
        on_panel(panel, line(values, curves[:, k], f"k = {k + 1}", style.colour(k), width=2))
        for panel, curves in enumerate((shapes, columns))
        for k in range(block.size)
    ]
    x = axis(literal(block.column))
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
    return style.figure(
        [background, *dots],
        "The likeliest class, under the training rows",
        height=430,
        xaxis=axis(literal(points.columns[0]), range=regions.xs[[0, -1]].tolist()),
        yaxis=axis(literal(points.columns[1]), range=regions.ys[[0, -1]].tolist()),
        legend={"x": 1.01, "itemsizing": "constant"},
    )


def interaction_surfaces(surfaces: Sequence[Surface]) -> Figure:
    traces = [
        on_panel(
            n,
            {
                "type": "heatmap",
                "x": s.xs,
                "y": s.ys,
                "z": s.contribution,
                "coloraxis": "coloraxis",
                "zsmooth": "best",
            },
        )
        for n, s in enumerate(surfaces)
    ]
    names = [[literal(column) for column in surface.columns] for surface in surfaces]
    layout = style.panels(*((f"{x} × {y}", axis(x), axis(y)) for x, y in names), gap=0.09)
    colours = {
        "colorscale": style.DIVERGING,
        "cmid": 0,
        "colorbar": {"title": {"text": "score"}, "thickness": 12},
    }
    return style.figure(traces, coloraxis=colours, **layout)
