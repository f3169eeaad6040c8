"""The Inspect page's tab for downloads."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from maxent_core import export
from maxent_core.base.errors import InputError
from maxent_core.export import calling
from maxent_core.export.description import why_not_describable
from maxent_core.export.sql import sql_query, why_not_sql
from maxent_core.export.sql_dialects import DIALECTS
from maxent_core.model import Model
from maxent_core.model.file import write_model
from maxent_core.training import Fit, training_data
from maxent_core.training.profiling import with_answers_of, with_moved_thresholds
from maxent_core.training.refit import refit
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.inspect import predictions
from pages.ui.widgets import text
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.waiting import result_of

_LONGEST_LINES = 600


def _model_file(model: Model) -> bytes:
    file = io.BytesIO()
    write_model(model, file)
    return file.getvalue()


def _download(name: str, write: Callable[[], Any], key: str, is_main: bool = True) -> None:
    st.download_button(
        name,
        write,
        name,
        key=f"download_{key}",
        type="primary" if is_main else "secondary",
        icon=":material/download:",
        on_click="ignore",
    )


def _in_the_lab(session: Session, model: Model) -> tuple[str, str]:
    st.caption(
        "The model file is for the `maxent` command and for `load_model`. "
        "The script trains this model again from the data file."
    )
    with st.container(horizontal=True):
        _download("model.maxent", partial(_model_file, model), "model")
        _download("repeat.py", partial(export.repeat_script, model), "repeat", False)
    return calling.MODEL_FILE_LINES, "bash"


def _in_python(session: Session, model: Model) -> tuple[str, str]:
    st.caption("One file, which needs only the standard library of Python 3.9 or later.")
    write = partial(export.standalone_predictor, model)
    _download("predictor.py", write, "predictor")
    return calling.python_lines(model, session.dataset.inputs), "python"


def _in_javascript(session: Session, model: Model) -> tuple[str, str]:
    st.caption("One module with no dependency, for Node.js and browsers.")
    _download("model.mjs", partial(export.standalone_module, model), "module")
    return calling.javascript_lines(model, session.dataset.inputs), "javascript"


def _in_a_database(session: Session, model: Model) -> tuple[str, str]:
    st.caption("One SELECT, which adds the answer and three reasons to each row of a table.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dialect = st.selectbox(
            "Database",
            DIALECTS,
            format_func=lambda name: DIALECTS[name].title,
            width=140,
            **remembered(session, "dialect", "sqlite", DIALECTS),
        )
        table = st.text_input(
            "Table or view", width=150, **remembered(session, "sql_table", "rows")
        )
        try:  # now, since a download has no way to say what is wrong
            query = sql_query(model, table.strip(), dialect, predictions.REASONS)
        except InputError as error:
            text.error(error.message)
        else:
            _download("model.sql", lambda: query, "query")
    return calling.sql_lines(dialect), "bash"


def _in_a_spreadsheet(session: Session, model: Model) -> None:
    has_curves = bool(model.features.table_blocks)
    st.caption(
        "The curves give each column's score by value, without the pairs of columns and the text. "
        * has_curves
        + "The weights have a row per feature and a column per class, and are no lookup table."
    )
    with st.container(horizontal=True):
        if has_curves:
            _download("curves.csv", partial(export.curves_csv, model), "curves")
        write = partial(export.weights_csv, model)
        _download("weights.csv", write, "weights", not has_curves)


# Each draws its downloads, and returns the lines that call them with their language.
# Beside it is what says why a model can't run there.
_PLACES: dict[str, tuple[Callable[[Session, Model], Any], Callable[[Model], str | None] | None]] = {
    "MaxEnt Lab": (_in_the_lab, None),
    "Python": (_in_python, why_not_describable),
    "JavaScript": (_in_javascript, why_not_describable),
    "Database": (_in_a_database, why_not_sql),
    "Spreadsheet": (_in_a_spreadsheet, None),
}


def _downloads(session: Session, model: Model) -> None:
    chosen = remembered(session, "runs_in", "MaxEnt Lab", _PLACES)
    draw, why_not = _PLACES[
        st.segmented_control("Where will it run?", _PLACES, required=True, **chosen)
    ]
    if refusal := why_not and why_not(model):
        text.info(refusal)
        return
    left, right = st.columns([5, 6])
    with left:
        lines = draw(session, model)
    if lines:
        is_long = len(lines[0]) > _LONGEST_LINES
        right.code(*lines, wrap_lines=True, height=220 if is_long else "content")


def _model_to_take(session: Session, fit: Fit) -> Model | None:
    dataset = session.dataset
    key, deciding = (fit.report, fit.model.config), partial(with_moved_thresholds, fit, dataset)
    with st.container():
        judged = result_of(session.jobs.get("decided", key, lambda _: deciding()), "Answering")
    if not judged:
        return None
    left_out = len(dataset) - len(training_data(dataset, fit.report.config).rows("train"))
    if not left_out:
        return judged
    with st.container(horizontal=True, vertical_alignment="center"):
        takes_all = st.toggle("Train on every row", **remembered(session, "refit", True))
        st.caption(
            f"These use all {len(dataset):,} rows, and keep the calibration and the thresholds. "
            "The figures on the other tabs are those of the model without the dev and test rows."
            if takes_all
            else f"These are the model on show, which has not seen {left_out:,} dev and test rows."
        )
    if not takes_all:
        return judged

    def work(job: Job[Model]) -> Model:
        return refit(dataset, fit, watch=lambda _: job.checkpoint())

    with st.container():
        model = result_of(session.jobs.get("refit", fit.report, work), "Training on every row")
    # The thresholds may have moved since.
    return model and with_answers_of(replace(model, config=judged.config), judged)


def export_tab(session: Session, fit: Fit) -> None:
    if (model := _model_to_take(session, fit)) is None:
        return
    with st.container(border=True):
        _downloads(session, model)
    predictions.draw(session, replace(fit, model=model))
