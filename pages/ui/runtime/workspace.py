"""What a user has on the server: data, runs, and work in progress. It outlives a refresh."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from maxent_core.base.cache import LruCache
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import load_dataset
from maxent_core.store.run_store import CURRENT_DATA, RunStore
from maxent_core.store.runs import Run, run_key
from maxent_core.training import FeatureCache, Fit, Progress, train
from pages.ui.runtime.jobs import Job, Queue

FIRST_SAMPLE = "call_routing"
_SLOW_MOTION_SECONDS = 0.4


@dataclass(frozen=True)
class Caps:
    disk_bytes: int = 0  # 0 for no cap
    # For the features and models that are kept to be used again.
    memory_bytes: int = 3_000_000_000
    # Fits that one job may run at a time; None for one on each core.
    workers: int | None = None


@dataclass(frozen=True)
class Training:
    key: str
    config: Config
    # The number that the run has, or is about to get.
    number: int
    job: Job[Run]


@dataclass(eq=False)
class Workspace:
    folder: Path
    queue: Queue
    caps: Caps = field(default_factory=Caps)
    training: Training | None = None
    # The latest job of each other kind, with the key of what it computes.
    jobs: dict[str, tuple[object, Job[Any]]] = field(default_factory=dict)
    # Files on the Data page that are not yet, or no longer, confirmed.
    draft: Any = None
    # The settings last used, for an address that names none.
    settings: dict[str, str] = field(default_factory=dict)
    slow_motion: bool = False

    def __post_init__(self) -> None:
        self.store = RunStore(self.folder / "runs.sqlite", self.caps.disk_bytes)
        self.cache = FeatureCache(most_bytes=self.caps.memory_bytes * 2 / 3)
        self._fits = LruCache(4, self.caps.memory_bytes / 3)
        self._stored_data = LruCache(2)
        self._lock = threading.RLock()
        self._dataset: Dataset | None = None

    @property
    def dataset(self) -> Dataset:
        with self._lock:
            if self._dataset is None:
                kept = self.store.note(CURRENT_DATA)
                self._dataset = self.store.dataset(kept) if kept else load_dataset(FIRST_SAMPLE)
            return self._dataset

    def dataset_of(self, run: Run) -> Dataset:
        if run.data == self.dataset.fingerprint:
            return self.dataset
        return self._stored_data.get(run.data, lambda: self.store.dataset(run.data))

    def job_for_data(self, kind: str) -> Job[Any] | None:
        """The latest job of a kind whose key is the data's fingerprint, if it is this data's."""
        data, job = self.jobs.get(kind, (None, None))
        return job if data == self.dataset.fingerprint else None

    def jobs_on_other_data(self) -> list[Job[Any]]:
        """The grids and searches that go on, out of sight, after the data was changed."""
        jobs, current = list(self.jobs.values()), self.dataset.fingerprint
        return [
            job
            for key, job in jobs
            if isinstance(key, str) and key != current and job.is_active and not job.is_cancelled
        ]

    def close(self) -> None:
        for _, job in list(self.jobs.values()):
            job.cancel()
        if self.training:
            self.training.job.cancel()

    def use(self, dataset: Dataset) -> None:
        with self._lock:
            self.store.set_current(dataset)
            self._dataset = dataset

    def start_training(self, config: Config, steps: int | None = None) -> None:
        """An unfinished run gives way to the new one, and is not kept."""
        dataset = self.dataset

        def work(job: Job[Run]) -> Run:
            def watch(progress: Progress) -> bool:
                job.progress = progress
                if progress.stage == "compiling":
                    return False  # others wait for this compilation, so it must not pause or end
                is_step = bool(progress.history)
                job.checkpoint(is_step, _SLOW_MOTION_SECONDS * (is_step and self.slow_motion))
                return job.is_stopping

            fit = train(dataset, config, cache=self.cache, watch=watch)
            run = self.store.add_run(dataset, fit.report)
            self._fits.get(run_key(run.data, run.config), lambda: fit)
            return run

        key = run_key(dataset.fingerprint, config)
        with self._lock:
            if self.training:
                self.training.job.cancel()
            stored = self.store.find(key)
            number = stored.id if stored else self.store.next_id()
            self.training = Training(key, config, number, Job(self.queue, work, steps))

    def fit(self, dataset: Dataset, config: Config, job: Job[Any]) -> Fit:
        """The store keeps no weights: a run's model is trained again if it has left memory."""

        def retrain() -> Fit:
            return train(
                dataset, config, cache=self.cache, watch=lambda _: job.checkpoint(), curves=False
            )

        return self._fits.get(run_key(dataset.fingerprint, config), retrain)

    def job(self, kind: str, key: object, work: Any, again: bool = False) -> Job[Any]:
        """The job of this kind for this key, started if need be in place of the one before."""
        with self._lock:
            old_key, job = self.jobs.get(kind, (None, None))
            if job is None or old_key != key or again:
                if job:
                    job.cancel()
                job = Job(self.queue, work)
                self.jobs[kind] = key, job
            return job
