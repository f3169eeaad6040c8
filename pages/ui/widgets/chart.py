"""Charts that redraw in place, keep the user's zoom, and follow the theme."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from maxent_core.plots.style import Figure, Spec
from pages.ui.runtime.hosting import PLOTLY_ADDRESS

_SCRIPTS = (Path(__file__).with_name("handles.js"), Path(__file__).with_suffix(".js"))


@st.cache_resource(show_spinner=False)
def component(name: str, *scripts: Path) -> Callable[..., Any]:
    script = "\n".join(file.read_text(encoding="utf-8") for file in scripts)
    # Plotly's styles and ours are in the document, which a shadow root would shut out.
    return st.components.v2.component(name, js=script, isolate_styles=False)


def chart(
    figure: Figure | Spec,
    key: str,
    description: str,
    view: object = "",
    on_click: Callable[[Any], None] | None = None,
    on_drag: Callable[[int, float], None] | None = None,
    on_draw: Callable[[dict[str, list[float]]], None] | None = None,
) -> None:
    """Zoom lasts while `view` stays the same.

    `on_click` gets a point's `customdata`, and `on_drag` a shape's number and its new x. For a
    figure from `plots.drawing`, `on_draw` gets all the points after one was moved.
    """

    def clicked() -> None:
        if on_click and (chosen := st.session_state[key].get("clicked")) is not None:
            on_click(chosen)

    def dragged() -> None:
        if on_drag and (moved := st.session_state[key].get("dragged")):
            on_drag(int(moved[0]), float(moved[1]))

    def drawn() -> None:
        if on_draw and (points := st.session_state[key].get("drawn")):
            on_draw({name: list(map(float, own)) for name, own in points.items()})

    data = {
        "figure": json.dumps(figure) if isinstance(figure, dict) else figure.to_json(),
        "plotly": PLOTLY_ADDRESS,
        "description": description,
        "view": f"view {view}",
        "clickable": on_click is not None,
        "draggable": on_drag is not None,
    }
    component("maxent_chart", *_SCRIPTS)(
        key=key,
        data=data,
        height="content",
        on_clicked_change=clicked,
        on_dragged_change=dragged,
        on_drawn_change=drawn,
    )
