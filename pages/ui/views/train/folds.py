"""A cross-validated figure, for data whose test rows are too few to say much."""

import streamlit as st

from maxent_core.base.errors import InputError, counted
from maxent_core.experiments.all_rows import Folds, cross_validate
from maxent_core.store.runs import Run
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import bound
from pages.ui.widgets.waiting import result_of

_FOLDS = 5
# On fewer test rows, the interval of an accuracy of 90% is over 12 points wide.
_FEW_TEST_ROWS = 100
# More rows than this take a while, so then it waits to be asked.
_MOST_ROWS_UNASKED = 1000


def draw(session: Session, run: Run) -> None:
    dataset = session.dataset
    test_rows = len(dataset.rows("test"))
    is_small = test_rows < _FEW_TEST_ROWS and 2 * _FOLDS <= len(dataset) <= _MOST_ROWS_UNASKED
    # Rows that were picked for being hard would make a steadier figure, and a wrong one.
    is_small = is_small and not dataset.chosen
    choice = f"cross_validate {dataset.fingerprint}"
    is_on = session.choices.get(choice, is_small)

    def work(job: Job[Folds]) -> Folds:
        return cross_validate(dataset, run.config, _FOLDS, watch=lambda _: job.checkpoint())

    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = bound("cross_validate", is_on, lambda on: session.choices.update({choice: on}))
        st.toggle(
            "Cross-validate",
            help=(
                "Cut the rows into five parts, and predict each with a model trained on the other "
                "four."
            ),
            **chosen,
        )
        if not is_on:
            return
        job = session.jobs.get("folds", (dataset.fingerprint, run.config), work)
        try:
            with st.container():
                if folds := result_of(job, "Cross-validating", 0.1):
                    why = (
                        f"With {counted(test_rows, 'test row')}, the accuracy depends much on "
                        "luck. "
                    )
                    st.text(
                        f"{why if is_small and test_rows else ''}{folds.describe()}",
                        width="stretch",
                    )
        except InputError as error:
            st.text(f"No cross-validated figure. {error.message}", width="stretch")
