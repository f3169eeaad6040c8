"""The Inspect page's tab for figures, groups, new rows and drift, another model and the report."""

import io
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Dataset
from maxent_core.explain.drift import Drift
from maxent_core.explain.evaluation import Evaluation, evaluate
from maxent_core.explain.groups import all_columns
from maxent_core.explain.new_rows import read_rows
from maxent_core.export import repeating
from maxent_core.model import Model
from maxent_core.model.file import read_model
from maxent_core.plots.columns import MOST_BARS, shifts_by_term
from maxent_core.plots.evaluation import group_intervals
from maxent_core.reading.options import READING, DataOptions
from maxent_core.reports import documents, evaluation_tables
from maxent_core.reports.review import review
from maxent_core.store.bookmarks import Upload
from maxent_core.training import Fit
from maxent_core.training.profiling import with_moved_thresholds
from maxent_core.training.refit import refit
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.inspect.attached import OFF_TOPIC, draft_of, reading_controls, revise
from pages.ui.widgets import text
from pages.ui.widgets.binding import bound, by_id, file_slot, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.fitting import has_no_judges
from pages.ui.widgets.tables import download_rows, show_rows
from pages.ui.widgets.waiting import result_of

# By what each is for: the name of its box, and its label.
_FILES = {
    "to evaluate": ("new_rows", "New rows, with or without labels"),
    "model to evaluate": ("saved_model", "A saved model, in place of this one"),
    "model to compare": ("earlier_model", "An earlier model to compare with"),
}


def evaluate_tab(session: Session, fit: Fit) -> None:
    rows_file, model_file, earlier_file = map(session.data.attachments.get, _FILES)
    top, results = st.container(), st.container()
    with top:
        bar = st.container(horizontal=True, vertical_alignment="bottom")
        _files(session)
    try:
        with results:
            _evaluate(session, fit, bar, rows_file, model_file, earlier_file)
    except InputError as error:
        with results:
            # The other cures are for training files.
            text.error(InputError(error.message, *(c for c in error.cures if c.name in READING)))
    if rows_file:
        with bar:
            _label_box(session, rows_file)
        reading_controls(session, "evaluate", rows_file)


def _label_box(session: Session, file: Upload) -> None:
    draft = draft_of(session, "evaluate", file)
    with suppress(InputError):  # evaluating has said what is wrong
        columns = by_id({name: name for name in draft.table().columns})
        name_it = partial(revise, session, "evaluate", file, "label")
        chosen = bound("label_to_evaluate", draft.options.label, name_it)
        look: dict[str, Any] = {"index": None, "placeholder": "guess", "width": 180}
        st.selectbox("The label is in", **look, **columns, **chosen)


def _files(session: Session) -> None:
    files = session.data.attachments
    is_open = any(purpose in files for purpose in _FILES)
    with st.expander("Other rows or models", icon=":material/upload_file:", expanded=is_open):
        for column, (purpose, (name, label)) in zip(st.columns(3), _FILES.items(), strict=True):
            with column:
                file_slot(label, name, files.get(purpose), partial(session.intake.attach, purpose))


def _model_in(file: Upload) -> Model:
    return read_model(io.BytesIO(file.content), file.name)


def _evaluate(
    session: Session,
    fit: Fit,
    bar: st.delta_generator.DeltaGenerator,
    rows_file: Upload | None,
    model_file: Upload | None,
    earlier_file: Upload | None,
) -> None:
    dataset, off_topic = session.dataset, session.data.attachments.get(OFF_TOPIC)
    options = draft_of(session, "evaluate", rows_file).options if rows_file else DataOptions()

    if has_no_judges(fit.report) and not (rows_file or model_file):
        st.caption("To judge the model, give it new labelled rows under “Other rows or models”.")
        return

    def read(job: Job[tuple[Model, Dataset]]) -> tuple[Model, Dataset]:
        model = _model_in(model_file) if model_file else with_moved_thresholds(fit, dataset)
        return model, read_rows(model, [rows_file], options) if rows_file else dataset

    key = (dataset, fit.report, fit.model.config, rows_file, options, model_file)
    if not (found := result_of(session.jobs.get("rows to evaluate", key, read), "Reading", 3)):
        return
    model, rows = found
    by: list[str] = []
    if not rows_file or rows.labels_in():
        with bar:
            by = _groups_box(session, rows)
    else:  # these need labels, and wait until there are some
        earlier_file = off_topic = None

    def work(job: Job[Evaluation]) -> Evaluation:
        against = _model_in(earlier_file) if earlier_file else None
        return evaluate(model, rows, by=by, against=against, off_topic=off_topic)

    job = session.jobs.get("evaluation", (key, tuple(by), earlier_file, off_topic), work)
    if evaluation := result_of(job, "Evaluating", 3):
        files = {"--against": earlier_file, "--off-topic": off_topic}
        ships_refit = not model_file and session.choices.get("refit", True)  # as on the Export tab

        def report() -> str:
            commands, final = _commands(evaluation, model_file, files), fit.model
            if ships_refit and (final := refit(dataset, fit)).is_refitted and final.origin:
                commands.append(
                    f"{repeating.command(final.origin, final.config, True)} --out final.maxent"
                )
            refitted = final if final.is_refitted else None
            return review(replace(evaluation, refitted=refitted), commands)

        with bar:
            _downloads(evaluation, report)
        _show(evaluation)


