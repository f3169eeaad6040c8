"""The Train page's transport buttons and live curves."""

from functools import partial

import streamlit as st

from maxent_core.config.wording import describe
from maxent_core.plots.style import run_colour
from maxent_core.plots.training import Curve, training_curves
from pages.ui.session.tab import Session
from pages.ui.session.trainer import Training, View
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.waiting import poll, status

_POLL_SECONDS = 0.15
_FIRST_POINT_SECONDS = 0.25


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
        button("Start", "play_arrow", start, type="primary", disabled=not can_start)
    button(
        "Step", "skip_next", job.step if job else lambda: start(0), disabled=not (job or can_start)
    )
    button("Stop", "stop", job and job.stop, disabled=not job)
    switch(
        "Slow motion",
        "slow_motion",
        "Rest after each pass, so that a room can watch. The clock does not count it.",
    )
    switch("Follow settings", "follows_settings", "Train again whenever a setting changes.")
    st.segmented_control(
        "Horizontal axis",
        ("passes", "seconds"),
        required=True,
        label_visibility="collapsed",
        size="small",
        **remembered(session, "clock", "passes"),
    )


def _await_first_point(training: Training) -> None:
    """It usually comes within moments, and would otherwise wait for a poll and a second drawing."""
    job = training.job
    while job.age < _FIRST_POINT_SECONDS:
        if (job.progress and job.progress.history) or job.wait(0.01):
            return


def curves(session: Session, view: View) -> None:
    active, run, colour = view.active, view.run, run_colour(view.number)
    earlier = [Curve.of(r.report, f"#{r.id}", run_colour(r.id)) for r in reversed(view.earlier)]
    by_seconds = session.choices.get("clock") == "seconds"

    if active:
        _await_first_point(active)
    # A run at rest is not polled: a poll that crosses a click on Step delivers the click twice.
    moving = active.job if active and not active.job.is_at_rest else None

    def draw() -> None:
        current, caption = None, "Press Start to train." if len(session.dataset) else ""
        if active:
            if moving and moving.is_at_rest:
                st.rerun()
            paused = "Paused. " if active.job.is_paused else ""
            caption = f"{describe(active.config)} · {paused}{status(active.job)}"
            if progress := active.job.progress:
                current = Curve("", colour, progress.history, progress.oracle)
        elif run:
            current = Curve.of(run.report, "", colour)
            caption = f"{run.title} · {run.report.stop_reason}"
        # A caption that changes with every pass must not move the chart.
        st.text(caption, width="stretch", wrap=not active)
        if not len(session.dataset.rows("train")):
            return
        figure = training_curves(current, earlier, by_seconds)
        chart(figure, "curves", "Objective, log loss and accuracy during training", by_seconds)

    poll(moving, draw, _POLL_SECONDS)
