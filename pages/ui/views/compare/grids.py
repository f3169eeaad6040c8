"""The Compare page's tabs that run many fits."""

import streamlit as st

from maxent_core.config import SETTINGS, Config
from maxent_core.experiments import contenders, cross_validation, learning_curve, paper_table, sweep
from maxent_core.store.plan import Plan
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.widgets import controls, grid_panel
from pages.ui.widgets.binding import KEPT

state = st.session_state
_SPEC_HELP = (
    "Each changes the settings in the sidebar. Pick one, or type your own, such as "
    "`sigma2=10 solver=sga`. All are tested against the first."
)


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def _count(label: str, key: str, value: int, least: int = 1) -> None:
    st.number_input(label, least, 50, value, key=key, width=110, **KEPT)


def _contender_box(space: Workspace, key: str) -> None:
    if space.dataset.columns("text"):
        usual = ["flat", "scaled-mean", "scaled-init", "init", "mean", "scaled-mean ngram"]
    else:
        usual = [f"continuous={treatment}" for treatment in ("moment", "spline", "bucket")]
    options = [*usual, "accurate", "paper", "sigma2=1", "sigma2=10"]
    chosen = st.multiselect(
        "Settings to compare",
        options,
        usual[:2],
        key=f"{key}_{usual[0]}",
        help=_SPEC_HELP,
        accept_new_options=True,
        **KEPT,
    )
    state[key] = chosen


def table_tab(space: Workspace) -> None:
    if not space.dataset.columns("text"):
        st.caption("The paper's table compares oracles, which need a text column.")
        return

    def plan() -> Plan:
        config = (
            settings.config() if state.table_base == "the sidebar's" else Config.preset("paper")
        )
        return paper_table.plan(space.dataset, config, state.table_oracle, state.table_seeds)

    with _row():
        controls.oracle_switch("table_oracle")
        bases = ("the paper's", "the sidebar's")
        st.segmented_control(
            "Other settings", bases, default=bases[0], required=True, key="table_base", **KEPT
        )
        _count("Seeds", "table_seeds", 1)
        grid_panel.button(space, "table", "Run the table", plan)
    grid_panel.show(
        space, "table", "Five settings × five σ², as Wang and Acero compared them.", plan
    )


def sweep_tab(space: Workspace) -> None:
    def plan() -> Plan:
        names = [name for name in (state.sweep_first, state.sweep_second) if name]
        return sweep.plan(settings.config(), {name: state[f"values_{name}"] for name in names})

    def axis(label: str, key: str, options: list[str], index: int | None) -> str | None:
        name = st.selectbox(
            label,
            options,
            index,
            lambda n: SETTINGS[n].label,
            key,
            placeholder="nothing else",
            width=210,
            **KEPT,
        )
        if name:
            st.text_input("over", sweep.usual_values(name), key=f"values_{name}", **KEPT)
        return name

    with _row():
        first = axis("Vary", "sweep_first", list(sweep.SWEEPABLE), sweep.SWEEPABLE.index("sigma2"))
        axis("and", "sweep_second", [name for name in sweep.SWEEPABLE if name != first], None)
        grid_panel.button(space, "sweep", "Sweep", plan)
    grid_panel.show(
        space, "sweep", "The dev rows choose the best; the test rows are only reported.", plan
    )


def folds_tab(space: Workspace) -> None:
    def plan() -> Plan:
        named = contenders.parse(settings.config(), state.fold_settings, 2)
        return cross_validation.plan(space.dataset, named, state.folds, state.repeats)

    with _row():
        _contender_box(space, "fold_settings")
        _count("Folds", "folds", 5, least=2)
        _count("Repeats", "repeats", 2)
        grid_panel.button(space, "folds", "Cross-validate", plan)
    grid_panel.show(space, "folds", "One split can flatter a setting. Many folds tell more.", plan)


def curve_tab(space: Workspace) -> None:
    def plan() -> Plan:
        named = contenders.parse(settings.config(), state.curve_settings)
        return learning_curve.plan(space.dataset, named, state.per_class, state.draws)

    with _row():
        _contender_box(space, "curve_settings")
        st.text_input(
            "Examples per class", learning_curve.USUAL_SHOTS, key="per_class", width=150, **KEPT
        )
        _count("Draws", "draws", 5)
        grid_panel.button(space, "curve", "Draw the curves", plan)
    grid_panel.show(space, "curve", "A prior matters most when there are few examples.", plan)
