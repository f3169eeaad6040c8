"""A table's columns: how many a model needs, and which have drifted."""

from maxent_core.base.errors import counted, listing, quoted
from maxent_core.experiments.column_path import ColumnPath, Size
from maxent_core.explain.drift import Drift
from maxent_core.plots import style
from maxent_core.plots.style import GREY, PALETTE, PERCENT, Figure, Spec, axis, line, literal

MOST_BARS = 12


def quality_by_columns(path: ColumnPath, in_use: int) -> Figure:
    """Each point's `customdata` is its number of columns."""
    sizes, has_auc = path.sizes, path.sizes[-1].auc is not None
    # Evenly spaced, since the first few columns are what matters, however many there are.
    places = {size.columns: n for n, size in enumerate(sizes)}

    def points(own: list[Size], name: str, colour: str, **look: object) -> Spec:
        hover = [
            f"{counted(s.columns, 'column')}, with {literal(listing(s.added, 2))}"
            f"<br>log loss {s.log_loss:.3f}"
            for s in own
        ]
        x, y = [places[s.columns] for s in own], [s.auc if has_auc else s.accuracy for s in own]
        data = {"customdata": [s.columns for s in own], "hovertext": hover, "hoverinfo": "text+y"}
        return line(x, y, name, colour, **{"mode": "markers", **data, **look})

    ring = {"size": 19, "symbol": "circle-open", "line": {"width": 2.5}, "color": PALETTE[0]}
    dots = {"mode": "lines+markers", "marker": {"size": 8, "color": GREY}, "width": 1.5}
    traces = [
        points(list(sizes), "", GREY, showlegend=False, **dots),
        points([path.marked], "smallest within noise", PALETTE[0], marker=ring),
    ]
    if used := [size for size in sizes if size.columns == in_use]:
        diamond = {"size": 11, "symbol": "diamond", "color": PALETTE[1]}
        traces.append(points(used, "in use", PALETTE[1], marker=diamond))
    return style.figure(
        traces,
        f"Held-out {'AUC' if has_auc else 'accuracy'}",
        210,
        xaxis=style.category_axis(list(places), "number of columns", tickangle=0, fixedrange=True),
        yaxis=axis(fixedrange=True, **({} if has_auc else PERCENT)),
        legend=style.LEGEND_ABOVE,
        hovermode="closest",
    )


def shifts_by_term(drift: Drift) -> Figure:
    shown = list(enumerate(drift.terms[:MOST_BARS]))
    kinds = ((True, "moved", PALETTE[5]), (False, "no drift found", GREY))
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [term.score_shift for _, term in own],
            "y": [n for n, _ in own],
            "hovertext": [literal(f"{term.term} {term.change}") for _, term in own],
            "hoverinfo": "x+text",
            "name": name,
            "marker": {"color": colour},
            "showlegend": True,
        }
        for is_moved, name, colour in kinds
        if (own := [(n, term) for n, term in shown if bool(term.beyond_noise) == is_moved])
    ]
    return style.figure(
        traces,
        "Each term's part of the shift",
        130 + 22 * len(shown),
        xaxis=axis(literal(f"mean {drift.unit} of {quoted(drift.label)}"), hoverformat="+.3f"),
        yaxis=style.category_axis([term.term for _, term in shown], "", 28, autorange="reversed"),
        barmode="overlay",
    )
