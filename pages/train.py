"""Train: change a setting, and see what it does to the model."""

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from pages.ui.session.current import current_session
from pages.ui.views.compare import tuning
from pages.ui.views.train import folds, live, own_prior, run_details, what_if
from pages.ui.widgets import controls, feedback, text
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import open_tab

session = current_session()
dataset, hidden = session.dataset, controls.hidden(session)
config: Config | None
try:
    config, problem = session.config(), None
except InputError as error:
    config, problem = None, error
if awaited := own_prior.awaits(session):
    config = None
training = session.trainer.follow(dataset, config)

# What needs no result is drawn while the run goes on.
title, corner = st.columns([4, 5], vertical_alignment="center")
with title:
    heading("Train", session, "data" not in hidden, counts_rows=dataset.lacks_labels)
with st.container():
    own_prior.panel(session)
controls.sidebar(session, has_sliders=False)
# Always there, so that the screen keeps its place and is never mounted again.
notes, screen, line = st.container(), st.container(), st.container().empty()
live.await_result(session, training, line)
view = session.trainer.view(dataset, config)

with screen:
    what_if.draw(session, view)
with (
    corner,
    st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"),
):
    live.buttons(session, view, can_start=config is not None)
with notes:
    if awaited:
        text.info(awaited)
        if view.run:
            st.caption("The run below has earlier settings.")
    elif fault := problem or view.error:
        text.error(fault)
        controls.offers(session, fault)
        if view.run or view.active:
            st.caption("The run below has earlier settings.")
    elif view.active and not view.is_current:
        st.caption("The settings have changed since this run began. It goes on with its own.")
    elif view.run and not view.is_current:
        st.caption("The settings have changed since this run. Press Start to train with them.")
    if view.run:
        text.grave_notices(view.run.report.notices)
line.text(live.caption(session, view), width="stretch")

if (run := view.run) and "details" not in hidden:
    run_details.headline(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        if dataset.lacks_labels:  # so there is nothing to tune or to compare on
            if st.button("Label some rows", "to_label", type="primary", icon=":material/label:"):
                st.switch_page("pages/label.py")
        else:
            if st.button(
                "Find the best settings", "tune", type="primary", icon=":material/auto_awesome:"
            ):
                feedback.attempt(tuning.start, session)
                open_tab("pages/compare.py", tuning.TAB)
            st.page_link(
                "pages/compare.py",
                label="Is the difference real?",
                icon=":material/compare_arrows:",
            )
        st.page_link(
            "pages/inspect_model.py",
            label="Inspect and download the model",
            icon=":material/search:",
        )
    folds.draw(session, run)
    run_details.folded(session, run, view.earlier)
    text.notices(run.report.notices)
