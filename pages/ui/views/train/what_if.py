"""The what-if screen in the dashboard: its run, its baseline, and the job that makes its frames."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.store.runs import Run, run_key
from maxent_core.training import Fit, Progress
from maxent_core.whatif.page import screen_source, screen_styles
from maxent_core.whatif.screen import Fitter, WhatIf, training_curve
from maxent_core.whatif.sliders import STOPS
from pages.ui.runtime.hosting import SPARE_ADDRESS
from pages.ui.runtime.jobs import Job
from pages.ui.session.baseline import Baseline
from pages.ui.session.tab import Session
from pages.ui.session.trainer import Training, View
from pages.ui.views.train import pins
from pages.ui.widgets import controls, text
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.waiting import poll, status

_KEY = "what_if"
_POLL_SECONDS = 0.15
_PATIENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Subject:
    """What a screen is made of. Its fits come from the workspace, or are trained again."""

    session: Session
    dataset: Dataset
    # None stands for the first passes of a run in progress.
    run: Run | None
    config: Config
    baseline: Config | None
    is_pinned: bool
    hidden: frozenset[str]
    passes: int = 0

    @classmethod
    def of(cls, session: Session, run: Run, view: View) -> "Subject":
        """A stored run may have been asked for in other words, so the controls' own are used."""
        baseline, hidden = Baseline(session), controls.hidden(session)
        config = session.config() if view.is_current else run.report.config
        return cls(
            session, session.dataset, run, config, baseline.config, baseline.is_pinned, hidden
        )

    @property
    def key(self) -> tuple[Any, ...]:
        run = (self.run.id, self.run.created) if self.run else self.passes
        settings = self.config, self.baseline, self.is_pinned, self.hidden
        return self.dataset.fingerprint, run, *settings

    def fitter(self, job: Job[Any]) -> Fitter:
        def watch(progress: Progress) -> None:
            # It may pause only where no cache is locked. Others wait for a compilation.
            can_end = job.is_cancelled and progress.stage != "compiling"
            if can_end or progress.stage in ("features", "training"):
                job.checkpoint()

        space = self.session.space
        return Fitter(space.cache, self.session.trainer.frame_fits, watch, space.common.once)

    def what_if(self, job: Job[Any], with_rows: bool = True) -> WhatIf:
        fit = self._fit(self.run, self.config.replace(max_passes=self.passes), job)
        fit, baseline = replace(fit, report=replace(fit.report, config=self.config)), None
        if self.baseline:
            with suppress(InputError):  # a link's baseline need not suit this data
                stored = self.session.space.store.find(run_key(self.dataset, self.baseline))
                baseline = self._fit(stored, self.baseline, job)
        look: dict[str, Any] = {"is_pinned": self.is_pinned, "hidden": self.hidden}
        return WhatIf(self.dataset, fit, baseline, with_rows=with_rows, **look)

    def _fit(self, run: Run | None, config: Config, job: Job[Any]) -> Fit:
        if run is None:
            return self.fitter(job).fit(self.dataset, config)
        return Fit(self.session.space.fit(self.dataset, run.config, job).model, run.report)


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    script = screen_source() + Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    # In a shadow root, Streamlit would take a typed "r" for its own shortcut.
    look: dict[str, Any] = {"css": screen_styles(), "isolate_styles": False}
    return st.components.v2.component("maxent_what_if", js=script, **look)


def draw(session: Session, view: View) -> None:
    active, subject = view.active, _subject(session, view)
    made = _made(subject) if subject else None
    data = _content(subject, made) if subject and made and made.wait(_PATIENCE_SECONDS) else {}
    # A run at rest is not polled: a poll that crosses a click on Step delivers the click twice.
    moving = active.job if active and not active.job.is_at_rest else None
    releases, pinned = session.choices.get("releases", 0), pins.offered(session)

    def screen() -> None:
        # A pin or a slider's release reruns only this fragment, and a new run needs the page.
        if session.choices.get("releases", 0) != releases or (moving and moving.is_at_rest):
            st.rerun()
        own = {"rows": session.dataset.fingerprint, "runs": view.count, "releases": releases}
        own["pins"] = pinned
        _component()(
            key=_KEY,
            data=own | data | {"live": _live(active, has_model=bool(data)) if active else None},
            height="content",
            on_released_change=lambda: attempt(_release, session),
            on_pin_change=lambda: attempt(_pin, session),
        )

    if active or view.run:
        poll(moving or (made if made and not (data or made.error) else None), screen, _POLL_SECONDS)
    if made and made.error:
        text.error(made.error)


def _subject(session: Session, view: View) -> Subject | None:
    """None while a run is moving. The browser then keeps the screen that it has."""
    baseline, active = Baseline(session), view.active
    if view.run:
        baseline.follow(view.run)
        return Subject.of(session, view.run, view)
    progress = active.job.progress if active and active.job.is_at_rest else None
    if not (active and progress and progress.history):
        return None
    before = baseline.of_next_run(active.dataset.fingerprint, active.config)
    hidden, passes = controls.hidden(session), progress.history[-1].step
    return Subject(session, active.dataset, None, active.config, before, True, hidden, passes)


def _made(subject: Subject) -> Job[tuple[WhatIf, str]]:
    def work(job: Job[Any]) -> tuple[WhatIf, str]:
        what_if = subject.what_if(job)
        return what_if, json.dumps(what_if.screen, separators=(",", ":"))

    return subject.session.jobs.get("screen", subject.key, work)


def _content(subject: Subject, made: Job[tuple[WhatIf, str]]) -> dict[str, Any]:
    if made.result is None:
        return {}
    (what_if, content), address = made.result, None

    def work(job: Job[None]) -> None:
        job.progress = []
        for frame in what_if.frames(subject.fitter(job)):
            job.progress.append(frame)
            job.checkpoint()

    if subject.run and what_if.has_frames:
        frames = subject.session.jobs.get("frames", made.token, work, is_spare=True)
        address = f"{SPARE_ADDRESS}/{frames.token}"
    else:
        subject.session.jobs.drop("frames")
    return {"id": made.token, "content": content, "address": address}


def _live(training: Training, has_model: bool) -> dict[str, Any]:
    progress = training.job.progress or Progress("features")
    paused = "Paused. " if training.job.is_paused else ""
    return {
        "curve": training_curve(progress.history, progress.oracle),
        "said": f"{paused}{status(training.job)}",
        "has_model": has_model,
    }


def _pin(session: Session) -> None:
    if asked := st.session_state[_KEY].get("pin"):
        session.choices["releases"] = session.choices.get("releases", 0) + 1
        pins.change(session, *asked)


def _release(session: Session) -> None:
    """Make a slider's stop the run. That is asked for outright, also if nothing follows."""
    setting, stop = st.session_state[_KEY].get("released") or (None, None)
    if setting in STOPS:
        session.choices["releases"] = session.choices.get("releases", 0) + 1
        session.change(**{setting: str(stop)})
        if not session.trainer.follows_settings:
            session.trainer.start(session.dataset, session.config())
