"""Draw your prior: drag a column's curve to what you believe, and see the rows answer back."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from maxent_core.base.errors import InputError, counted
from maxent_core.config import PRIORS, Config
from maxent_core.config.choosing import with_curves
from maxent_core.config.given import GivenFile
from maxent_core.explain.effects import CategoryEffect, Effect, column_effect
from maxent_core.explain.sketch import Sketch
from maxent_core.plots.drawing import drawing_board
from maxent_core.plots.effects import MOST_CATEGORIES
from maxent_core.priors.drawn_file import Drawing, drawings_file, read_drawings
from maxent_core.smoothing import monotone
from maxent_core.training import Fit, training_data
from maxent_core.whatif.answers import comparison_of, describe_cost
from pages.ui.runtime.jobs import Job
from pages.ui.session.baseline import Baseline
from pages.ui.session.tab import Session
from pages.ui.views.splines.tabs import training_rows
from pages.ui.widgets import text
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.tables import show_rows
from pages.ui.widgets.waiting import result_of

_LEEWAYS = (2.0, 1.0, 0.5, 0.25, 0.1, 0.05, 0.02, 0.0)
# A first drawing has about this leeway over the root of the rows, so that both have their say.
_FIRST_LEEWAY = 4.0
_MOST_POINTS, _MOST_UNDONE = 30, 100
_FIRMNESS_HELP = (
    "The leeway is how far the fitted curve is expected to stray from yours, in log odds. It is "
    "the prior's standard deviation, and the orange band. The more rows there are, the more they "
    "can move the curve."
)
_REMARKS = ("drawn-in-pair", "outside-drawing", "classes-undrawn", "drawn-values-unseen")


class Drawings:
    """The drawn curves in use. They are the setting's file, which each change writes anew."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # Before each change: the column that it was made in, and the file.
        self.earlier: list[tuple[str, GivenFile | None]] = session.choices.setdefault(
            f"earlier_drawings_{session.data.key}", []
        )

    @property
    def file(self) -> GivenFile | None:
        return self._session.config().prior_curves

    @property
    def by_column(self) -> dict[str, Drawing]:
        dataset = self._session.dataset
        return read_drawings(self.file, dataset.roles, dataset.readings)

    def latest(self, shown: Drawing) -> Drawing:
        """A change may come before the page has caught up with the last, and must not lose that."""
        return self.by_column.get(shown.column, shown)

    def file_with(self, column: str, drawing: Drawing | None) -> GivenFile | None:
        drawings = filter(None, (self.by_column | {column: drawing}).values())
        return drawings_file(drawings, self._session.dataset.readings)

    def change(self, column: str, drawing: Drawing | None) -> None:
        # The store may drop a file that no setting names, so the way back holds the content.
        before = self.file and GivenFile.of(self.file.name, self.file.read())
        self._session.bring("prior_curves", self.file_with(column, drawing))
        self._session.choices["is_drawing"] = True
        self.earlier[:] = [*self.earlier, (column, before)][-_MOST_UNDONE:]

    def undo(self) -> None:
        if self.earlier:
            column, file = self.earlier[-1]
            self._session.bring("prior_curves", file)
            self._session.choices.update(number_column=column, is_drawing=True)
            self.earlier.pop()


def drawing_switch(session: Session, column: str) -> bool:
    """Return whether to show the column's drawing. One that has a drawing always does."""
    title = "Draw your prior"
    if why := _obstacle(session):
        st.toggle(title, key="cannot_draw", help=why, disabled=True)
        return False
    if column in Drawings(session).by_column:
        why = "This column is drawn. Erase the drawing to choose its knots."
        return st.toggle(title, True, "is_drawn", why, disabled=True)
    about = "Drag the curve to what you believe, and set how firmly."
    return st.toggle(title, help=about, **remembered(session, "is_drawing", False))


