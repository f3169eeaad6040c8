"""Add, move and remove the knots of one column. Every edit makes them typed knots."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.config import SETTINGS, ColumnSetting
from maxent_core.config.columns import PLACEMENTS
from pages.ui.session.tab import Session
from pages.ui.widgets import text
from pages.ui.widgets.binding import bound


def _short(knots: Sequence[float]) -> list[str]:
    """As few digits as keep them apart."""
    spelled = ([f"{knot:.{digits}g}" for knot in knots] for digits in range(5, 18))
    return next(texts for texts in spelled if len(set(texts)) == len(set(knots)))


class KnotEditor:
    def __init__(self, session: Session, column: str, knots: Sequence[float]) -> None:
        self._session, config = session, session.config()
        self._config, self._knots = config, _short(knots)
        self._own = next((s for s in config.column if s.name == column), ColumnSetting(column))

    def _set(self, **changes: object) -> None:
        self._session.choices["knot_error"] = None
        try:
            own = replace(self._own, **changes)  # type: ignore[arg-type]
            self._session.change(
                column=self._config.replace(column=(*self._config.column, own)).column
            )
        except InputError as error:
            self._session.choices["knot_error"] = self._own, error, changes.get("at")

    def add(self, value: float) -> None:
        self._set(at=[*self._knots, f"{value:.5g}"])

    def move(self, shape: int, value: float) -> None:
        """`shape` counts through the knots of all panels."""
        moved = shape % len(self._knots)
        self._set(at=[f"{value:.5g}" if n == moved else k for n, k in enumerate(self._knots)])

    def _remove(self, knot: str | None) -> None:
        if knot:
            self._set(at=[other for other in self._knots if other != knot])

    def draw(self) -> None:
        own, config = self._own, self._config

        def automatic(name: str) -> Callable[[object], None]:
            return lambda value: self._set(at=None, **{name: value})

        count = len(own.at) if own.at else own.knots or config.knots
        placement = None if own.at else own.knot_placement or config.knot_placement
        about, message, refused = self._session.choices.get("knot_error") or (None, "", None)
        # What was typed stays in the box, to be put right.
        knots = refused if about == own and isinstance(refused, str) else ", ".join(self._knots)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.slider(
                "K for this column",
                2,
                max(20, count),
                width=170,
                **bound("own_knots", count, automatic("knots")),
            )
            st.segmented_control(
                "Placement",
                PLACEMENTS,
                help=SETTINGS["knot_placement"].help,
                **bound("own_placement", placement, automatic("knot_placement")),
            )
            typed = bound("typed_knots", knots, lambda new: self._set(at=new))
            st.text_input("Knots: type them, drag one, or click a curve to add one", **typed)
            st.selectbox(
                "Remove",
                self._knots,
                placeholder="a knot",
                width=110,
                **bound("remove_knot", None, self._remove),
            )
        with st.container():
            if about == own:
                text.error(message)
