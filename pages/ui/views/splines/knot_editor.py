"""Add, move and remove the knots of one column. Every edit makes them typed knots."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from maxent_core.base.errors import InputError, quoted
from maxent_core.config import SETTINGS, ColumnSetting, as_text
from maxent_core.config.columns import PLACEMENTS
from maxent_core.data.cells.reading import Reading, UnreadableCellError
from maxent_core.features.continuous import NumberBlock
from maxent_core.plots.splines import MOST_MARKED_KNOTS
from pages.ui.session.tab import Session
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
        self._config, self._reading = config, dataset.readings.get(column, Reading())
        self._own = next((s for s in config.column if s.name == column), ColumnSetting(column))
        self._fitted = fitted
        # Typed knots shape the column's scale under every treatment, so they always show.
        knots = self._own.at or fitted
        if not self._own.at and (not fitted or self._is_crowded):
            plain = config.for_columns(dataset.roles.values())
            few = (
                plain.replace(knots=_FIRST_KNOTS, column=())
                if self._is_crowded or plain.knots == "auto"
                else plain
            )
            knots = NumberBlock.fit(training_rows(dataset, config), column, few).knots().tolist()
        self._knots = self._spelled(knots or [])

    @property
    def _is_crowded(self) -> bool:
        return not self._own.at and len(self._fitted or ()) > MOST_MARKED_KNOTS

    @property
    def marked(self) -> list[float]:
        """Those that the chart marks, to be dragged."""
        return [] if self._is_crowded else list(map(self._number, self._knots))

    def _spelled(self, knots: Sequence[float]) -> list[str]:
        """Typed knots exactly; others with as few digits as keep them apart."""
        if self._reading.holds in ("date", "time"):
            texts = [self._reading.show(knot) for knot in knots]
            days = [text[:10] for text in texts]
            return days if not self._own.at and len(set(days)) == len(days) else texts
        if self._own.at:
            return [as_text(knot) for knot in knots]
        spelled = (
            [f"{knot:.{digits}g}" for knot in knots] for digits in range(self._digits(knots), 18)
        )
        return next(texts for texts in spelled if len(set(texts)) == len(set(knots)))

    @staticmethod
    def _digits(knots: Sequence[float]) -> int:
        """Enough to place a knot to a thousandth of their range, however far that is from 0."""
        size, span = max(map(abs, knots)), max(knots) / 2 - min(knots) / 2
        return int(np.clip(4 + np.ceil(np.log10(size / span)), 5, 17)) if span else 5

    def _number(self, text: str) -> float:
        return self._reading.parse(text) if self._reading.holds in ("date", "time") else float(text)

    def _rounded(self, value: float) -> str:
        if self._reading.holds not in ("date", "time"):
            return f"{value:.{self._digits(list(map(float, self._knots)))}g}"
        text = self._reading.show(value)
        is_by_day = self._reading.holds == "date" and all(len(knot) == 10 for knot in self._knots)
        return text[:10] if is_by_day else text

    def _type(self, knots: str | list[str]) -> None:
        if self._reading.holds not in ("date", "time"):
            self._set(at=knots)
            return
        numbers = []
        for knot in filter(str.strip, knots.split(",") if isinstance(knots, str) else knots):
            try:
                numbers.append(self._number(knot))
            except UnreadableCellError as error:
                fault = InputError(f"The knots include {quoted(knot.strip())}, which {error}.")
                self._session.choices["knot_error"] = self._own, fault, knots
                return
        self._set(at=numbers)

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
        self._type([*self._knots, self._rounded(value)])

    def move(self, shape: int, value: float) -> None:
        """`shape` counts through the knots of all panels."""
        moved = shape % len(self._knots)
        self._type([self._rounded(value) if n == moved else k for n, k in enumerate(self._knots)])

    def _remove(self, knot: str | None) -> None:
        if knot:
            self._type([other for other in self._knots if other != knot])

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
            typed = bound("typed_knots", knots, self._type)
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