def _groups_box(session: Session, rows: Dataset) -> list[str]:
    columns = [name for name in all_columns(rows) if rows.roles.get(name) not in ("text", "sparse")]
    columns += rows.columns("label")
    return st.multiselect(
        "Results by group",
        **by_id({name: name for name in columns}),
        placeholder="Choose a column",
        width=300,
        **remembered(session, "group_by", [], columns),
    )


def _commands(
    evaluation: Evaluation, model_file: Upload | None, files: dict[str, Upload | None]
) -> list[str]:
    model, name = evaluation.model, model_file.name if model_file else "model.maxent"
    origin = evaluation.data.origin
    data = (
        [origin.test] if origin and origin.test else [origin.data, *origin.more] if origin else []
    )
    words = ["maxent", "evaluate", name, *(data or [evaluation.data.name])]
    words += [word for column in evaluation.groups for word in ("--by", column)]
    words += [word for flag, file in files.items() if file for word in (flag, file.name)]
    evaluating = shlex.join([*words, "--report", "report.html"])
    if model.origin is None:
        return [evaluating]
    training = repeating.command(model.origin, model.config, model.is_refitted)
    return [f"{training} --out {shlex.quote(name)}", evaluating]


def _downloads(evaluation: Evaluation, report: Callable[[], str]) -> None:
    look: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
    st.download_button(
        "Report for a reviewer",
        report,
        "report.html",
        key="download_report",
        help="One HTML file, which needs no network and prints.",
        type="primary",
        **look,
    )
    for suffix, title in (("csv", "CSV"), ("tex", "LaTeX")):
        write = partial(documents.WRITERS[suffix], evaluation_tables.analyse(evaluation))
        st.download_button(
            title,
            write,
            f"evaluation.{suffix}",
            key=f"download_evaluation_{suffix}",
            **look,
        )


def _show(evaluation: Evaluation) -> None:
    text.grave_notices(evaluation.notices)
    if evaluation.has_labels:
        _show_figures(evaluation)
    else:
        st.caption("These rows have no labels, so only their drift is checked.")
    if drift := evaluation.drift_to_tell:
        _show_drift(drift)
    elif evaluation.is_own:
        st.caption("To check new rows for drift, give them under “Other rows or models”.")
    text.notices(evaluation.notices)


def _show_drift(drift: Drift) -> None:
    left, right = st.columns(2)
    with left:
        chart(shifts_by_term(drift), "drift", "Each term's part of the shift in the mean score")
        if len(drift.terms) > MOST_BARS:
            st.caption(f"The first {MOST_BARS} of {len(drift.terms):,} terms.")
    verdict, *details = drift.sentences
    with right:
        (text.warning if drift.beyond_noise else text.success)(verdict)
        for sentence in details:
            st.text(sentence, width="stretch")
    if moved := sum(bool(own.beyond_noise) for own in drift.terms):
        table = evaluation_tables.drift_table(drift)[1].head(moved)
        st.dataframe(table.drop(columns="verdict"), hide_index=True)


def _show_figures(evaluation: Evaluation) -> None:
    left, right = st.columns(2)
    table = evaluation_tables.overall_table(evaluation)
    left.dataframe(table, hide_index=True, row_height=30, height=30 * len(table) + 38)
    by_group = set(map(evaluation.describe_groups, evaluation.groups))
    for sentence in evaluation.label_sentences:
        if sentence not in by_group:
            right.text(sentence, width="stretch")
    for number, (column, groups) in enumerate(evaluation.groups.items()):
        in_sight = evaluation_tables.groups_in_sight(groups)
        figure = group_intervals(column, in_sight, evaluation.accuracy)
        chart(figure, f"groups_{number}", "Accuracy by group", column)
        st.text(evaluation.describe_groups(column), width="stretch")
        st.dataframe(evaluation_tables.group_table(evaluation, column), hide_index=True)
        if len(in_sight) < len(groups):
            st.caption(f"The largest {len(in_sight)} of {len(groups):,} groups. The CSV has all.")
    if (changed := evaluation.changes) is not None and len(changed):
        st.markdown("**Answers that broke, and answers that were mended**")
        show_rows(changed, 380)
        download_rows(changed, "changes.csv", "download_changes")
