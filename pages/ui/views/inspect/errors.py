"""The Inspect page's tab for errors."""

import streamlit as st

from maxent_core.explain.performance import Performance
from maxent_core.plots import inspection
from maxent_core.training import Fit, training_data
from pages.ui.session.tab import Session
from pages.ui.views.inspect import relabel
from pages.ui.views.inspect.rows import show_explanation
from pages.ui.widgets.binding import by_id, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.fitting import has_no_judges
from pages.ui.widgets.tables import show_rows
from pages.ui.widgets.waiting import result_of

_CLASSES_IN_SIGHT = 16


def performances_of(session: Session, fit: Fit) -> dict[str, Performance]:
    """On the test and dev rows, or on the training rows if there are no others."""

    def work(job: object) -> dict[str, Performance]:
        rows = training_data(dataset, fit.report.config)
        splits = [split for split in ("test", "dev") if len(rows.rows(split))] or ["train"]
        return {split: Performance.of(fit.model, rows, split) for split in splits}

    if has_no_judges(fit.report):
        return {}
    dataset = session.dataset
    # Abstaining changes no answer.
    key = fit.report, fit.model.config.replace(abstain_below=0)
    with st.container():
        return result_of(session.jobs.get("performance", key, work), "Predicting", 3) or {}


def errors_tab(session: Session, fit: Fit) -> None:
    if not (performances := performances_of(session, fit)):
        return
    with st.container():
        relabel.offer_undo(session)
    with st.container(horizontal=True, vertical_alignment="center"):
        choice = remembered(session, "error_rows", next(iter(performances)), performances)
        split = st.segmented_control(
            "Rows", performances, required=True, label_visibility="collapsed", **choice
        )
        performance = performances[split]
        total = len(performance.confusion)
        shows_all = total <= _CLASSES_IN_SIGHT or st.toggle(
            f"All {total} classes", **remembered(session, "all_classes", False)
        )
        st.text(performance.describe_errors(), width="stretch")
    classes = (
        performance.confusion.index.tolist()
        if shows_all
        else performance.most_confused(_CLASSES_IN_SIGHT)
    )

    matrix, listed = st.columns(2)
    with matrix:
        chart(
            inspection.confusion_matrix(performance, classes).update_layout(
                title_text="<b>Confusion matrix: click a cell</b>"
            ),
            "confusion",
            "Confusion matrix",
            classes,
            lambda at: session.choices.update(pair=tuple(classes[n] for n in at)),
        )
    with listed:
        label, predicted = _chosen_pair(session, performance)
        rows = performance.cell(label, predicted)
        st.caption("Tick a row to have it explained below.")
        picked = show_rows(
            rows.inputs[list(dict.fromkeys([*rows.columns("text"), *rows.inputs]))],
            380,
            is_narrow=True,
            key=f"cell_rows_{abs(hash((label, predicted, split, fit.report)))}",
            on_select="rerun",
            selection_mode="single-row",
        )
    if len(rows):
        [position] = picked["selection"]["rows"] or [0]
        row = rows.inputs.iloc[[position]]
        st.markdown(f"**Why row {row.index[0]} gets its prediction**")
        for column in rows.columns("text"):
            st.text(f"“{row[column].iloc[0]}”", width="stretch")
        relabel.offer(session, rows, position, predicted)
        show_explanation(fit.model, row, label)
    percent = dict.fromkeys(
        ("precision", "recall", "F1"), st.column_config.NumberColumn(format="percent")
    )
    per_class = performance.per_class()
    with st.expander("Figures for each class, the weakest first"):
        st.dataframe(per_class, column_config=percent, height=min(300, 35 * len(per_class) + 38))
    st.page_link(
        "pages/label.py",
        label="Some errors are wrong labels. Review the suspect ones",
        icon=":material/label:",
        query_params={"tab": "Suspect labels"},
    )


def _chosen_pair(session: Session, performance: Performance) -> tuple[str, str]:
    """A label and a prediction: one of the confused pairs, or the cell that was clicked."""
    counts = {(label, said): n for label, said, n in performance.confused_pairs().to_numpy()}
    confusion = performance.confusion
    clicked = session.choices.get("pair")
    if not (clicked and set(clicked) <= set(confusion.index)):
        clicked = next(iter(counts), (confusion.index[0],) * 2)
    counts[clicked] = confusion.loc[clicked]
    titles = {pair: f"{pair[0]} taken for {pair[1]} ({n:,})" for pair, n in counts.items()}
    choice = remembered(session, "pair", clicked, titles)
    return st.selectbox("Confused pairs, the commonest first", **by_id(titles), **choice)
