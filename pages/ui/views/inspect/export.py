"""The Inspect page's tab for downloads, and for predicting a file."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from maxent_core import export
from maxent_core.base import limits, spreadsheet
from maxent_core.base.errors import counted
from maxent_core.data.options import DataOptions
from maxent_core.data.source import Source
from maxent_core.export.packing import why_not_exportable
from maxent_core.model import Model
from maxent_core.model.file import write_model
from maxent_core.model.streaming import predict_file
from maxent_core.training import Fit
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace
from pages.ui.widgets import text
from pages.ui.widgets.tables import show_rows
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


def export_tab(space: Workspace, fit: Fit) -> None:
    model = fit.model
    for column, (title, write, name, about) in zip(
        st.columns(len(_DOWNLOADS)), _DOWNLOADS, strict=True
    ):
        refusal = why_not_exportable(model) if write is export.standalone_predictor else None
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

    if not (file := st.file_uploader("Predict rows that have no label", key="unlabelled")):
        return
    source = Source(file.name, file.getvalue())

    def work(job: Job[pd.DataFrame]) -> tuple[pd.DataFrame, list[str]]:
        frames = []
        notices: list[str] = []
        for chunk in predict_file(model, Source(source.name, source.read()), DataOptions()):
            frames.append(chunk.frame(with_input=True))
            notices += chunk.table.notices
            limits.ROWS.check(sum(map(len, frames)), "For a download, this file")
            job.checkpoint()
        return pd.concat(frames), notices

    with st.container():
        result = result_of(
            space.job("predict", (file.file_id, fit.report, model.config), work), "Predicting"
        )
    if result:
        table, notices = result
        with st.container(horizontal=True, vertical_alignment="center"):
            content = partial(spreadsheet.to_csv, table)
            st.download_button(
                "Predictions",
                content,
                "predictions.csv",
                key="download_predictions",
                type="primary",
                on_click="ignore",
            )
            st.text(
                f"{counted(len(table), 'row')}; the model abstains on {table['abstain'].sum():,}."
            )
        show_rows(table)
        text.notices(notices)
