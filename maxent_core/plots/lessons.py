"""The Learn page's own figures."""

from collections.abc import Sequence

import numpy as np

from maxent_core.lessons import contours, counting
from maxent_core.lessons.constraints import Constrained
from maxent_core.plots import style
from maxent_core.plots.style import GREY, PALETTE, Figure, Spec, axis, line, on_panel
from maxent_core.stats.significance import LEVEL, Difference


def constrained(found: Constrained) -> Figure:
    said, counts = found.probabilities, found.counts
    look = {
        "type": "bar",
        "x": list(range(len(said))),
        "texttemplate": "%{y:.0%}",
        "textposition": "inside",
    }
    traces = [
        look
        | {"y": said[label].tolist(), "name": label, "marker": {"color": style.colour(n)}}
        | {"textfont": {"color": "black" if n else "white"}}
        for n, label in enumerate(said)
    ]
    places = list(range(len(counts)))
    observed = {"type": "bar", "x": places, "y": counts["observed"].tolist(), "name": "observed"}
    mark = {"mode": "markers", "marker": {"size": 12, "symbol": "diamond"}}
    traces.append(on_panel(1, observed | {"marker": {"color": style.tinted(GREY, 0.45)}}))
    traces.append(
        on_panel(1, line(places, counts["expected"], "expected by the model", PALETTE[5], **mark))
    )
    layout = style.panels(
        (
            "The model",
            style.category_axis([f'"{s}"' for s in said.index], "what the caller says"),
            axis("probability", tickformat=".0%"),
        ),
        (
            "The constraints",
            style.category_axis(counts.index, range=[-0.5, 8.5]),
            axis("calls", range=[0, 19]),
        ),
    )
    return style.figure(traces, height=380, barmode="stack", **layout)


def _on_contours(sigma2: float, mean: contours.Pair, traces: list[Spec]) -> Figure:
    values = contours.surface(sigma2, mean)
    heights = {
        "type": "contour",
        "x": contours.AXIS,
        "y": contours.AXIS,
        "z": np.log(values - values.min() + 0.1),
        "colorscale": [[0, style.tinted(GREY, 1)], [1, style.tinted(GREY, 0.6)]],
        "contours": {"coloring": "lines"},
        "showscale": False,
        "hoverinfo": "skip",
        "line": {"width": 1},
    }
    ends = [contours.AXIS[0], contours.AXIS[-1]]
    return style.figure(
        [heights, *traces],
        "Contours of the objective J",
        400,
        xaxis=axis('weight of "thank"', range=ends, showgrid=False),
        yaxis=axis('weight of "you"', range=ends, showgrid=False),
        legend={"x": 1.02},
    )


def _spot(point: Sequence[float], name: str, colour: str, symbol: str) -> Spec:
    return line(
        [point[0]], [point[1]], name, colour, mode="markers", marker={"size": 15, "symbol": symbol}
    )


def paths(found: contours.Paths) -> Figure:
    traces = []
    for n, (name, points) in enumerate(found.points.items()):
        sizes = {"size": [9, *[3] * (len(points) - 2), 15][: len(points)]}
        traces.append(
            line(
                points[:, 0],
                points[:, 1],
                f"from {name}",
                style.colour(n),
                mode="lines+markers",
                marker=sizes,
            )
        )
    return _on_contours(found.sigma2, (0, 0), traces)


def prior(sigma2: float, mean: contours.Pair) -> Figure:
    best = contours.optimum(sigma2, mean)
    total = contours.optimum(np.inf, mean).sum()
    traces = [
        line(contours.AXIS, total - contours.AXIS, "best for the data alone", PALETTE[2], "dash"),
        _spot(mean, "prior mean m", PALETTE[1], "x"),
        _spot(best.tolist(), "optimum", PALETTE[0], "star"),
    ]
    return _on_contours(sigma2, mean, traces)


def scaling(found: counting.Counted) -> Figure:
    ks = np.linspace(0, counting.LARGEST_K, 65).tolist()
    traces = [
        line(ks, [found.likelihood(k, split) for k in ks], name, colour, dash)
        for split, name, colour, dash in (
            ("dev", "new sentences", PALETTE[0], "solid"),
            ("train", "training sentences", GREY, "dot"),
        )
    ]
    for k, name, colour, symbol in (
        (found.best_k, f"best k = {found.best_k:.1f}", PALETTE[2], "star"),
        (found.k, f"your k = {found.k:g}", PALETTE[1], "diamond"),
    ):
        traces.append(_spot((k, found.likelihood(k)), name, colour, symbol))
    return style.figure(
        traces,
        "Likelihood of the oracle's weights times k",
        225,
        xaxis=axis("scale k"),
        yaxis=axis("mean log likelihood"),
        legend={"x": 1.02},
    )


def by_split(differences: Sequence[Difference], chosen: int, rival: str) -> Figure:
    traces = []
    for is_real, name, colour in (
        (False, "within noise", GREY),
        (True, "real, by the sign test", PALETTE[0]),
    ):
        own = {n: d for n, d in enumerate(differences) if (d.p_value < LEVEL) == is_real}
        errors = {
            "array": [100 * (d.high - d.value) for d in own.values()],
            "arrayminus": [100 * (d.value - d.low) for d in own.values()],
            "color": colour,
        }
        look = {
            "mode": "markers",
            "marker": {"size": [16 if n == chosen else 8 for n in own]},
            "error_y": errors,
        }
        traces.append(line(list(own), [100 * d.value for d in own.values()], name, colour, **look))
    return style.figure(
        traces,
        f"How far {rival} is ahead of σ² = 100, with 95% intervals",
        380,
        xaxis=axis("seed of the split", dtick=1, showgrid=False, zeroline=False),
        yaxis=axis("test accuracy (points)", rangemode="tozero", zerolinewidth=2),
        showlegend=True,
    )
