"""What one browser tab shows and uses. Pages draw from it and change it, and keep nothing else."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset
from maxent_core.labelling import Practice, Suggestion
from maxent_core.reading.options import DataOptions
from maxent_core.store.bookmarks import Upload
from maxent_core.store.labels import LabelLog, book_of
from maxent_core.store.runs import Run, pool_key, run_key
from pages.ui.runtime.jobs import Job, Slots
from pages.ui.runtime.workspace import Workspace
from pages.ui.session.draft import Draft
from pages.ui.session.labelling import InHand, Labelling
from pages.ui.session.place import Data, Place, settings_in
from pages.ui.session.settings import Settings
from pages.ui.session.trainer import Trainer


class Session:
    """Every change is stored at once: as this tab's place, and with the data set that it is for."""

    def __init__(self, name: str, space: Workspace, place: Place) -> None:
        self.name, self.space = name, space
        # The connection that shows it.
        self.holder = ""
        # Data that is not in use, because it is yet to be read or has a fault.
        self.pending: Data | None = None
        # Where the user was before a lesson, a stored run or a link replaced it.
        self.way_back: Place | None = None
        # What is chosen on the pages, such as the grid on show. It changes no model.
        self.choices: dict[str, Any] = {}
        self.trainer = Trainer(space)
        self.jobs = Slots(space.queue)
        self._place = place
        self._labelling: Labelling | None = None
        # The data for which the store was last asked whether there are label edits.
        self._looked_up: Data | None = None
        # Whether this tab has changed the data in use, or a setting that stays with it.
        self._has_edited = False
        # Whether the place was opened, and nothing has been changed since.
        self._is_as_opened = False
        self._lock = threading.RLock()

    @property
    def place(self) -> Place:
        return self._place

    @property
    def data(self) -> Data:
        return self._place.data

    @property
    def dataset(self) -> Dataset:
        """With the labels given so far."""
        labelling = self._labelling_in_use()
        return labelling.labels.dataset if labelling else self.data.dataset

    @property
    def settings(self) -> Settings:
        return self._place.settings

    def config(self) -> Config:
        """Raises InputError if what is typed can't be used, or there is nothing to learn from."""
        if self.settings.awaits_prior and self.dataset.lacks_labels:
            prior = "keywords" if self.dataset.columns("text") else "an earlier model"
            raise InputError(
                "There is no model yet: that takes labelled rows of two classes. Label some on "
                f"the Label page, or give {prior} on the Train page."
            )
        config = self.space.store.with_files(self.settings.config())
        labelling = self._labelling_in_use()
        return labelling.labels.settings(config) if labelling else config

    # Settings

    def change(self, **values: Any) -> None:
        with self._lock:
            self._edit(Place(self.data, self.settings.chosen(**values)))

    def choose_prior(self, **uses: str) -> None:
        """`uses` are the start and the prior mean."""
        with self._lock:
            self._edit(Place(self.data, self.settings.with_prior(**uses)))

    def bring(self, name: str, file: GivenFile | None) -> None:
        """Give a setting its file. The settings hold only a reference, and the store the file."""
        if file:
            self.space.store.add_file(file)
        self.change(**{name: file})

    def choose_preset(self, preset: str) -> None:
        with self._lock:
            self._edit(Place(self.data, self.settings.with_preset(preset)))

    # Data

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
        """Propose a change to the data that is pending, or else in use."""
        with self._lock:
            data = self.pending or self.data
            if data.draft:
                draft = revision(data.draft)
                for file in draft.held_out.values():
                    _within_limit(file)
                self.pending = replace(data, source=draft)

    def settle(self) -> None:
        """Read the pending data, which may take a while, and use it if it is sound."""
        if (data := self.pending) is None or data.fault:
            return
        with self._lock:
            if self.pending is not data:
                return  # a later proposal has overtaken it
            self.pending, settings = None, self.settings
            if data.key == self.data.key:
                data = replace(data, attachments=self.data.attachments)
            else:
                left = settings_in(self.space.data_sets.listed().get(data.key, {}))
                settings = settings.with_those_of_the_data(left)
            labelling = self._labelling_of(data, only_if_edited=True)
            dataset = labelling.labels.dataset if labelling else data.dataset
            self._edit(Place(data, settings.fitted_to(dataset)))
            self._labelling = labelling

    def discard(self) -> None:
        self.pending = None

    def attach(self, purpose: str, file: Upload | None) -> None:
        """Keep a further file with the data in use, as `data.attachments[purpose]`."""
        with self._lock:
            files = {other: own for other, own in self.data.attachments.items() if other != purpose}
            if file:
                files[purpose] = _within_limit(file)
            self._edit(Place(replace(self.data, attachments=files), self.settings))

    def used_before(self) -> dict[str, str]:
        """The titles of the other data sets by key, the latest first."""
        listed = self.space.data_sets.listed()
        return {key: values["title"] for key, values in listed.items() if key != self.data.key}

    def forget(self, key: str) -> None:
        """Delete the files of one of `used_before`. Its runs stay."""
        tabs = self.space.tab_places
        tabs.remove(*(name for name, values in tabs.listed().items() if values["key"] == key))
        self.space.data_sets.remove(key)
        self.space.store.drop_models_without_runs()

    def _recalled(self, key: str) -> Data | None:
        if key == self.data.key:
            return self.data
        bookmark = self.space.data_sets.get(key)
        return Data.from_bookmark(bookmark) if bookmark else None

    # Labels

    @property
    def labelling(self) -> Labelling | None:
        """None for rows that came without their file, or must stay as a run had them."""
        with self._lock:
            self._labelling = self._labelling_of(self.data)
            return self._labelling

    def catch_up(self) -> None:
        """Take in the label edits made since, in this tab or another."""
        with self._lock:
            self._looked_up = None
            if labelling := self._labelling_in_use():
                had_too_few = labelling.lacks_labels
                labelling.catch_up()
                if had_too_few and not labelling.lacks_labels:
                    self._edit(Place(self.data, self.settings.without_awaited_prior()))

    def labelling_config(self) -> Config:
        """Labelling can begin with no prior, so it does not wait for one."""
        return self.space.store.with_files(self.settings.without_awaited_prior().config())

    def go_on_without_labels(self) -> None:
        self.revise(lambda draft: draft.with_options(labels_optional=True))
        self.settle()

    def label_new_column(self, name: str) -> None:
        with self._lock:
            self.discard()
            self.revise(lambda d: d.with_options(label=None, new_label=name, labels_optional=True))
            if fault := self.pending and self.pending.fault:
                self.discard()
                raise fault
            self.settle()

    def practise(self, practice: Practice) -> None:
        data = Data(Draft(practice.file, DataOptions(labels_optional=True)))
        if data.key != self.data.key:
            self.discard()
            self.open(data, Settings().fitted_to(data.dataset))

    def deal_rows(self, own: Labelling, in_hand: InHand) -> Sequence[Suggestion]:
        """Rows to label that no other tab has."""
        with self.space.dealing_lock:
            # Another tab may have labelled a row, and let go of it, since this page began to run.
            self.catch_up()
            tabs = cast(list[Session], list(self.space.tabs.values()))
            others = (tab._labelling for tab in tabs if tab is not self)
            held = {row for o in others if o and o.name == own.name for row in o.held}
            return own.deal(in_hand, held)

    def has_other_labels(self, run: Run) -> bool:
        """Whether the run was on the file in use, and labels were edited in between."""
        now = self.dataset
        if run.data == now.fingerprint or run.data_name != now.name:
            return False
        then = self.dataset_of(run)
        is_same = then.edited == now.edited and list(then.labels) == list(now.labels)
        return bool(then.edited or now.edited) and not is_same

    def _labelling_in_use(self) -> Labelling | None:
        """Gathering all of a file's rows takes a while, so it waits until there are edits."""
        with self._lock:
            if self._looked_up is not self.data:
                self._labelling = self._labelling_of(self.data, only_if_edited=True)
                self._looked_up = self.data
            return self._labelling

    def _labelling_of(self, data: Data, only_if_edited: bool = False) -> Labelling | None:
        if (draft := data.draft) is None or not data.can_be_labelled:
            return None
        if self._labelling and self._labelling.draft is draft:
            return self._labelling
        database = self.space.store.database
        if only_if_edited and book_of(draft.file) not in LabelLog(database).books():
            return None
        return Labelling(draft, database, self.name, self.jobs)

    # Jumps

    def open(self, data: Data, settings: Settings) -> None:
        """Replace both at once, and leave a way back."""
        with self._lock:
            if not self._is_as_opened:
                self.way_back = self._place
            self._move(Place(data, settings))
            self._is_as_opened = True

    def open_run(self, run: Run) -> None:
        dataset, opened_from = run.drawn_from(self.dataset_of(run)), f"run #{run.id}"
        data = Data.of(dataset, opened_from)
        if run_key(dataset, run.config) == run_key(self.dataset, run.config):
            data = replace(self.data, opened_from=opened_from)
        self.open(data, Settings.of(run.config))

    def take_settings(self, settings: Settings, opened_from: str) -> None:
        """From a link or a search. If they would replace the data's own, those stay with it."""
        own = self.settings.of_the_data
        if any(own) and own != settings.of_the_data:
            self.open(replace(self.data, opened_from=opened_from), settings)
        else:
            self._edit(Place(self.data, settings))

    def go_back(self) -> None:
        with self._lock:
            if self.way_back:
                self._move(self.way_back)
                self.way_back, self._is_as_opened = None, False

    # Runs and jobs

    def dataset_of(self, run: Run) -> Dataset:
        is_in_use = run.data_key == self.dataset.fingerprint + pool_key(self.dataset, run.config)
        return self.dataset if is_in_use else self.space.stored_data(run.data_key)

    def jobs_on_other_data(self) -> list[Job[Any]]:
        """The grids, searches and this tab's run that go on out of sight."""
        jobs = self.space.experiments_on_other_data(self.dataset.fingerprint)
        training = self.trainer.training
        if training and not training.is_on(self.dataset) and training.job.is_at_work:
            jobs.append(training.job)
        return jobs

    def close(self) -> None:
        self.trainer.cancel()
        self.jobs.cancel()

    # Storing

    def save(self) -> None:
        """A full disk must not stop the tab, or nothing could be deleted."""
        with suppress(InputError):
            self.space.tab_places.put(self.name, self._place.bookmark)

    def _edit(self, place: Place) -> None:
        """Data that can't be stored is refused, and what is in use stays."""
        is_other_data = place.data is not self.data
        is_edit = is_other_data or place.settings.of_the_data != self.settings.of_the_data
        if place.data.key != self.data.key:
            self._leave()
        if is_edit:
            with suppress(*(() if is_other_data else (InputError,))):
                self.space.data_sets.put(place.data.key, place.bookmark)
            self._has_edited = True
        self._place, self._is_as_opened = place, False
        self.save()

    def _move(self, place: Place) -> None:
        self._leave()
        self._place = place
        self.save()

    def _leave(self) -> None:
        """Another tab may have stored the same data set since this one did."""
        if self._has_edited:
            with suppress(InputError):
                self.space.data_sets.put(self.data.key, self._place.bookmark)
        self._has_edited = False


def _within_limit(file: Upload) -> Upload:
    limits.FILE_BYTES.check(len(file.content), f"The file {quoted(file.name)}")
    return file
