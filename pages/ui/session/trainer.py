"""One tab's run in progress, and which run the Train page shows."""

import threading
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from maxent_core.base.cache import LruCache
from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.choosing import without_thresholds
from maxent_core.data.dataset import Dataset
from maxent_core.store.runs import Run, run_key
from maxent_core.training import Progress, train
from pages.ui.runtime.jobs import Job
from pages.ui.runtime.workspace import Workspace

_EARLIER_SHOWN = 4
_MOST_FRAME_FITS = 64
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
    earlier: list[Run]
    # How many runs the data has had.
    count: int
    error: InputError | None
    # Whether the run on show has the settings that the controls show.
    is_current: bool


class Trainer:
    def __init__(self, space: Workspace) -> None:
        self.follows_settings = True
        self.slow_motion = False
        self.training: Training | None = None
        # The fits of the sliders' frames.
        self.frame_fits = LruCache(_MOST_FRAME_FITS, space.caps.memory_bytes / 10)
        self._space = space
        # The key of the run that was on show last.
        self._shown = ""
        self._lock = threading.RLock()

    def start(
        self, dataset: Dataset, config: Config, steps: int | None = None, anew: bool = True
    ) -> None:
        """An unfinished run gives way to the new one, and is not kept.

        Unless it is to be trained `anew`, it may be a fit that another visitor has made.
        """

        def work(job: Job[Run]) -> Run:
            def watch(progress: Progress) -> bool:
                job.progress = progress
                if progress.stage == "compiling":
                    return False  # others wait for this compilation, so it must not pause or end
                is_step = bool(progress.history)
                job.checkpoint(is_step, _SLOW_MOTION_SECONDS if is_step and self.slow_motion else 0)
                return job.is_stopping

            self._space.require_disk()
            trained = partial(train, dataset, config, cache=self._space.cache, watch=watch)
            once = partial(self._space.common.once, dataset, config, ("run", config))
            fit = trained() if anew else once(trained)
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
        count = sum(entry.data == data for entry in store.entries())
        if training and training.job.is_active:
            return View(training, None, [], count, None, training.key == key)

        ended = training.job if training and training.key == key else None
        result = training.job.result if training else None
        # A run that was stopped has a key of its own.
        finished = result and run_key(dataset, result.config)
        key = finished if ended and finished else key
        # Without following, only a run that is started takes the place of the one on show.
        wanted = (key if self.follows_settings else None, finished, self._shown, key)
        stored = (store.find(own) for own in wanted if own)
        latest = store.runs(data, _EARLIER_SHOWN + 1)
        run = next((own for own in chain(stored, latest) if own and own.data == data), None)
        self._shown = run_key(dataset, run.config) if run else ""
        earlier = [own for own in latest if run and own.id != run.id][:_EARLIER_SHOWN]
        is_current = bool(run and key and (current := store.find(key)) and current.id == run.id)
        return View(None, run, earlier, count, ended.error if ended else None, is_current)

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
            self.start(dataset, config, anew=self.slow_motion)
