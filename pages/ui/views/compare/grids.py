"""The Compare page's experiments that run many fits."""

import streamlit as st

from maxent_core.config import SETTINGS, Config
from maxent_core.config.resolving import resolve, why_no_effect
from maxent_core.experiments import (
    contenders,
    cross_validation,
    knot_study,
    learning_curve,
    paper_table,
    sweep,
)
from maxent_core.store.plan import Plan
from pages.ui.session.tab import Session
from pages.ui.widgets import controls, grid_panel
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.labels import LABELS

_SPEC_HELP = (
    "Each entry is a change to the sidebar's settings: flat uses no oracle, and scaled-mean pulls "
    "towards a scaled one. Pick from the list, or type your own, such as `sigma2=10 solver=sga`. "
    "Each is tested against the first."
)
_BASES = ("the paper's", "the sidebar's")


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def _count(session: Session, label: str, name: str, usual: int, least: int = 1) -> int:
    return st.number_input(label, least, 50, width=110, **remembered(session, name, usual))


def _contender_box(session: Session, name: str) -> list[str]:
    config = session.config()
    usual = contenders.usual(session.dataset, config)
    name = f"{name}_own" if config.brings_prior else name
    name = f"{name}_{'text' if session.dataset.columns('text') else 'table'}"
    return st.multiselect(
        LABELS["setting"],
        dict.fromkeys([*usual, *session.choices.get(name, ())]),
        help=_SPEC_HELP,
        accept_new_options=True,
        **remembered(session, name, usual[:2]),
    )


def table_tab(session: Session) -> None:
    if not session.dataset.columns("text"):
        st.caption(
            "The paper's table compares oracles, which count words. This data has no text column. "
            "To compare settings on it, open Experiments."
        )
        return
    grid_panel.restore_controls(session, "table")

    def plan() -> Plan:
        config = Config.preset("paper") if base == _BASES[0] else session.config()
        if oracle == "ngram":
            config = config.replace(weighting="counts")  # it is defined for counts alone
        if has_joint:
            config = config.replace(scale="joint")
        return paper_table.plan(session.dataset, config, oracle, seeds)

    with _row():
        oracle = controls.oracle_switch(session, "table_oracle")
        with st.popover("More options"):
            base = st.segmented_control(
                "Other settings",
                _BASES,
                required=True,
                **remembered(session, "table_base", _BASES[0]),
            )
            seeds = _count(session, "Seeds", "table_seeds", 1)
            has_joint = st.toggle(
                "Joint scale",
                help=(
                    "Add a sixth column, which the paper lacks. There, the oracle's scale k is "
                    "fitted together with the weights."
                ),
                **remembered(session, "table_joint", False),
            )
        grid_panel.button(session, "table", "Run the table", plan, ("table_",))
    about = (
        "**Does an oracle help?** An oracle is a set of weights made by counting words. This "
        "repeats Wang and Acero's experiment on your data. It trains without the oracle (flat), "
        "starts from it (init), or pulls towards it (mean). The last two are also tried with the "
        "oracle scaled, and all five at five values of σ²."
    )
    grid_panel.show(session, "table", about, plan)


def swept_values(session: Session) -> None:
    grid_panel.restore_controls(session, "sweep")
    dataset, config = session.dataset, session.config()
    axes: dict[str, str] = {}

    def axis(label: str, key: str, usual: str | None) -> None:
        names = [name for name in sweep.sweepable(dataset) if name not in axes]
        name = st.selectbox(
            label,
            names,
            None if usual is None else 0,
            lambda name: SETTINGS[name].label,
            placeholder="nothing else",
            width=265 if usual else 200,
            **remembered(session, key, usual, names),
        )
        if name:
            values = remembered(
                session, f"values_{name}", sweep.usual_values(name, config, dataset)
            )
            axes[name] = st.text_input("over", **values)

    def plan() -> Plan:
        return sweep.plan(config, axes)

    with _row():
        axis(LABELS["sweep"], "sweep_first", "sigma2")
        axis("and", "sweep_second", None)
        grid_panel.button(session, "sweep", "Sweep", plan, ("sweep_", "values_"))
    with st.container():
        for name in axes if len(axes) == 1 else ():
            roles = set(dataset.roles.values())
            if name == "sigma2" and resolve(config, roles).learns_variances:
                st.caption("The sweep gives all weights one σ², in place of the learned variances.")
            elif reason := why_no_effect(name, config, roles):
                st.caption(f"This setting has no effect now: {reason}")
    about = (
        "**Which value of a setting is best?** A sweep trains a model for each value, and takes "
        "the other settings from the sidebar. The dev rows choose the best one. If the data has "
        "none, some training rows are set aside. The test rows play no part in the choice."
    )
    grid_panel.show(session, "sweep", about, plan)


def cross_validated(session: Session) -> None:
    grid_panel.restore_controls(session, "folds")

    def plan() -> Plan:
        named = contenders.parse(session.config(), specs, 2)
        return cross_validation.plan(session.dataset, named, folds, repeats)

    with _row():
        specs = _contender_box(session, "fold_settings")
        folds = _count(session, LABELS["folds"], "folds", 5, least=2)
        repeats = _count(session, "Repeats", "repeats", 2)
        grid_panel.button(
            session, "folds", "Cross-validate", plan, ("fold_settings", "folds", "repeats")
        )
    about = (
        "**Is one setting really better than another?** On a single split, one can win by luck. "
        "This cuts the training rows into folds, judges each setting on every fold, and tests "
        "whether the difference is more than noise."
    )
    grid_panel.show(session, "folds", about, plan)


def learning_curves(session: Session) -> None:
    grid_panel.restore_controls(session, "curve")

    def plan() -> Plan:
        named = contenders.parse(session.config(), specs)
        return learning_curve.plan(session.dataset, named, per_class, draws)

    with _row():
        specs = _contender_box(session, "curve_settings")
        sizes = remembered(session, "per_class", learning_curve.USUAL_SHOTS)
        per_class = st.text_input(LABELS["per_class"], width=150, **sizes)
        draws = _count(session, "Draws per size", "draws", 5)
        grid_panel.button(
            session, "curve", "Draw the curves", plan, ("curve_settings", "per_class", "draws")
        )
    about = (
        "**How much do more examples help?** This trains each setting on a few examples per class, "
        "then on more. Each size is drawn at random several times. A prior matters most when there "
        "are few examples."
    )
    grid_panel.show(session, "curve", about, plan)


def knots(session: Session) -> None:
    def plan() -> Plan:
        return knot_study.plan(session.dataset, session.config())

    grid_panel.button(session, "knots", "Compare the treatments", plan)
    about = (
        "**How many weights does a number need?** This cross-validates moments, buckets and "
        "splines with more and fewer knots, all on the same folds."
    )
    grid_panel.show(session, "knots", about, plan)
