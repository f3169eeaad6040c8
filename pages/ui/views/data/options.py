"""What can be said about a file. Each change makes a new draft, used at once if it is sound."""

from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.data.options import (
    DATE_ORDERS,
    FORMATS,
    QUOTES,
    READING,
    SEPARATORS,
    DataOptions,
)
from maxent_core.data.table import Table
from maxent_core.store.bookmarks import Upload
from pages.ui.session.draft import Draft
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import bound, by_id, file_slot, remembered
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.labels import DATA_LABELS, VALUE_WORDS, cure_text, cures_in
from pages.ui.widgets.text import code_span

_ROLES = ("text", "number", "category", "label", "ignored")
_ROLES_IN_SIGHT = 24
_HELP = {option.name: option.metadata["help"] for option in fields(DataOptions)}
_CHOICES: dict[str, tuple[Any, ...]] = {
    "format": FORMATS,
    "separator": SEPARATORS,
    "quote": QUOTES,
    "header": (True, False),
    "decimal": ("point", "comma"),
    "date_order": DATE_ORDERS,
    "multi_label": ("first", "drop"),
}
_LARGEST = {"skip_rows": 1_000_000, "header_rows": 20}
# A column with no more values than this, in its first rows, is offered as a filter.
_FILTER_VALUES, _FILTER_ROWS, _FILTER_COLUMNS = 12, 2000, 50


def roles(session: Session, draft: Draft, table: Table) -> None:
    def assign(column: str, role: str) -> None:
        session.revise(lambda latest: latest.with_role(column, role))

    def role_box(column: str, key: str) -> None:
        role = draft.roles[column]
        choices = dict.fromkeys((*_ROLES, role))
        st.selectbox(
            code_span(column), choices, width=150, **bound(key, role, partial(assign, column))
        )

    st.markdown(f"**{DATA_LABELS['label']}**")
    if not draft.roles:
        label = bound("label", None, lambda column: assign(column, "label"))
        st.selectbox("Which column is the label?", table.columns, **label)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(draft.roles) <= _ROLES_IN_SIGHT:
            for number, column in enumerate(draft.roles):
                role_box(column, f"role_{number}")
            return
        titles = {column: f"{column} ({role})" for column, role in draft.roles.items()}
        choice = remembered(session, "role_column", next(iter(titles)), titles)
        role_box(st.selectbox("Column", width=320, **by_id(titles), **choice), "role")


def _set(session: Session, name: str, value: Any) -> None:
    session.revise(lambda latest: latest.with_options(**{name: None if value == "" else value}))


def _showing(session: Session, draft: Draft, name: str) -> dict[str, Any]:
    value = getattr(draft.options, name)
    shown = list(value) if isinstance(value, tuple) else value
    return {
        "label": "Seed of the split" if name == "seed" else DATA_LABELS[name],
        "help": _HELP[name],
        **bound(f"data_{name}", shown, partial(_set, session, name)),
    }


def _choose(
    session: Session, draft: Draft, name: str, choices: Iterable[Any], unset: str = "guess"
) -> None:
    """The box can be cleared, which leaves the choice open again."""
    words = {True: "yes", False: "no"}
    chosen = getattr(draft.options, name)
    titles = {
        value: words.get(value) or VALUE_WORDS.get((name, value), value)
        for value in (*choices, chosen)
        if value is not None
    }
    st.selectbox(index=None, placeholder=unset, **by_id(titles), **_showing(session, draft, name))


def _filters(draft: Draft, table: Table | None) -> list[str]:
    offered = list(draft.options.where)
    for name, cells in table.cells.iloc[:_FILTER_ROWS, :_FILTER_COLUMNS].items() if table else ():
        if 1 < len(values := cells.unique()) <= _FILTER_VALUES:
            offered += [f"{name}={value}" for value in sorted(values) if value]
    return list(dict.fromkeys(offered))


def splits(session: Session, draft: Draft, table: Table | None) -> None:
    def hold_out(part: str, file: Upload | None) -> None:
        session.revise(lambda latest: latest.with_held_out(part, file))

    with st.expander("Splits", icon=":material/call_split:"):
        st.caption(
            "Rows are split by separate files, else by a column named split, "
            "else at random within each class: 70% train, 10% dev, 20% test."
        )
        for part, column in zip(("dev", "test"), st.columns(2), strict=True):
            with column:
                file = draft.held_out.get(part)
                file_slot(DATA_LABELS[part], f"upload_{part}", file, partial(hold_out, part))
        group, where, shots, seed = st.columns([3, 4, 3, 3])
        with group:
            _choose(session, draft, "group", table.columns if table else (), "no groups")
        where.multiselect(
            options=_filters(draft, table),
            placeholder="column=value",
            accept_new_options=True,
            **_showing(session, draft, "where"),
        )
        shots.number_input(
            min_value=1,
            max_value=1_000_000,
            value=None,
            placeholder="all",
            **_showing(session, draft, "shots"),
        )
        seed.number_input(min_value=0, max_value=2**32 - 1, **_showing(session, draft, "seed"))


def _reading_control(session: Session, draft: Draft, name: str) -> None:
    if name == "sheet":
        _choose(session, draft, name, draft.sheets, "the largest")
    elif name in _CHOICES:
        _choose(session, draft, name, _CHOICES[name], "ask" if name == "multi_label" else "guess")
    elif name in _LARGEST:
        showing = _showing(session, draft, name)
        st.number_input(
            min_value=0, max_value=_LARGEST[name], value=None, placeholder="guess", **showing
        )
    else:
        st.text_input(value=None, placeholder="guess", **_showing(session, draft, name))


def reading(session: Session, draft: Draft, needs_attention: bool) -> None:
    """Once it has opened for a fault, it stays open while the file is being put right."""
    if isinstance(draft.file, str) and not draft.held_out:
        return
    if needs_attention:
        session.choices["hard_to_read"] = draft.file
    is_open = session.choices.get("hard_to_read") is draft.file
    with st.expander("How the file is read", icon=":material/tune:", expanded=is_open):
        controls, raw = st.columns([11, 9])
        names = [name for name in (*READING, "multi_label") if name != "sheet" or draft.sheets]
        with controls:
            with st.container(horizontal=True):
                for name in names:
                    with st.container(width=195):
                        _reading_control(session, draft, name)
            st.toggle(**_showing(session, draft, "merge_labels"))
        with raw:
            if (rows := draft.raw_rows()) is None:
                st.caption("This file has no raw rows to show.")
            else:
                st.markdown(":small[The first rows, as they stand in the file]")
                st.dataframe(rows.rename_axis("row"), row_height=26, placeholder="")


def offers(session: Session, message: str | InputError) -> None:
    """A button for each cure whose value is known."""
    for cure in cures_in(message):
        if cure.value is not None and cure.name in (*READING, "multi_label", "where"):
            arguments = (_set, session, cure.name, cure.value)
            key = f"offer_{cure.name}_{cure.value}"
            st.button(code_span(cure_text(cure)), key, on_click=attempt, args=arguments)
