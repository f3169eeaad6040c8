"""Find the best settings: start the search, watch it, and adopt what it found."""

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.experiments.tuning import Goal, Tuning, findings, tune
from maxent_core.experiments.tuning.judging import METRICS
from maxent_core.plots.experiments import experiment_figure
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.widgets import results, text
from pages.ui.widgets.binding import KEPT
from pages.ui.widgets.waiting import poll, status

TAB = "Best settings"
_BUDGETS = (10, 30, 60, 120, 300)
state = st.session_state


def start(space: Workspace) -> None:
    dataset = space.dataset
    goal = Goal(state.get("metric", METRICS[0]), state.get("budget", 120))
    try:
        config = settings.config()
    except InputError:
        return  # the page says what is wrong with them

    def work(job: Job[Tuning]) -> Tuning:
        def watch(tuning: Tuning) -> bool:
            job.progress = tuning
            job.checkpoint()
            return job.is_stopping

        return tune(dataset, config, goal, workers=space.caps.workers, watch=watch)

    space.job("tuning", dataset.fingerprint, work, again=True)


def tab(space: Workspace) -> None:
    settings.config()  # raises, and so shows, what is wrong with them
    job = space.job_for_data("tuning")
    is_active = bool(job and job.is_active)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {"accuracy": "accuracy", "macro_f1": "macro F1", "log_loss": "log loss"}
        st.segmented_control(
            "Best at",
            METRICS,
            default=METRICS[0],
            format_func=titles.__getitem__,
            required=True,
            key="metric",
            **KEPT,
        )
        st.select_slider("Seconds at most", _BUDGETS, 120, key="budget", width=180, **KEPT)
        if job and is_active:
            st.button(
                "Stop", "stop_tuning", "End with the best so far.", job.stop, icon=":material/stop:"
            )
        else:
            st.button(
                "Find the best settings",
                "run_tuning",
                type="secondary" if job else "primary",
                on_click=start,
                args=(space,),
            )
        if job and job.result and st.button("Train with them", key="adopt", type="primary"):
            settings.adopt(job.result.config)
            st.switch_page("pages/train.py")
    if job is None:
        st.caption("Searches from the sidebar's settings, on dev rows or folds, never on test.")
        return
    if job.error:
        text.error(job.error)
        return

    def draw() -> None:
        with st.container():
            if is_active:
                spent = job.progress.seconds / job.progress.goal.seconds if job.progress else 0.0
                st.progress(min(spent, 1.0), status(job))
        if job.progress and job.progress.trials:
            analysis = findings.analyse(job.progress)
            figure = experiment_figure(analysis)
            results.show(analysis, figure, "tuning")
            if not is_active:
                results.downloads(analysis, figure, space.dataset.name, "tuning")

    poll(job if is_active else None, draw)
