"""What one browser tab shows and uses. Pages draw from it and change it, and keep nothing else."""

from contextlib import suppress
from typing import Any

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.carried import carried_rules
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset
from pages.ui.runtime.jobs import Job, Slots
from pages.ui.runtime.workspace import Workspace
from pages.ui.session.edited import EditedLabels
from pages.ui.session.history import History
from pages.ui.session.intake import Intake
from pages.ui.session.labelling import Labelling
from pages.ui.session.links import Links
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data, TabState
from pages.ui.session.stored_runs import StoredRuns
from pages.ui.session.trainer import Trainer


class Session:
    """The data and the settings in use, and the parts that change them."""

    def __init__(self, name: str, space: Workspace, state: TabState) -> None:
        self.name, self.space = name, space
        # The connection that shows it.
        self.holder = ""
        # What is chosen on the pages, such as the grid on show. It changes no model.
        self.choices: dict[str, Any] = {}
        self.jobs = Slots(space.queue)
        self.history = History(name, space, state)
        self.labels = EditedLabels(self.history, self.jobs)
        self.intake = Intake(self.history, self.labels)
        self.links = Links(self.history, self.intake, self.labels)
        self.runs = StoredRuns(self.history, self.labels)
        self.trainer = Trainer(space)

    @property
    def data(self) -> Data:
        return self.history.state.data

    @property
    def dataset(self) -> Dataset:
        return self.labels.dataset

    @property
    def labelling(self) -> Labelling | None:
        return self.labels.begin()

    @property
    def settings(self) -> Settings:
        return self.history.state.settings

    def config(self) -> Config:
        """Return the settings. Raises InputError if they are bad, or there is nothing to learn."""
        if self.settings.awaits_prior and self.dataset.lacks_labels:
            prior = "keywords" if self.dataset.columns("text") else "an earlier model"
            raise InputError(
                "There is no model yet: that takes labelled rows of two classes. Label some on "
                f"the Label page, or give {prior} on the Train page."
            )
        config = self.space.store.with_files(self.settings.config())
        labelling = self.labels.in_use()
        return labelling.labels.settings(config) if labelling else config

    def model_config(self) -> Config:
        """Return the settings of the model that Train shows, which Stop may have cut short."""
        return self.trainer.as_stopped(self.dataset, self.config())

    def labelling_config(self) -> Config:
        """Return the settings for labelling, which does not wait for a prior."""
        return self.space.store.with_files(self.settings.without_awaited_prior().config())

    def change(self, **values: Any) -> None:
        with self.history.lock:
            self.history.edit(settings=self.settings.changed(**values))

    def choose_prior(self, **uses: str) -> None:
        """Set the start and the prior mean, which `uses` names."""
        with self.history.lock:
            self.history.edit(settings=self.settings.with_prior(**uses))

    def choose_preset(self, preset: str) -> None:
        with self.history.lock:
            self.history.edit(settings=self.settings.with_preset(preset))

    def bring(self, name: str, file: GivenFile | None) -> None:
        """Give a setting its file. The settings hold only a reference, and the store the file."""
        is_model = name == "prior_model"
        carried = carried_rules(file, {}).values() if is_model else ()
        if files := [own for own in (file, *carried) if isinstance(own, GivenFile)]:
            self.space.require_disk()
            self.space.store.add_file(*files)  # together, or each would clear out the one before
        with self.history.lock:
            settings = self.settings.changed(**{name: file})
            if is_model:
                settings = settings.with_rules_of(file, self._earlier_model())
            elif name == "prior_curves":
                settings = settings.with_curves(file)
            self.history.edit(settings=settings)

    def _earlier_model(self) -> GivenFile | None:
        with suppress(InputError):
            given = Config(prior_model=self.settings.text_of("prior_model"))
            return self.space.store.with_files(given).prior_model
        return None

    def catch_up(self) -> None:
        """Take in what has been stored since the last run of a page, by this tab or another."""
        self.intake.catch_up()
        self.labels.catch_up()

    def jobs_on_other_data(self) -> list[Job[Any]]:
        """Return the grids, searches and this tab's run that go on out of sight."""
        jobs = self.space.experiments_on_other_data(self.dataset.fingerprint)
        training = self.trainer.training
        if training and not training.is_on(self.dataset) and training.job.is_at_work:
            jobs.append(training.job)
        return jobs

    def close(self) -> None:
        self.trainer.cancel()
        self.jobs.cancel()
