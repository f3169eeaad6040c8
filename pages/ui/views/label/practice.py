"""The Label page's tab for a sample with hidden labels, and the race of chosen and random rows."""

from collections.abc import Sequence

import streamlit as st

from maxent_core.config import Config
from maxent_core.data.samples import SAMPLES
from maxent_core.labelling import Practice, RacePoint, describe_race
from maxent_core.plots.labelling import race_curves
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.widgets import text, waiting
from pages.ui.widgets.binding import by_id, remembered
from pages.ui.widgets.chart import chart
from pages.ui.widgets.feedback import attempt

FIRST_SAMPLE = "call_routing"
# Those that a visitor can label by reading them.
_TITLES = {name: SAMPLES[name].title for name in (FIRST_SAMPLE, "reviews")}


def start_button(session: Session, sample: str) -> None:
    def start() -> None:
        attempt(session.intake.practise, Practice(sample))
        st.session_state.label_tab = "Label rows"

    st.button("Start practising", "practise", on_click=start, type="primary")


def practice_tab(session: Session) -> None:
    side, main = st.columns([2, 3], gap="large")
    with side:
        choice = remembered(session, "practice_sample", FIRST_SAMPLE, _TITLES)
        sample = st.selectbox("Sample", **by_id(_TITLES), **choice)
        st.caption(f"{SAMPLES[sample].description} {SAMPLES[sample].credit}.")
        st.markdown(
            "**Label it yourself**  \nThe labels are hidden. You give them, see where the sample "
            "disagrees, and watch the accuracy grow. Your own data is kept."
        )
        with st.container(horizontal=True):
            start_button(session, sample)
            _start_again(session, sample)
        st.markdown(
            "**Or watch a race**  \nTwo models are given the sample's own labels: one for the rows "
            "that this page would choose, and one for rows at random."
        )
        st.button(
            "Run the race", "race", on_click=session.choices.update, args=({"raced": sample},)
        )
    with main:
        if session.choices.get("raced") == sample:
            _race(session, sample)


def _start_again(session: Session, sample: str) -> None:
    labelling = session.labelling
    is_open = labelling and labelling.practice and labelling.practice.sample == sample
    if labelling and is_open and labelling.labels.history:
        with st.popover("Start again"):
            st.text("This deletes the labels that you gave this sample.")
            st.button("Delete them", "clear_practice", on_click=attempt, args=(labelling.clear,))


def _race(session: Session, sample: str) -> None:
    def work(job: Job[Sequence[RacePoint]]) -> Sequence[RacePoint]:
        points: tuple[RacePoint, ...] = ()
        for point in Practice(sample).race(Config(), lambda _: job.checkpoint()):
            job.progress = points = (*points, point)
        return points

    def draw() -> None:
        points = job.progress or ()
        chart(race_curves(points), "race_curves", "Chosen rows against random ones", len(points))
        if job.error:
            text.error(job.error)
        elif job.is_active:
            st.text(f"⏳ {waiting.status(job, 'Racing')}")
        else:
            st.text(describe_race(points), width="stretch")

    job = session.jobs.get("race", sample, work)
    waiting.poll(job if job.is_active else None, draw)
