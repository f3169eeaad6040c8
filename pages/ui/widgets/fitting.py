"""The model of the settings on show, for pages that look into it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from maxent_core.base.errors import InputError, counted
from maxent_core.config.choosing import without_thresholds
from maxent_core.model.decision import DecisionRule
from maxent_core.training import Fit, Report
from pages.ui.session.tab import Session
from pages.ui.widgets import text
from pages.ui.widgets.waiting import result_of


def note_if_stopped(session: Session) -> None:
    with st.container(), suppress(InputError):
        if (config := session.model_config()) != session.config():
            passes = counted(config.max_passes, "pass", "passes")
            st.caption(
                f"This is the model that you stopped after {passes}. To train it fully, press "
                "Start on the Train page."
            )


def has_no_judges(report: Report) -> bool:
    """Say whether an earlier model has seen all the held-out rows, so that there is no figure."""
    is_seen = any(notice.code == "all-rows-seen" for notice in report.notices)
    return is_seen and report.headline_split == "train"


def with_fit(draw: Callable[[Session, Fit], None]) -> Callable[[Session], None]:
    def tab(session: Session) -> None:
        dataset, config = session.dataset, session.model_config()
        # Moving a threshold must not train again, unless it is to be found or pins must clear it.
        plain = config if config.keep or config.pinned else without_thresholds(config)
        job = session.jobs.get(
            "fit", (dataset.fingerprint, plain), lambda job: session.space.fit(dataset, plain, job)
        )
        with st.container():
            fit = result_of(job, "Training")
        if fit:
            text.grave_notices(fit.report.notices)
            DecisionRule.of(fit.model.classes, config)
            found = fit.model.config.abstain_below if config.keep else config.abstain_below
            thresholds = {"costs": config.costs, "threshold": config.threshold}
            model = replace(
                fit.model, config=fit.model.config.replace(abstain_below=found, **thresholds)
            )
            draw(session, replace(fit, model=model))

    return tab
