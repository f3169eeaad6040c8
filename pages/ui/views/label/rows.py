"""The Label page's main tab: the desk, and beside it what the labels have achieved."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from maxent_core.base.errors import InputError, counted
from maxent_core.labelling import Edit, label_notices, suggestion
from pages.ui.session.current import current_session
from pages.ui.session.labelling import Labelling
from pages.ui.session.tab import Session
from pages.ui.views.label import cards, progress, starting
from pages.ui.views.label.desk import Deal, desk, in_hand
from pages.ui.widgets import text
from pages.ui.widgets.binding import bound, by_id

TAB = "Label rows"
_DESK = "desk_label"
_QUEUES = {"best": "The best rows", "random": "Random rows", "skipped": "Skipped rows"}
_HELP = "The best rows teach the model most. Random rows only measure it, and narrow the interval."
_ALL_DONE = {
    "best": "No row is left to label. Download your file, or go on to Train.",
    "random": "No more rows can be drawn to measure on.",
    "skipped": "No skipped row is left.",
}


def rows_tab(session: Session, labelling: Labelling) -> None:
    if not labelling.pool.is_open.any():
        starting.nothing_to_label(session, labelling)
        return
    left, right = st.columns([3, 2], gap="medium")
    with right:
        achieved = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            progress.downloads(session, labelling)
            beside_downloads = st.container(width="content")
        # Buttons, since a select box would keep the focus and swallow the keys.
        choice = bound("label_queue", labelling.queue, partial(setattr, labelling, "queue"))
        st.segmented_control("Show me", required=True, help=_HELP, **by_id(_QUEUES), **choice)
        starting.start_again(labelling)
    with left:
        _work(achieved, beside_downloads)
    text.notices(label_notices(labelling.labels))


@st.fragment
def _work(achieved: DeltaGenerator, beside_downloads: DeltaGenerator) -> None:
    # A key runs only this. Asking anew also tells a shared server that the visitor is still here.
    session = current_session()
    if (labelling := session.labelling) is None:
        return
    try:
        labelling.learn(session.labelling_config())
        fault = labelling.guide.error or labelling.curve.error
    except InputError as error:
        fault = error
    desk(labelling, _DESK, labelling.queue, _deal(session, labelling))
    with achieved:
        if fault:
            text.error(fault)
            st.caption("You can go on labelling. The settings are on the Train page.")
        else:
            progress.accuracy(labelling)
    with beside_downloads:
        progress.guesses_choice(session, labelling)


def _deal(session: Session, labelling: Labelling) -> Deal:
    queue = labelling.queue
    own = in_hand(labelling, _DESK, queue)
    dealt = session.labels.deal_rows(labelling, own, partial(labelling.next_rows, own))
    labels, guide = labelling.labels, labelling.guide.result

    def brought_back(edit: Edit) -> cards.Card | None:
        if not labelling.pool.is_open[labelling.pool.row(edit.row).place]:
            return None
        return cards.to_label(labelling, suggestion(labels, guide, edit.row), edit.kind == "label")

    given, skipped = len(labels.in_state("label")), len(labels.in_state("skip"))
    counts = [f"{counted(given, 'label')} given", f"{counted(labels.remaining, 'row')} left"]
    empty = _ALL_DONE[queue]
    if skipped:
        counts.insert(1, f"{skipped:,} skipped")
        empty += " Or take another look at the “Skipped rows”." if queue == "best" else ""
    return Deal(
        [cards.to_label(labelling, each) for each in dealt.rows],
        replace(dealt, lost=[*dealt.lost, *filter(labelling.is_answered_elsewhere, own.rows)]),
        cards.history(labelling, brought_back),
        ["skip"],
        " · ".join(counts),
        "Choosing the first rows…" if labelling.is_starting else empty,
        labelling.is_busy,
    )
