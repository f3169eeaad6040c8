"""The ways into labelling, for data that is not ready for it."""

from collections.abc import Callable

import streamlit as st

from maxent_core.base.errors import quoted
from maxent_core.data.roles import NoLabelsError
from maxent_core.labelling import Practice
from pages.ui.session.labelling import Labelling
from pages.ui.session.opening import FIRST_SAMPLE
from pages.ui.session.tab import Session
from pages.ui.widgets import text
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.labels import DATA_LABELS


def pending_file(session: Session) -> None:
    """An upload that the Data page has held back."""
    with st.container():
        if not (pending := session.intake.pending):
            return
        name = quoted(pending.source.name)
        with st.container(horizontal=True, vertical_alignment="center"):
            if isinstance(pending.fault, NoLabelsError):
                text.info(f"{name} is waiting for its labels.")
                use = (session.intake.go_on_without_labels,)
                st.button("Label these rows", "label_them", None, attempt, use, type="primary")
            else:
                text.warning(f"{name}, as last given, is not in use yet. The Data page says why.")


def with_file(draw: Callable[[Session, Labelling], None]) -> Callable[[Session], None]:
    def tab(session: Session) -> None:
        if labelling := session.labelling:
            draw(session, labelling)
            return
        text.info(
            f"These rows are as {session.data.opened_from or 'a stored run'} had them, and their "
            "labels can't be changed. To label, choose or upload the file on the Data page."
        )

    return tab


def nothing_to_label(session: Session, labelling: Labelling) -> None:
    def add_column() -> None:
        if name := st.session_state.new_label_name.strip():
            attempt(session.intake.label_new_column, name)

    st.text(
        f"Every row of {session.dataset.name} has a label, in the column "
        f"{quoted(labelling.pool.label_column)}. This page is for rows that have none: it asks for "
        "those that teach the model most, and shows whether more labels still pay.",
        width="stretch",
    )
    own, sample, anew = (
        column.container(border=True, height="stretch") for column in st.columns(3)
    )
    with own:
        st.markdown("**Label your own rows**  \nA list of texts will do, or a table.")
        st.page_link("pages/data.py", label="Upload a file", icon=":material/upload:")
    with sample:
        st.markdown("**Try it on a sample**  \nIts labels are hidden, and you give them.")
        start = (session.intake.practise, Practice(FIRST_SAMPLE))
        st.button("Start practising", "practise", None, attempt, start, type="primary")
    with anew, st.form("new_label", border=False):
        st.markdown("**Label these rows for something else**")
        st.text_input(DATA_LABELS["new_label"], placeholder="Its name", key="new_label_name")
        st.form_submit_button("Add it", key="add_label_column", on_click=add_column)


def start_again(labelling: Labelling) -> None:
    """Offer to delete the labels that were given to a sample for practice."""
    if labelling.practice:
        with st.popover("Start again", type="tertiary", icon=":material/restart_alt:"):
            st.text("This deletes the labels that you gave this sample.")
            st.button("Delete them", "clear_practice", on_click=attempt, args=(labelling.clear,))
