"""Terms of a table's model with their uncertainty: small curves, categories and pairs."""

from collections.abc import Sequence

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import counted
from maxent_core.explain.effects import CategoryEffect, Effect
from maxent_core.explain.pair_effects import PairEffect
from maxent_core.model.classifier import place_of
from maxent_core.plots import style
from maxent_core.plots.style import GREY, Figure, Spec, axis, line, literal
from maxent_core.reading.cells.reading import Reading

MOST_CATEGORIES = 20
_SMALL: Spec = {"height": 150, "margin": {"l": 8, "r": 8, "t": 4, "b": 8}, "showlegend": False}
_SMALL_FONT = {"size": 11}
# Odds ratios to put on an axis, from the finest ladder to the coarsest.
_LADDERS = (
    (1.02, 1.05, 1.1),
    (1.1, 1.25, 1.5),
    (1.5, 2, 3),
    (2, 4, 8),
    (3, 10, 30),
    (10, 100, 1000),
)


def score_axis(
    classes: Sequence[str], scores: Floats, few: bool = False, **settings: object
) -> Spec:
    """With two classes the scores are log odds, and the ticks name their odds ratios."""
    if len(classes) != 2:
        return axis("score, about its mean", **settings)
    reach = np.abs(scores).max(initial=0)
    ladder: tuple[float, ...] = next(
        (own for own in _LADDERS if reach <= 1.2 * np.log(own[-1])), (1e2, 1e4, 1e6)
    )
    ladder = ladder[1:2] if few else ladder
    ticks = {np.log(ratio): f"×{ratio:,.7g}" for ratio in (1, *ladder)}
    ticks |= {-np.log(ratio): f"÷{ratio:,.7g}" for ratio in ladder}
    ticks = {at: text for at, text in ticks.items() if not 0 < abs(at) < reach / 8}  # too crowded
    labels = {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    return axis("odds ratio to the average row", **labels, **settings)


def value_axis(column: str, reading: Reading, low: float, high: float) -> Spec:
    """Dates and times stay numbers, so that knots can be dragged. Only their ticks are text."""
    if not reading.is_timed:
        return axis(literal(column))
    places = np.linspace(low, high, 7)[1::2]
    texts = [reading.show(place) for place in places]
    if reading.holds == "date" and high - low > 0.5:  # the first of a month, or of a year
        texts = [text[:4] + "-01-01" if high - low > 6 else text[:7] + "-01" for text in texts]
    for length in (10, 16) if reading.holds == "date" else (5,):  # to the day, or to the minute
        if len(set(short := [text[:length] for text in texts])) == len(texts):
            return axis(literal(column), tickvals=list(map(reading.parse, short)), ticktext=short)
    return axis(literal(column), tickvals=places, ticktext=texts)


def hover(reading: Reading, values: Floats) -> Spec:
    if not reading.is_timed:
        return {}
    return {"hovertext": [reading.show(value) for value in values], "hoverinfo": "text+y+name"}


def band(effect: Effect, label: str, colour: str) -> Spec:
    low, high = effect.band(label)
    shaded = style.band(effect.values.tolist(), low.tolist(), high.tolist(), colour)
    return shaded | {"name": "95% band", "fillcolor": style.tinted(colour, 0.22)}


def _intervals(
    effect: CategoryEffect, label: str, colour: str, count: int, shift: float = 0
) -> Spec:
    score, (low, high) = effect.score(label)[:count], (end[:count] for end in effect.band(label))
    names = [literal(value or "(blank)") for value in effect.values[:count]]
    texts = [
        (f"{name}, {counted(rows, 'row')}") for name, rows in zip(names, effect.rows, strict=False)
    ]
    if len(effect.classes) == 2:
        ends = np.exp(np.minimum([score, low, high], 50)).T
        texts = [
            f"{t}: odds ×{r:.3g} ({a:.3g} to {b:.3g})"
            for t, (r, a, b) in zip(texts, ends, strict=True)
        ]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": score,
        "y": np.arange(len(score)) + shift,
        "name": literal(label),
        "marker": {"color": colour, "size": 8},
        "error_x": {"array": high - score, "color": colour, "width": 0, "thickness": 2},
        "hovertext": texts,
        "hoverinfo": "text",
    }


