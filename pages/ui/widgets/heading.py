"""A page's title, beside the data on show."""

from typing import Any

import streamlit as st

from maxent_core.base.errors import counted
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets import feedback
from pages.ui.widgets.text import code_span


def heading(title: str, session: Session, names_the_data: bool = True) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        if names_the_data:
            dataset = session.dataset
            sizes = " / ".join(f"{n:,} {split}" for split, n in dataset.sizes().items() if n)
            labelled = f"{sizes} rows, {len(set(dataset.labels))} classes"
            unlabelled = counted(len(dataset.unlabelled), "unlabelled text")
            st.text(f"{dataset.name}: {labelled if len(dataset) else unlabelled}")
            st.page_link("pages/data.py", label="Change the data", icon=":material/table:")
        if before := session.way_back:
            name = before.data.source.name
            is_other_data = name != session.dataset.name
            st.button(
                f"Back to {code_span(name)}" if is_other_data else "Back to my settings",
                "go_back",
                "Return to the data and the settings that you had before.",
                session.go_back,
                type="tertiary",
                icon=":material/undo:",
            )
        if unseen := session.jobs_on_other_data():
            st.button(
                "Cancel work on other data",
                "cancel_unseen",
                "A run, a grid or a search is still going on data that is not on show here.",
                lambda: _cancel(unseen),
                type="tertiary",
                icon=":material/stop:",
            )
    feedback.show()


def _cancel(jobs: list[Job[Any]]) -> None:
    for job in jobs:
        job.cancel()
