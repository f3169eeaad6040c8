"""Renaming, reopening, deleting, exporting and importing runs."""

from functools import partial

import streamlit as st

from maxent_core.base.errors import counted, listing
from maxent_core.store import transfer
from maxent_core.store.bookmarks import Upload
from pages.ui.session.tab import Session
from pages.ui.views.compare.runs import run_titles
from pages.ui.widgets import feedback, text
from pages.ui.widgets.binding import bound, by_id, inbox, remembered
from pages.ui.widgets.tables import run_table


def draw(session: Session) -> None:
    space = session.space
    store, entries = space.store, space.store.entries()
    runs = run_titles(entries)
    grids = {e.id: f"{e.numbered_title} · {e.data_name}" for e in space.grids.entries()}
    st.text(
        "Every run is kept. Choose one below to rename or reopen it, or several to export or "
        "delete them.",
        width="stretch",
    )
    if entries:
        run_table(entries, most_rows=8)

    left, right = st.columns(2)
    run_ids = left.multiselect(
        "Runs",
        placeholder="Type a run's number or name",
        **by_id(runs),
        **remembered(session, "kept_runs", [], runs),
    )
    grid_ids = right.multiselect(
        "Grids",
        help="A grid is the set of fits behind one table, sweep or other comparison.",
        **by_id(grids),
        **remembered(session, "kept_grids", [], grids),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(run_ids) == 1:
            _rename_or_reopen(session, run_ids[0])
        st.download_button(
            "Export the chosen" if run_ids or grid_ids else "Export all",
            partial(transfer.export_runs, store, run_ids, grid_ids),
            "maxent-runs.sqlite",
            key="export_runs",
            icon=":material/download:",
            on_click="ignore",
        )
        st.button(
            "Delete…",
            "delete",
            on_click=lambda: session.choices.update(to_delete=(run_ids, grid_ids)),
            icon=":material/delete:",
            disabled=not (run_ids or grid_ids),
        )
    with st.container():
        # The question lapses when the choice changes, so it always names what would go.
        if session.choices.get("to_delete") == (run_ids, grid_ids):
            titles = [*(runs[n] for n in run_ids), *(grids[n] for n in grid_ids)]
            _ask_to_delete(session, run_ids, grid_ids, titles)
        else:
            session.choices.pop("to_delete", None)

    def add(file: Upload) -> None:
        space.require_disk()
        feedback.confirm(transfer.import_runs(store, file.name, file.content).describe())

    with st.expander("Import runs", type="compact"):
        most_bytes = space.caps.disk_bytes or st.get_option("server.maxUploadSize") * 10**6
        inbox("A file of exported runs", "import_runs", add, most_bytes)
    st.caption(
        f"{counted(len(runs), 'run')}, {counted(len(grids), 'grid')} and the data sets take "
        f"{store.disk_bytes / 1e6:.1f} MB of disk."
    )


def _rename_or_reopen(session: Session, run_id: int) -> None:
    store = session.space.store
    run = store.run(run_id)
    st.text_input("Name", **bound(f"name_{run.id}", run.name, partial(store.rename, run.id)))
    if st.button("Reopen", key="reopen", help="Put its data and settings on the Train page."):
        session.runs.open(run)
        st.switch_page("pages/train.py")


def _ask_to_delete(
    session: Session, run_ids: list[int], grid_ids: list[int], titles: list[str]
) -> None:
    def delete() -> None:
        session.space.store.delete(run_ids)
        for grid_id in grid_ids:
            session.space.grids.delete(grid_id)
        feedback.confirm(f"Deleted {listing(titles)}.")

    with st.container(horizontal=True, vertical_alignment="center"):
        text.warning(f"Delete {listing(titles, 10)}? This can't be undone.")
        st.button("Delete for good", "confirm_delete", on_click=feedback.attempt, args=(delete,))
        st.button("Keep", "keep", on_click=session.choices.pop, args=("to_delete", None))
