"""What the Data page says about a data set."""

from collections.abc import Iterable

import streamlit as st

from maxent_core.base.errors import counted, listing
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset
from maxent_core.data.health import CHECKS, check_health
from maxent_core.reading.table import Table
from pages.ui.session.tab import Session
from pages.ui.views.data import options
from pages.ui.widgets import text
from pages.ui.widgets.labels import worded
from pages.ui.widgets.tables import show_rows
from pages.ui.widgets.waiting import result_of

_ROWS_SHOWN = 200


def summary(dataset: Dataset) -> str:
    if not len(dataset):
        if not dataset.unlabelled:
            return f"Using {dataset.name}, which has no labels yet."
        texts = counted(len(dataset.unlabelled), "text")
        return (
            f"Using {dataset.name}: {texts} and no labels. Label some, or give keywords on Train."
        )
    sizes = ", ".join(f"{size:,} {split}" for split, size in dataset.sizes().items())
    classes, notices = len(set(dataset.labels)), sum(not own.is_grave for own in dataset.notices)
    see = f" See {counted(notices, 'notice')} in the health report below." if notices else ""
    rows = counted(len(dataset), "labelled row" if dataset.unlabelled or dataset.edited else "row")
    return f"Using {dataset.name}: {rows} ({sizes}) in {counted(classes, 'class', 'classes')}.{see}"


def next_steps(dataset: Dataset) -> None:
    """The one that the data is ready for stands out."""
    if st.button(
        "Train on it",
        type="secondary" if dataset.lacks_labels else "primary",
        icon=":material/show_chart:",
    ):
        st.switch_page("pages/train.py")
    if (dataset.lacks_labels or dataset.unlabelled or dataset.edited) and st.button(
        "Label rows",
        "label_rows",
        type="primary" if dataset.lacks_labels else "secondary",
        icon=":material/label:",
    ):
        st.switch_page("pages/label.py")


def preview(table: Table | None, dataset: Dataset | None) -> None:
    if table:
        st.markdown("**The rows, as read**")
        show_rows(table.cells.iloc[:_ROWS_SHOWN], wraps=False, total=len(table.cells))
    elif dataset:
        st.markdown("**The rows**")
        show_rows(dataset.frame(slice(_ROWS_SHOWN)), wraps=False, total=len(dataset))
        by_role = ((role, dataset.columns(role)) for role in dict.fromkeys(dataset.roles.values()))
        roles = " ".join(f"{role.capitalize()}: {listing(own, 20)}." for role, own in by_role)
        st.text(
            f"{roles} These rows came without their file. "
            "To change a role or the splits, upload it.",
            width="stretch",
        )


def health(session: Session) -> None:
    dataset = session.dataset
    if not len(dataset):
        return
    st.markdown("**Health report**")
    job = session.jobs.get("health", dataset.fingerprint, lambda job: check_health(dataset))
    if (findings := result_of(job, "Checking")) is None:
        return
    for finding in findings:
        with st.container(border=True, gap="xsmall"):
            st.text(f"⚠ {CHECKS[finding.notice.code]}\n{worded(finding.notice)}", width="stretch")
            if len(finding.rows):
                with st.expander("Show the rows", type="compact"):
                    show_rows(
                        dataset.frame(finding.rows[:_ROWS_SHOWN]), 250, total=len(finding.rows)
                    )
    found = {finding.notice.code for finding in findings}
    if passed := [name.lower() for code, name in CHECKS.items() if code not in found]:
        st.text(f"✓ Checked for, and not found: {', '.join(passed)}.", width="stretch")
    reported = {finding.notice for finding in findings}
    others = [own for own in dataset.notices if not own.is_grave and own not in reported]
    notices(session, others, "notice")


def notices(session: Session, shown: Iterable[Notice], name: str) -> None:
    """Show each notice, with a button for each cure that takes one click."""
    with st.container():
        for number, notice in enumerate(shown):
            (text.warning if notice.is_grave else text.info)(notice)
            with st.container(horizontal=True):
                options.offers(session, notice, f"{name}_{number}")
