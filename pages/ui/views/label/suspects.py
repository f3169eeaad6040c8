"""The Label page's tab for a second look at the labels that the model doubts."""

from collections.abc import Collection, Sequence

import pandas as pd
import streamlit as st

from maxent_core.base.errors import counted, quoted
from maxent_core.labelling import Edit, Suspect, find_suspects
from pages.ui.session.current import current_session
from pages.ui.session.hand import CARDS_DEALT
from pages.ui.session.labelling import Labelling
from pages.ui.session.tab import Session
from pages.ui.views.label import cards, progress
from pages.ui.views.label.desk import Deal, desk, in_hand
from pages.ui.widgets import text
from pages.ui.widgets.tables import download_rows, show_rows
from pages.ui.widgets.tabs import fold
from pages.ui.widgets.waiting import result_of

_DESK, _QUEUE = "desk_suspects", "suspects"
# A number cell holds no more than 2⁵³.
_MOST_ODDS = 1e15
_HELD_OUT = {"dev": "A dev row", "test": "A test row"}


def suspects_tab(session: Session, labelling: Labelling) -> None:
    if labelling.lacks_labels:
        text.info("Labels can be checked once two classes have some. Label more rows first.")
        return
    labels, config = labelling.labels, session.labelling_config()
    # The list stays while it is worked through. It is made anew when there are new labels.
    asked = labels.remaining, len(labels.in_state("skip")), session.choices.get("suspects_round", 0)
    job = session.jobs.get(
        "label suspects",
        (labelling, config, asked),
        lambda job: find_suspects(labels, config, lambda _: job.checkpoint()),
    )
    with st.container():
        suspects = result_of(job, "Predicting each row with a model that never saw it")
    if suspects is not None:
        _review(session, labelling, suspects)


def _review(session: Session, labelling: Labelling, suspects: Sequence[Suspect]) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _work(suspects)
    with right:
        st.text(
            "For each of these rows, a model that never saw it prefers another class. The first "
            "are the likeliest to be mislabelled; further on, most are merely hard. Keep the "
            "label, pick another class, or drop the row.",
            width="stretch",
        )
        if held_out := sum(suspect.row.split != "train" for suspect in suspects):
            text.info(
                f"The list has {counted(held_out, 'dev or test row')}. Changing those changes the "
                "yardstick: accuracies from before and after can't be compared."
            )
        if st.button("Look again", "look_again", "With the labels as they are now."):
            session.choices["suspects_round"] = session.choices.get("suspects_round", 0) + 1
            st.rerun()
        with st.container(horizontal=True):
            progress.downloads(session, labelling, offers_guesses=False)
    if suspects:
        fold(session, "suspects", "All of them, as a list", lambda: _listed(labelling, suspects))


def _listed(labelling: Labelling, suspects: Sequence[Suspect]) -> None:
    name, has_files = labelling.labels.names.name, len(labelling.pool.files) > 1
    verdicts = pd.DataFrame(
        ({"file": s.row.file} if has_files else {})
        | {"label": name(s.label), "suggested": name(s.suggested), "odds": min(s.odds, _MOST_ODDS)}
        for s in suspects
    )
    inputs = pd.DataFrame([s.row.cells for s in suspects], columns=list(labelling.pool.inputs))
    table = verdicts.join(inputs.rename(columns={own: f"{own} (column)" for own in verdicts}))
    table = table.set_axis([s.row.number for s in suspects])
    odds = st.column_config.NumberColumn(
        format="%.3g", help="How many times likelier the suggested class is."
    )
    show_rows(table, 400, column_config={"odds": odds})
    download_rows(table, "suspect-rows.csv", "download_suspects")


@st.fragment
def _work(suspects: Sequence[Suspect]) -> None:
    session = current_session()
    if labelling := session.labelling:
        desk(labelling, _DESK, _QUEUE, _deal(session, labelling, suspects))


def _deal(session: Session, labelling: Labelling, suspects: Sequence[Suspect]) -> Deal:
    def waiting(avoid: Collection[str] = ()) -> list[Suspect]:
        return [s for s in suspects if not (s.is_settled(labelling.labels) or s.row.key in avoid)]

    own, by_key = in_hand(labelling, _DESK, _QUEUE), {each.row.key: each for each in suspects}
    dealt = session.labels.deal_rows(labelling, own, lambda avoid: waiting(avoid)[:CARDS_DEALT])

    def brought_back(edit: Edit) -> cards.Card | None:
        return _card(labelling, by_key[edit.row]) if edit.row in by_key else None

    return Deal(
        [_card(labelling, suspect) for suspect in dealt.rows],
        dealt,
        cards.history(labelling, brought_back),
        ["keep", "drop"],
        f"{len(waiting()):,} of {counted(len(suspects), 'suspect label')} left",
        "Every suspect label has had its second look." if suspects else "No label looks wrong.",
    )


def _card(labelling: Labelling, suspect: Suspect) -> cards.Card:
    label, suggested = map(labelling.labels.names.name, (suspect.label, suspect.suggested))
    times = f"{suspect.odds:,.1f}" if suspect.odds < 10 else f"{suspect.odds:,.0f}"
    times = times if suspect.odds < 10_000 else "over 10,000"
    note = f"The model finds {quoted(suggested)} {times} times as likely."
    if kind := _HELD_OUT.get(suspect.row.split):
        note += f" {kind}: changing it changes the yardstick."
    guesses = [
        {"name": suggested, "reasons": ["the model's choice"]},
        {"name": label, "reasons": ["its label now"]},
    ]
    return cards.card(labelling, suspect.row, note) | {"label": label, "guesses": guesses}
