"""The Splines page's smaller tabs, and what all its tabs share."""

import streamlit as st

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.samples import SAMPLES
from maxent_core.experiments import knot_study
from maxent_core.explain import effects
from maxent_core.explain.regions import decision_regions, leading_columns
from maxent_core.features.codes import amounts
from maxent_core.model.decision import target_class
from maxent_core.plots import splines
from maxent_core.reading.cells.reading import Reading
from maxent_core.store.plan import Plan
from maxent_core.training import Fit, training_data
from pages.ui.session.tab import Session
from pages.ui.widgets import grid_panel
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


def _column_box(session: Session, label: str = "Column", name: str = "number_column") -> str:
    columns = session.dataset.columns("number")
    return st.selectbox(label, columns, width=220, **remembered(session, name, columns[0], columns))


def sample_button(session: Session, name: str) -> None:
    def use() -> None:
        session.intake.give(name)
        session.intake.settle()

    sample = SAMPLES[name]
    st.button(sample.title, f"use_{name}", sample.description, attempt, (use,))


def study_tab(session: Session) -> None:
    def plan() -> Plan:
        return knot_study.plan(session.dataset, session.config())

    grid_panel.button(session, "knots", "Compare the treatments", plan)
    about = "Moments, buckets and splines for several K, on the same folds."
    grid_panel.show(session, "knots", about, plan)


def basis_tab(session: Session, fit: Fit) -> None:
    rows, column = training_rows(session.dataset, fit.model.config), _column_box(session)
    block, reading = fit.model.features.numbers[column], rows.readings.get(column, Reading())
    span = effects.span_to_show(amounts(rows.inputs[column], block.codes))
    figure = splines.basis_functions(block, *span, reading)
    chart(figure, "basis", f"The basis functions of {column}", column)
    st.caption(
        "The value is mapped to u between 1 and 2. Each basis function is 1 at its own knot, or in "
        "its own bucket, and 0 at the others, and together they sum to 1. Times u, they are "
        "ordinary features, so training is the same convex problem, and weight k is λ at knot k."
    )


def regions_tab(session: Session, fit: Fit) -> None:
    numbers, axes = fit.model.features.numbers, ("across", "up")
    if len(numbers) < 2:
        st.caption("Decision regions need two number columns.")
        return
    train = training_rows(session.dataset, fit.model.config)
    rows, labels = train.inputs, train.labels
    # Chosen once, so that the axes stay while the settings change.
    if any(session.choices.get(axis) not in numbers for axis in axes):
        session.choices.update(zip(axes, leading_columns(fit.model, train), strict=True))
    with st.container(horizontal=True):
        x, y = (_column_box(session, axis.capitalize(), axis) for axis in axes)
    regions = decision_regions(fit.model, x, y, train)
    chart(
        splines.decision_map(regions, rows[[x, y]], labels), "regions", "Decision regions", (x, y)
    )
    held = " The other columns are held at their usual values." if rows.shape[1] > 2 else ""
    winners, sure = len(set(regions.winner.flat)), (regions.confidence > 0.9).mean()
    st.text(
        f"The map shows {winners} of the {len(regions.classes)} classes. The model is over 90% "
        f"sure on {sure:.0%} of the plane.{held}",
        width="stretch",
    )
