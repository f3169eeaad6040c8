"""Show a background job's state until it has a result."""

from typing import Any

import streamlit as st

from maxent_core.errors import InputError
from maxent_core.solvers.compiling import is_compiling
from maxent_core.training import Progress
from pages.ui.jobs import Job

POLL_SECONDS = 0.15


def status(job: Job[Any], doing: str = "Starting") -> str:
    if job.place:
        return f"Waiting for a turn: number {job.place} in the queue."
    progress = job.progress
    if is_compiling() and not (isinstance(progress, Progress) and progress.history):
        return Progress("compiling").describe()
    return progress.describe() if hasattr(progress, "describe") else f"{doing}…"


def result_of(job: Job[Any], doing: str, patience: float = 1.0) -> Any:
    """The job's result; or None, having drawn a status line that reruns the page when it is in."""
    if job.wait(patience):
        if job.error:
            raise InputError(job.error)
        return job.result

    @st.fragment(run_every=2 * POLL_SECONDS)
    def watch() -> None:
        if not job.is_active:
            st.rerun()
        st.text(f"⏳ {status(job, doing)}")

    watch()
    return None
