"""The Inspect page's tabs for one row, and for one class's features."""

from typing import Any

import pandas as pd
import streamlit as st

from maxent_core.explain import contributions, weights
from maxent_core.model import Model
from maxent_core.plots import inspection
from maxent_core.training import Fit
from pages.ui.runtime.workspace import Workspace
from pages.ui.widgets import text
from pages.ui.widgets.binding import KEPT
from pages.ui.widgets.chart import chart

_MOST_COLUMNS_EDITED = 40


def show_explanation(space: Workspace, model: Model, row: Any, label: str | None = None) -> None:
    """The likeliest class against `label`, or else against the runner-up."""
    training = space.dataset.rows("train")
    typical = space.dataset.inputs.iloc[training[:: len(training) // 2000 + 1]]
    explanation = contributions.explain(model, row, typical)
    best, second = explanation.likeliest(2)
    against = label if label in model.classes and label != best else second
    made = explanation.prediction
    answer = f"{best} ({made.confidence[0]:.1%})"
    with st.container():
        st.text(
            f"The model abstains; its best guess is {answer}."
            if made.abstain[0]
            else f"Prediction: {answer}"
        )
        if made.flags[0]:
            text.warning("; ".join(made.flags[0]))
    chart(
        inspection.explanation_bars(explanation, best, against),
        "explanation",
        "Probabilities and contributions",
        best,
    )
    st.text(contributions.describe(explanation, best, against), width="stretch")


def _edited(space: Workspace, model: Model, row: pd.DataFrame, key: str) -> dict[str, Any]:
    values = row.iloc[0].to_dict()
    roles = list(model.features.roles.items())[:_MOST_COLUMNS_EDITED]
    for n, (column, role) in enumerate(roles):
        if role in ("text", "sparse"):
            label = text.code_span(f"{column}: type your own")
            values[column] = st.text_input(
                label, values[column], key=f"{key}_{n}", live=True, **KEPT
            )
    with st.container(horizontal=True):
        for n, (column, role) in enumerate(roles):
            box: dict[str, Any] = {
                "label": text.code_span(column),
                "key": f"{key}_{n}",
                "width": 140,
                **KEPT,
            }
            if role == "number":
                given = None if pd.isna(values[column]) else float(values[column])
                values[column] = st.number_input(
                    value=given, step=1.0, format="%g", placeholder="blank", **box
                )
            elif role == "category":
                usual = space.dataset.inputs[column].value_counts().index[:200]
                levels = dict.fromkeys([values[column], *usual])
                values[column] = st.selectbox(options=levels, accept_new_options=True, **box)
    return values


def try_tab(space: Workspace, fit: Fit) -> None:
    dataset = space.dataset
    rows = next(rows for split in ("test", "dev", "train") if len(rows := dataset.rows(split)))
    turn = st.session_state.setdefault("example", 0)
    editor, button = st.columns([6, 1], vertical_alignment="top")
    # A prime stride, because neighbouring rows often share their class.
    example = dataset.inputs.iloc[[rows[turn * 7919 % len(rows)]]]
    with editor:
        row = _edited(space, fit.model, example, f"try_{dataset.fingerprint}_{turn}")
    with button:
        st.space(12)
        st.button(
            "Another",
            "another",
            on_click=st.session_state.update,
            args=({"example": turn + 1},),
            width="stretch",
        )
    show_explanation(space, fit.model, row)


def features_tab(space: Workspace, fit: Fit) -> None:
    model = fit.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox("Class", model.classes, key="feature_class")
        search = st.text_input("Search the features", key="feature_search", live=True, **KEPT)
        has_letters = bool(model.features.text and model.features.text.char_terms)
        letters = has_letters and st.toggle("Character n-grams too", key="feature_letters")
    table = weights.class_weights(model, label, search, letters)
    if table.empty:
        st.caption("No feature matches.")
        return
    left, right = st.columns(2)
    with left:
        chart(
            inspection.strongest_features(table, label),
            "strongest",
            "The strongest features",
            label,
        )
    with right:
        if table["prior"].any():
            chart(
                inspection.prior_against_weight(table),
                "overruled",
                "Prior mean against final weight",
                label,
            )
        else:
            st.dataframe(table.iloc[:1000, :2].round(3), hide_index=True, height=390)
    st.text(weights.describe_overruling(table), width="stretch")
