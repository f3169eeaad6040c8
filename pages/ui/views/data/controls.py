"""The Data page's widgets. Each change makes a new draft, which is used at once if it is sound."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

import streamlit as st

from maxent_core.base.errors import flag
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import NAMED_SETS
from maxent_core.data.options import FORMATS, SEPARATORS, DataOptions
from maxent_core.data.public import PUBLIC_SETS
from maxent_core.data.samples import SAMPLES
from maxent_core.data.source import Source
from maxent_core.data.table import Table
from pages.ui.runtime.draft import Draft
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.widgets.binding import bound
from pages.ui.widgets.text import code_span

_ROLES = ("text", "number", "category", "label", "ignored")
_ROLES_IN_SIGHT = 24
_FORMATS_HELP = (
    "CSV, TSV, xlsx, Parquet, JSON, JSON Lines, fastText, Rasa YAML, ARFF, LIBSVM, or a zip with "
    "one folder per class. It may be gzipped."
)
_OFFERS = {
    ("multi_label", "first"): "Keep the first label",
    ("multi_label", "drop"): "Drop those rows",
    ("decimal", "point"): "1.234 is a little over one",
    ("decimal", "comma"): "1,234 is a little over one",
}
_HELP = {option.name: option.metadata["help"] for option in fields(DataOptions)}


def propose(space: Workspace, draft: Draft) -> None:
    space.draft = draft
    st.session_state.draft_is_new = True


def _latest(space: Workspace, shown: Draft) -> Draft:
    """A change made while the one before is still being read must build on that one."""
    is_same_file = space.draft and space.draft.files["train"] == shown.files["train"]
    return space.draft if is_same_file else shown


def adopt_new_draft(space: Workspace) -> None:
    """Outside the callbacks, so that a spinner can show while it is read."""
    if not st.session_state.get("draft_is_new"):
        return
    with st.spinner("Reading the data…"):
        _adopt(space)
    st.session_state.draft_is_new = False


def _adopt(space: Workspace) -> None:
    if isinstance(outcome := space.draft.outcome, Dataset):
        space.use(outcome)
        settings.suit(outcome)


def _upload(label: str, key: str, on_file: Callable[[Source | None], None], **look: Any) -> None:
    def changed() -> None:
        file = st.session_state[key]
        on_file(Source(file.name, file.getvalue()) if file else None)

    st.file_uploader(label, key=key, on_change=changed, **look)


def sources(space: Workspace) -> None:
    def title(name: str) -> str:
        return NAMED_SETS[name].title + (" (public, downloaded)" if name in PUBLIC_SETS else "")

    def begin(file: Source | str | None) -> None:
        if file:
            propose(space, Draft({"train": file}))

    upload, pick = st.columns([3, 2])
    with upload:
        _upload("Upload a file", "upload", begin, help=_FORMATS_HELP)
        with st.expander("Or paste rows", type="compact"):
            st.text_area(
                "Rows from a spreadsheet, or in any of the text formats",
                key="pasted",
                placeholder="text,label\nmy bill is too high,billing\nthe router is dead,fault",
            )
            st.button(
                "Use these rows",
                key="use_pasted",
                on_click=lambda: begin(Source("pasted rows", st.session_state.pasted.encode())),
            )
    with pick:
        file = space.draft.files["train"] if space.draft else None
        name = file if isinstance(file, str) else None
        st.selectbox(
            "Or pick a data set",
            NAMED_SETS,
            format_func=title,
            placeholder="A sample or a public set",
            **bound("named_set", name, begin),
        )
        if name:
            named = NAMED_SETS[name]
            st.caption(f"{named.description} {named.credit}. Licence: {named.licence}.")


def roles(space: Workspace, draft: Draft, table: Table) -> None:
    def assign(column: str, role: str) -> None:
        propose(space, _latest(space, draft).with_role(column, role))

    if not draft.roles:
        st.selectbox(
            "Which column is the label?",
            table.columns,
            **bound("label", None, lambda column: assign(column, "label")),
        )
        return

    def role_box(column: str, key: str) -> None:
        role = draft.roles[column]
        st.selectbox(
            code_span(column),
            dict.fromkeys((*_ROLES, role)),
            width=150,
            **bound(key, role, lambda new: assign(column, new)),
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(table.columns) <= _ROLES_IN_SIGHT:
            for number, column in enumerate(table.columns):
                role_box(column, f"role_{number}")
        else:
            titles = {column: f"{column} ({role})" for column, role in draft.roles.items()}
            role_box(
                st.selectbox("Column", table.columns, format_func=titles.__getitem__, width=320),
                "role",
            )


def options(space: Workspace, draft: Draft, table: Table | None) -> None:
    def showing(name: str) -> dict[str, Any]:
        def change(value: Any) -> None:
            propose(
                space, _latest(space, draft).with_options(**{name: None if value == "" else value})
            )

        return {"help": _HELP[name], **bound(f"data_{name}", getattr(draft.options, name), change)}

    def choose(label: str, name: str, choices: Any, unset: str = "guess") -> None:
        words = {None: unset, True: "yes", False: "no"}
        st.selectbox(
            label,
            (None, *choices),
            format_func=lambda c: words.get(c, c),
            placeholder=unset,
            **showing(name),
        )

    def attach(part: str, file: Source | None) -> None:
        propose(space, _latest(space, draft).with_file(part, file))

    splitting, reading = st.columns(2)
    with splitting.expander("Splits", icon=":material/call_split:"):
        st.caption(
            "Rows are split by separate files, else by a column named split, "
            "else at random within each class: 70% train, 10% dev, 20% test."
        )
        for part in ("dev", "test"):
            _upload(f"Separate {part} file", f"upload_{part}", partial(attach, part))
        choose("Keep groups together", "group", table.columns if table else (), "no groups")
        st.number_input(
            "Training rows per class", 1, 1_000_000, placeholder="all", **showing("shots")
        )
        st.number_input("Seed of the split", 0, 2**32 - 1, **showing("seed"))
    with reading.expander("How the file is read", icon=":material/tune:", expanded=table is None):
        choose("Format", "format", FORMATS)
        if sheets := draft.sheets:
            choose("Sheet", "sheet", sheets, "the largest")
        choose("Separator", "separator", SEPARATORS)
        choose("First row is a header", "header", (True, False))
        choose("Decimal mark", "decimal", ("point", "comma"))
        st.text_input("Encoding", placeholder="guess", **showing("encoding"))
        choose("Rows with several labels", "multi_label", ("first", "drop"), "ask")
        st.toggle("Merge labels that differ in case", **showing("merge_labels"))


def restore_draft(space: Workspace) -> None:
    """A sample can be read again after a restart, so that its roles can still be changed."""
    origin = space.dataset.origin
    if (
        space.draft is None
        and origin
        and origin.data in SAMPLES
        and not (origin.dev or origin.test)
    ):
        draft = Draft({"train": origin.data}, origin.options)
        if (
            isinstance(draft.outcome, Dataset)
            and draft.outcome.fingerprint == space.dataset.fingerprint
        ):
            space.draft = draft


def sample_button(space: Workspace, name: str) -> None:
    def use() -> None:
        space.draft = Draft({"train": name})
        _adopt(space)

    st.button(SAMPLES[name].title, key=f"use_{name}", help=SAMPLES[name].description, on_click=use)


def offers(space: Workspace, draft: Draft, message: str) -> None:
    """Where a message names a choice of flags as the cure, a button for each."""
    with st.container(horizontal=True):
        for (name, value), label in _OFFERS.items():
            if f"{flag(name)} {value}" in message:
                chosen = draft.with_options(**{name: value})
                st.button(label, key=f"offer_{value}", on_click=propose, args=(space, chosen))
