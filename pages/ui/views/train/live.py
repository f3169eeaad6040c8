"""The buttons above the screen, and the line that says how the run is going."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from maxent_core.config.wording import describe
from pages.ui.session.baseline import Baseline
from pages.ui.session.tab import Session
from pages.ui.session.trainer import Training, View
from pages.ui.views.train import share
from pages.ui.views.train.what_if import Subject
from pages.ui.widgets.binding import bound
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.waiting import status

_LOOK_SECONDS = 0.3
# A run is shown live once it has needed so much of the processor, or has taken so long.
_QUICK_SECONDS = 0.6
_PATIENCE_SECONDS = 3.0


def buttons(session: Session, view: View, can_start: bool) -> None:
    """Pause, Step and Stop stand in the place of the others while there is something to pause."""
    trainer, job = session.trainer, view.active and view.active.job

    def start(steps: int | None = None) -> None:
        attempt(lambda: trainer.start(session.dataset, session.config(), steps))

    def button(label: str, icon: str, action: object, **look: object) -> None:
        arguments: dict = {"key": label.split()[0].lower(), "on_click": action, **look}
        st.button(label, icon=f":material/{icon}:", **arguments)

    def switch(label: str, name: str, about: str) -> None:
        showing = bound(name, getattr(trainer, name), partial(setattr, trainer, name))
        st.toggle(label, help=about, **showing)

    is_due = can_start and not (job or view.is_current or view.error)
    if job:
        if job.is_paused:
            button("Resume", "play_arrow", job.resume, type="primary", width=104)
        else:
            button("Pause", "pause", job.pause, type="primary", width=104)
        button("Step", "skip_next", job.step)
        button("Stop", "stop", job.stop)
    elif is_due:
        button("Start", "play_arrow", start, type="primary")
    elif run := view.run:
        if (baseline := Baseline(session)).is_pinned:
            button("Unpin the baseline", "keep_off", partial(baseline.unpin, run))
        else:
            button("Keep as baseline", "keep", partial(baseline.pin, run))
        share.draw(session, Subject.of(session, run, view))
    with st.popover("More", type="tertiary", key="more"):
        switch("Follow settings", "follows_settings", "Train again whenever a setting changes.")
        switch(
            "Slow motion",
            "slow_motion",
            "Rest after each pass, so that a room can watch. The clock does not count it.",
        )
        if not (job or is_due):
            button("Start again", "play_arrow", start, disabled=not can_start)
        if not job:
            button("Step through the passes", "skip_next", lambda: start(0), disabled=not can_start)


def _doing(training: Training) -> str:
    paused = "Paused. " if training.job.is_paused else ""
    return f"{describe(training.config)} · {paused}{status(training.job)}"


def await_result(session: Session, training: Training | None, line: DeltaGenerator) -> None:
    """Wait a moment, since most runs end within one. The page is then drawn only once."""
    if not training:
        return
    job = training.job
    line.text(f"{describe(training.config)} · Training…", width="stretch")
    is_watched = job.is_paused or session.trainer.slow_motion
    while not job.wait(0.02 if is_watched else _LOOK_SECONDS):
        is_slow = job.worked > _QUICK_SECONDS or job.age > _PATIENCE_SECONDS
        if is_slow or (is_watched and (job.position or (job.progress and job.progress.history))):
            break
        # This is also where Streamlit ends a page that a later click has overtaken.
        line.text(_doing(training), width="stretch")


def caption(session: Session, view: View) -> str:
    if active := view.active:
        return _doing(active) if active.job.is_at_rest else f"{describe(active.config)} · Training…"
    if view.run:
        return f"{view.run.title} · {view.run.report.stop_reason}"
    return "Press Start to train." if len(session.dataset) else ""
