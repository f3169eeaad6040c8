"""Rows, classes and edits in the form that the desk shows."""

from collections.abc import Callable, Sequence
from typing import Any

from maxent_core.base.errors import quoted
from maxent_core.labelling import Edit, Guess, Row, Suggestion, describe_edit
from pages.ui.session.labelling import Labelling

Card = dict[str, Any]
# Enough for a quick run of undos before the server has answered the first.
_HISTORY_SENT = 8
_GIST_LETTERS = 120
_LONGEST_TEXT = 20_000
_MOST_VALUES = 200
_OUTCOMES = {"skip": "skipped", "keep": "kept", "drop": "dropped"}


def card(labelling: Labelling, row: Row, note: str, guesses: Sequence[Guess] = ()) -> Card:
    """Ignored columns stay out of sight: the model can't learn what only they would tell."""
    pool = labelling.pool
    cells = {name: row.cells.get(name, "") for name in pool.inputs}
    texts = [(name, _cut(cells.pop(name))) for name in pool.base.columns("text")]
    values = [(name, _cut(value)) for name, value in cells.items()]
    if (hidden := len(values) - _MOST_VALUES) > 0:
        values[_MOST_VALUES:] = [("…", f"and {hidden:,} more")]
    gist = row.text.strip() or ", ".join(f"{name} {value}" for name, value in values[:12])
    answer = labelling.labels.answers.get(row.place)
    return {
        "row": row.key,
        # The answer that the row has now, which one to this card may replace.
        "seen": answer.token if answer else "",
        "title": f"Row {row.number}" + (f" of {row.file}" if len(pool.files) > 1 else ""),
        "note": note,
        "texts": texts,
        "values": values,
        "gist": gist[:_GIST_LETTERS],
        "guesses": [
            {"name": guess.label, "chance": guess.probability, "reasons": guess.words}
            for guess in guesses
        ],
    }


def _cut(text: str) -> str:
    rest = len(text) - _LONGEST_TEXT
    return f"{text[:_LONGEST_TEXT]}… [and {rest:,} more characters]" if rest > 0 else text


def to_label(labelling: Labelling, suggested: Suggestion, was_learned: bool = False) -> Card:
    """The model must not sway the label of a measuring row, or of one that it has learned."""
    note, guesses = suggested.reason or "Label it again.", suggested.likeliest
    if not (suggested.is_random or was_learned):
        return card(labelling, suggested.row, note, guesses)
    note += " Chances are hidden, so as not to sway you." if guesses else ""
    unranked = [{"name": guess.label} for guess in guesses]
    return card(labelling, suggested.row, note) | {"guesses": unranked}


def history(labelling: Labelling, card_of: Callable[[Edit], Card | None]) -> list[dict[str, Any]]:
    """`card_of` gives the card that comes back when an edit is undone."""
    return [
        _entry(labelling, edit) | {"id": edit.token, "card": card_of(edit) if edit.row else None}
        for edit in labelling.latest_edits(_HISTORY_SENT)
    ]


def _entry(labelling: Labelling, edit: Edit) -> dict[str, Any]:
    labels, practice = labelling.labels, labelling.practice
    if not edit.row:
        return {"gist": describe_edit(labels, edit), "outcome": ""}
    row, label = (
        labelling.pool.row(edit.row),
        edit.label and labels.names.name(labels.names.of_edits[edit.token]),
    )
    entry = {"gist": card(labelling, row, "")["gist"], "outcome": _OUTCOMES.get(edit.kind, label)}
    if practice and label and (answer := labels.names.name(practice.answer(row))) != label:
        entry["remark"] = f"the sample says {quoted(answer)}"
    return entry
