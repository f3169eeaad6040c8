"""The Inspect page's tab for downloads."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from maxent_core import export
from maxent_core.export.packing import why_not_exportable
from maxent_core.model import Model
from maxent_core.model.file import write_model
from maxent_core.training import Fit
from pages.ui.session.tab import Session
from pages.ui.views.inspect import predictions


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


def export_tab(session: Session, fit: Fit) -> None:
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

    predictions.draw(session, fit)
