"""What a user has on the server, for all their tabs: runs, data sets and long experiments."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from maxent_core.base.cache import LruCache
from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.encoder_loading import load_encoder
from maxent_core.model import Model
from maxent_core.store.bookmarks import Bookmarks
from maxent_core.store.grid_store import GridStore
from maxent_core.store.run_store import RunStore
from maxent_core.store.runs import Run, run_key
from maxent_core.training import FeatureCache, Fit, train
from pages.ui.runtime.common import CommonResults
from pages.ui.runtime.jobs import Job, Queue

STORE_NAME = "runs.sqlite"
_MOST_TABS_STORED = 30
_MOST_SEARCHES_STORED = 100
_MOST_EXPERIMENTS_AT_ONCE = 8


@dataclass(frozen=True)
class Caps:
    disk_bytes: int = 0  # 0 for no cap
    # For the features and models that are kept to be used again.
    memory_bytes: int = 3_000_000_000
    # Fits that one job may run at a time; None for one on each core.
    workers: int | None = None


class Closable(Protocol):
    def close(self) -> None: ...


class Workspace:
    def __init__(
        self,
        folder: Path,
        queue: Queue,
        caps: Caps | None = None,
        require_disk: Callable[[], None] = lambda: None,
        common: CommonResults | None = None,
    ) -> None:
        self.folder, self.queue, self.caps = folder, queue, caps or Caps()
        # Called before new work. It raises InputError if the server has no room for any.
        self.require_disk = require_disk
        self.common = common or CommonResults()
        self.store = RunStore(folder / STORE_NAME, self.caps.disk_bytes)
        self.grids = GridStore(self.store)
        self.data_sets = Bookmarks(self.store.database, "data")
        self.tab_states = Bookmarks(self.store.database, "tab", _MOST_TABS_STORED)
        self.searches = Bookmarks(self.store.database, "search", _MOST_SEARCHES_STORED)
        self.grid_controls = Bookmarks(self.store.database, "controls", _MOST_SEARCHES_STORED)
        self.cache = FeatureCache(most_bytes=self.caps.memory_bytes * 2 / 3)
        # The sessions that are in memory, by name.
        self.tabs: dict[str, Closable] = {}
        self.tabs_lock = threading.Lock()
        # Two tabs that chose rows to label at the same moment would choose the same.
        self.dealing_lock = threading.Lock()
        # The latest job for each kind of experiment and data set's fingerprint.
        self._experiments: dict[tuple[str, str], Job[Any]] = {}
        self._fits = LruCache(4, self.caps.memory_bytes / 3)
        self._stored_data = LruCache(2)
        self._lock = threading.Lock()

    def stored_data(self, fingerprint: str) -> Dataset:
        return self._stored_data.get(fingerprint, lambda: self.store.dataset(fingerprint))

    def keep(self, dataset: Dataset, fit: Fit) -> Run:
        run = self.store.add_run(dataset, fit.report)
        key, fit = run_key(dataset, run.config), replace(fit, duals=None)
        self._fits.get(key, lambda: fit)
        self.store.models.put(key, fit)
        return run

    def fit(self, dataset: Dataset, config: Config, job: Job[Any] | None = None) -> Fit:
        """From memory, or else from the disk, or else trained again."""
        key, models = run_key(dataset, config), self.store.models

        def trained() -> Fit:
            watch = (lambda _: job.checkpoint()) if job else None
            fit = train(dataset, config, cache=self.cache, watch=watch, curves=False)
            return replace(fit, duals=None)

        def recall() -> Fit:
            if (kept := models.get(key)) and _has_its_encoder(kept.model):
                return _with_files(kept, config)
            models.put(key, fit := self.common.once(dataset, config, "model", trained))
            return fit

        fit = self._fits.get(key, recall)
        readings = {c: own for c, own in dataset.readings.items() if c in fit.model.features.roles}
        if (fit.model.origin, fit.model.readings) == (dataset.origin, readings):
            return fit
        # Another file has the same values, but may write them in another way.
        return replace(fit, model=replace(fit.model, origin=dataset.origin, readings=readings))

    def forget(self, key: str) -> None:
        """Delete the files of one of `data_sets`. Its runs stay."""
        tabs = self.tab_states
        tabs.remove(*(name for name, values in tabs.listed().items() if values["key"] == key))
        self.data_sets.remove(key)
        self.store.drop_models_without_runs()

    def experiment(self, kind: str, dataset: Dataset) -> Job[Any] | None:
        return self._experiments.get((kind, dataset.fingerprint))

    def start_experiment(
        self, kind: str, dataset: Dataset, work: Callable[[Job[Any]], Any]
    ) -> None:
        """It takes the place of the one before, and goes on if the tab closes."""
        self.require_disk()
        with self._lock:
            if before := self._experiments.get((kind, dataset.fingerprint)):
                before.cancel()
            kept = {
                (its_kind, data): job
                for (its_kind, data), job in self._experiments.items()
                if job.is_at_work or (job.error and its_kind != kind)
            }
            if sum(job.is_at_work for job in kept.values()) >= _MOST_EXPERIMENTS_AT_ONCE:
                raise InputError(
                    f"{_MOST_EXPERIMENTS_AT_ONCE} experiments are running already. "
                    "Wait for one to end, or cancel it."
                )
            self._experiments = kept | {(kind, dataset.fingerprint): Job(self.queue, work)}

    def experiments_on_other_data(self, fingerprint: str) -> list[Job[Any]]:
        jobs = self._experiments.items()
        return [job for (_, data), job in jobs if data != fingerprint and job.is_at_work]

    def close(self) -> None:
        for job in self._experiments.values():
            job.cancel()
        for tab in list(self.tabs.values()):
            tab.close()


def _has_its_encoder(model: Model) -> bool:
    """An encoder's folder may have changed since the model was kept."""
    return all(
        block.digest == load_encoder(block.name, block.is_quantised).digest
        for block in model.features.blocks
        if isinstance(block, EncoderBlock)
    )


def _with_files(fit: Fit, config: Config) -> Fit:
    model, report = fit.model, fit.report
    return Fit(
        replace(model, config=model.config.replace(**config.files)),
        replace(report, config=report.config.replace(**config.files)),
    )
