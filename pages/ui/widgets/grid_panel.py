"""Start, watch, cancel and resume a grid. The latest one of its kind on this data is shown."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.experiments.executors import Threads, run_grid
from maxent_core.experiments.kinds import analyse
from maxent_core.plots.experiments import experiment_figure
from maxent_core.store.grid_store import GridStore
from maxent_core.store.plan import Grid, Plan
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace
from pages.ui.widgets import results, text
from pages.ui.widgets.waiting import poll, status


def _start(space: Workspace, kind: str, make_plan: Callable[[], Plan]) -> None:
    dataset = space.dataset
    for stale in (f"shown_{kind}", f"refused_{kind}"):
        st.session_state.pop(stale, None)

    def work(job: Job[Grid]) -> Grid:
        def watch(grid: Grid) -> None:
            job.progress = grid
            job.checkpoint()

        return run_grid(space.store, dataset, plan, Threads(space.caps.workers, space.cache), watch)

    try:
        plan = make_plan()
    except InputError as error:
        st.session_state[f"refused_{kind}"] = str(error)
    else:
        space.job(f"grid {kind}", dataset.fingerprint, work, again=True)


def button(space: Workspace, kind: str, label: str, make_plan: Callable[[], Plan]) -> None:
    """`make_plan` is called at the click, so it must read its widgets from the session."""
    if (job := space.job_for_data(f"grid {kind}")) and job.is_active:
        st.button("Cancel", key=f"cancel_{kind}", icon=":material/stop:", on_click=job.cancel)
    else:
        arguments = (space, kind, make_plan)
        st.button(
            label,
            f"run_{kind}",
            type="primary",
            icon=":material/play_arrow:",
            on_click=_start,
            args=arguments,
        )


def _is_current(grid: Grid, make_plan: Callable[[], Plan]) -> bool:
    with suppress(InputError):
        return make_plan() == grid.plan
    return False


def show(space: Workspace, kind: str, invitation: str, make_plan: Callable[[], Plan]) -> None:
    grids, job = GridStore(space.store), space.job_for_data(f"grid {kind}")
    running = job if job and job.is_active else None
    entries = {
        e.id: e for e in grids.entries() if e.kind == kind and e.data == space.dataset.fingerprint
    }
    with st.container():
        if message := st.session_state.get(f"refused_{kind}") or (job and job.error):
            text.error(message)
        chosen = next(iter(entries), None)
        if len(entries) > 1 and not running:
            chosen = st.selectbox(
                "Stored results",
                entries,
                format_func=lambda n: f"{entries[n].title} (grid {n})",
                key=f"shown_{kind}",
                label_visibility="collapsed",
            )
    if not running and chosen is None:
        st.caption(invitation)
        return

    def draw() -> None:
        grid = running.progress if running else grids.grid(chosen or 0)
        with st.container(horizontal=True, vertical_alignment="center"):
            if running:
                st.progress(len(grid.runs) / len(grid.plan.cells) if grid else 0, status(running))
            elif len(entries) == 1:
                st.text(grid.plan.title)
            if not (running or grid.is_complete):
                st.text(f"Interrupted: {grid.describe()}.")
                if st.button("Resume", key=f"resume_{kind}"):
                    _start(space, kind, lambda: grid.plan)
                    st.rerun()
            if not (running or _is_current(grid, make_plan)):
                st.badge("Made with other settings than those now chosen", color="orange")
        if grid and (analysis := analyse(grid)).records:
            figure = experiment_figure(analysis)
            results.show(analysis, figure, kind)
            if not running:
                results.downloads(analysis, figure, grid.data_name, kind)

    poll(running, draw)
