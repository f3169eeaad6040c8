"""A drawn curve, with the curve that was fitted to it and the one from before."""

from collections.abc import Mapping

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Dataset
from maxent_core.explain.effects import CategoryEffect, Effect
from maxent_core.explain.sketch import Sketch
from maxent_core.features.continuous import present_values
from maxent_core.plots import effects as effect_plots
from maxent_core.plots import style
from maxent_core.plots.style import GREY, Figure, Spec, line, literal
from maxent_core.priors.drawn_file import Value

_DRAWN, _FITTED = style.PALETTE[1], style.PALETTE[0]
# The axis reaches one of these either way, with room to drag beyond the first curve. It moves
# only when a point is dragged to its very end.
_REACHES, _ROOM, _END = 1.25 * 1.4 ** np.arange(30), 1.4, 1.02
# A category's three marks stand side by side.
_BESIDE = 0.2

AnyEffect = Effect | CategoryEffect


def drawing_board(
    sketch: Sketch,
    label: str,
    rows: Dataset,
    leeway: float,
    fitted: AnyEffect | None,
    earlier: tuple[str, AnyEffect] | None = None,
    name: str = "drawn",
) -> Figure:
    """`earlier` comes with its name. The layout's `meta` tells a page what can be dragged."""
    effect, (curve, levels) = sketch.effect, sketch.scores(label)
    is_curve = isinstance(effect, Effect)
    apart = sketch.apart[: None if is_curve else effect_plots.MOST_CATEGORIES]
    levels, names = levels[: len(apart)], [_title(effect, value) for value in apart]
    # A drawing counts up to a constant. The fit is moved to meet it, so no dragged point jumps.
    offset = sketch.average(label, rows)
    traces = _row_counts(effect, rows, len(apart))
    if earlier:
        traces += _fitted(earlier[1], label, apart, earlier[0], GREY, 0)
    if fitted:
        traces += _fitted(fitted, label, apart, "fitted", _FITTED, offset)

    values = sketch.values.tolist()
    drawn = {"legendgroup": "drawn", "hoverinfo": "skip", "name": name}
    margin = style.band(values, (curve - leeway).tolist(), (curve + leeway).tolist(), _DRAWN)
    look = {"mode": "lines+markers", "marker": {"size": 7}, "showlegend": is_curve, "width": 2}
    is_drawn = [value not in sketch.undrawn for value in apart]
    marks = {
        "type": "scatter",
        "mode": "markers",
        "xaxis": "x2",
        "x": list(range(len(apart))),
        "y": levels.tolist(),
        "marker": {"color": _DRAWN, "size": 8, "opacity": [int(own) for own in is_drawn]},
        "error_y": {"array": [leeway * own for own in is_drawn], "width": 0, "thickness": 12}
        | {"color": style.tinted(_DRAWN, 0.15)},
        "showlegend": not is_curve,
    }
    first = len(traces)
    traces += [
        margin | drawn | {"fillcolor": style.tinted(_DRAWN, 0.1)},
        line(values, curve.tolist(), name, _DRAWN, **look) | drawn,
        marks | drawn,
    ]

    heights = [_END * curve, _END * levels]
    heights += [own["meta"] * np.array(own["y"], float) for own in traces if "meta" in own]
    highest = np.nanmax(np.abs(np.concatenate(heights)))
    reach = _REACHES[min(np.searchsorted(_REACHES, highest), len(_REACHES) - 1)]
    y = effect_plots.score_axis(effect.classes, np.array([reach]), range=[-reach, reach])
    y["title"]["text"] = (
        f"{'odds ratio' if len(effect.classes) == 2 else 'score'} for {literal(label)}"
    )
    handles = {
        "traces": {"margin": first, "curve": first + 1, "levels": first + 2},
        "leeway": leeway,
        "names": names,
        "areDrawn": is_drawn,
        "column": effect.column,
        "isTimed": isinstance(effect, Effect) and effect.reading.is_timed,
        "isOdds": len(effect.classes) == 2,
    }
    return style.figure(
        traces,
        "Drawn and fitted",
        height=380,
        yaxis=y | {"domain": [0.13, 1], "fixedrange": True, "anchor": "x" if is_curve else "x2"},
        yaxis2={"domain": [0, 0.11], "visible": False, "fixedrange": True},
        bargap=0.05 if is_curve else 0.4,
        legend=style.LEGEND_ABOVE,
        meta={"handles": handles},
        **_value_axes(effect, names),
    )


