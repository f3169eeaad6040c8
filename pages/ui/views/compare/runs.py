"""Stored runs side by side."""

from collections.abc import Sequence

import streamlit as st

from maxent_core.base.errors import listing
from maxent_core.base.notices import grave
from maxent_core.experiments import side_by_side
from maxent_core.plots.experiments import runs_figure
from maxent_core.store.runs import Run, RunEntry
from pages.ui.session.tab import Session
from pages.ui.widgets import results, text
from pages.ui.widgets.binding import by_id, remembered
from pages.ui.widgets.labels import worded
from pages.ui.widgets.tables import download_rows, show_rows


def run_titles(runs: Sequence[RunEntry]) -> dict[int, str]:
    if len({run.data_name for run in runs}) > 1:
        return {run.id: f"{run.title} · {run.data_name}" for run in runs}
    return {run.id: run.title for run in runs}


def _latest_two(session: Session, runs: Sequence[RunEntry]) -> list[int]:
    dataset = session.dataset
    latest = [run.id for run in runs if run.data == dataset.fingerprint][:2]
    if len(latest) < 2:
        # The one before may have had other roles.
        latest += [r.id for r in runs if r.data_name == dataset.name and r.id not in latest]
    return latest[:2][::-1]


def comparison(session: Session) -> None:
    store = session.space.store
    entries = store.entries()
    titles, latest = run_titles(entries), _latest_two(session, entries)
    # A choice holds until there is a new run to look at.
    if session.choices.get("latest_compared") != latest:
        session.choices.update(latest_compared=latest, compared=latest)
    chosen = st.multiselect(
        "Runs to compare; each is tested against the first",
        max_selections=8,
        placeholder="Type a run's number or name",
        **by_id(titles),
        **remembered(session, "compared", latest, titles),
    )
    if len(chosen) < 2:
        st.markdown(
            "**Is one model better than another?** Choose two runs or more, to see whether their "
            "difference on the test rows is more than noise. A run is one training: every change "
            "of a setting on the Train page makes one.",
            width=720,
        )
        if len(titles) < 2:
            st.page_link("pages/train.py", label="Train another run", icon=":material/show_chart:")
        return
    first, *others = runs = [store.run(number) for number in chosen]
    analysis, figure = side_by_side.analyse(runs, session.runs.dataset_of), runs_figure(runs)
    if outdated := [f"#{run.id}" for run in runs if session.runs.has_other_labels(run)]:
        text.info(
            f"The labels have changed since {listing(outdated)}. Each run keeps those it had."
        )
    for run in runs:
        for notice in grave(run.report.notices):
            text.warning(f"#{run.id}: {worded(notice)}")
    results.show(analysis, figure, "runs")
    results.downloads(analysis, figure, first.data_name, "runs")
    _disagreements(session, first, others)


def _disagreements(session: Session, first: Run, others: Sequence[Run]) -> None:
    rivals = {
        run.id: run
        for run in others
        if not side_by_side.why_not_comparable(first, run, session.runs.dataset_of)
    }
    if not rivals:
        return
    chosen = st.selectbox(
        f"Test rows on which #{first.id} and this run disagree",
        **by_id({run.id: run.title for run in rivals.values()}),
        **remembered(session, "rival_run", next(iter(rivals)), rivals),
    )
    rows = side_by_side.disagreements(session.runs.dataset_of(first), first, rivals[chosen])
    st.text(side_by_side.describe_disagreements(rows), width="stretch")
    if len(rows):
        show_rows(rows, 380)
        download_rows(rows, "disagreements.csv", "download_disagreements")
