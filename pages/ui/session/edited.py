"""A tab's data set with the edits to its labels, whichever tab made them."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from maxent_core.data.dataset import Dataset
from maxent_core.store.labels import LabelLog, book_of
from pages.ui.runtime.jobs import Slots
from pages.ui.session.hand import Dealt, InHand, T
from pages.ui.session.history import History
from pages.ui.session.labelling import Labelling
from pages.ui.session.state import Data


class EditedLabels:
    def __init__(self, history: History, jobs: Slots) -> None:
        self._history, self._jobs = history, jobs
        self._labelling: Labelling | None = None
        # The data for which the store was last asked whether there are label edits.
        self._looked_up: Data | None = None

    @property
    def dataset(self) -> Dataset:
        """The data set in use, with the labels given so far."""
        labelling = self.in_use()
        return labelling.labels.dataset if labelling else self._history.state.data.dataset

    def in_use(self) -> Labelling | None:
        """Return the labelling only if there are edits, since gathering all rows takes a while."""
        with self._history.lock:
            if self._looked_up is not (data := self._history.state.data):
                self._labelling = self._labelling_of(data, only_if_edited=True)
                self._looked_up = data
            return self._labelling

    def begin(self) -> Labelling | None:
        """Return None for rows that came without their file, or must stay as a run had them."""
        with self._history.lock:
            self._labelling = self._labelling_of(self._history.state.data)
            return self._labelling

    def dataset_of(self, data: Data) -> Dataset:
        """Return the edited data set of `data`, which is about to be used."""
        with self._history.lock:
            self._labelling, self._looked_up = self._labelling_of(data, only_if_edited=True), data
            return self._labelling.labels.dataset if self._labelling else data.dataset

    def catch_up(self) -> None:
        """Take in the label edits made since, in this tab or another."""
        history = self._history
        with history.lock:
            self._looked_up = None
            if labelling := self.in_use():
                had_too_few = labelling.lacks_labels
                labelling.catch_up()
                if had_too_few and not labelling.lacks_labels:
                    history.edit(settings=history.state.settings.without_awaited_prior())

    def deal_rows(
        self, own: Labelling, in_hand: InHand, choose: Callable[[Collection[str]], Sequence[T]]
    ) -> Dealt[T]:
        """Deal the rows that `choose` gives when it avoids those of the other tabs."""
        space = self._history.space
        with space.dealing_lock:
            # Another tab may have labelled a row, and let go of it, since this page began to run.
            self.catch_up()
            tabs: list[Any] = list(space.tabs.values())
            others = (tab.labels._labelling for tab in tabs if tab.labels is not self)
            held = {row for o in others if o and o.name == own.name for row in o.hand.held}
            return own.hand.deal(own.labels, in_hand, held, choose)

    def _labelling_of(self, data: Data, only_if_edited: bool = False) -> Labelling | None:
        if (draft := data.draft) is None or not data.can_be_labelled:
            return None
        if self._labelling and self._labelling.draft is draft:
            return self._labelling
        database = self._history.space.store.database
        if only_if_edited and book_of(draft.file) not in LabelLog(database).books():
            return None
        return Labelling(draft, database, self._history.name, self._jobs)
