"""What can be said about a file. Each change makes a new draft, used at once if it is sound."""

from functools import partial
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset
from maxent_core.data.roles import NoLabelsError
from maxent_core.reading.options import (
    READING,
)
from maxent_core.reading.table import Table
from maxent_core.store.bookmarks import Upload
from pages.ui.session.draft import Draft
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import bound, by_id, file_slot, inbox, remembered
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.labels import DATA_LABELS, cure_text
from pages.ui.widgets.reading import OptionControls
from pages.ui.widgets.text import code_span

_ROLES = ("text", "number", "category", "label", "ignored")
_ROLES_HELP = (
    "These are guesses: change any that is wrong. The model predicts the **label** from the other "
    "columns. It reads the words of a **text**, fits a curve to a **number**, and gives each value "
    "of a **category** a weight."
)
_ROLES_IN_SIGHT = 24
_OFFERED = (
    *READING,
    "multi_label",
    "missing_label",
    "group",
    "where",
    "split_by_time",
    "frequency",
)
# A column with no more values than this, in its first rows, is offered as a filter.
_FILTER_VALUES, _FILTER_ROWS, _FILTER_COLUMNS = 12, 2000, 50


def roles(session: Session, draft: Draft, table: Table) -> None:
    def assign(column: str, role: str) -> None:
        session.intake.revise(lambda latest: latest.with_role(column, role))

    def role_box(column: str, key: str) -> None:
        role = draft.roles[column]
        choices = dict.fromkeys((*_ROLES, role))
        st.selectbox(
            code_span(column), choices, width=150, **bound(key, role, partial(assign, column))
        )

    st.markdown(f"**{DATA_LABELS['label']}**", help=_ROLES_HELP, width="content")
    with st.container():
        if "label" not in draft.roles.values() and not draft.options.new_label:
            label = bound("label", None, lambda column: assign(column, "label"))
            st.selectbox("Which column is the label?", table.columns, width=320, **label)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(draft.roles) <= _ROLES_IN_SIGHT:
            for number, column in enumerate(draft.roles):
                role_box(column, f"role_{number}")
            return
        titles = {column: f"{column} ({role})" for column, role in draft.roles.items()}
        choice = remembered(session, "role_column", next(iter(titles)), titles)
        role_box(st.selectbox("Column", width=320, **by_id(titles), **choice), "role")


def _set(session: Session, name: str, value: Any) -> None:
    session.intake.revise(lambda latest: latest.with_options(**{name: value}))


def _filters(draft: Draft, table: Table | None) -> list[str]:
    offered = list(draft.options.where)
    for name, cells in table.cells.iloc[:_FILTER_ROWS, :_FILTER_COLUMNS].items() if table else ():
        if 1 < len(values := cells.unique()) <= _FILTER_VALUES:
            offered += [f"{name}={value}" for value in sorted(values) if value]
    return list(dict.fromkeys(offered))


def splits(session: Session, draft: Draft, table: Table | None) -> None:
    def hold_out(part: str, file: Upload | None) -> None:
        session.intake.revise(lambda latest: latest.with_held_out(part, file))

    def train_on(file: Upload) -> None:
        session.intake.revise(lambda latest: latest.with_training_file(file))

    controls = OptionControls(draft.options, partial(_set, session))
    with st.expander("Splits and rows", icon=":material/call_split:"):
        st.caption(
            "The model learns from the train rows, makes choices on the dev rows, and is judged "
            "on the test rows. By default each class is split at random: 70% train, 10% dev, 20% "
            "test. A column named split overrules that, and so do separate files or a split by "
            "time."
        )
        for part, column in zip(("dev", "test"), st.columns(2), strict=True):
            with column:
                file = draft.held_out.get(part)
                file_slot(DATA_LABELS[part], f"upload_{part}", file, partial(hold_out, part))
        for part in (part for part in draft.parts if part.startswith("train")):
            name = f"upload_{part.replace(' ', '_')}"
            file_slot("Also training on", name, draft.held_out[part], partial(hold_out, part))
        inbox("Add a further training file", "upload_more", train_on)
        time, weight, frequency, off_topic = st.columns(4)
        with time:
            controls.choose("split_by_time", table.columns if table else (), "at random")
        with weight:
            controls.choose("weight", table.columns if table else (), "all the same")
        with frequency:
            controls.choose("frequency", table.columns if table else (), "one each")
        with off_topic:
            labels = draft.outcome.labels if isinstance(draft.outcome, Dataset) else ()
            controls.choose("off_topic_label", sorted(set(labels)), "none")
        group, where, shots, seed = st.columns([3, 4, 3, 3])
        with group:
            controls.choose("group", table.columns if table else (), "no groups")
        where.multiselect(
            options=_filters(draft, table),
            placeholder="column=value",
            accept_new_options=True,
            **controls.showing("where"),
        )
        shots.number_input(
            min_value=0,
            max_value=1_000_000,
            value=None,
            placeholder="all",
            **controls.showing("shots"),
        )
        seed.number_input(min_value=0, max_value=2**32 - 1, **controls.showing("seed"))


def reading(session: Session, draft: Draft, needs_attention: bool) -> None:
    """Once it has opened for a fault, it stays open while the file is being put right."""
    if isinstance(draft.file, str) and not draft.held_out:
        return
    if needs_attention:
        session.choices["hard_to_read"] = draft.file
    is_open = session.choices.get("hard_to_read") is draft.file
    controls = OptionControls(draft.options, partial(_set, session))
    controls.reading(
        draft.raw_rows(), draft.sheets, is_open, "multi_label", "missing_label", "merge_labels"
    )


def offer_no_labels(session: Session, fault: InputError, lacks_label_column: bool) -> None:
    intake, has_no_candidate = session.intake, isinstance(fault, NoLabelsError)
    if not (has_no_candidate or lacks_label_column):
        return
    go_on = intake.go_on_without_labels if has_no_candidate else intake.label_from_scratch
    if st.button(
        "Label these rows",
        "label_them",
        type="primary" if has_no_candidate else "secondary",
        icon=":material/label:",
    ):
        attempt(go_on)
        st.switch_page("pages/data.py" if intake.pending else "pages/label.py")
    if st.button("Go on without labels", "no_labels"):
        attempt(go_on)
        st.rerun()


def offers(session: Session, message: Notice | InputError, prefix: str = "offer") -> None:
    """A button for each cure whose value is known."""
    if (draft := session.intake.latest.draft) is None:
        return
    for cure in dict.fromkeys(message.cures):
        if cure.value is not None and cure.name in _OFFERED:
            value = (*draft.options.where, cure.value) if cure.name == "where" else cure.value
            key, arguments = f"{prefix}_{cure.name}_{cure.value}", (_set, session, cure.name, value)
            st.button(code_span(cure_text(cure)), key, on_click=attempt, args=arguments)
