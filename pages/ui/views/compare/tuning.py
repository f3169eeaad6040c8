"""Find the best settings: start the search, watch it, and adopt what it found."""

import streamlit as st

from maxent_core.experiments.analysis import Analysis
from maxent_core.experiments.tuning import Goal, findings
from maxent_core.experiments.tuning.judging import METRICS
from maxent_core.plots.experiments import experiment_figure
from pages.ui.runtime import searches
from pages.ui.session.settings import Settings
from pages.ui.session.tab import Session
from pages.ui.widgets import feedback, results, text
from pages.ui.widgets.binding import remembered
from pages.ui.widgets.labels import LABELS
from pages.ui.widgets.waiting import poll, status

TAB = "Best settings"
_BUDGETS = (10, 30, 60, 120, 300)
_USUAL = Goal()
_METRIC_TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "log_loss": "log loss",
    "auc": "AUC",
}


def start(session: Session) -> None:
    chosen = session.choices
    goal = Goal(chosen.get("metric", _USUAL.metric), chosen.get("budget", _USUAL.seconds))
    searches.start(session.space, session.dataset, session.config(), goal)


def search(session: Session) -> None:
    dataset, config = session.dataset, session.config()
    job = session.space.experiment(searches.KIND, dataset)
    running = job if job and job.is_active else None
    found = None if running else searches.latest(session.space, dataset)
    if found:
        session.choices.setdefault("metric", found.analysis.facts["metric"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = st.segmented_control(
            LABELS["metric"],
            METRICS,
            format_func=_METRIC_TITLES.__getitem__,
            required=True,
            **remembered(session, "metric", _USUAL.metric),
        )
        budget = remembered(session, "budget", int(_USUAL.seconds))
        st.select_slider(LABELS["budget"], _BUDGETS, width=180, **budget)
        if running:
            about = "End with the best so far."
            st.button("Stop", "stop_tuning", about, running.stop, icon=":material/stop:")
        else:
            st.button(
                "Find the best settings",
                "run_tuning",
                type="secondary" if found else "primary",
                on_click=feedback.attempt,
                args=(start, session),
            )
        if found and st.button("Train with them", key="adopt", type="primary"):
            session.history.take_settings(Settings.of(found.best), "a search")
            st.switch_page("pages/train.py")
    with st.container():
        if job and job.error:
            text.error(job.error)
    if not (running or found):
        st.markdown(
            "**Which settings suit this data?** The search begins with the sidebar's settings, and "
            "keeps a change only if its gain is more than noise. It never sees the test rows.",
            width=720,
        )
        return

    def show(analysis: Analysis) -> None:
        figure = experiment_figure(analysis)
        results.show(analysis, figure, "tuning")
        if found:
            results.downloads(analysis, figure, dataset.name, "tuning")

    def draw() -> None:
        tuning = running and running.progress
        with st.container():
            if running:
                spent = tuning.seconds / tuning.goal.seconds if tuning else 0.0
                st.progress(min(spent, 1.0), status(running))
            elif found and not found.is_for(dataset, config, metric):
                results.out_of_date()
        if found:
            show(found.analysis)
        elif tuning and tuning.trials:
            show(findings.analyse(tuning))

    poll(running, draw)
