"""Show a background job's state until it has a result."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from maxent_core.solvers.compiling import is_compiling
from maxent_core.training import Progress
from pages.ui.runtime.jobs import Job

_STAY = 0.9


def status(job: Job[Any], doing: str = "Starting") -> str:
    if job.position:
        return f"Waiting for a turn: number {job.position} in the queue."
    progress = job.progress
    if is_compiling() and not (isinstance(progress, Progress) and progress.history):
        return Progress("compiling").describe()
    return progress.describe() if hasattr(progress, "describe") else f"{doing}…"


def poll(job: Job[Any] | None, draw: Callable[[], object], seconds: float = 0.4) -> None:
    """Draw once, or, given a job, again and again; when the job ends, the whole page runs."""
    if job:
        _redraw(job, draw, seconds)
    else:
        st.fragment(draw)()


def _redraw(job: Job[Any], draw: Callable[[], object], seconds: float) -> None:
    is_polled = False

    @st.fragment(run_every=seconds)
    def look() -> None:
        if job.is_active:
            draw()
        # Each poll stays until about the next, so that the end is seen at once.
        if job.wait(seconds * _STAY if is_polled else 0):
            st.rerun()

    look()
    is_polled = True


def result_of(job: Job[Any], doing: str, patience: float = 1.0) -> Any:
    """The job's result; or None, having drawn a status line that reruns the page when it is in."""
    if not job.wait(patience):
        poll(job, lambda: st.text(f"⏳ {status(job, doing)}"), seconds=0.3)
        return None
    if job.error:
        raise job.error
    return job.result
