"""What surrounds every page."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from pages.ui import server

if TYPE_CHECKING:
    from pages.ui.jobs import Job
    from pages.ui.workspace import Workspace


def run(page: Any) -> None:
    # The server starts, and the navigation shows, before the core has been imported.
    server.import_core()
    from maxent_core.base.errors import InputError
    from pages.ui import settings, sharing, text

    st.html(Path(__file__).with_name("style.css"))
    st.logo(Path(__file__).with_name("logo.svg"))
    try:
        settings.write_to_address()
        page.run()
    except InputError as error:
        text.error(str(error))
    if server.is_shared():
        st.caption(sharing.TERMS)


def heading(title: str, space: "Workspace") -> None:
    dataset = space.dataset
    sizes = " / ".join(f"{size:,} {split}" for split, size in dataset.sizes().items() if size)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        st.text(f"{dataset.name}: {sizes} rows, {len(set(dataset.labels))} classes")
        st.page_link("pages/data.py", label="Change the data", icon=":material/table:")
        if unseen := space.jobs_on_other_data():
            st.button(
                "Cancel work on earlier data",
                "cancel_unseen",
                "A grid or a search is still running on data that is no longer on show.",
                lambda: _cancel(unseen),
                icon=":material/stop:",
            )


def _cancel(jobs: "list[Job[Any]]") -> None:
    for job in jobs:
        job.cancel()
