"""One tab's run in progress, and which run the Train page shows."""

import threading
from dataclasses import dataclass
from functools import cached_property

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.choosing import without_thresholds
from maxent_core.data.dataset import Dataset
from maxent_core.store.runs import Run, run_key
from maxent_core.training import Progress, train
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace

_EARLIER_SHOWN = 4
_SLOW_MOTION_SECONDS = 0.4


@dataclass(frozen=True)
class Training:
    dataset: Dataset
    config: Config
    job: Job[Run]

    @cached_property
    def key(self) -> str:
        return run_key(self.dataset, self.config)

    def is_on(self, dataset: Dataset) -> bool:
        return self.dataset.fingerprint == dataset.fingerprint


@dataclass(frozen=True)
class View:
    """A run in progress, or else a stored one, and those before it. All are of one data set."""

    active: Training | None
    run: Run | None
    # The number that the run on show has, or would get if it ended now.
    number: int
    earlier: list[Run]
    error: InputError | None
    # Whether the run on show has the settings that the controls show.
    is_current: bool


class Trainer:
    def __init__(self, space: Workspace) -> None:
        self.follows_settings = True
        self.slow_motion = False
        self.training: Training | None = None
        self._space = space
        self._lock = threading.RLock()

    def start(self, dataset: Dataset, config: Config, steps: int | None = None) -> None:
        """An unfinished run gives way to the new one, and is not kept."""

        def work(job: Job[Run]) -> Run:
            def watch(progress: Progress) -> bool:
                job.progress = progress
                if progress.stage == "compiling":
                    return False  # others wait for this compilation, so it must not pause or end
                is_step = bool(progress.history)
                job.checkpoint(is_step, _SLOW_MOTION_SECONDS if is_step and self.slow_motion else 0)
                return job.is_stopping

            self._space.require_disk()
            fit = train(dataset, config, cache=self._space.cache, watch=watch)
            return self._space.keep(dataset, fit)

        with self._lock:
            self.cancel()
            self.training = Training(dataset, config, Job(self._space.queue, work, steps))

    def cancel(self) -> None:
        with self._lock:
            if self.training:
                self.training.job.cancel()
            self.training = None

    def follow(self, dataset: Dataset, config: Config | None) -> Training | None:
        """The run in progress on this data, started now if it follows settings that ask for one.

        None stands for bad settings.
        """
        training = self._latest(dataset, config)
        return training if training and training.job.is_active else None

    def _latest(self, dataset: Dataset, config: Config | None) -> Training | None:
        with self._lock:
            self._let_go()
            if config and self.follows_settings:
                self._follow(dataset, config)
            return self.training if self.training and self.training.is_on(dataset) else None

    def view(self, dataset: Dataset, config: Config | None) -> View:
        """Follows the settings first."""
        store, data = self._space.store, dataset.fingerprint
        key = config and run_key(dataset, config)
        training = self._latest(dataset, config)
        if training and training.job.is_active:
            repeated = store.find(training.key)
            number = repeated.id if repeated else store.next_id()
            return View(
                training, None, number, self._others(data, number), None, training.key == key
            )

        ended = training.job if training and training.key == key else None
        if ended and (result := ended.result):
            key = run_key(dataset, result.config)  # a run that was stopped has another
        current = store.find(key) if key else None
        run = current or next(iter(store.runs(data, 1)), None)
        number = run.id if run else 0
        error = ended.error if ended else None
        return View(None, run, number, self._others(data, number), error, current is not None)

    def as_stopped(self, dataset: Dataset, config: Config) -> Config:
        """Return `config`, cut short where Stop ended its run. Thresholds may have moved since."""
        with self._lock:
            self._let_go()
            training = self.training
        if not (training and (run := training.job.result) and run.report.stop == "stopped"):
            return config
        then = run_key(training.dataset, without_thresholds(training.config))
        is_same = then == run_key(dataset, without_thresholds(config))
        return config.replace(max_passes=run.config.max_passes) if is_same else config

    def _let_go(self) -> None:
        """Of a run that was cancelled, or deleted since."""
        if training := self.training:
            run = training.job.result
            is_deleted = run and not self._space.store.find(run_key(training.dataset, run.config))
            if training.job.is_cancelled or is_deleted:
                self.training = None

    def _follow(self, dataset: Dataset, config: Config) -> None:
        key = run_key(dataset, config)
        if self.training and self.training.key == key:
            return
        if self._space.store.find(key):
            self.cancel()
        else:
            self.start(dataset, config)

    def _others(self, data: str, number: int) -> list[Run]:
        runs = self._space.store.runs(data, _EARLIER_SHOWN + 1)
        return [run for run in runs if run.id != number][:_EARLIER_SHOWN]
