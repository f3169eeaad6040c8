"""The lesson on labelling: a race of chosen and random rows, and a way into practice."""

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

# Those that a visitor can label by reading them.
_TITLES = {name: SAMPLES[name].title for name in ("call_routing", "reviews")}


def lesson(session: Session) -> None:
    side, main = st.columns([1, 2], gap="large")
    with side:
        st.markdown(
            "#### Which rows are worth labelling?\n"
            "Two models are given a sample's labels, a few at a time. One gets the rows that the "
            "Label page would choose, and the other gets rows at random.\n\n"
            "**Try it:** run the race. Then label the sample yourself, and see "
            "where it disagrees with you.",
            anchors=False,
        )
        choice = remembered(session, "practice_sample", next(iter(_TITLES)), _TITLES)
        sample = st.selectbox("Sample", **by_id(_TITLES), **choice)
        st.caption(f"{SAMPLES[sample].description} {SAMPLES[sample].credit}.")
        with st.container(horizontal=True):
            raced = ({"raced": sample},)
            st.button("Run the race", "race", None, session.choices.update, raced, type="primary")
            if st.button("Label it yourself", "practise", "Your own data is kept."):
                session.intake.practise(Practice(sample))
                st.switch_page("pages/label.py")
    with main:
        if session.choices.get("raced") == sample:
            _race(session, sample)
        else:
            _curves(())


def _curves(points: Sequence[RacePoint]) -> None:
    figure = race_curves(points)
    if not points:
        figure.update_layout(xaxis_range=[0, 100], yaxis_range=[0, 1])
    chart(figure, "race_curves", "Chosen rows against random ones", len(points))


def _race(session: Session, sample: str) -> None:
    def work(job: Job[Sequence[RacePoint]]) -> Sequence[RacePoint]:
        points: tuple[RacePoint, ...] = ()
        for point in Practice(sample).race(Config(), lambda _: job.checkpoint()):
            job.progress = points = (*points, point)
        return points

    def draw() -> None:
        points = job.progress or ()
        _curves(points)
        if job.error:
            text.error(job.error)
        elif job.is_active:
            st.text(f"⏳ {waiting.status(job, 'Racing')}")
        else:
            st.text(describe_race(points), width="stretch")

    job = session.jobs.get("race", sample, work)
    waiting.poll(job if job.is_active else None, draw)
