"""How data comes into a tab: it is proposed, read, and used only if it is sound."""

from collections.abc import Callable
from dataclasses import replace

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.dataset import Dataset
from maxent_core.labelling import Practice
from maxent_core.reading.options import DataOptions
from maxent_core.store.bookmarks import Upload
from pages.ui.session.draft import Draft
from pages.ui.session.edited import EditedLabels
from pages.ui.session.history import History
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data, TabState, settings_in


class Intake:
    def __init__(self, history: History, labels: EditedLabels) -> None:
        # Data that is not in use, because it is yet to be read or has a fault.
        self.pending: Data | None = None
        # Whether another tab's change has been taken in, and the user is yet to be told.
        self.has_followed = False
        self._history, self._labels, self._space = history, labels, history.space

    @property
    def _in_use(self) -> Data:
        return self._history.state.data

    @property
    def latest(self) -> Data:
        """The data that is pending, or else in use."""
        return self.pending or self._in_use

    def give(self, file: Upload | str) -> None:
        """Propose a training file or a named set. One that was used before comes as it was left."""
        self.catch_up()
        self.pending = self.as_left(self.accepted(file) if isinstance(file, Upload) else file)

    def as_left(self, file: Upload | str) -> Data:
        """Return a file's or named set's data, with all that was said about it before."""
        data = Data(Draft(file))
        return self.recalled(data.key) or data

    def return_to(self, key: str) -> None:
        """Propose one of `used_before`."""
        if (data := self.recalled(key)) is None:
            raise InputError("That data set was forgotten in another tab. Upload it again.")
        self.pending = data

    def revise(self, revision: Callable[[Draft], Draft]) -> None:
        """Propose a change to the `latest` data."""
        with self._history.lock:
            self.catch_up()
            if (data := self.latest).draft:
                draft = revision(data.draft)
                for file in set(draft.held_out.values()) - set(data.draft.held_out.values()):
                    self.accepted(file)
                self.pending = replace(data, source=draft)

    def settle(self) -> None:
        """Read the pending data, which may take a while, and use it if it is sound."""
        if (data := self.pending) is None or data.fault:
            return
        with self._history.lock:
            if self.pending is not data:
                return  # a later proposal has overtaken it
            self.pending, settings = None, self._history.state.settings
            if not (is_other := data.key != self._in_use.key):
                data = replace(data, attachments=self._in_use.attachments)
            else:
                left = settings_in(self._space.data_sets.listed().get(data.key, {}))
                settings = settings.with_those_of_the_data(left)
            dataset = self._labels.dataset_of(data)
            self._history.edit(data, settings.fitted_to(dataset))
            if is_other:
                self._hand_on_link(dataset)

    def catch_up(self) -> None:
        """Take in the roles, options and files that another tab has given the data in use."""
        with self._history.lock:
            if self.pending or not (stored := self._history.revised_elsewhere()):
                return
            if not (data := Data.from_bookmark(stored)).fault:
                settings = self._history.state.settings.fitted_to(self._labels.dataset_of(data))
                self._history.follow(TabState(data, settings))
                self.has_followed = True

    def discard(self) -> None:
        self.pending = None

    def attach(self, purpose: str, file: Upload | None) -> None:
        """Keep a further file with the data in use, as `data.attachments[purpose]`."""
        with self._history.lock:
            self.catch_up()
            data = self._in_use
            files = {other: own for other, own in data.attachments.items() if other != purpose}
            if file:
                files[purpose] = self.accepted(file)
            self._history.edit(replace(data, attachments=files))

    def go_on_without_labels(self) -> None:
        self.revise(lambda draft: draft.with_options(labels_optional=True))
        self.settle()

    def label_from_scratch(self) -> None:
        """Use data in which no column is the label, with an empty column for the labels."""
        self.revise(Draft.with_empty_labels)
        self.settle()

    def label_new_column(self, name: str) -> None:
        with self._history.lock:
            self.discard()
            self.revise(lambda d: d.with_options(label=None, new_label=name, labels_optional=True))
            if fault := self.pending and self.pending.fault:
                self.discard()
                raise fault
            self.settle()

    def practise(self, practice: Practice) -> None:
        data = Data(Draft(practice.file, DataOptions(labels_optional=True)))
        if data.key != self._in_use.key:
            self.discard()
            self._history.open(data, Settings().fitted_to(data.dataset))

    def used_before(self) -> dict[str, str]:
        """Return the titles of the other data sets by key, the latest first."""
        listed = self._space.data_sets.listed()
        return {key: values["title"] for key, values in listed.items() if key != self._in_use.key}

    def recalled(self, key: str) -> Data | None:
        if key == self._in_use.key:
            return self._in_use
        bookmark = self._space.data_sets.get(key)
        return Data.from_bookmark(bookmark) if bookmark else None

    def accepted(self, file: Upload) -> Upload:
        limits.FILE_BYTES.check(len(file.content), f"The file {quoted(file.name)}")
        self._space.require_disk()
        return file

    def _hand_on_link(self, dataset: Dataset) -> None:
        """A link is opened before its data is uploaded, so its knots and the like wait for that."""
        history = self._history
        if taken := Settings(typed=history.linked).applying_to(dataset):
            history.linked = {n: text for n, text in history.linked.items() if n not in taken}
            history.take_settings(history.state.settings.changed(**taken), "a link")
