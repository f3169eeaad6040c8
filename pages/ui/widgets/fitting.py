"""The model of the settings on show, for pages that look into it."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from maxent_core.config.choosing import without_thresholds
from maxent_core.model.decision import DecisionRule
from maxent_core.training import Fit
from pages.ui.session.tab import Session
from pages.ui.widgets import text
from pages.ui.widgets.waiting import result_of


def with_fit(draw: Callable[[Session, Fit], None]) -> Callable[[Session], None]:
    def tab(session: Session) -> None:
        dataset, config = session.dataset, session.config()
        # The thresholds change no weight, so moving them must not train again.
        plain = without_thresholds(config)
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
