"""The desk: one row at a time, answered by a key or a click. It moves on in the browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.labelling import LabelBook
from pages.ui.session.current import current_session
from pages.ui.session.labelling import InHand, Labelling
from pages.ui.views.label import cards
from pages.ui.widgets.labels import worded

_NO_RECEIPTS: dict[str, Any] = {"saved": [], "refused": {}}


@dataclass(frozen=True)
class Deal:
    cards: Sequence[cards.Card]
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
    """While this stays the same, the browser keeps the row that it shows."""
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
            st.session_state.receipts = store_edits(now.book, message["edits"])

    data = vars(deal) | {
        "labels": labelling.name,
        "hand": _hand(labelling, queue),
        "deal": labelling.latest_deal,
        "classes": labelling.classes,
        "receipts": st.session_state.get("receipts", _NO_RECEIPTS),
    }
    _component()(key=key, data=data, height="content", on_message_change=received)


def store_edits(book: LabelBook, edits: Sequence[dict[str, str]]) -> dict[str, Any]:
    """The ids of those that are in the store now, and why the others are not."""
    saved, refused, stored = [], {}, book.tokens
    for edit in edits:
        token, kind = edit["id"], edit["kind"]
        # Edits come again until they are confirmed. Storing them again would make a backlog grow.
        if token in stored:
            saved.append(token)
            continue
        try:
            if kind == "undo":
                book.undo(edit["undoes"], token=token)
            elif kind == "label":
                book.label(edit["row"], edit["label"], token=token)
            else:
                answer = {"skip": book.skip, "keep": book.keep, "drop": book.drop}[kind]
                answer(edit["row"], token=token)
        except InputError as error:
            refused[token] = worded(error)
        else:
            saved.append(token)
    return {"saved": saved, "refused": refused}
