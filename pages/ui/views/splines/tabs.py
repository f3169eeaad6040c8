"""The Splines page's tabs."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.samples import true_curve
from maxent_core.experiments import knot_study
from maxent_core.explain import effects
from maxent_core.features.continuous import NumberBlock
from maxent_core.plots import splines
from maxent_core.store.plan import Plan
from maxent_core.training import Fit
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.views.splines.knot_editor import KnotEditor
from pages.ui.widgets import grid_panel
from pages.ui.widgets.binding import KEPT, bound
from pages.ui.widgets.chart import chart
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
    dataset: Dataset, label: str = "Column", key: str = "number_column", index: int = 0
) -> str:
    return st.selectbox(label, dataset.columns("number"), index, key=key, width=220, **KEPT)


def _fit_curves(space: Workspace, config: Config, column: str) -> _Curves | None:
    """While new curves are computed, the last ones of this column stay in view."""
    dataset = space.dataset

    def work(job: Job[_Curves]) -> _Curves:
        configs = knot_study.treatments(config, column)
        fits = {name: space.fit(dataset, each, job) for name, each in configs.items()}
        rows = _training_rows(dataset)
        curves = {
            name: effects.column_effect(fit.model, column, rows) for name, fit in fits.items()
        }
        return _Curves(
            dataset.fingerprint, column, curves, {n: f.report.accuracy for n, f in fits.items()}
        )

    job = space.job("curves", (dataset.fingerprint, config, column), work)
    curves = result_of(job, "Fitting the three treatments") or st.session_state.get("last_curves")
    st.session_state.last_curves = curves
    return (
        curves if curves and (curves.data, curves.column) == (dataset.fingerprint, column) else None
    )


def curves_tab(space: Workspace) -> None:
    dataset, config = space.dataset, settings.config()
    rows = _training_rows(dataset)
    classes = sorted(set(dataset.labels[dataset.rows("train")]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = _column_box(dataset)
        labels = st.multiselect(
            "Classes",
            classes,
            classes[-1:],
            key=f"classes_{dataset.fingerprint}",
            max_selections=6,
            **KEPT,
        )
        progress = st.container(width=260)
    editor = KnotEditor(config, column, NumberBlock.fit(rows, column, config).knots().tolist())
    editor.draw()
    with progress:
        curves = _fit_curves(space, config, column)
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


def study_tab(space: Workspace) -> None:
    def plan() -> Plan:
        return knot_study.plan(space.dataset, settings.config())

    grid_panel.button(space, "knots", "Compare the treatments", plan)
    about = "Moments, buckets and splines for several K, on the same folds."
    grid_panel.show(space, "knots", about, plan)


def basis_tab(space: Workspace) -> None:
    rows, column = _training_rows(space.dataset), _column_box(space.dataset)
    block = NumberBlock.fit(rows, column, settings.config())
    figure = splines.basis_functions(block, *effects.span_to_show(rows[column]))
    chart(figure, "basis", f"The basis functions of {column}", column)
    st.caption(
        "The value is mapped to u between 1 and 2. Each basis function is 1 at its own knot, or in "
        "its own bucket, and 0 at the others, and together they sum to 1. Times u, they are "
        "ordinary features, so training is the same convex problem, and weight k is λ at knot k."
    )


def regions_tab(space: Workspace, fit: Fit) -> None:
    dataset = space.dataset
    if len(dataset.columns("number")) < 2:
        st.caption("Decision regions need two number columns.")
        return
    with st.container(horizontal=True):
        x, y = _column_box(dataset, "Across", "across"), _column_box(dataset, "Up", "up", 1)
    rows, labels = _training_rows(dataset), dataset.labels[dataset.rows("train")]
    regions = effects.decision_regions(fit.model, x, y, rows)
    chart(
        splines.decision_map(regions, rows[[x, y]], labels), "regions", "Decision regions", (x, y)
    )
    held = " The other columns are held at their usual values." * (rows.shape[1] > 2)
    winners, sure = len(set(regions.winner.flat)), (regions.confidence > 0.9).mean()
    st.text(
        f"{winners} of {len(regions.classes)} classes win somewhere, and the model is over 90% "
        f"sure on {sure:.0%} of the plane.{held}",
        width="stretch",
    )


def interactions_tab(space: Workspace, fit: Fit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox("Class", fit.model.classes, key="interaction_class", width=220)
        is_on = bound(
            "all_pairs",
            bool(fit.model.config.interaction),
            lambda on: settings.change(interaction="all" * on),
        )
        st.toggle(
            "Use interactions",
            help="All pairs, unless the search for the best settings chose some.",
            **is_on,
        )
    if not (
        surfaces := effects.strongest_interactions(fit.model, label, _training_rows(space.dataset))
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
