"""Dev accuracy and log loss under the σ² slider, to show where to move it."""

from functools import partial
from pathlib import Path

import streamlit as st

from maxent_core.config import Config
from maxent_core.config.choosing import with_choices
from maxent_core.config.resolving import resolve
from maxent_core.config.wording import shown
from maxent_core.experiments.sigma2_path import dev_path
from maxent_core.store.runs import run_key
from maxent_core.training import Progress
from pages.ui.runtime.hosting import SPARE_ADDRESS
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets.chart import component
from pages.ui.widgets.controls import SIGMA2_STOPS, sigma2_stops

_KIND = "σ² path"
# Beyond this, one fit can take longer than all the others together.
_SIGMA2S = [stop for stop in SIGMA2_STOPS if stop <= 1000]
# Past so many training rows × classes, a dozen fits are costly, so it waits to be asked.
_MOST_CELLS_UNASKED = 400_000


def draw(session: Session, config: Config | None) -> None:
    """`config` is None if the settings are bad, or if nothing is to be trained unasked."""
    if config and _has_one_sigma2(session, config) and _is_wanted(session):
        _chart(session, config)
    else:
        session.jobs.drop(_KIND)


def _has_one_sigma2(session: Session, config: Config) -> bool:
    dataset = session.dataset
    is_learned = resolve(config, dataset.roles.values()).learns_variances
    return len(dataset.rows("train")) > 0 and not is_learned


def _is_wanted(session: Session) -> bool:
    dataset = session.dataset
    choice = f"sigma2_path {dataset.fingerprint}"
    cells = len(dataset.rows("train")) * len(set(dataset.labels))
    if cells <= _MOST_CELLS_UNASKED or session.choices.get(choice):
        return True
    st.button(
        "Show dev accuracy along σ²",
        "ask_for_path",
        f"Trains {len(_SIGMA2S)} models in the background.",
        partial(session.choices.update, {choice: True}),
        type="tertiary",
        icon=":material/show_chart:",
    )
    return False


def _chart(session: Session, config: Config) -> None:
    dataset, cache = session.dataset, session.space.cache
    # The settings that moving the slider would give.
    moved = with_choices(config, sigma2=1)

    def work(job: Job[None]) -> None:
        def watch(progress: Progress) -> None:
            # It may pause only where no cache is locked. Others wait for a compilation.
            can_end = job.is_cancelled and progress.stage != "compiling"
            if can_end or progress.stage in ("features", "training"):
                job.checkpoint()

        for point in dev_path(dataset, moved, _SIGMA2S, cache, watch):
            found = {shown(float(point.sigma2)): (point.accuracy, point.log_loss)}
            job.progress = (job.progress or {}) | found

    # The same for every σ², so that it stays while the slider moves.
    job = session.jobs.get(_KIND, run_key(dataset, moved), work, is_spare=True)
    data = {
        "address": f"{SPARE_ADDRESS}/{job.token}",
        "stops": list(map(shown, sigma2_stops(config.sigma2))),
        "chosen": shown(config.sigma2),
        "rows": "dev rows" if len(dataset.rows("dev")) else "training rows set aside",
    }
    script = Path(__file__).with_suffix(".js")
    component("maxent_sigma2_path", script)(key="sigma2_path", data=data, height="content")
