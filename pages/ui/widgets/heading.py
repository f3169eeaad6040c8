"""A page's title, beside the data on show."""

from typing import Any

import streamlit as st

from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace


def heading(title: str, space: Workspace) -> None:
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


def _cancel(jobs: list[Job[Any]]) -> None:
    for job in jobs:
        job.cancel()
