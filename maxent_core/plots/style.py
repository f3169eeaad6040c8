"""One look for every figure, legible on light and on dark backgrounds."""

import html
from collections.abc import Sequence
from typing import Any, TypeAlias

import plotly.graph_objects as go

Figure: TypeAlias = go.Figure
Spec = dict[str, Any]

# Okabe and Ito's colour-blind-safe set, with a purple and a brown in place of yellow and black.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C6BD0", "#997950")
GREY = "#8A8F98"
FAINT = "rgba(128,128,128,0.18)"
DASHES = ("solid", "dash", "dot", "dashdot")
SEQUENTIAL = [[0, "rgba(0,114,178,0.04)"], [1, "rgba(0,114,178,1)"]]
PERCENT: Spec = {"tickformat": ".1~%"}
LEGEND_ABOVE: Spec = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
_AXIS = {
    "gridcolor": FAINT,
    "zerolinecolor": "rgba(128,128,128,0.45)",
    "automargin": True,
    "ticklabelstandoff": 3,
}


def colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def run_colour(run_id: int) -> str:
    return colour(run_id - 1)


def tinted(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def literal(text: object) -> str:
    """Plotly reads HTML, templates in %{…} and, where MathJax is loaded, $…$."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def axis(title: str = "", **settings: Any) -> Spec:
    return {**_AXIS, "title": {"text": title, "standoff": 6, "font": {"size": 13}}, **settings}


def category_axis(
    labels: Sequence[object], title: str = "", longest: int = 40, **more: Any
) -> Spec:
    """For data placed at 0, 1, 2…, so that labels such as 1, 2, 100 are not taken for numbers."""
    names = [str(label) for label in labels]
    ticks = [literal(name if len(name) <= longest else name[: longest - 1] + "…") for name in names]
    places = list(range(len(ticks)))
    return axis(title, tickvals=places, ticktext=ticks, showgrid=False, zeroline=False, **more)


def line(x: Any, y: Any, name: str, colour: str, dash: Any = "solid", **settings: Any) -> Spec:
    style = {"color": colour, "dash": dash, "width": settings.pop("width", 2.5)}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": style,
    } | settings


def band(x: Sequence[float], low: Sequence[float], high: Sequence[float], colour: str) -> Spec:
    return {
        "type": "scatter",
        "x": [*x, *x[::-1]],
        "y": [*high, *low[::-1]],
        "fill": "toself",
        "fillcolor": tinted(colour, 0.15),
        "mode": "none",
        "hoverinfo": "skip",
        "showlegend": False,
    }


def on_panel(number: int, trace: Spec) -> Spec:
    suffix = _suffix(number)
    return trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def vertical_rule(x: float, panel: int = 0, colour: str = GREY, dash: str = "dash") -> Spec:
    suffix = _suffix(panel)
    place = {"xref": f"x{suffix}", "yref": f"y{suffix} domain", "x0": x, "x1": x, "y0": 0, "y1": 1}
    return {"type": "line", "line": {"color": colour, "dash": dash, "width": 1.3}, **place}


def panels(*specs: tuple[str, Spec, Spec], gap: float = 0.075) -> Spec:
    """The layout of panels side by side, each given as its title, x axis and y axis."""
    width = (1 - gap * (len(specs) - 1)) / len(specs)
    # `meta` lets the page stack them on a narrow screen.
    layout: Spec = {"annotations": [], "meta": {"panels": len(specs)}}
    for number, (title, x, y) in enumerate(specs):
        suffix, left = _suffix(number), number * (width + gap)
        layout[f"xaxis{suffix}"] = x | {
            "domain": [left, min(left + width, 1)],
            "anchor": f"y{suffix}",
        }
        layout[f"yaxis{suffix}"] = y | {"anchor": f"x{suffix}"}
        place = {"x": left, "y": 1, "xanchor": "left", "yanchor": "bottom"}
        heading = {"text": f"<b>{title}</b>", "xref": "paper", "yref": "paper", "showarrow": False}
        layout["annotations"].append(heading | place | {"font": {"size": 14}})
    return layout


def _suffix(panel: int) -> str:
    return str(panel + 1) if panel else ""


def figure(traces: Sequence[Spec], title: str = "", height: int = 340, **layout: Any) -> Figure:
    base = {
        "template": {},
        "height": height,
        "title": {
            "text": title and f"<b>{title}</b>",
            "x": 0,
            "xref": "paper",
            "font": {"size": 14},
        },
        "margin": {"l": 50, "r": 12, "t": 34, "b": 40},
        "font": {"size": 13},
        # A dark notebook would hide the dark text. The dashboard puts its theme's colours in.
        "paper_bgcolor": "white",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
        "hoverlabel": {"namelength": -1},
    }
    return Figure({"data": list(traces), "layout": base | layout})
