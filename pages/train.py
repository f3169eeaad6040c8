"""Train: pick the settings, and watch the curves grow."""

from functools import partial

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from pages.ui.session.current import current_session
from pages.ui.views.compare import tuning
from pages.ui.views.train import folds, live, own_prior, run_details
from pages.ui.widgets import controls, feedback, text
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tables import run_table
from pages.ui.widgets.tabs import open_tab

session = current_session()
dataset = session.dataset
config: Config | None
try:
    config, problem = session.config(), None
except InputError as error:
    config, problem = None, error
if awaited := own_prior.awaits(session):
    config = None
view = session.trainer.view(dataset, config)

heading("Train", session)
with st.container():
    own_prior.panel(session)
with st.container(horizontal=True, vertical_alignment="center"):
    live.transport(session, view, can_start=config is not None)
# Always there, so that the chart below keeps its place and is never mounted again.
with st.container():
    if awaited:
        text.info(awaited)
    elif fault := problem or view.error:
        text.error(fault)
        controls.offers(session, fault)
        if view.run or view.active:
            st.caption("The run below has earlier settings.")
    elif view.active and not view.is_current:
        st.caption("The settings have changed since this run began. It goes on with its own.")
    elif view.run and not view.is_current:
        st.caption("The settings have changed since this run. Press Start to train with them.")
    elif view.run:
        run_details.warn_if_untrained(view.run, dataset)
live.curves(session, view)
# After the chart, so that a new run's first point need not wait for thirty widgets.
controls.sidebar(session)

if run := view.run:
    run_details.headline(run)
    folds.draw(session, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Find the best settings", key="tune", icon=":material/auto_awesome:"):
            feedback.attempt(tuning.start, session)
            open_tab("pages/compare.py", tuning.TAB)
        st.page_link(
            "pages/compare.py", label="Is the difference real?", icon=":material/compare_arrows:"
        )
        st.page_link(
            "pages/inspect_model.py",
            label="Inspect and download the model",
            icon=":material/search:",
        )
    about_prior = {"Learned variances": run_details.variances} if run.report.variances else {}
    if run.config.brings_prior:
        about_prior = {"Your prior": partial(own_prior.outcome, session)} | about_prior
    elif run.report.oracle or not about_prior:
        about_prior["Oracle scale k"] = run_details.scale
    *prior_tabs, earlier, repeat = st.tabs([*about_prior, "Latest runs", "Repeat this run"])
    for tab, draw in zip(prior_tabs, about_prior.values(), strict=True):
        with tab:
            draw(run)
    with earlier:
        run_table([each.entry for each in (run, *view.earlier)])
        st.caption("All runs are on the Compare page, under Stored runs.")
    with repeat:
        run_details.repeat(run, dataset)
    text.notices(run.report.notices)