def category_intervals(effect: CategoryEffect, labels: Sequence[str]) -> Figure:
    """The commonest values, each with its 95% interval."""
    shifts = (np.arange(len(labels)) - (len(labels) - 1) / 2) / (len(labels) + 1)
    traces = [
        _intervals(effect, label, style.colour(n), MOST_CATEGORIES, shifts[n])
        for n, label in enumerate(labels)
    ]
    values = [value or "(blank)" for value in effect.values[:MOST_CATEGORIES]]
    ends = np.concatenate([end[:MOST_CATEGORIES] for label in labels for end in effect.band(label)])
    return style.figure(
        traces,
        f"The effect of {literal(effect.column)}, with 95% intervals",
        height=130 + len(values) * max(24, 12 * len(labels)),
        xaxis=score_axis(effect.classes, ends),
        yaxis=style.category_axis(values, range=[len(values) - 0.5, -0.5]),
        showlegend=True,
    )


def _heatmap(effect: PairEffect, label: str) -> Spec:
    across, up = ([literal(title) for title in titles] for titles in effect.titles)
    cells = [
        [f"{x}; {y}: {counted(count, 'row')}" for x, count in zip(across, counts, strict=True)]
        for y, counts in zip(up, effect.rows, strict=True)
    ]
    score = effect.score(label)
    # A few rows in a far corner must not wash out the colours of all the others.
    seen = effect.rows > 0
    typical = (
        np.quantile(np.abs(score[seen]), 0.99, weights=effect.rows[seen], method="inverted_cdf")
        if seen.any()
        else 0
    )
    return {
        "type": "heatmap",
        "z": score,
        "zmin": -max(float(typical), 0.1),
        "zmax": max(float(typical), 0.1),
        "colorscale": [[0, "#D55E00"], [0.5, "#DDDDDD"], [1, "#0072B2"]],
        "hovertext": cells,
        "hovertemplate": "%{hovertext}<br>%{z:+.2f}<extra></extra>",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
    }


def pair_map(effect: PairEffect, label: str) -> Figure:
    unit = "log odds" if len(effect.classes) == 2 else "score"
    across, up = (
        style.category_axis(titles, literal(column), 24)
        for titles, column in zip(effect.titles, effect.columns, strict=True)
    )
    return style.figure(
        [_heatmap(effect, label) | {"colorbar": {"title": {"text": unit}, "thickness": 12}}],
        f"What {literal(' and '.join(effect.columns))} do together, for {literal(label)}",
        height=420,
        xaxis=across,
        yaxis=up,
    )


def thumbnail(
    effect: Effect | CategoryEffect | PairEffect, label: str, is_real: bool, reach: float
) -> Figure:
    """One of many small plots. They share the range ±`reach`, if it holds them. Noise is grey."""
    colour = style.PALETTE[0] if is_real else GREY
    untitled = {"title": {"text": ""}, "fixedrange": True, "tickangle": 0}
    if isinstance(effect, PairEffect):
        trace = _heatmap(effect, label) | {"showscale": False, "opacity": 1 if is_real else 0.45}
        x, y = (
            axis(
                literal(name), showticklabels=False, showgrid=False, zeroline=False, fixedrange=True
            )
            for name in effect.columns
        )
        return style.figure([trace], xaxis=x, yaxis=y, font=_SMALL_FONT, **_SMALL)
    drawn = [effect, *effect.apart] if isinstance(effect, Effect) else [effect]
    reach = max(reach, *(1.1 * np.abs(own.score(label)).max(initial=0) for own in drawn))
    scores = score_axis(effect.classes, np.array([reach]), True, range=[-reach, reach]) | untitled
    if isinstance(effect, CategoryEffect):
        values = [value or "(blank)" for value in effect.values[:7]]
        names = style.category_axis(values, longest=12, range=[len(values) - 0.5, -0.5]) | untitled
        traces = [_intervals(effect, label, colour, len(values))]
        return style.figure(traces, xaxis=scores, yaxis=names, font=_SMALL_FONT, **_SMALL)
    curve = line(effect.values, effect.score(label), "", colour, width=2)
    x = value_axis("", effect.reading, effect.values[0], effect.values[-1]) | untitled
    traces = [band(effect, label, colour), curve | hover(effect.reading, effect.values)]
    apart, axes = _beside_curve(effect, label, colour, x, untitled)
    return style.figure([*traces, *apart], yaxis=scores, font=_SMALL_FONT, **axes, **_SMALL)


