"""Add, move and remove the knots of one column. Every edit makes them typed knots."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.config import SETTINGS, ColumnSetting
from maxent_core.config.columns import PLACEMENTS
from maxent_core.config.resolving import resolve
from maxent_core.features.codes import column_codes
from maxent_core.features.continuous import NumberBlock
from maxent_core.plots.splines import MOST_MARKED_KNOTS
from maxent_core.reading.cells.reading import Reading
from pages.ui.session.tab import Session
from pages.ui.views.splines.knot_text import KnotText
from pages.ui.views.splines.tabs import training_rows
from pages.ui.widgets import text
from pages.ui.widgets.binding import bound
from pages.ui.widgets.controls import knots_slider

# Editing a curve whose automatic knots are too many to mark begins from so many.
_FIRST_KNOTS = 8


class KnotEditor:
    def __init__(self, session: Session, column: str, fitted: list[float] | None) -> None:
        """`fitted` are the knots of the model of the current settings, once it is there."""
        self._session, dataset, config = session, session.dataset, session.config()
        self._config = config
        self._own = next((s for s in config.column if s.name == column), ColumnSetting(column))
        self._fitted = fitted
        # Typed knots shape the column's scale under every treatment, so they always show.
        knots = self._own.at or fitted
        if not self._own.at and (not fitted or self._is_crowded):
            plain = resolve(config, dataset.roles.values())
            few = (
                plain.replace(knots=_FIRST_KNOTS, column=())
                if self._is_crowded or plain.knots == "auto"
                else plain
            )
            rows = training_rows(dataset, config)
            block = NumberBlock.fit(rows, column, few, column_codes(rows, few)[column])
            knots = block.knots().tolist()
        self._text = KnotText(dataset.readings.get(column, Reading()), knots or [])
        spell = self._text.exact if self._own.at else self._text.rounded
        self._knots = list(map(spell, self._text.knots))

    @property
    def _is_crowded(self) -> bool:
        return not self._own.at and len(self._fitted or ()) > MOST_MARKED_KNOTS

    @property
    def marked(self) -> list[float]:
        """Those that the chart marks, to be dragged."""
        return [] if self._is_crowded else list(map(self._text.number, self._knots))

    def _set(self, at: str | list[str] | None, **changes: Any) -> None:
        self._session.choices["knot_error"] = None
        try:
            changes["at"] = at if at is None else self._text.parsed(at)
            own = replace(self._own, **changes)
            self._session.change(
                column=self._config.replace(column=(*self._config.column, own)).column
            )
        except InputError as error:
            self._session.choices["knot_error"] = self._own, error, at

    def add(self, value: float) -> None:
        self._set(at=[*self._knots, self._text.rounded(value)])

    def move(self, shape: int, value: float) -> None:
        """`shape` counts through the knots of all panels."""
        moved = shape % len(self._knots)
        self._set(
            at=[self._text.rounded(value) if n == moved else k for n, k in enumerate(self._knots)]
        )

    def _remove(self, knot: str | None) -> None:
        if knot:
            self._set(at=[other for other in self._knots if other != knot])

    def draw(self) -> None:
        own, config = self._own, self._config

        def automatic(name: str) -> Callable[[object], None]:
            return lambda value: self._set(at=None, **{name: None if value == "auto" else value})

        count = len(own.at) if own.at else own.knots or config.knots
        placement = None if own.at else own.knot_placement or config.knot_placement
        about, message, refused = self._session.choices.get("knot_error") or (None, "", None)
        # What was typed stays in the box, to be put right.
        knots = refused if about == own and isinstance(refused, str) else ", ".join(self._knots)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            knots_slider(
                "K for this column", width=170, **bound("own_knots", count, automatic("knots"))
            )
            st.segmented_control(
                "Placement",
                PLACEMENTS,
                help=SETTINGS["knot_placement"].help,
                **bound("own_placement", placement, automatic("knot_placement")),
            )
            # An empty box leaves the knots to K and the placement again.
            typed = bound("typed_knots", knots, lambda new: self._set(at=new.strip(", ") or None))
            st.text_input("Knots: type them, drag one, or click a curve to add one", **typed)
            st.selectbox(
                "Remove",
                self._knots,
                placeholder="a knot",
                width=110,
                **bound("remove_knot", None, self._remove),
            )
        with st.container():
            if self._is_crowded:
                st.caption(
                    f"This curve has {len(self._fitted or ())} knots, too many to mark. "
                    "Editing begins from those above."
                )
            elif own.at and (own.continuous or config.continuous) == "moment":
                st.caption("A moment has one weight. Typed knots still bend the column's scale.")
            if about == own:
                text.error(message)
