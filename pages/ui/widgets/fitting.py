"""The model of the settings on show, for pages that look into it."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from maxent_core.training import Fit
from pages.ui.session.tab import Session
from pages.ui.widgets.waiting import result_of


def with_fit(draw: Callable[[Session, Fit], None]) -> Callable[[Session], None]:
    def tab(session: Session) -> None:
        dataset, config = session.dataset, session.config()
        # The threshold changes no weight, so moving it must not train again.
        plain = config.replace(abstain_below=0)
        job = session.jobs.get(
            "fit", (dataset.fingerprint, plain), lambda job: session.space.fit(dataset, plain, job)
        )
        with st.container():
            fit = result_of(job, "Training")
        if fit:
            model = replace(
                fit.model, config=fit.model.config.replace(abstain_below=config.abstain_below)
            )
            draw(session, replace(fit, model=model))

    return tab
