"""The Train page's transport buttons and live curves."""

import textwrap
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from maxent_core.config.wording import describe
from maxent_core.plots.style import run_colour
from maxent_core.plots.training import Curve, drawn_points, training_spec
from maxent_core.training import Point
from pages.ui.session.tab import Session
from pages.ui.session.trainer import Training, View
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.chart import Replay, chart
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.waiting import poll, status

_POLL_SECONDS = 0.15
_LOOK_SECONDS = 0.3
# A run is shown live once it has needed so much of the processor, or has taken so long.
_QUICK_SECONDS = 0.6
_PATIENCE_SECONDS = 3.0


def transport(session: Session, view: View, can_start: bool) -> None:
    trainer, job = session.trainer, view.active and view.active.job

    def start(steps: int | None = None) -> None:
        attempt(lambda: trainer.start(session.dataset, session.config(), steps))

    def button(label: str, icon: str, action: object, **look: object) -> None:
        arguments: dict = {"key": label.lower(), "on_click": action, **look}
        st.button(label, icon=f":material/{icon}:", width=96, **arguments)

    def switch(label: str, name: str, about: str) -> None:
        showing = bound(name, getattr(trainer, name), partial(setattr, trainer, name))
        st.toggle(label, help=about, **showing)

    if job and job.is_paused:
        button("Resume", "play_arrow", job.resume, type="primary")
    elif job:
        button("Pause", "pause", job.pause, type="primary")
    else:
        # With a result for these settings on show, starting is not the next step.
        look = "secondary" if view.is_current else "primary"
        button("Start", "play_arrow", start, type=look, disabled=not can_start)
    button(
        "Step", "skip_next", job.step if job else lambda: start(0), disabled=not (job or can_start)
    )
    button("Stop", "stop", job and job.stop, disabled=not job)
    switch(
        "Slow motion",
        "slow_motion",
        "Rest after each pass, so that a room can watch. The clock does not count it.",
    )
    with st.popover("More", type="tertiary"):
        switch("Follow settings", "follows_settings", "Train again whenever a setting changes.")
        clock = remembered(session, "clock", "passes")
        st.segmented_control("Horizontal axis", ("passes", "seconds"), required=True, **clock)


def _doing(training: Training) -> str:
    paused = "Paused. " if training.job.is_paused else ""
    return f"{describe(training.config)} · {paused}{status(training.job)}"


def await_result(session: Session, training: Training | None) -> DeltaGenerator | None:
    """Most runs end within moments. The page is then drawn once, and the browser replays the curve.

    Returns the line above the chart, which meanwhile says what is going on.
    """
    if not training:
        return None
    job = training.job
    line = st.text(f"{describe(training.config)} · Training…", width="stretch", wrap=False)
    is_watched = job.is_paused or session.trainer.slow_motion
    while not job.wait(0.02 if is_watched else _LOOK_SECONDS):
        is_slow = job.worked > _QUICK_SECONDS or job.age > _PATIENCE_SECONDS
        if is_slow or (is_watched and (job.position or (job.progress and job.progress.history))):
            break
        # This is also where Streamlit ends a page that a later click has overtaken.
        line.text(_doing(training), width="stretch", wrap=False)
    return line


def _caption(session: Session, view: View) -> str:
    if view.active:
        return _doing(view.active)
    if view.run:
        return f"{view.run.title} · {view.run.report.stop_reason}"
    return "Press Start to train." if len(session.dataset) else ""


def _said_of(point: Point, last: Point) -> str:
    rows, loss, accuracy = "train", point.train_loss, point.train_accuracy
    if point.dev_loss is not None and point.dev_accuracy is not None:
        rows, loss, accuracy = "dev", point.dev_loss, point.dev_accuracy
    return (
        f"Pass {point.step} of {last.step}: objective {point.objective:,.1f}, "
        f"{rows} log loss {loss:.3f}, {rows} accuracy {accuracy:.1%}"
    )


def curves(session: Session, view: View, line: DeltaGenerator | None) -> None:
    """`line` is the caption, if `await_result` has drawn it."""
    active, run, colour = view.active, view.run, run_colour(view.number)
    earlier = [
        Curve.of(r.report, textwrap.shorten(r.title, 30, placeholder="…"), run_colour(r.id))
        for r in reversed(view.earlier)
    ]
    by_seconds = session.choices.get("clock") == "seconds"
    has_rows = len(session.dataset.rows("train"))
    # A run at rest is not polled: a poll that crosses a click on Step delivers the click twice.
    moving = active.job if active and not active.job.is_at_rest else None

    # A caption that changes with every pass must not move the chart.
    look: dict[str, Any] = {"width": "stretch", "wrap": not active}
    caption = (line or st).text(_caption(session, view), **look)

    def draw() -> None:
        current = Curve.of(run.report, "", colour) if run else None
        if active:
            if moving and moving.is_at_rest:
                st.rerun()
            caption.text(_doing(active), **look)
            if progress := active.job.progress:
                current = Curve("", colour, progress.history, progress.oracle)
        if not has_rows:
            return
        points = drawn_points(current.history) if current else []
        replay = Replay(
            f"{view.number} {run.created if run else ''}",
            [(p.seconds if by_seconds else p.step, _said_of(p, points[-1])) for p in points],
            is_live=active is not None,
        )
        figure = training_spec(current, earlier, by_seconds)
        about = "Objective, log loss and accuracy during training"
        chart(figure, "curves", about, by_seconds, replay=replay)

    poll(moving, draw, _POLL_SECONDS)
