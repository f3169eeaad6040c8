"""The Label page's tab for adding, renaming and merging classes."""

from collections.abc import Callable
from contextlib import suppress

import pandas as pd
import streamlit as st

from maxent_core.base.errors import InputError, counted, quoted
from maxent_core.labelling import Labels, describe_edit
from pages.ui.session.labelling import Labelling
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import by_id
from pages.ui.widgets.feedback import attempt, confirm

_ROW_PIXELS = 35


def classes_tab(session: Session, labelling: Labelling) -> None:
    with suppress(InputError):  # the settings only add classes, such as those of keywords
        labelling.use(session.labelling_config())
    listed, forms = st.columns([2, 3], gap="large")
    counts = {name: labelling.labels.counts.get(name, 0) for name in sorted(labelling.classes)}
    with listed:
        if counts:
            table = pd.DataFrame({"class": counts.keys(), "rows": counts.values()})
            st.dataframe(
                table,
                hide_index=True,
                height=min(_ROW_PIXELS * len(table) + 38, 480),
                row_height=_ROW_PIXELS,
            )
        else:
            st.text("There are no classes yet. Add them here, or as you label.", width="stretch")
    with forms:
        _forms(labelling, counts)
        _undo(labelling)


def _forms(labelling: Labelling, counts: dict[str, int]) -> None:
    book, state = labelling.book, st.session_state
    classes = by_id({name: name for name in counts})

    def add() -> str:
        if (name := state.added_class.strip()) in counts:
            raise InputError(f"There is a class {quoted(name)} already.")
        return _described(book.add_class(name))

    def rename() -> str:
        old, new = state.renamed_class, state.class_name.strip()
        if new in counts:
            raise InputError(f"There is a class {quoted(new)} already. To join two, merge them.")
        return _described(book.rename(old, new))

    def merge() -> str:
        old, new = state.merged_class, state.merged_into
        if None in (old, new) or old == new:
            raise InputError("Choose two different classes to merge.")
        book.merge(old, new)
        return f"Merged {quoted(old)}, with {counted(counts[old], 'row')}, into {quoted(new)}."

    with _form("add_class"):
        st.text_input("Add a class", key="added_class")
        _submit("Add", "add_class", add)
    if counts:
        with _form("rename_class"):
            st.selectbox("Rename", key="renamed_class", **classes)
            st.text_input("to", key="class_name")
            _submit("Rename", "rename_class", rename)
    if len(counts) > 1:
        with _form("merge_classes"):
            st.selectbox("Merge", index=None, key="merged_class", placeholder="a class", **classes)
            st.selectbox("into", index=None, key="merged_into", placeholder="another", **classes)
            _submit("Merge", "merge_classes", merge)


def _described(labels: Labels) -> str:
    return f"{describe_edit(labels, labels.history[-1])}."


def _form(name: str) -> st.delta_generator.DeltaGenerator:
    form = st.form(f"{name}_form", clear_on_submit=True, border=False)
    return form.container(horizontal=True, vertical_alignment="bottom")


def _submit(label: str, key: str, edit: Callable[[], str]) -> None:
    st.form_submit_button(
        label, key=key, on_click=attempt, args=(lambda: confirm(edit()),), width=90
    )


def _undo(labelling: Labelling) -> None:
    labels = labelling.labels
    if edit := next((edit for edit in reversed(labels.history) if not edit.row), None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"The latest change: {describe_edit(labels, edit)}.", width="stretch")
            undo = (labelling.book.undo, edit.token)
            st.button("Undo", "undo_class", on_click=attempt, args=undo, width=90)
