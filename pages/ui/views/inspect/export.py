"""The Inspect page's tab for downloads."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from maxent_core import export
from maxent_core.export.description import why_not_describable
from maxent_core.model import Model
from maxent_core.model.file import write_model
from maxent_core.training import Fit, training_data
from maxent_core.training.refit import refit
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.inspect import predictions
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.waiting import result_of


def _model_file(model: Model) -> bytes:
    file = io.BytesIO()
    write_model(model, file)
    return file.getvalue()


_DOWNLOADS: tuple[tuple[str, Callable[[Model], Any], str, str], ...] = (
    (
        "Model file",
        _model_file,
        "model.maxent",
        "For `maxent predict model.maxent rows.csv`, and for `load_model`.",
    ),
    (
        "Python predictor",
        export.standalone_predictor,
        "predictor.py",
        "One file, which needs only the standard library.",
    ),
    ("Weights", export.weights_csv, "weights.csv", "A row per feature and a column per class."),
    ("Script", export.repeat_script, "repeat.py", "Trains this model again from the data file."),
)


def _model_to_take(session: Session, fit: Fit) -> Model | None:
    dataset = session.dataset
    left_out = len(dataset) - len(training_data(dataset, fit.report.config).rows("train"))
    if not left_out:
        return fit.model
    with st.container(horizontal=True, vertical_alignment="center"):
        takes_all = st.toggle("Train on every row", **remembered(session, "refit", True))
        st.caption(
            f"These use all {len(dataset):,} rows, and keep the calibration and the thresholds. "
            "The figures on the other tabs are those of the model without the dev and test rows."
            if takes_all
            else f"These are the model on show, which has not seen {left_out:,} dev and test rows."
        )
    if not takes_all:
        return fit.model

    def work(job: Job[Model]) -> Model:
        return refit(dataset, fit, watch=lambda _: job.checkpoint())

    with st.container():
        model = result_of(session.jobs.get("refit", fit.report, work), "Training on every row")
    # The thresholds may have moved since.
    return model and replace(model, config=fit.model.config)


def export_tab(session: Session, fit: Fit) -> None:
    if (model := _model_to_take(session, fit)) is None:
        return
    for column, (title, write, name, about) in zip(
        st.columns(len(_DOWNLOADS)), _DOWNLOADS, strict=True
    ):
        refusal = why_not_describable(model) if write is export.standalone_predictor else None
        column.download_button(
            title,
            partial(write, model),
            name,
            key=f"download_{name.split('.')[0]}",
            icon=":material/download:",
            on_click="ignore",
            disabled=bool(refusal),
            width="stretch",
        )
        column.caption(refusal or about)

    predictions.draw(session, replace(fit, model=model))
