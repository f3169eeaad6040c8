"""Where a user gives a prior of their own, and sees what became of it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from maxent_core.base import spreadsheet
from maxent_core.base.errors import InputError, counted, listing
from maxent_core.config import OWN_PRIORS, parse_setting
from maxent_core.config.given import NAMES, SAMPLE, GivenFile
from maxent_core.data.unlabelled import read_texts
from maxent_core.labelling.class_names import ClassNames
from maxent_core.labelling.keywords import pinned
from maxent_core.priors.drawn_file import Drawing, read_drawings
from maxent_core.priors.earlier import earlier_model, model_as_file
from maxent_core.priors.keyword_file import for_classes, from_names, read_keywords, split_keywords
from maxent_core.reading.source import Source
from maxent_core.store.bookmarks import Upload
from maxent_core.store.runs import Run
from maxent_core.training import wording
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import bound, by_id, inbox
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.tables import show_rows

_ROWS_SHOWN = 200
_RUNS_OFFERED = 50
_TYPED_FILE = "keywords.csv"
# Each class with its keywords, as they are typed.
_Rows = list[tuple[str, str]]


def _source(session: Session) -> str | None:
    """None also for one that needs text where there is none: training then says so."""
    source = session.settings.own_prior
    needs_text = source in ("keywords", "unlabelled")
    return None if needs_text and not session.dataset.columns("text") else source


def panel(session: Session) -> None:
    """For the source that is chosen under "Start from" or "Pull towards"."""
    if source := _source(session):
        title, draw = _PANELS[source]
        with st.expander(title, expanded=True, icon=":material/lightbulb:"):
            draw(session)


def awaits(session: Session) -> str | None:
    """What is still to be given before there can be a model. That is a next step, and no fault."""
    source = _source(session)
    if source in ("model", "weights") and not _given(session, OWN_PRIORS[source][0]):
        or_label = " Or label some rows on the Label page." if session.dataset.lacks_labels else ""
        return f"Give the file above, and training begins.{or_label}"
    if source == "curves" and not _given(session, "prior_curves"):
        return "Draw a curve on the Splines page or give the file above, and training begins."
    needs_classes = source in ("keywords", "unlabelled") and session.dataset.lacks_labels
    if needs_classes and len([row for row in _keyword_rows(session) if row[1]]) < 2:
        return "To get a model, give keywords for at least two classes, or label some rows."
    return None


def _given(session: Session, name: str) -> GivenFile | str | None:
    with suppress(InputError):
        return parse_setting(name, session.settings.text_of(name))
    return None


def _names(session: Session) -> ClassNames:
    labelling = session.labels.in_use()
    return labelling.labels.names if labelling else ClassNames(())


def _bring(session: Session, name: str, file: GivenFile | None) -> None:
    """Keywords that are given now are for the classes by the names that they have now."""
    if file and name == "keywords" and (names := _names(session)).changes:
        classes = [*map(names.name, names.used)]
        file = pinned(for_classes(read_keywords(file), classes), names, file.name)
    session.bring(name, file)


def _upload(session: Session, name: str, label: str, check: Callable[[GivenFile], object]) -> None:
    def received(upload: Upload) -> None:
        check(file := GivenFile.of(upload.name, upload.content))
        _bring(session, name, file)

    inbox(label, f"upload_{name}", received)


def _in_use(session: Session, name: str, label: str) -> None:
    if isinstance(file := _given(session, name), GivenFile):
        st.text(f"{label}: {file.title}", width="stretch")


# Keywords


def _keyword_rows(session: Session) -> _Rows:
    """Every class is listed, with or without keywords."""
    dataset, keywords = session.dataset, {}
    classes = sorted(set(dataset.labels[dataset.rows("train")]) or set(dataset.labels))
    if (labelling := session.labels.in_use()) and labelling.labels.history:
        classes = sorted({*classes, *labelling.labels.classes})
    with suppress(InputError):
        given = session.config().keywords
        if isinstance(given, GivenFile):
            keywords = dict(for_classes(read_keywords(given), classes))
        elif given:
            keywords = dict(from_names(classes))
    listed = map(
        _names(session).name, session.choices.get(f"keyword_classes_{session.data.key}", ())
    )
    named = [*classes, *listed, *keywords]
    return [(label, ", ".join(keywords.get(label, ()))) for label in dict.fromkeys(named)]


def _set_keywords(session: Session, rows: _Rows) -> None:
    if any(words.strip() and not label.strip() for label, words in rows):
        raise InputError("Name the class first, and then give its keywords.")
    # A class that has no keywords yet stays in the table.
    named = [_names(session).identity(label.strip()) for label, _ in rows if label.strip()]
    session.choices[f"keyword_classes_{session.data.key}"] = named
    filled = [(label.strip(), words) for label, words in rows if split_keywords(words)]
    file = GivenFile.of_rows(_TYPED_FILE, [("label", "keywords"), *filled])
    _bring(session, "keywords", file if filled else None)


def _add_keywords(session: Session, added: _Rows) -> None:
    rows = dict(_keyword_rows(session))
    for label, words in added:
        rows[label] = ", ".join(dict.fromkeys(split_keywords(f"{rows.get(label, '')},{words}")))
    _set_keywords(session, list(rows.items()))


def _keyword_table(session: Session, rows: _Rows) -> None:
    def edited() -> None:
        changes = st.session_state[key]
        records = [{"class": label, "keywords": words} for label, words in rows]
        for row, cells in changes["edited_rows"].items():
            records[int(row)] |= cells
        kept = [r for row, r in enumerate(records) if row not in changes["deleted_rows"]]
        st.session_state.keyword_edits = edits + 1
        _set_keywords(session, [(r["class"] or "", r["keywords"] or "") for r in kept])

    # The editor's changes are relative to its rows, so new rows need a new editor.
    edits = st.session_state.get("keyword_edits", 0)
    key = f"keyword_table_{edits}_{hash(tuple(rows))}"
    st.data_editor(
        pd.DataFrame(rows, columns=["class", "keywords"], dtype="str"),
        key=key,
        on_change=attempt,
        args=(edited,),
        num_rows="delete",
        hide_index=True,
        row_height=30,
        height=min(30 * len(rows) + 38, 220),
        column_config={"keywords": st.column_config.TextColumn(width="large")},
    )


def _keywords(session: Session) -> None:
    def add() -> None:
        label, words = st.session_state.keyword_class.strip(), st.session_state.keyword_words
        _add_keywords(session, [(label, words)])
        st.session_state.keyword_class = st.session_state.keyword_words = ""

    if rows := _keyword_rows(session):
        st.caption("Double-click a cell to edit it. Put commas between keywords.")
        _keyword_table(session, rows)
    with (
        st.form("add_keywords", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Class", key="keyword_class", placeholder="such as billing", width=200)
        st.text_input(
            "Its keywords", key="keyword_words", placeholder="such as bill, invoice, late fee"
        )
        st.form_submit_button("Add", on_click=attempt, args=(add,), key="add_keyword")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("From a file", icon=":material/upload:"):
            _upload(
                session, "keywords", "A table with the columns label and keywords", read_keywords
            )
        if rows:
            names = [(label, words[0]) for label, words in from_names(dict(rows)).items()]
            st.button(
                "Add the classes' names", on_click=attempt, args=(_add_keywords, session, names)
            )
        if session.dataset.name == SAMPLE and _given(session, "keywords") in (None, NAMES):
            st.button(
                "Try the sample's keywords", on_click=partial(session.change, keywords=SAMPLE)
            )
        if rows:
            table = spreadsheet.to_csv(pd.DataFrame(rows, columns=["label", "keywords"]))
            st.download_button(
                "Download", table, _TYPED_FILE, icon=":material/download:", on_click="ignore"
            )


# Unlabelled rows


def _unlabelled(session: Session) -> None:
    def check(file: GivenFile) -> None:
        read_texts(Source(file.title, file.read()), session.dataset.columns("text"))

    def use_keywords(is_on: bool) -> None:
        session.change(keywords=session.choices.pop(last, NAMES) if is_on else None)
        if not is_on:
            session.choices[last] = typed

    last, typed = f"last_keywords_{session.data.key}", session.settings.text_of("keywords")
    own = counted(len(session.dataset.unlabelled), "unlabelled row")
    st.text(
        f"The data has {own}: those with a blank label, and those that “Training rows per class” "
        "leaves out. The model guesses their labels, and the guesses shape the prior.",
        width="stretch",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        _in_use(session, "unlabelled", "Further texts")
        if _given(session, "unlabelled"):
            st.button(
                "Remove", "remove_unlabelled", on_click=partial(session.change, unlabelled=None)
            )
        else:
            with st.popover("Add a file of texts", icon=":material/upload:"):
                _upload(session, "unlabelled", "Texts without labels", check)
            if session.dataset.name == SAMPLE:
                st.button(
                    "Try the sample's texts", on_click=partial(session.change, unlabelled=SAMPLE)
                )
        has_keywords = bool(_given(session, "keywords"))
        st.toggle("Use keywords too", **bound("keywords_too", has_keywords, use_keywords))
    if has_keywords:
        _keywords(session)


# An earlier model, any weights, and drawn curves


def _model(session: Session) -> None:
    def take(run_id: int) -> None:
        run = session.space.store.run(run_id)
        with st.spinner(f"Getting the weights of run #{run.id}…"):
            rows = run.drawn_from(session.runs.dataset_of(run))
            fit = session.space.fit(rows, run.config)
        session.bring("prior_model", model_as_file(fit.model, f"run-{run.id}.maxent"))

    _in_use(session, "prior_model", "The earlier model")
    file, stored = st.columns(2)
    with file:
        _upload(session, "prior_model", "A model file", earlier_model)
    entries = session.space.store.entries()[:_RUNS_OFFERED]
    titles = {entry.id: f"{entry.title} ({entry.data_name})" for entry in entries}
    run_id = stored.selectbox("Or a stored run", index=None, key="prior_run", **by_id(titles))
    if stored.button("Use this run", "use_run", disabled=run_id is None):
        attempt(take, run_id)
        st.rerun()


def _weights(session: Session) -> None:
    _in_use(session, "prior_weights", "The weights")
    label = "A table with a row per feature and a column per class, as the Inspect page exports"
    _upload(session, "prior_weights", label, lambda file: None)


def _curves(session: Session) -> None:
    def read(file: GivenFile | None) -> list[Drawing]:
        return [*read_drawings(file, session.dataset.roles, session.dataset.readings).values()]

    with suppress(InputError):
        if drawn := [own.column for own in read(session.config().prior_curves)]:
            st.text(f"You have drawn {listing(drawn, 9)}.", width="stretch")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link("pages/splines.py", label="Draw on the Splines page", icon=":material/draw:")
        with st.popover("From a file", icon=":material/upload:"):
            label = "A table with the columns column, value, score and leeway"
            _upload(session, "prior_curves", label, read)


_PANELS: dict[str, tuple[str, Callable[[Session], None]]] = {
    "keywords": ("Your keywords", _keywords),
    "unlabelled": ("Your unlabelled rows", _unlabelled),
    "model": ("Your earlier model", _model),
    "weights": ("Your weights", _weights),
    "curves": ("Your drawn curves", _curves),
}


# What became of it


def outcome(session: Session, run: Run) -> None:
    report = run.report
    if report.oracle:
        st.text(wording.strength_summary(report.oracle), width="stretch")
    if report.keywords:
        _keyword_review(session, run)
    dataset = session.dataset
    for name, rival in report.against.items():
        changed = dict.fromkeys(rival.broke, "broke") | dict.fromkeys(rival.mended, "mended")
        is_changed = dataset.inputs.index.isin(list(changed)) & (
            dataset.split == report.headline_split
        )
        if len(rows := is_changed.nonzero()[0][:_ROWS_SHOWN]):
            with st.expander(
                f"The answers that changed against {wording.baseline_title(name)}", type="compact"
            ):
                answers = [changed[number] for number in dataset.inputs.index[rows]]
                show_rows(dataset.frame(rows, answer=answers), 250, total=len(changed))


def _keyword_review(session: Session, run: Run) -> None:
    st.text(wording.keywords_summary(run.report.keywords), width="stretch")
    order = ("overruled", "suggested", "confirmed", "unseen")
    notes = sorted(run.report.keywords, key=lambda note: order.index(note.verdict))
    records = [(n.label, n.keyword, n.verdict, n.rows, n.total, n.rival or "") for n in notes]
    columns = [
        "class",
        "keyword",
        "verdict",
        "rows of the class",
        "all rows with it",
        "commonest in",
    ]
    st.dataframe(
        pd.DataFrame(records, columns=columns),
        hide_index=True,
        row_height=30,
        height=min(30 * len(notes) + 38, 250),
    )
    if suggested := [(note.label, note.keyword) for note in notes if note.verdict == "suggested"]:
        st.button(
            "Add the suggested keywords", on_click=attempt, args=(_add_keywords, session, suggested)
        )
