"""The desk: one row at a time, answered by a key or a click. It moves on in the browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.labelling import AnsweredElsewhereError
from pages.ui.session.current import current_session
from pages.ui.session.hand import HELD_MINUTES, Dealt, InHand
from pages.ui.session.labelling import Labelling
from pages.ui.views.label import cards
from pages.ui.widgets.labels import worded

_NO_RECEIPTS: dict[str, Any] = {"saved": [], "refused": {}, "clashes": {}}
_HELD_UP = (
    "The rows that are left are open in another tab. Answer them there. If that tab lies idle or "
    f"is closed, they come here within {HELD_MINUTES} minutes."
)


@dataclass(frozen=True)
class Deal:
    cards: Sequence[cards.Card]
    dealt: Dealt[Any]
    history: Sequence[dict[str, Any]]
    # Beside a class and undo: some of "skip", "keep" and "drop".
    actions: Sequence[str]
    counts: str
    # What is shown when the cards have run out.
    empty: str
    # Whether the browser should ask again soon.
    is_busy: bool = False


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    def read(name: str) -> str:
        return Path(__file__).with_name(name).read_text(encoding="utf-8")

    script = "\n".join(map(read, ("outbox.js", "hand.js", "desk.js")))
    return st.components.v2.component(
        "maxent_desk", html=read("desk.html"), css=read("desk.css"), js=script
    )


def _hand(labelling: Labelling, queue: str) -> str:
    """Name the hand. While the name stays the same, the browser keeps the row that it shows."""
    return f"{labelling.name} {labelling.pool.base.fingerprint} {len(labelling.pool)} {queue}"


def in_hand(labelling: Labelling, key: str, queue: str) -> InHand:
    message = st.session_state.get(key, {}).get("message") or {}
    is_ours = message.get("hand") == _hand(labelling, queue)
    return InHand(message["rows"], message["deal"]) if is_ours else InHand()


def desk(labelling: Labelling, key: str, queue: str, deal: Deal) -> None:
    def received() -> None:
        message, now = st.session_state[key].get("message"), current_session().labelling
        # Edits for other data stay in the browser until that data is on show again.
        if message and now and message["labels"] == now.name:
            st.session_state.receipts = store_edits(now, message["edits"])

    classes, names = labelling.classes, labelling.labels.names
    data = {name: value for name, value in vars(deal).items() if name != "dealt"} | {
        "empty": _HELD_UP if deal.dealt.is_held_up else deal.empty,
        "is_held_up": deal.dealt.is_held_up,
        "lost": deal.dealt.lost,
        "labels": labelling.name,
        "hand": _hand(labelling, queue),
        "deal": labelling.hand.latest_deal,
        "classes": classes,
        "identities": [*map(names.identity, classes)],
        "receipts": st.session_state.get("receipts", _NO_RECEIPTS),
    }
    _component()(key=key, data=data, height="content", on_message_change=received)


def store_edits(labelling: Labelling, edits: Sequence[dict[str, str]]) -> dict[str, Any]:
    """Return the ids of the edits that are in the store now, and why the others are not."""
    saved, refused, clashes, stored = [], {}, {}, labelling.book.tokens
    for edit in edits:
        try:
            # Edits come again until they are confirmed. Storing them again would grow a backlog.
            if edit["id"] not in stored:
                _store(labelling, edit)
        except AnsweredElsewhereError as error:
            clashes[edit["id"]] = {"text": error.message, "seen": error.edit.token}
        except InputError as error:
            refused[edit["id"]] = worded(error)
        else:
            saved.append(edit["id"])
    return {"saved": saved, "refused": refused, "clashes": clashes}


def _store(labelling: Labelling, edit: dict[str, str]) -> None:
    book, token, seen = labelling.book, edit["id"], edit.get("seen", "")
    match edit["kind"]:
        case "undo":
            for undone in book.labels().history:
                if undone.token == edit["undoes"] and undone.row:
                    labelling.hand.take_back(undone.row)
            book.undo(edit["undoes"], token=token)
        case "label":
            book.label(edit["row"], edit["label"], token, identity=edit.get("identity"), seen=seen)
        case "drop":
            book.drop(edit["row"], token, seen=seen)
        case kind:
            {"skip": book.skip, "keep": book.keep}[kind](edit["row"], token)
