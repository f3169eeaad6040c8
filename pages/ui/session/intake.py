"""How data comes into a tab: it is proposed, read, and used only if it is sound."""

from collections.abc import Callable
from dataclasses import replace

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.labelling import Practice
from maxent_core.reading.options import DataOptions
from maxent_core.store.bookmarks import Upload
from pages.ui.session.draft import Draft
from pages.ui.session.edited import EditedLabels
from pages.ui.session.history import History
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data, settings_in


class Intake:
    def __init__(self, history: History, labels: EditedLabels) -> None:
        # Data that is not in use, because it is yet to be read or has a fault.
        self.pending: Data | None = None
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
        data = Data(Draft(_within_limit(file) if isinstance(file, Upload) else file))
        self.pending = self._recalled(data.key) or data

    def return_to(self, key: str) -> None:
        """Propose one of `used_before`."""
        if (data := self._recalled(key)) is None:
            raise InputError("That data set was forgotten in another tab. Upload it again.")
        self.pending = data

    def revise(self, revision: Callable[[Draft], Draft]) -> None:
        """Propose a change to the `latest` data."""
        with self._history.lock:
            if (data := self.latest).draft:
                draft = revision(data.draft)
                for file in draft.held_out.values():
                    _within_limit(file)
                self.pending = replace(data, source=draft)

    def settle(self) -> None:
        """Read the pending data, which may take a while, and use it if it is sound."""
        if (data := self.pending) is None or data.fault:
            return
        with self._history.lock:
            if self.pending is not data:
                return  # a later proposal has overtaken it
            self.pending, settings = None, self._history.state.settings
            if data.key == self._in_use.key:
                data = replace(data, attachments=self._in_use.attachments)
            else:
                left = settings_in(self._space.data_sets.listed().get(data.key, {}))
                settings = settings.with_those_of_the_data(left)
            self._history.edit(data, settings.fitted_to(self._labels.dataset_of(data)))

    def discard(self) -> None:
        self.pending = None

    def attach(self, purpose: str, file: Upload | None) -> None:
        """Keep a further file with the data in use, as `data.attachments[purpose]`."""
        with self._history.lock:
            data = self._in_use
            files = {other: own for other, own in data.attachments.items() if other != purpose}
            if file:
                files[purpose] = _within_limit(file)
            self._history.edit(replace(data, attachments=files))

    def go_on_without_labels(self) -> None:
        self.revise(lambda draft: draft.with_options(labels_optional=True))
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

    def _recalled(self, key: str) -> Data | None:
        if key == self._in_use.key:
            return self._in_use
        bookmark = self._space.data_sets.get(key)
        return Data.from_bookmark(bookmark) if bookmark else None


def _within_limit(file: Upload) -> Upload:
    limits.FILE_BYTES.check(len(file.content), f"The file {quoted(file.name)}")
    return file
