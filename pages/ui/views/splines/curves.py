"""The Splines page's tab for one column: its curve or categories, and the three treatments."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from maxent_core.base.notices import Notice
from maxent_core.base.progress import listening
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.config.resolving import resolve
from maxent_core.data.samples import true_curve
from maxent_core.experiments import knot_study
from maxent_core.explain.distribution import Distributions
from maxent_core.explain.effects import (
    CategoryEffect,
    Effect,
    category_effect,
    curve_effect,
    describe_effect,
    span_to_show,
)
from maxent_core.explain.uncertainty import Posterior
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.codes import amounts
from maxent_core.plots import splines
from maxent_core.plots.effects import MOST_CATEGORIES, category_intervals
from maxent_core.priors.earlier import earlier_model
from maxent_core.training.columns import with_chosen_columns, with_columns_of
from maxent_core.training.rows import rows_to_fit, training_data
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.splines.drawing import Drawings, drawing_switch, drawing_view
from pages.ui.views.splines.knot_editor import KnotEditor
from pages.ui.views.splines.tabs import classes_of, training_rows
from pages.ui.widgets import text
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.waiting import result_of

# A table with fewer cells has its details in moments, which spares the eye a second drawing.
_FEW_CELLS = 20_000
# For a larger one they wait so long, while the first curve is sent and drawn.
_HEAD_START_SECONDS = 0.3
_SCALES = {"score": "Effect on the odds", "probability": "Probability", "weight": "Weight λ"}
_ACCURACY_HELP = (
    "The share of test rows that this model gets right. Below it are the models of the other "
    "curves, which treat all the numbers in another way and have no pairs of columns."
)


@dataclass(frozen=True)
class _Curves:
    data: str
    config: Config
    # By treatment, the one in use first.
    effects: dict[str, Effect]
    # Of the model whose curve is drawn for each treatment.
    accuracy: dict[str, float | None] = field(default_factory=dict)
    distributions: Distributions | None = None
    notices: Sequence[Notice] = ()
    # Of the treatment in use, without the pairs that its model has and the others lack.
    unpaired_accuracy: float | None = None

    @property
    def own(self) -> Effect:
        return next(iter(self.effects.values()))


def curves_tab(session: Session) -> None:
    dataset, (classes, first) = session.dataset, classes_of(session)
    if not (columns := _columns_in_use(session)):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = remembered(session, "number_column", columns[0], columns)
        column = st.selectbox("Column", columns, width=220, **chosen)
        shown = remembered(session, f"classes_{session.data.key}", [first], classes)
        labels = st.multiselect("Classes", classes, max_selections=6, width=300, **shown) or [first]
        is_drawing = drawing_switch(session, column)
        progress = st.container(width=210)
    if is_drawing:
        drawing_view(session, column, labels[0], progress)
        return
    if dataset.roles[column] == "category":
        _categories(session, column, labels)
        return
    above = st.container()
    with progress:
        curves = _fit_curves(session, column, labels[0])
    is_current = curves is not None and curves.config == session.model_config()
    with above:
        editor = KnotEditor(
            session, column, curves.own.knots.tolist() if curves and is_current else None
        )
        editor.draw()
    if curves:
        _draw(session, curves, labels, editor)


def _columns_in_use(session: Session) -> list[str]:
    """Return the number and category columns that the model has, once that is known."""
    dataset, config = session.dataset, session.model_config()

    def chosen(job: Job[dict[str, str]]) -> dict[str, str]:
        rows = rows_to_fit(training_data(dataset, config), config)
        with listening(lambda _: job.checkpoint()):
            resolved = resolve(config, rows.roles.values())
            return with_chosen_columns(rows, resolved, session.space.cache)[0].roles

    roles = (
        earlier_model(config.prior_model).features.roles if config.prior_model else dataset.roles
    )
    if config.most_columns and not config.prior_model:
        # Neither a column's knots nor the shape of a drawing changes the choice.
        key = without_prior(config).replace(column=()), *Drawings(session).by_column
        job = session.jobs.get("columns in use", (dataset.fingerprint, key), chosen)
        if not (roles := result_of(job, "Choosing the columns")):
            return []
    columns = [*dataset.columns("number"), *dataset.columns("category")]
    columns = [c for c in columns if roles.get(c) == dataset.roles[c] and c not in config.leave_out]
    if not columns:
        st.text("The model has no number or category column. The Overview can switch one on.")
    return columns


def _categories(session: Session, column: str, labels: list[str]) -> None:
    dataset, config = session.dataset, session.model_config()

    def work(job: Job[CategoryEffect]) -> CategoryEffect:
        model, rows = session.space.fit(dataset, config, job).model, training_rows(dataset, config)
        block = next(
            b for b in model.features.blocks if isinstance(b, CategoryBlock) and b.column == column
        )
        return category_effect(model, block, rows, Posterior(model, rows))

    job = session.jobs.get("categories", (dataset.fingerprint, config, column), work)
    if effect := result_of(job, "Training"):
        chart(
            category_intervals(effect, labels), "categories", f"How {column} acts", (column, labels)
        )
        sentence = _described(effect, labels[0])
        if len(effect.values) > MOST_CATEGORIES:
            sentence += (
                f" The {MOST_CATEGORIES} commonest of {len(effect.values):,} values are shown."
            )
        st.text(sentence, width="stretch")


def _described(effect: Effect | CategoryEffect, label: str) -> str:
    return f"{describe_effect(effect, label)} Degrees of freedom: {effect.freedom:.1f}."


def _fit_curves(session: Session, column: str, label: str) -> _Curves | None:
    """The curve in use comes first, and then its band and the other treatments.

    While a new curve is computed, the last ones of this column stay in view.
    """
    dataset, config = session.dataset, session.model_config()
    rows, key = training_rows(dataset, config), (dataset.fingerprint, config, column)
    own = next(iter(knot_study.treatments(config, column)))
    is_small = rows.inputs.size < _FEW_CELLS

    def quickly(job: Job[_Curves]) -> _Curves:
        fit = session.space.fit(dataset, config, job)
        return _Curves(
            dataset.fingerprint,
            config,
            {own: curve_effect(fit.model, column, rows)},
            {own: fit.report.accuracy},
        )

    def fully(job: Job[_Curves]) -> _Curves:
        job.checkpoint(rest=0 if is_small else _HEAD_START_SECONDS)
        in_use = session.space.fit(dataset, config, job)
        same_columns = with_columns_of(in_use.model, dataset, config)
        configs = knot_study.treatments(same_columns, column)
        fits = {name: session.space.fit(dataset, each, job) for name, each in configs.items()}
        unpaired, fits[own] = fits[own], in_use
        has_pairs = len(in_use.model.features.blocks) > len(unpaired.model.features.blocks)
        posteriors = {own: Posterior(in_use.model, rows)}
        curves = {
            name: curve_effect(fit.model, column, rows, posteriors.get(name))
            for name, fit in fits.items()
        }
        models = {name: fit.model for name, fit in fits.items()}
        accuracy = {name: fit.report.accuracy for name, fit in fits.items()}
        return _Curves(
            dataset.fingerprint,
            config,
            curves,
            accuracy,
            Distributions.of(models, rows, column, label),
            in_use.report.notices,
            unpaired.report.accuracy if has_pairs else None,
        )

    first = session.jobs.get("curve", key, quickly)
    if first.is_active:
        session.jobs.drop("curve details")  # those of the last curve would hold this one up
    curves = result_of(first, "Fitting the curve")
    if curves:
        details = session.jobs.get("curve details", (key, label), fully)
        patience = 1.0 if is_small else 0.0
        curves = result_of(details, "Adding its band, and the others", patience) or curves
    curves = session.choices["last_curves"] = curves or session.choices.get("last_curves")
    return (
        curves
        if curves and (curves.data, curves.own.column) == (dataset.fingerprint, column)
        else None
    )


def _draw(session: Session, curves: _Curves, labels: list[str], editor: KnotEditor) -> None:
    dataset, column = session.dataset, curves.own.column
    numbers = dataset.inputs[column].iloc[dataset.rows("train")]
    plot, side = st.columns([4, 1])
    with side:
        _accuracies(curves)
        scale = st.radio(
            "Show",
            _SCALES,
            format_func=_SCALES.__getitem__,
            **remembered(session, "curve_scale", "score"),
        )
    figure = splines.effect_curves(
        curves.effects, labels, numbers, true_curve(dataset, column), editor.marked, scale
    )
    with plot:
        view = column, labels, scale
        chart(figure, "effects", f"How {column} acts", view, editor.add, editor.move)
    text.grave_notices(curves.notices)
    if not curves.distributions:
        return
    sentence = _described(curves.own, labels[0])
    shown = amounts(numbers, curves.own.codes)
    if span_to_show(shown) != (shown.min(), shown.max()):
        sentence += " Outlying values are left off the axis."
    if dataset.columns("text"):
        sentence += " The band takes the text's weights as fixed."
    st.text(sentence, width="stretch")

    figure = splines.observed_and_expected(curves.distributions)
    chart(
        figure, "distributions", f"Observed and expected rows along {column}", (column, labels[0])
    )
    sentence = "A moment matches only the mean; a spline can match the shape. "
    sentence += curves.distributions.describe()
    st.text(sentence, width="stretch")


def _accuracies(curves: _Curves) -> None:
    def percent(share: float | None) -> str:
        return "–" if share is None else f"{share:.1%}"

    own, *others = curves.effects
    st.metric(f"Accuracy, {own}", percent(curves.accuracy.get(own)), help=_ACCURACY_HELP)
    rivals = {f"With {name}s": curves.accuracy.get(name) for name in others}
    if curves.unpaired_accuracy is not None:
        rivals = {"Without pairs": curves.unpaired_accuracy} | rivals
    lines = [f"{name}: {percent(share)}" for name, share in rivals.items()]
    with st.container(height=70, border=False):  # fixed, so that nothing jumps when they arrive
        st.caption("  \n".join(lines))
