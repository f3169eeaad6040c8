"""The Inspect page's tabs for one row, and for one class's features."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from maxent_core.data.dataset import Dataset
from maxent_core.explain import contributions, weights
from maxent_core.model import Model
from maxent_core.plots import inspection
from maxent_core.training import Fit
from pages.ui.session.tab import Session
from pages.ui.widgets import text
from pages.ui.widgets.binding import KEPT, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.tabs import fold

_MOST_COLUMNS_EDITED = 40
_MOST_FEATURES_LISTED = 1000


def show_explanation(model: Model, row: Any, label: str | None = None) -> None:
    """The likeliest class against `label`, or else against the runner-up."""
    explanation = contributions.explain(model, row)
    best, second = explanation.likeliest(2)
    against = label if label in model.classes and label != best else second
    made = explanation.prediction
    answer = f"{made.labels[0]} ({made.confidence[0]:.1%})"
    if made.labels[0] != best:
        answer += f", by the decision threshold, though {best} is likelier"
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


def _edited(session: Session, model: Model, row: pd.DataFrame, key: str) -> dict[str, Any]:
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
            if (reading := model.readings.get(column)) and reading.is_timed:
                shown = reading.show(values[column])
                values[column] = st.text_input(value=shown, placeholder="blank", **box)
            elif role == "number":
                given = None if pd.isna(values[column]) else float(values[column])
                values[column] = st.number_input(
                    value=given, step=1.0, format="%g", placeholder="blank", **box
                )
            elif role == "category":
                usual = session.dataset.inputs[column].value_counts().index[:200]
                levels = dict.fromkeys([values[column], *usual])
                values[column] = st.selectbox(options=levels, accept_new_options=True, **box)
    if (total := len(model.features.roles)) > len(roles):
        st.caption(
            f"The first {len(roles)} of {total:,} columns. The others keep this row's values."
        )
    return values


def _examples(dataset: Dataset) -> pd.DataFrame:
    """Held-out rows if there are any; and for data without labels, its texts."""
    for split in ("test", "dev", "train"):
        if len(rows := dataset.rows(split)):
            return dataset.inputs.iloc[rows]
    texts, columns = list(dataset.unlabelled) or [""], dataset.columns("text")
    blank = {c: math.nan if dataset.roles[c] == "number" else "" for c in dataset.inputs}
    return pd.DataFrame(blank | dict.fromkeys(columns[:1], texts), range(len(texts)))


def explain_tab(session: Session, fit: Fit) -> None:
    dataset = session.dataset
    rows = _examples(dataset)
    turn = session.choices.get("example", 0)
    editor, button = st.columns([6, 1], vertical_alignment="top")
    # A prime stride, because neighbouring rows often share their class.
    example = rows.iloc[[turn * 7919 % len(rows)]]
    with editor:
        row = _edited(session, fit.model, example, f"try_{dataset.fingerprint}_{turn}")
    with button:
        st.space(12)
        st.button(
            "Another",
            "another",
            on_click=session.choices.update,
            args=({"example": turn + 1},),
            width="stretch",
        )
    show_explanation(fit.model, row)
    title = "What speaks for and against each class?"
    fold(session, "features", title, lambda: _features(session, fit))


def _features(session: Session, fit: Fit) -> None:
    model = fit.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = remembered(session, "feature_class", model.classes[0], model.classes)
        label = st.selectbox("Class", model.classes, **chosen)
        search = st.text_input("Search the features", key="feature_search", live=True, **KEPT)
        has_letters = bool(model.features.text and model.features.text.char_terms)
        letters = has_letters and st.toggle(
            "Character n-grams too", **remembered(session, "feature_letters", False)
        )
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
            st.dataframe(
                table.iloc[:_MOST_FEATURES_LISTED, :2].round(3), hide_index=True, height=390
            )
            if len(table) > _MOST_FEATURES_LISTED:
                st.caption(
                    f"The first {_MOST_FEATURES_LISTED:,} of {len(table):,}. Search for the others."
                )
    st.text(weights.describe_overruling(table), width="stretch")