def _obstacle(session: Session) -> str | None:
    """Say why nothing can be drawn under the settings in use."""
    config = session.config()
    if config.prior not in (None, "model", "curves"):
        return f"A fit has one prior, and this one pulls towards {PRIORS[config.prior].title}."
    if config.solver in ("sga", "gis"):
        return f"The {config.solver} solver can't take a drawn curve. Choose the preset auto."
    return "With σ² = ∞ there is no prior to draw." if config.sigma2 == math.inf else None


@dataclass(frozen=True)
class _Fitted:
    data: str
    config: Config
    fit: Fit
    # None if the model leaves the column out.
    effect: Effect | CategoryEffect | None


def _fitted(session: Session, role: str, config: Config, column: str) -> _Fitted | None:
    """While a new fit is made, the last one of this column stays in view."""
    dataset = session.dataset

    def work(job: Job[_Fitted]) -> _Fitted:
        fit, rows = session.space.fit(dataset, config, job), training_rows(dataset, config)
        has_column = column in fit.model.features.roles
        effect = column_effect(fit.model, column, rows) if has_column else None
        return _Fitted(dataset.fingerprint, config, fit, effect)

    job = session.jobs.get(role, (dataset.fingerprint, config, column), work)
    found = result_of(job, "Fitting", patience=0.5)
    last = session.choices[role] = found or session.choices.get(role)
    shows = last and last.effect and (last.data, last.effect.column)
    return found or (last if shows == (dataset.fingerprint, column) else None)


def drawing_view(session: Session, column: str, label: str, progress: DeltaGenerator) -> None:
    """`progress` is the place for what is being waited for."""
    if "prior_curves" in session.settings.aside:
        st.text("Your drawn curves are set aside, since “Pull towards” names something else.")
        source = "model" if session.settings.own_prior == "model" else "curves"
        use = partial(session.choose_prior, start=source, prior_mean=source)
        st.button("Use them again", "use_drawings", on_click=use)
        return
    drawings, config, baseline = Drawings(session), session.model_config(), Baseline(session)
    drawing = drawings.by_column.get(column)
    undrawn_config = with_curves(config, drawings.file_with(column, None)) if drawing else config
    pinned = baseline.of_data(session.dataset.fingerprint) if baseline.is_pinned else None
    with progress:
        undrawn = _fitted(session, "undrawn fit", undrawn_config, column)
        drawn, fault = None, None
        try:
            drawn = _fitted(session, "drawn fit", config, column) if drawing and undrawn else None
        except InputError as error:  # the board stays, so that the drawing can be put right
            fault = error
        earlier = _fitted(session, "pinned fit", pinned, column) if pinned else undrawn
    if not drawing:
        session.choices.pop("drawn fit", None)
    if not (base := next((own for own in (undrawn, drawn) if own and own.effect), None)):
        if fault:
            raise fault
        return
    assert base.effect
    model, rows = base.fit.model, training_rows(session.dataset, config)
    sketch = Sketch.of(drawing, model, base.effect) if drawing else Sketch.tracing(base.effect)
    sketch = sketch.thinned(_MOST_POINTS)
    usual = min(_LEEWAYS, key=lambda own: abs(own - _FIRST_LEEWAY / math.sqrt(len(rows))))
    shown = drawing or sketch.drawing(label, usual, "")

    def moved(points: dict[str, list[float]]) -> None:
        session.choices["moves"] = session.choices.get("moves", 0) + 1
        latest = drawings.latest(shown)
        redrawn = sketch.moved(label, **points).drawing(label, latest.leeway, latest.note)
        attempt(drawings.change, column, redrawn)

    other = "for the pinned baseline" if pinned else "without your drawing"
    before = (other, earlier.effect) if earlier and earlier.effect else None
    figure = drawing_board(
        sketch, label, rows, shown.leeway, drawn.effect if drawn else None, before, "your drawing"
    )
    sign = monotone.directions(model.classes, config).get(column, 0)
    figure.layout.meta["handles"] |= {
        "slope": sign if label == model.classes[-1] else -sign,
        "version": f"{hash(shown)} {label} {session.choices.get('moves')}",
    }
    plot, side = st.columns([3, 1])
    with plot:
        chart(figure, "drawing", f"Your drawing of {column}", (column, label), on_draw=moved)
        if not len(sketch.values) and len(sketch.apart) > MOST_CATEGORIES:
            st.caption(
                f"The {MOST_CATEGORIES} commonest of {len(sketch.apart):,} values are shown."
            )
    with side:
        _controls(drawings, shown, is_drawn=bool(drawing))
    with st.container(key="drawing_outcome"):
        if fault:
            text.error(fault.message)
        elif not drawing:
            st.text(_invitation(sketch), width="stretch")
        elif drawn and earlier and drawn.config == config:
            _outcome(session, drawn, earlier.fit, other)


