"""An error may be the label's, and not the model's: it can be put right where it is seen."""

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Dataset
from maxent_core.labelling import describe_edit
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import by_id
from pages.ui.widgets.feedback import attempt, confirm


def offer(session: Session, rows: Dataset, position: int, predicted: str) -> None:
    """For the row at that position."""
    if not session.data.can_be_labelled:
        return
    label, split = rows.labels[position], rows.split[position]
    others = sorted({*session.dataset.labels} - {label}, key=lambda name: (name != predicted, name))
    box = f"relabel_{abs(hash((rows.inputs.index[position], label, predicted)))}"

    def change() -> None:
        labelling = session.labelling
        if not (labelling and (key := labelling.pool.key_of(rows, position))):
            raise InputError("That row is no longer in the data, so nothing was changed.")
        labels = labelling.book.label(key, st.session_state[box])
        session.choices["relabelled"] = edit = labels.history[-1]
        confirm(f"{describe_edit(labels, edit)}. The model is trained again.")

    with st.expander("Is the label wrong? Change it", type="compact"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox("The right label", key=box, width=320, **by_id({n: n for n in others}))
            st.button("Change its label", "relabel", on_click=attempt, args=(change,))
        yardstick = (
            f" This is a {split} row, so changing it changes the yardstick. Mending only the "
            "model's errors flatters the model."
        )
        st.caption("Your file stays as it is." + ("" if split == "train" else yardstick))


def offer_undo(session: Session) -> None:
    edit = session.choices.get("relabelled")
    if edit and (labelling := session.labelling) and edit in labelling.labels.history:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Your latest change: {describe_edit(labelling.labels, edit)}.")
            undo = (labelling.book.undo, edit.token)
            st.button("Undo", "undo_relabel", on_click=attempt, args=undo, type="tertiary")