def _title(effect: AnyEffect, value: Value) -> str:
    if isinstance(effect, Effect) and isinstance(value, float):
        return effect.reading.show(value)
    return str(value or "(blank)")


def _value_axes(effect: AnyEffect, names: list[str]) -> Spec:
    """Categories, codes and a blank stand on a second axis, right of any curve."""
    look: Spec = {"anchor": "y2", "fixedrange": True}
    ends: Spec = {"range": [-0.5, len(names) - 0.5]}
    if isinstance(effect, CategoryEffect):
        strip = style.category_axis(names, literal(effect.column), 16, **ends, **look)
        return {"xaxis": {"visible": False}, "xaxis2": strip}
    low, high = effect.values[[0, -1]]
    margin, edge = high / 40 - low / 40 or 1, 1 - min(0.04 + 0.06 * len(names), 0.4)
    x = effect_plots.value_axis(effect.column, effect.reading, low, high) | look
    x |= {"range": [low - margin, high + margin], "zeroline": False}
    if not names:
        return {"xaxis": x, "xaxis2": {"visible": False, "overlaying": "x"}}
    strip = style.category_axis(names, "codes" if effect.codes else "", **ends, **look)
    return {"xaxis": x | {"domain": [0, edge - 0.02]}, "xaxis2": strip | {"domain": [edge, 1]}}


def _row_counts(effect: AnyEffect, rows: Dataset, shown: int) -> list[Spec]:
    bars = {"type": "bar", "yaxis": "y2", "name": "training rows", "showlegend": False}
    look = bars | {"marker": {"color": style.tinted(GREY, 0.5)}, "hoverinfo": "y+name"}
    if isinstance(effect, CategoryEffect):
        return [look | {"xaxis": "x2", "y": effect.rows[:shown]}]
    numbers, weights = present_values(rows, effect.column, list(effect.codes))
    counts, edges = np.histogram(numbers, 40, tuple(effect.values[[0, -1]]), weights=weights)
    return [look | {"x": (edges[1:] + edges[:-1]) / 2, "y": counts}]


def _fitted(
    effect: AnyEffect, label: str, apart: list[Value], name: str, colour: str, offset: float
) -> list[Spec]:
    """The grey one is the earlier, which has no band. `meta` is the room that the axis leaves."""
    is_earlier = colour == GREY
    common = {"name": name, "legendgroup": name, "meta": _ROOM if is_earlier else 1.0}
    by_value = _levels(effect, label)
    missing = np.full(3, np.nan)
    score, _, high = offset + np.array([by_value.get(v, missing) for v in apart]).reshape(-1, 3).T
    marks = common | {
        "type": "scatter",
        "mode": "markers",
        "xaxis": "x2",
        "x": (np.arange(len(apart)) + (-_BESIDE if is_earlier else _BESIDE)).tolist(),
        "y": score.tolist(),
        "marker": {
            "color": colour,
            "size": 8,
            "symbol": "diamond-open" if is_earlier else "square",
        },
        "error_y": {"array": high - score, "width": 0, "color": colour, "visible": not is_earlier},
        "showlegend": isinstance(effect, CategoryEffect),
        "hoverinfo": "skip",
    }
    if isinstance(effect, CategoryEffect):
        return [marks]
    values, scores = effect.values.tolist(), (effect.score(label) + offset).tolist()
    look = {"dash": "dash", "width": 2} if is_earlier else {"width": 4}
    curve = line(values, scores, name, colour, **look) | common | {"hoverinfo": "skip"}
    if is_earlier:
        return [curve, marks]
    low, high = (end + offset for end in effect.band(label))
    band = style.band(values, low.tolist(), high.tolist(), colour) | {"legendgroup": name}
    return [band, curve, marks]


def _levels(effect: AnyEffect, label: str) -> Mapping[Value, Floats]:
    """Return the score and the band's ends, for each category, code or blank."""

    def table(own: CategoryEffect) -> Floats:
        return np.column_stack([own.score(label), *own.band(label)])

    if isinstance(effect, CategoryEffect):
        return dict(zip(effect.values, table(effect), strict=True))
    values = [*effect.codes, *[None] * bool(effect.blank)]
    return {value: table(own)[0] for value, own in zip(values, effect.apart, strict=True)}
