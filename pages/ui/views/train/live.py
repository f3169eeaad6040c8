"""The Train page's transport buttons and live curves."""

from dataclasses import dataclass

import streamlit as st

from maxent_core.config import Config
from maxent_core.config.wording import describe
from maxent_core.plots.style import run_colour
from maxent_core.plots.training import Curve, training_curves
from maxent_core.store.runs import Run, run_key
from pages.ui.runtime.workspace import Training, Workspace
from pages.ui.session import settings
from pages.ui.widgets.binding import KEPT, bound
from pages.ui.widgets.chart import chart
from pages.ui.widgets.waiting import poll, status

_EARLIER_SHOWN = 4
_POLL_SECONDS = 0.15
_FIRST_POINT_SECONDS = 0.25


@dataclass(frozen=True)
class View:
    """What the page shows: a run in progress, or else a stored one, and those before it."""

    active: Training | None
    run: Run | None
    earlier: list[Run]
    error: str | None
    # Whether the run on show has the settings that the controls show.
    is_current: bool


def follow(space: Workspace, config: Config | None) -> View:
    """Start a run if the settings ask for one that is neither stored nor under way."""
    data = space.dataset.fingerprint
    key = config and run_key(data, config)
    stored = space.store.find(key) if key else None
    is_new = st.session_state.get("last_key") != key
    st.session_state.last_key = key
    if config and is_new and not (space.training and space.training.key == key):
        if space.training and stored:
            space.training.job.cancel()
            space.training = None
        elif not stored and st.session_state.get("follow", True):
            space.start_training(config)

    training = space.training
    active = training if training and training.job.is_active else None
    is_ours = training is not None and training.key == key
    runs = space.store.runs(data, _EARLIER_SHOWN + 1)
    finished = training.job.result if training and is_ours else None
    run = next((r for r in runs if finished and r.id == finished.id), stored)
    shown = None if active else run or next(iter(runs), None)
    number = active.number if active else shown and shown.id
    earlier = [r for r in runs if r.id != number][:_EARLIER_SHOWN]
    error = training.job.error if training and is_ours else None
    return View(active, shown, earlier, error, run is not None)


def transport(space: Workspace, view: View, can_start: bool) -> None:
    job = view.active and view.active.job

    def start(steps: int | None = None) -> None:
        space.start_training(settings.config(), steps)

    def button(label: str, icon: str, action: object, **look: object) -> None:
        arguments: dict = {"key": label.lower(), "on_click": action, **look}
        st.button(label, icon=f":material/{icon}:", width=96, **arguments)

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
    st.toggle(
        "Slow motion",
        help="Rest after each pass, so that a room can watch. The clock does not count it.",
        **bound("slow_motion", space.slow_motion, lambda on: setattr(space, "slow_motion", on)),
    )
    st.toggle(
        "Follow settings",
        True,
        key="follow",
        **KEPT,
        help="Train again whenever a setting changes.",
    )
    st.segmented_control(
        "Horizontal axis",
        ("passes", "seconds"),
        default="passes",
        required=True,
        key="clock",
        **KEPT,
        label_visibility="collapsed",
        size="small",
    )


def _await_first_point(training: Training) -> None:
    """It usually comes within moments, and would otherwise wait for a poll and a second drawing."""
    job = training.job
    while job.age < _FIRST_POINT_SECONDS:
        if (job.progress and job.progress.history) or job.wait(0.01):
            return


def curves(view: View) -> None:
    active, run = view.active, view.run
    earlier = [Curve.of(r.report, f"#{r.id}", run_colour(r.id)) for r in reversed(view.earlier)]
    by_seconds = st.session_state.get("clock") == "seconds"

    if active:
        _await_first_point(active)
    # A run at rest is not polled: a poll that crosses a click on Step delivers the click twice.
    moving = active.job if active and not active.job.is_at_rest else None

    def draw() -> None:
        current, caption = None, "Press Start to train."
        if active:
            if moving and moving.is_at_rest:
                st.rerun()
            paused = "Paused. " if active.job.is_paused else ""
            caption = f"#{active.number} {describe(active.config)} · {paused}{status(active.job)}"
            if progress := active.job.progress:
                current = Curve("", run_colour(active.number), progress.history, progress.oracle)
        elif run:
            current = Curve.of(run.report, "", run_colour(run.id))
            caption = f"{run.title} · {run.report.stop_reason}"
        st.text(caption, width="stretch", wrap=False)
        figure = training_curves(current, earlier, by_seconds)
        chart(figure, "curves", "Objective, log loss and accuracy during training", by_seconds)

    poll(moving, draw, _POLL_SECONDS)
