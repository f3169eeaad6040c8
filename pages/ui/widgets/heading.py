"""A page's title, beside the data on show."""

from typing import Any

import streamlit as st

from maxent_core.base.errors import counted
from maxent_core.data.dataset import Dataset
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets import feedback
from pages.ui.widgets.text import code_span


def heading(
    title: str, session: Session, names_the_data: bool = True, counts_rows: bool = True
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        if names_the_data:
            name = session.data.source.name
            st.text(f"{name}: {row_counts(session.dataset)}" if counts_rows else name)
            st.page_link("pages/data.py", label="Change the data", icon=":material/table:")
            if counts_rows and session.dataset.lacks_labels:
                st.page_link("pages/label.py", label="Label some rows", icon=":material/label:")
        if before := session.history.way_back:
            name = before.data.source.name
            is_other_data = name != session.data.source.name
            st.button(
                f"Back to {code_span(name)}" if is_other_data else "Back to my settings",
                "go_back",
                "Return to the data and the settings that you had before.",
                session.history.go_back,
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
    if session.intake.has_followed:
        session.intake.has_followed = False
        st.toast(
            "Another tab has changed this data's roles, splits or files. They now apply here too.",
            icon=":material/sync:",
            duration="long",
        )
    if difference := session.links.difference:
        session.links.difference = ""
        st.toast(code_span(difference), icon=":material/link:", duration="infinite")
    feedback.show()


def row_counts(dataset: Dataset) -> str:
    if not len(dataset):
        texts = len(dataset.unlabelled)
        return counted(texts, "unlabelled text") if texts else "no labels yet"
    sizes = " / ".join(f"{n:,} {split}" for split, n in dataset.sizes().items() if n)
    classes = len(set(dataset.labels))
    edited = f", {counted(dataset.edited.rows, 'label')} edited here" if dataset.edited else ""
    return f"{sizes} rows, {counted(classes, 'class', 'classes')}{edited}"


def _cancel(jobs: list[Job[Any]]) -> None:
    for job in jobs:
        job.cancel()
