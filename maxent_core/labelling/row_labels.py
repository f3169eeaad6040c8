"""Each row's label as it stands: that of its file, with the edits played over it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from maxent_core.base.arrays import Ints, Mask, Objects
from maxent_core.data.label_matching import spelt_as
from maxent_core.labelling.class_names import ClassNames
from maxent_core.labelling.pool import Pool, Row
from maxent_core.store.labels import ROW_EDITS, Edit


class RowLabels:
    """One state of the labels, which never changes. Its arrays have an entry for each place."""

    def __init__(self, pool: Pool, edits: Sequence[Edit] = (), book: str = "") -> None:
        self.pool, self.book = pool, book
        self.version: Hashable = (book, len(edits), edits[-1].token if edits else "")
        self.names = ClassNames(pool.classes)
        # Each row's class, or "".
        self.identities: Objects = pool.labels.copy()
        self.split: Objects = pool.split.copy()
        # By place, in the order of their latest edit: label, skip, keep or drop.
        self.states: dict[int, str] = {}
        # By place, the latest edit that labelled or dropped the row.
        self.answers: dict[int, Edit] = {}
        # The edits in force, the oldest first.
        self.history: list[Edit] = []
        # By label column, how many answers are for rows or columns that are not in use now.
        self.strays: Counter[str] = Counter()
        undone = {edit.target for edit in edits if edit.kind == "undo"}
        # By time, so that imported edits fall into place.
        for edit in sorted(edits, key=lambda edit: edit.created):
            if edit.kind != "undo" and edit.token not in undone:
                self._play(edit)
        # Each row's label, or "".
        self.current: Objects = self.identities.copy()
        for identity in self.names.used:
            if (name := self.names.name(identity)) != identity:
                self.current[self.identities == identity] = name

    def _play(self, edit: Edit) -> None:
        place = self.pool.place(edit.row) if edit.kind in ROW_EDITS else -1
        if edit.column != self.pool.label_column or place is None:
            self.strays[edit.column] += edit.kind in ("label", "drop")
            return
        self.history.append(edit)
        identity = self.names.play(edit) if edit.label else ""
        if edit.kind in ROW_EDITS:
            self._edit_row(place, edit, identity)

    def _edit_row(self, place: int, edit: Edit, identity: str) -> None:
        state = self.states.get(place)
        # Another tab may have been first, and a skip or a keep must not outweigh its work.
        if edit.kind == "skip" and (self.identities[place] or state == "drop"):
            return
        if edit.kind == "keep" and (state or not self.identities[place]):
            return
        self.states.pop(place, None)
        self.states[place] = edit.kind
        if edit.kind in ("label", "drop"):
            self.identities[place], self.answers[place] = identity, edit
        # Were the reserve drawn otherwise now, a chosen row would pass for a random one.
        if self.pool.is_open[place] and not self.pool.is_fixed[place] and edit.split:
            self.split[place] = edit.split

    def row_at(self, place: int) -> Row:
        return self.pool.row_at(place, self.split[place])

    def in_state(self, *states: str) -> Ints:
        """Return the places of the rows in these states, in the order of the edits."""
        return np.array([place for place, own in self.states.items() if own in states], int)

    @cached_property
    def vouched_for(self) -> set[int]:
        """The places of the rows whose label has had a second look."""
        pool = self.pool
        looks = Counter(pool.place(e.row) for e in self.history if e.kind in ("label", "keep"))
        return {p for p, n in looks.items() if p is not None and n + bool(pool.labels[p]) > 1}

    @cached_property
    def is_labelled(self) -> Mask:
        """The rows that have a class. The off-topic label is none."""
        has_label = self.current != ""
        if (named := self.pool.options.off_topic_label) is None:
            return has_label
        return has_label & (self.current != spelt_as([named], set(self.current) - {""})[named])

    @cached_property
    def is_waiting(self) -> Mask:
        """The blank rows that have been neither answered nor skipped."""
        waiting = self.pool.is_open.copy()
        waiting[[*self.states]] = False
        return waiting

    @property
    def remaining(self) -> int:
        return int(self.is_waiting.sum())

    @cached_property
    def training_places(self) -> Ints:
        """The file's training rows in a random order, and then the others as they were labelled."""
        pool, given = self.pool, self.in_state("label")
        own = pool.shuffled[pool.labels[pool.shuffled] != ""]
        places = np.concatenate([own, given[pool.is_open[given]]])
        return places[self.is_labelled[places] & (self.split[places] == "train")]
