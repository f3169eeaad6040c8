"""The Inspect page's tabs for errors, suspect labels and calibration."""

from functools import partial

import streamlit as st

from maxent_core.base import spreadsheet
from maxent_core.base.errors import counted
from maxent_core.experiments.label_check import suspect_rows
from maxent_core.explain.performance import Performance
from maxent_core.plots import inspection
from maxent_core.training import Fit
from maxent_core.training.preparing import training_data
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.views.inspect.rows import show_explanation
from pages.ui.widgets import controls
from pages.ui.widgets.binding import bound
from pages.ui.widgets.chart import chart
from pages.ui.widgets.tables import show_rows
from pages.ui.widgets.waiting import result_of

_CLASSES_IN_SIGHT = 16
_MOST_LISTED = 200
state = st.session_state


def _performances(space: Workspace, fit: Fit) -> dict[str, Performance]:
    """On the test and dev rows, or on the training rows if there are no others."""

    def work(job: object) -> dict[str, Performance]:
        rows = training_data(dataset, fit.report.config)
        splits = [split for split in ("test", "dev") if len(rows.rows(split))] or ["train"]
        return {split: Performance.of(fit.model, rows, split) for split in splits}

    dataset = space.dataset
    with st.container():
        return result_of(space.job("performance", fit.report, work), "Predicting", 3) or {}


def errors_tab(space: Workspace, fit: Fit) -> None:
    if not (performances := _performances(space, fit)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        split = next(iter(performances))
        split = st.segmented_control(
            "Rows", performances, default=split, required=True, label_visibility="collapsed"
        )
        performance = performances[split]
        total = len(performance.confusion)
        shows_all = total <= _CLASSES_IN_SIGHT or st.toggle(
            f"All {total} classes", key="all_classes"
        )
        st.text(performance.describe_errors(), width="stretch")
    classes = (
        performance.confusion.index.tolist()
        if shows_all
        else performance.most_confused(_CLASSES_IN_SIGHT)
    )

    pairs = [tuple(pair) for pair in performance.confused_pairs().to_numpy()[:_MOST_LISTED, :2]]
    chosen = state.get("cell")
    if not chosen or not set(chosen) <= set(performance.confusion.index):
        chosen = pairs[0] if pairs else (classes[0], classes[0])
    matrix, listed = st.columns(2)
    with matrix:
        figure = inspection.confusion_matrix(performance, classes)
        chart(
            figure,
            "confusion",
            "Confusion matrix",
            classes,
            lambda at: state.update(cell=tuple(classes[n] for n in at)),
        )
    with listed:
        st.selectbox(
            "Most confused pairs",
            list(dict.fromkeys([*pairs, chosen])),
            format_func=lambda p: (
                f"{p[0]} taken for {p[1]} ({performance.confusion.loc[p[0], p[1]]})"
            ),
            **bound("pair", chosen, lambda pair: state.update(cell=pair)),
        )
        rows = performance.cell(*chosen)
        shown = rows.inputs.iloc[:_MOST_LISTED].rename_axis("row")
        st.caption("Tick a row to have it explained below.")
        picked = st.dataframe(
            shown,
            placeholder="",
            height=min(340, 35 * len(shown) + 38),
            key=f"cell_rows_{abs(hash((chosen, split, fit.report)))}",
            on_select="rerun",
            selection_mode="single-row",
        )
    if len(rows):
        row = rows.inputs.iloc[picked["selection"]["rows"] or [0]]
        st.markdown(f"**Why row {row.index[0]} gets its prediction**")
        show_explanation(space, fit.model, row, chosen[0])
    st.markdown("**Per class, the weakest first**")
    percent = dict.fromkeys(
        ("precision", "recall", "F1"), st.column_config.NumberColumn(format="percent")
    )
    st.dataframe(performance.per_class(), column_config=percent, height=300)


def suspects_tab(space: Workspace) -> None:
    dataset, config = space.dataset, settings.config()
    key = (dataset.fingerprint, config)
    job = space.job(
        "suspects", key, lambda job: suspect_rows(dataset, config, lambda _: job.checkpoint())
    )
    with st.container():
        table = result_of(job, "Predicting each training row from the other four fifths")
    if table is None:
        return
    st.text(
        f"For {counted(len(table), 'training row')}, a model that never saw the row prefers "
        "another class. Those at the top are the likeliest to be mislabelled; further down, most "
        "are merely hard.",
        width="stretch",
    )
    # A number cell holds no more than 2⁵³.
    odds = st.column_config.NumberColumn(
        format="%.3g", help="How many times likelier the suggested class is; shown up to 1e15."
    )
    show_rows(table.assign(odds=table["odds"].clip(upper=1e15)), 400, column_config={"odds": odds})
    content = partial(
        spreadsheet.to_csv, table.reset_index(names="file row", allow_duplicates=True)
    )
    st.download_button(
        "CSV", content, "suspect-rows.csv", icon=":material/download:", on_click="ignore"
    )


def trust_tab(space: Workspace, fit: Fit) -> None:
    if not (performances := _performances(space, fit)):
        return
    left, right = st.columns(2)
    with left:
        controls.control("calibrate")
        split, performance = next(iter(performances.items()))
        chart(
            inspection.reliability_diagram(performance, split), "reliability", "Reliability diagram"
        )
        cooled = f" The temperature is {fit.model.temperature:.2f}." * fit.model.config.calibrate
        st.text(performance.describe_calibration() + cooled, width="stretch")
    with right:
        if "dev" not in performances:
            st.caption(
                "A threshold is picked on dev rows. Turn calibration on, and some are set aside."
            )
            return
        threshold = fit.model.config.abstain_below
        figure = inspection.coverage_curve(performances["dev"], threshold, "dev")
        controls.control("abstain_below")
        chart(
            figure,
            "coverage",
            "Accuracy against coverage",
            on_click=lambda t: settings.change(abstain_below=t),
        )
        effects = "; ".join(
            f"on {s} {p.describe_abstaining(threshold)}" for s, p in reversed(performances.items())
        )
        st.text(f"With this threshold, which is saved with the model, {effects}.", width="stretch")
