"""The Inspect page's tab for calibration, the decision threshold and abstaining."""

from functools import partial

import streamlit as st

from maxent_core.base.errors import InputError, counted
from maxent_core.evaluation.two_classes import TwoClasses
from maxent_core.explain.new_rows import with_off_topic
from maxent_core.explain.performance import Performance
from maxent_core.model import Model
from maxent_core.model.off_topic import bar_of
from maxent_core.plots import evaluation, inspection
from maxent_core.stats.intervals import Estimate
from maxent_core.stats.sampling import Sampling
from maxent_core.training import Fit
from pages.ui.session.tab import Session
from pages.ui.views.inspect.attached import OFF_TOPIC
from pages.ui.views.inspect.errors import performances_of
from pages.ui.widgets import controls, text
from pages.ui.widgets.binding import file_slot
from pages.ui.widgets.chart import chart
from pages.ui.widgets.waiting import result_of


def trust_tab(session: Session, fit: Fit) -> None:
    if not (performances := performances_of(session, fit)):
        return
    if len(fit.model.classes) == 2:
        _two_classes(session, fit.model, performances)
        st.divider()
    left, right = st.columns(2)
    with left:
        _calibration(session, fit.model, *next(iter(performances.items())))
    with right:
        _abstaining(session, fit.model, performances)
    _off_topic(session, fit)


def _two_classes(session: Session, model: Model, performances: dict[str, Performance]) -> None:
    names = ("target_class", "costs", "threshold")
    for column, name in zip(st.columns(len(names)), names, strict=True):
        with column:
            controls.control(session, name, "trust")
            if name == "threshold" and model.config.costs:
                st.caption(f"Not in use: the costs set it to {model.rule.threshold:.3g}.")
    by_split = {
        split: two
        for split, own in performances.items()
        if (two := TwoClasses.of(own.scored, model.rule)) and two.auc
    }
    if not by_split:
        st.caption("The curves need dev or test rows of both classes.")
        return
    (split, judged), *_ = by_split.items()
    roc, precision, cost = st.columns(3)
    with roc:
        chart(evaluation.roc_curve(judged), "roc", "ROC curve")
    with precision:
        chart(evaluation.precision_recall_curve(judged), "precision", "Precision against recall")
    # A threshold is picked on dev rows, and never on test rows.
    if dev := by_split.get("dev"):
        with cost:
            chart(
                evaluation.cost_curve(dev, ", on dev rows"),
                "cost",
                "Cost against threshold: click to choose one",
                on_click=lambda threshold: session.change(costs="", threshold=threshold),
            )
    sentences = f"{judged.describe_ranking()} {judged.describe()} These are the {split} rows."
    sentences += " Click the third curve to choose a threshold." if dev else ""
    st.text(sentences, width="stretch")


def _calibration(session: Session, model: Model, split: str, performance: Performance) -> None:
    controls.control(session, "calibrate", "trust")
    chart(inspection.reliability_diagram(performance, split), "reliability", "Reliability diagram")
    sentence = performance.describe_calibration()
    if model.config.calibrate:
        sentence += f" The temperature is {model.temperature:.2f}."
    st.text(sentence, width="stretch")


def _abstaining(session: Session, model: Model, performances: dict[str, Performance]) -> None:
    threshold, (by_hand, by_share) = model.config.abstain_below, st.columns(2)
    with by_share if "dev" in performances else by_hand:
        controls.control(session, "keep", "trust")
    if "dev" not in performances:
        st.caption(
            "A threshold is picked on dev rows, and this data has none. Give a share of rows to "
            "keep, and some training rows are set aside for it."
        )
        return
    with by_hand:
        if model.config.keep:
            st.markdown(f":small[Abstain below this confidence]  \n**{threshold:.6g}**")
        else:
            controls.control(session, "abstain_below", "trust")

    def choose(clicked: float) -> None:
        if bar_of(model) is None:
            session.change(abstain_below=clicked, keep=0.0)
        else:  # the curve rests on the bar, which only a share to keep sets
            kept = float(performances["dev"].answered(clicked).mean())
            session.change(keep=min(max(round(kept, 2), 0.01), 0.99))

    chart(
        inspection.coverage_curve(performances["dev"], threshold, "dev"),
        "coverage",
        "Accuracy against coverage: click to choose a threshold",
        on_click=choose,
    )
    effects = "; ".join(
        f"on {s} {p.describe_abstaining(threshold)}" for s, p in reversed(performances.items())
    )
    st.text(
        f"With this threshold, which is saved with the model, {effects}. "
        "Click the curve for another.",
        width="stretch",
    )


def _off_topic(session: Session, fit: Fit) -> None:
    dataset, model, file = session.dataset, fit.model, session.data.attachments.get(OFF_TOPIC)
    if not (dataset.columns("text") or dataset.off_topic is not None or file):
        return
    label = "Off-topic rows, on which the model should abstain"
    with st.expander("Try it on off-topic rows", expanded=file is not None):
        file_slot(label, "off_topic", file, partial(session.intake.attach, OFF_TOPIC))
    if file is None and dataset.off_topic is None:
        return

    def work(job: object) -> tuple[int, Estimate | None]:
        rows = (with_off_topic(dataset, file) if file else dataset).off_topic
        assert rows is not None
        return len(rows), Sampling.plain(len(rows)).share(model.predict(rows).abstain)

    job = session.jobs.get("off topic", (dataset, file, fit.report, model.config), work)
    try:
        with st.container():
            rows, rejected = result_of(job, "Predicting", 3) or (0, None)
    except InputError as error:
        text.error(error.message)
        return
    if rejected is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        low, high = rejected.interval
        st.text(
            f"The model rejects {rejected.value:.1%} of the {counted(rows, 'off-topic row')} "
            f"({low:.1%} to {high:.1%})."
        )
        if not model.config.keep:
            keep = partial(session.change, keep=0.95)
            st.button("Reject most, and keep 95% of the real rows", "keep_most", on_click=keep)
