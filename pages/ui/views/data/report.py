"""What the Data page says about a data set."""

import streamlit as st

from maxent_core.base.errors import listing
from maxent_core.data.dataset import Dataset
from maxent_core.data.health import CHECKS, check_health
from maxent_core.data.table import Table
from pages.ui.runtime.workspace import Workspace
from pages.ui.widgets import text
from pages.ui.widgets.tables import show_rows
from pages.ui.widgets.waiting import result_of

_ROWS_SHOWN = 200


def summary(dataset: Dataset) -> str:
    sizes = ", ".join(f"{size:,} {split}" for split, size in dataset.sizes().items())
    classes = len(set(dataset.labels))
    return f"Using {dataset.name}: {len(dataset):,} rows ({sizes}) in {classes:,} classes."


def preview(table: Table | None, dataset: Dataset | None) -> None:
    if table:
        st.markdown("**The first rows, as read**")
        show_rows(table.cells)
    elif dataset:
        st.markdown("**The first rows**")
        show_rows(dataset.frame(slice(_ROWS_SHOWN)))
        by_role = ((role, dataset.columns(role)) for role in dict.fromkeys(dataset.roles.values()))
        roles = " ".join(f"{role.capitalize()}: {listing(own, 20)}." for role, own in by_role)
        st.text(f"{roles} To change these roles, upload the file again.", width="stretch")


def health(space: Workspace, dataset: Dataset) -> None:
    st.markdown("**Health report**")
    job = space.job("health", dataset.fingerprint, lambda job: check_health(dataset))
    if (findings := result_of(job, "Checking")) is None:
        return
    for finding in findings:
        with st.container(border=True, gap="xsmall"):
            st.text(f"⚠ {finding.check}. {text.without_flags(finding.message)}", width="stretch")
            if len(finding.rows):
                with st.expander("Show the rows", type="compact"):
                    show_rows(dataset.frame(finding.rows[:_ROWS_SHOWN]), 250)
    if passed := [c.lower() for c in CHECKS if c not in {finding.check for finding in findings}]:
        st.text(f"✓ None found: {', '.join(passed)}.", width="stretch")
    reported = {finding.message for finding in findings}
    for notice in dataset.notices:
        if notice not in reported:
            text.info(notice)
