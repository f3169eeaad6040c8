"""The Splines page's tabs."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.samples import SAMPLES, true_curve
from maxent_core.experiments import knot_study
from maxent_core.explain import effects
from maxent_core.features.continuous import NumberBlock
from maxent_core.plots import splines
from maxent_core.store.plan import Plan
from maxent_core.training import Fit
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.splines.knot_editor import KnotEditor
from pages.ui.widgets import grid_panel
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.feedback import attempt
from pages.ui.widgets.waiting import result_of


@dataclass(frozen=True)
class _Curves:
    data: str
    column: str
    # By treatment, the one in use first.
    effects: dict[str, effects.Effect]
    accuracy: dict[str, float | None]


def _training_rows(dataset: Dataset) -> pd.DataFrame:
    return dataset.inputs.iloc[dataset.rows("train")]


def _column_box(
    session: Session, label: str = "Column", name: str = "number_column", index: int = 0
) -> str:
    columns = session.dataset.columns("number")
    return st.selectbox(
        label, columns, width=220, **remembered(session, name, columns[index], columns)
    )


def sample_button(session: Session, name: str) -> None:
    def use() -> None:
        session.give(name)
        session.settle()

    sample = SAMPLES[name]
    st.button(sample.title, f"use_{name}", sample.description, attempt, (use,))


def _fit_curves(session: Session, config: Config, column: str) -> _Curves | None:
    """While new curves are computed, the last ones of this column stay in view."""
    dataset = session.dataset

    def work(job: Job[_Curves]) -> _Curves:
        configs = knot_study.treatments(config, column)
        fits = {name: session.space.fit(dataset, each, job) for name, each in configs.items()}
        rows = _training_rows(dataset)
        curves = {
            name: effects.column_effect(fit.model, column, rows) for name, fit in fits.items()
        }
        return _Curves(
            dataset.fingerprint, column, curves, {n: f.report.accuracy for n, f in fits.items()}
        )

    job = session.jobs.get("curves", (dataset.fingerprint, config, column), work)
    curves = result_of(job, "Fitting the three treatments") or session.choices.get("last_curves")
    session.choices["last_curves"] = curves
    return (
        curves if curves and (curves.data, curves.column) == (dataset.fingerprint, column) else None
    )


def curves_tab(session: Session) -> None:
    dataset, config = session.dataset, session.config()
    rows = _training_rows(dataset)
    classes = sorted(set(dataset.labels[dataset.rows("train")]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = _column_box(session)
        labels = st.multiselect(
            "Classes",
            classes,
            max_selections=6,
            **remembered(session, f"classes_{session.data.key}", classes[-1:], classes),
        )
        progress = st.container(width=260)
    editor = KnotEditor(session, column, NumberBlock.fit(rows, column, config).knots().tolist())
    editor.draw()
    with progress:
        curves = _fit_curves(session, config, column)
    if not curves or not labels:
        return
    figure = splines.effect_curves(
        curves.effects, labels, rows[column], true_curve(dataset, column)
    )
    chart(figure, "effects", f"How {column} acts", (column, labels), editor.add, editor.move)
    sentence = effects.describe_effect(next(iter(curves.effects.values())), labels[0])
    if effects.span_to_show(rows[column]) != (rows[column].min(), rows[column].max()):
        sentence += " Outlying values are left off the axis."
    if scores := [
        f"{name} {value:.1%}" for name, value in curves.accuracy.items() if value is not None
    ]:
        sentence += f" Test accuracy with all columns treated alike: {', '.join(scores)}."
    st.text(sentence, width="stretch")


def study_tab(session: Session) -> None:
    def plan() -> Plan:
        return knot_study.plan(session.dataset, session.config())

    grid_panel.button(session, "knots", "Compare the treatments", plan)
    about = "Moments, buckets and splines for several K, on the same folds."
    grid_panel.show(session, "knots", about, plan)


def basis_tab(session: Session) -> None:
    rows, column = _training_rows(session.dataset), _column_box(session)
    block = NumberBlock.fit(rows, column, session.config())
    figure = splines.basis_functions(block, *effects.span_to_show(rows[column]))
    chart(figure, "basis", f"The basis functions of {column}", column)
    st.caption(
        "The value is mapped to u between 1 and 2. Each basis function is 1 at its own knot, or in "
        "its own bucket, and 0 at the others, and together they sum to 1. Times u, they are "
        "ordinary features, so training is the same convex problem, and weight k is λ at knot k."
    )


def regions_tab(session: Session, fit: Fit) -> None:
    dataset = session.dataset
    if len(dataset.columns("number")) < 2:
        st.caption("Decision regions need two number columns.")
        return
    with st.container(horizontal=True):
        x, y = _column_box(session, "Across", "across"), _column_box(session, "Up", "up", 1)
    rows, labels = _training_rows(dataset), dataset.labels[dataset.rows("train")]
    regions = effects.decision_regions(fit.model, x, y, rows)
    chart(
        splines.decision_map(regions, rows[[x, y]], labels), "regions", "Decision regions", (x, y)
    )
    held = " The other columns are held at their usual values." if rows.shape[1] > 2 else ""
    winners, sure = len(set(regions.winner.flat)), (regions.confidence > 0.9).mean()
    st.text(
        f"{winners} of {len(regions.classes)} classes win somewhere, and the model is over 90% "
        f"sure on {sure:.0%} of the plane.{held}",
        width="stretch",
    )


def interactions_tab(session: Session, fit: Fit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        classes = fit.model.classes
        chosen = remembered(session, "interaction_class", classes[0], classes)
        label = st.selectbox("Class", classes, width=220, **chosen)
        is_on = bound(
            "all_pairs",
            bool(fit.model.config.interaction),
            lambda on: session.change(interaction="all" if on else ()),
        )
        st.toggle(
            "Use interactions",
            help="All pairs, unless the search for the best settings chose some.",
            **is_on,
        )
    if not (
        surfaces := effects.strongest_interactions(
            fit.model, label, _training_rows(session.dataset)
        )
    ):
        st.caption(
            "Without interactions, each column acts alone: its curve is the same whatever "
            "the others are."
        )
        return
    chart(splines.interaction_surfaces(surfaces), "surfaces", "The strongest interactions", label)
    top = surfaces[0]
    st.text(
        f"For {label}, the strongest pair is {' × '.join(top.columns)}, which moves the score "
        f"by up to {abs(top.contribution).max():.1f} beyond what the two do alone.",
        width="stretch",
    )
