"""The Compare page's tabs for stored runs: side by side, and their upkeep."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from maxent_core.base.errors import InputError, counted
from maxent_core.experiments import side_by_side
from maxent_core.plots.experiments import runs_figure
from maxent_core.store import transfer
from maxent_core.store.grid_store import GridStore
from maxent_core.store.runs import Run
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.widgets import results, text
from pages.ui.widgets.binding import bound
from pages.ui.widgets.tables import run_table, show_rows

_MOST_LISTED = 200


def _listed(space: Workspace) -> dict[int, Run]:
    return {run.id: run for run in space.store.runs(most=_MOST_LISTED)}


def _titles(runs: dict[int, Run]) -> Callable[[int], str]:
    has_several_sets = len({run.data_name for run in runs.values()}) > 1
    return lambda n: runs[n].title + f" · {runs[n].data_name}" * has_several_sets


def side_by_side_tab(space: Workspace) -> None:
    runs = _listed(space)
    latest = [n for n, run in runs.items() if run.data == space.dataset.fingerprint][:2]
    if len(latest) < 2:
        # The one before may have had other roles.
        latest = [n for n, run in runs.items() if run.data_name == space.dataset.name][:2]
    chosen = st.multiselect(
        "Runs to compare; each is tested against the first",
        runs,
        latest[::-1],
        _titles(runs),
        key=f"compared_{'_'.join(map(str, latest))}",
        max_selections=8,
    )
    if len(chosen) < 2:
        st.caption(
            "Choose two runs or more. Every change of a setting on the Train page makes one."
        )
        return
    first, *others = picked = [runs[n] for n in chosen]
    analysis, figure = side_by_side.analyse(picked, space.dataset_of), runs_figure(picked)
    results.show(analysis, figure, "runs")
    comparable = {
        r.id: r for r in others if not side_by_side.why_not_comparable(first, r, space.dataset_of)
    }
    if comparable:
        label = f"Test rows on which #{first.id} and this run disagree"
        second = comparable[st.selectbox(label, comparable, format_func=_titles(runs))]
        show_rows(side_by_side.disagreements(space.dataset_of(first), first, second))
    results.downloads(analysis, figure, first.data_name, "runs")


def _attempt(action: Callable[[], str | None]) -> None:
    try:
        st.session_state.upkeep = text.success, action()
    except InputError as error:
        st.session_state.upkeep = text.error, str(error)


def _import(space: Workspace) -> str | None:
    if file := st.session_state.import_runs:
        count = transfer.import_runs(space.store, file.name, file.getvalue())
        return f"Imported {counted(count, 'run')}."
    return None


def upkeep_tab(space: Workspace) -> None:
    store, runs = space.store, _listed(space)
    grids = GridStore(store)
    entries = {entry.id: entry for entry in grids.entries()}
    show, message = st.session_state.pop("upkeep", (None, None))
    if message:
        show(message)
    st.text(f"Runs, grids and their data take {store.disk_bytes / 1e6:.1f} MB of disk.")
    run_table(list(runs.values()), height=220)

    left, right = st.columns(2)
    # Bound, since the browser knows a choice by its title, and a renamed run would drop out.
    run_ids = [n for n in st.session_state.get("chosen_runs", ()) if n in runs]
    choosing = bound("kept_runs", run_ids, lambda ids: st.session_state.update(chosen_runs=ids))
    left.multiselect("Runs", runs, format_func=_titles(runs), **choosing)
    grid_ids = right.multiselect(
        "Grids",
        entries,
        format_func=lambda n: f"{entries[n].title} · {entries[n].data_name}",
        key="kept_grids",
    )

    def delete() -> str:
        if space.training and not space.training.job.is_active:
            space.training = None
        store.delete(run_ids)
        for grid_id in grid_ids:
            grids.delete(grid_id)
        return f"Deleted {counted(len(run_ids), 'run')} and {counted(len(grid_ids), 'grid')}."

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(run_ids) == 1:
            run = runs[run_ids[0]]
            key = f"name_{run.id}"
            rename = partial(_attempt, lambda: store.rename(run.id, st.session_state[key]))
            st.text_input("Name", run.name, key=key, on_change=rename)
            if st.button(
                "Reopen", key="reopen", help="Put its data and settings on the Train page."
            ):
                space.use(run.draw.of(space.dataset_of(run)))
                space.draft = None
                settings.adopt(run.config)
                st.switch_page("pages/train.py")
        st.download_button(
            "Export the chosen" if run_ids or grid_ids else "Export all",
            partial(transfer.export_runs, store, run_ids, grid_ids),
            "maxent-runs.sqlite",
            key="export_runs",
            icon=":material/download:",
            on_click="ignore",
        )
        with st.popover("Delete", icon=":material/delete:", disabled=not (run_ids or grid_ids)):
            st.button("Delete the chosen for good", key="delete", on_click=_attempt, args=(delete,))
    st.file_uploader(
        "Import runs", key="import_runs", on_change=_attempt, args=(partial(_import, space),)
    )
