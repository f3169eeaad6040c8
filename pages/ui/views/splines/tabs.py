"""The Splines page's decision regions, and what all its tabs share."""

import streamlit as st

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.samples import SAMPLES
from maxent_core.explain.regions import decision_regions, leading_columns
from maxent_core.model.decision import target_class
from maxent_core.plots import splines
from maxent_core.training import Fit, training_data
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.feedback import attempt


def training_rows(dataset: Dataset, config: Config) -> Dataset:
    """Without the dev rows that these settings may set aside."""
    used = training_data(dataset, config)
    return used.subset(used.rows("train"))


def classes_of(session: Session) -> tuple[list[str], str]:
    """All of them, and the one to begin with."""
    dataset = session.dataset
    classes = sorted(set(dataset.labels[dataset.rows("train")]))
    return classes, target_class(tuple(classes), session.config().target_class)


def _column_box(session: Session, columns: list[str], label: str, name: str) -> str:
    return st.selectbox(label, columns, width=220, **remembered(session, name, columns[0], columns))


def sample_button(session: Session, name: str) -> None:
    def use() -> None:
        session.intake.give(name)
        session.intake.settle()

    sample = SAMPLES[name]
    st.button(sample.title, f"use_{name}", sample.description, attempt, (use,))


def regions(session: Session, fit: Fit) -> None:
    numbers, axes = fit.model.features.numbers, ("across", "up")
    if len(numbers) < 2:
        return
    st.markdown("**Decision regions:** the likeliest class over the plane of two columns.")
    train = training_rows(session.dataset, fit.model.config)
    rows, labels = train.inputs, train.labels
    # Chosen once, so that the axes stay while the settings change.
    if any(session.choices.get(axis) not in numbers for axis in axes):
        session.choices.update(zip(axes, leading_columns(fit.model, train), strict=True))
    with st.container(horizontal=True):
        x, y = (_column_box(session, list(numbers), axis.capitalize(), axis) for axis in axes)
    found = decision_regions(fit.model, x, y, train)
    chart(splines.decision_map(found, rows[[x, y]], labels), "regions", "Decision regions", (x, y))
    held = " The other columns are held at their usual values." if rows.shape[1] > 2 else ""
    winners, sure = len(set(found.winner.flat)), (found.confidence > 0.9).mean()
    st.text(
        f"The map shows {winners} of the {len(found.classes)} classes. The model is over 90% "
        f"sure on {sure:.0%} of the plane.{held}",
        width="stretch",
    )