def _invitation(sketch: Sketch) -> str:
    if isinstance(sketch.effect, Effect):
        return (
            "Drag an orange point to what you believe. Press on the line to add a point, and "
            "double-click one to remove it. The other columns are then fitted around your curve."
        )
    return "Drag an orange point to what you believe. The other columns are then fitted around it."


def _firmness(leeway: float) -> str:
    if not leeway:
        return "hold it there"
    return "the rows may overrule me" if leeway == _LEEWAYS[0] else f"leeway {leeway!r}"


def _controls(drawings: Drawings, shown: Drawing, is_drawn: bool) -> None:
    change = partial(drawings.change, shown.column)

    def with_leeway(leeway: float) -> None:
        latest = drawings.latest(shown)
        change(replace(latest, points=tuple(p._replace(leeway=leeway) for p in latest.points)))

    def with_note(note: str) -> None:
        change(replace(drawings.latest(shown), note=note.strip()))

    st.select_slider(
        "How firmly",
        sorted({*_LEEWAYS, shown.leeway}, reverse=True),
        format_func=_firmness,
        help=_FIRMNESS_HELP,
        **bound("firmness", shown.leeway, with_leeway),
    )
    st.text_area(
        "Why: a note for the report",
        height=110,
        placeholder="such as: our policy since March",
        **bound("drawing_note", shown.note, with_note),
    )
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Undo",
            "undo_drawing",
            icon=":material/undo:",
            disabled=not drawings.earlier,
            on_click=partial(attempt, drawings.undo),
        )
        st.button(
            "Erase",
            "erase_drawing",
            "Leave this column to the rows again.",
            partial(attempt, change, None),
            disabled=not is_drawn,
        )
    file = drawings.file
    st.download_button(
        f"Download {counted(len(drawings.by_column), 'curve')}" if file else "Download",
        file.read() if file else b"",
        file.title if file else None,
        key="download_drawings",
        help="The file for --prior-curves.",
        icon=":material/download:",
        on_click="ignore",
        disabled=not file,
    )


def _outcome(session: Session, drawn: _Fitted, earlier: Fit, other: str) -> None:
    report = drawn.fit.report
    st.text(describe_cost(report, earlier.report, other), width="stretch")
    text.grave_notices(report.notices)
    remarks = [notice.message for notice in report.notices if notice.code in _REMARKS]
    if drawn.effect and drawn.effect.restraint and drawn.effect.restraint.hides:
        remarks.insert(0, "The training rows disagree with the fitted curve, beyond noise.")
    if remarks:
        st.text(" ".join(remarks), width="stretch")
    comparison = comparison_of(report, earlier.report)
    if not (comparison and (comparison.mended or comparison.broke)):
        return
    split, used = report.headline_split, training_data(session.dataset, drawn.config)
    scored = report.scored[split]
    is_changed = np.isin(scored.positions, [*comparison.mended, *comparison.broke])
    change = np.where(scored.correct[is_changed], "mended", "broken")
    with st.expander(f"The {counted(len(change), f'{split} row')} that changed", type="compact"):
        rows = used.rows(split)[is_changed]
        frame = used.frame(rows, change=change, answer=scored.answers[is_changed])
        show_rows(frame.drop(columns="split"), 250)
