"""The model of the settings on show, for pages that look into it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from maxent_core.training import Fit
from maxent_core.training.deciding import check_threshold
from maxent_core.training.monotone import CONTRADICTED
from pages.ui.session.tab import Session
from pages.ui.widgets import text
from pages.ui.widgets.waiting import result_of


def warn_if_contradicted(notices: Sequence[str]) -> None:
    """Another target class turns "must rise" around, and the column then drops out unseen."""
    for notice in notices:
        if CONTRADICTED in notice:
            text.warning(notice)


def with_fit(draw: Callable[[Session, Fit], None]) -> Callable[[Session], None]:
    def tab(session: Session) -> None:
        dataset, config = session.dataset, session.config()
        # The thresholds change no weight, so moving them must not train again.
        plain = config.without_thresholds()
        job = session.jobs.get(
            "fit", (dataset.fingerprint, plain), lambda job: session.space.fit(dataset, plain, job)
        )
        with st.container():
            fit = result_of(job, "Training")
        if fit:
            warn_if_contradicted(fit.report.notices)
            check_threshold(fit.model.classes, config)
            found = fit.model.config.abstain_below if config.keep else config.abstain_below
            thresholds = {"costs": config.costs, "threshold": config.threshold}
            model = replace(
                fit.model, config=fit.model.config.replace(abstain_below=found, **thresholds)
            )
            draw(session, replace(fit, model=model))

    return tab
