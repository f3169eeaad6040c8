"""Start, watch, cancel and resume a grid, and show one of those of its kind on this data."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.base.notices import grave
from maxent_core.experiments.executors import Threads, run_grid
from maxent_core.experiments.kinds import analyse
from maxent_core.plots.experiments import experiment_figure
from maxent_core.store.bookmarks import Bookmark
from maxent_core.store.plan import Grid, Plan
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets import feedback, results, text
from pages.ui.widgets.binding import by_id, remembered
from pages.ui.widgets.waiting import poll, status


def _start(session: Session, kind: str, make_plan: Callable[[], Plan]) -> None:
    space, dataset, plan = session.space, session.dataset, make_plan()

    def work(job: Job[None]) -> None:
        def watch(grid: Grid) -> None:
            job.progress = grid
            job.checkpoint()

        try:
            run_grid(space.store, dataset, plan, Threads(space.caps.workers, space.cache), watch)
        except InputError:
            if job.progress and not job.progress.runs:
                space.grids.delete(job.progress.id)
            raise

    space.start_experiment(kind, dataset, work)
    # The grid that was begun last is shown unless another is chosen.
    session.choices.pop(f"shown_{kind}", None)


def button(
    session: Session,
    kind: str,
    label: str,
    make_plan: Callable[[], Plan],
    controls: tuple[str, ...] = (),
) -> None:
    """Start a grid, and store the choices whose names begin with one of `controls`.

    A grid that is still running gives way to the new one, and can be resumed.
    """

    def start() -> None:
        _start(session, kind, make_plan)
        chosen = {name: own for name, own in session.choices.items() if name.startswith(controls)}
        session.space.grid_controls.put(_controls_name(session, kind), Bookmark(chosen))

    if st.button(label, f"run_{kind}", type="primary", icon=":material/play_arrow:"):
        feedback.attempt(start)
        st.rerun()


def restore_controls(session: Session, kind: str) -> None:
    """Set the controls that this tab has not touched as they were for the latest grid."""
    name = _controls_name(session, kind)
    if session.choices.get(f"restored_{kind}") != name:
        stored = session.space.grid_controls.get(name)
        for control, value in stored.values.items() if stored else ():
            session.choices.setdefault(control, value)
        session.choices[f"restored_{kind}"] = name


def _controls_name(session: Session, kind: str) -> str:
    return f"{kind} {session.dataset.fingerprint}"


def _is_current(grid: Grid, make_plan: Callable[[], Plan]) -> bool:
    with suppress(InputError):
        return make_plan() == grid.plan
    return False


def _chosen(session: Session, kind: str) -> int | None:
    titles = {
        entry.id: entry.numbered_title
        for entry in session.space.grids.entries()
        if (entry.kind, entry.data) == (kind, session.dataset.fingerprint)
    }
    latest = next(iter(titles), None)
    if len(titles) > 1:
        choice = remembered(session, f"shown_{kind}", latest, titles)
        return st.selectbox(
            "Stored results", **by_id(titles), **choice, label_visibility="collapsed"
        )
    if latest:
        st.text(titles[latest], width="stretch")
    return latest


def _draw(grid: Grid, kind: str, is_running: bool) -> None:
    if (analysis := analyse(grid)).records:
        figure = experiment_figure(analysis)
        with st.container():
            # Runs on other folds say the same with other numbers, so the first speaks for them.
            text.grave_notices({own.code: own for own in reversed(grave(grid.notices))}.values())
        results.show(analysis, figure, kind)
        if not is_running:
            results.downloads(analysis, figure, grid.data_name, kind)


def show(session: Session, kind: str, invitation: str, make_plan: Callable[[], Plan]) -> None:
    job = session.space.experiment(kind, session.dataset)
    running = job if job and job.is_active else None
    with st.container():
        if job and job.error:
            text.error(job.error)
        chosen = None if running else _chosen(session, kind)
    if not running and chosen is None:
        st.markdown(invitation, width=720)
        return

    def state_of(grid: Grid) -> None:
        if job and job.error and job.progress and job.progress.id == grid.id:
            st.text(f"Failed: {grid.describe()}. Change the settings, and run it anew.")
        elif not grid.is_complete:
            st.text(f"Interrupted: {grid.describe()}.")
            if st.button("Resume", key=f"resume_{kind}"):
                feedback.attempt(_start, session, kind, lambda: grid.plan)
                st.rerun()
        if not _is_current(grid, make_plan):
            results.out_of_date()

    def draw() -> None:
        grid = running.progress if running else session.space.grids.grid(chosen or 0)
        with st.container(horizontal=True, vertical_alignment="center"):
            if running:
                st.progress(len(grid.runs) / len(grid.plan.cells) if grid else 0, status(running))
                st.button(
                    "Cancel", f"cancel_{kind}", icon=":material/stop:", on_click=running.cancel
                )
            else:
                state_of(grid)
        if grid:
            _draw(grid, kind, bool(running))

    poll(running, draw)
