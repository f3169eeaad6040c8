"""The model of the settings on show, for pages that look into it."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from maxent_core.training import Fit
from pages.ui.runtime.workspace import Workspace
from pages.ui.session import settings
from pages.ui.widgets.waiting import result_of


def with_fit(draw: Callable[[Workspace, Fit], None]) -> Callable[[Workspace], None]:
    def tab(space: Workspace) -> None:
        dataset, config = space.dataset, settings.config()
        # The threshold changes no weight, so moving it must not train again.
        plain = config.replace(abstain_below=0)
        job = space.job(
            "fit", (dataset.fingerprint, plain), lambda job: space.fit(dataset, plain, job)
        )
        with st.container():
            fit = result_of(job, "Training")
        if fit:
            draw(space, replace(fit, model=replace(fit.model, config=config)))

    return tab