def _beside_curve(
    effect: Effect, label: str, colour: str, x: Spec, look: Spec
) -> tuple[list[Spec], Spec]:
    """Return the intervals of a blank and of codes, and x axes that put them right of the curve."""
    if not effect.apart:
        return [], {"xaxis": x}
    traces = []
    for place, own in enumerate(effect.apart):
        lying = _intervals(own, label, colour, 1, place)
        upright = {"x": lying["y"], "y": lying["x"], "error_y": lying.pop("error_x")}
        traces.append(lying | upright | {"xaxis": "x2"})
    names = [own.values[0] or "blank" for own in effect.apart]
    edge = 1 - min(0.1 * len(names), 0.45)
    strip = style.category_axis(
        names, "codes" if effect.codes else "", range=[-0.5, len(names) - 0.5], fixedrange=True
    )
    return traces, {
        "xaxis": x | {"domain": [0, edge - 0.05]},
        "xaxis2": strip | look | {"domain": [edge, 1], "anchor": "y"},
    }


def curve_with_band(effect: Effect, label: str) -> Figure:
    curve = line(
        effect.values.tolist(), effect.score(label).tolist(), literal(label), style.PALETTE[0]
    )
    x = value_axis(effect.column, effect.reading, *effect.values[[0, -1]])
    apart, axes = _beside_curve(effect, label, style.PALETTE[0], x, {})
    ends = [end for own in (effect, *effect.apart) for end in own.band(label)]
    return style.figure(
        [band(effect, label, style.PALETTE[0]), curve, *apart],
        literal(effect.column),
        260,
        yaxis=score_axis(effect.classes, np.concatenate(ends)),
        showlegend=False,
        **axes,
    )


def effect_plot(effect: Effect | CategoryEffect | PairEffect, label: str | None = None) -> Figure:
    """Draw how a column, or a pair of columns, acts on one class.

    Parameters
    ----------
    effect : Effect, CategoryEffect or PairEffect
        What `column_effect` or `Overview.effect` returned.
    label : str, default=None
        The class. None means the model's `target_class`.

    Returns
    -------
    plotly.graph_objects.Figure
        A curve with its 95% band, an interval for each category, or a map of the pair.

    Examples
    --------
    >>> from maxent_core import load_dataset, plots, train
    >>> from maxent_core.explain import column_effect
    >>> data = load_dataset("moons")
    >>> rows = data.inputs.iloc[data.rows("train")]
    >>> figure = plots.effect_plot(column_effect(train(data).model, "x", rows))
    """
    named = "" if isinstance(effect, PairEffect) else effect.target_class
    label = named or effect.classes[-1] if label is None else str(label)
    place_of(label, effect.classes)
    if isinstance(effect, PairEffect):
        return pair_map(effect, label)
    if isinstance(effect, CategoryEffect):
        figure = category_intervals(effect, [label]).update_layout(showlegend=False)
    else:
        figure = curve_with_band(effect, label).update_layout(height=340)
    title = f"<b>The effect of {literal(effect.column)} on {literal(label)}, with 95% bands</b>"
    return figure.update_layout(title_text=title)
