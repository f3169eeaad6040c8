"""Predictions for a file, which stays with the data set and follows the model on show."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from maxent_core.base import limits, spreadsheet
from maxent_core.base.errors import InputError, counted
from maxent_core.model import Model
from maxent_core.model.streaming import predict_file
from maxent_core.reading.options import READING
from maxent_core.store.bookmarks import Upload
from maxent_core.training import Fit
from pages.ui.runtime.jobs import Job
from pages.ui.session.draft import Draft
from pages.ui.session.tab import Session
from pages.ui.views.inspect.attached import draft_of, reading_controls
from pages.ui.widgets import text
from pages.ui.widgets.binding import file_slot, remembered
from pages.ui.widgets.tables import show_rows
from pages.ui.widgets.waiting import result_of

_PURPOSE = "to predict"
_ANSWER = ["label", "probability", "abstain", "reasons"]
REASONS = 3


def _text_column(session: Session, model: Model, draft: Draft) -> str | None:
    """For a model with one text column: another column that the user says holds the text."""
    needed = [column for column, role in model.features.roles.items() if role == "text"]
    columns: list[str] = []
    with suppress(InputError):  # predicting says what is wrong, if anything is
        columns = draft.table().columns
    if len(needed) != 1 or len(columns) < 2:
        return None
    usual = needed[0] if needed[0] in columns else None
    chosen = st.selectbox(
        "The text is in",
        columns,
        index=None,
        placeholder="Choose its column",
        width=220,
        **remembered(session, "text_to_predict", usual, columns),
    )
    return None if chosen == usual else chosen


def draw(session: Session, fit: Fit) -> None:
    file = session.data.attachments.get(_PURPOSE)
    file_slot("Rows to predict", "unlabelled", file, partial(session.intake.attach, _PURPOSE))
    if file is None:
        return
    with st.container():
        _predictions(session, fit, file, draft_of(session, "predict", file))
    reading_controls(session, "predict", file)


def _predictions(session: Session, fit: Fit, file: Upload, draft: Draft) -> None:
    model = fit.model
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        column = _text_column(session, model, draft)
    options = replace(draft.options, text=(column,) if column else ())

    reasons = REASONS if model.has_reasons else 0

    def work(job: Job[tuple[pd.DataFrame, list[str]]]) -> tuple[pd.DataFrame, list[str]]:
        frames = []
        notices: list[str] = []
        for chunk in predict_file(model, Upload(file.name, file.read()), options, reasons):
            frames.append(chunk.frame(with_input=True, runner_up=True))
            notices += chunk.table.notices
            limits.ROWS.check(sum(map(len, frames)), "For a download, this file")
            job.checkpoint()
        return pd.concat(frames), notices

    job = session.jobs.get(
        "predict", (file, options, fit.report, model.config, model.is_refitted), work
    )
    try:
        with st.container():
            result = result_of(job, "Predicting")
    except InputError as error:
        # The other cures are for training files.
        text.error(InputError(error.message, *(c for c in error.cures if c.name in READING)))
        return
    if not result:
        return
    table, notices = result
    with bar:
        st.download_button(
            "Predictions",
            partial(spreadsheet.to_csv, table),
            "predictions.csv",
            key="download_predictions",
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
    st.text(f"{counted(len(table), 'row')}; the model abstains on {table['abstain'].sum():,}.")
    answer = [name for name in _ANSWER if name in table]
    answer_first = table[[*answer, *table.columns.drop(answer)]]
    percent = st.column_config.NumberColumn(format="percent")
    show_rows(answer_first, 380, column_config={"probability": percent})
    text.notices(notices)
