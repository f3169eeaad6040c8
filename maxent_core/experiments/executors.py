"""Where a grid's cells run: on this machine's cores, or on a Dask cluster."""

import os
import pkgutil
import threading
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

from maxent_core.base.cache import LruCache
from maxent_core.base.errors import Cure, InputError, listing, quoted
from maxent_core.data.dataset import Dataset
from maxent_core.priors import with_seen_rows
from maxent_core.store.grid_store import GridStore
from maxent_core.store.plan import Cell, Grid, Plan
from maxent_core.store.run_store import RunStore
from maxent_core.store.runs import Run
from maxent_core.training import FeatureCache, Report, Watch, train
from maxent_core.training.rows import NoUnseenRowsError

# A cell's position and report; or None, now and then, so that the caller can look up.
Results = Generator[tuple[int, Report] | None, None, None]
_LOOK_UP_SECONDS = 0.2
_WORKER_SECONDS = 30


class Executor(Protocol):
    def run(self, dataset: Dataset, cells: Mapping[int, Cell]) -> Results:
        """Yield the cells as they finish. Closing the generator cancels the rest."""


class CellRunner:
    """Trains cells, sharing their rows, features and oracles."""

    def __init__(self, cache: FeatureCache | None = None) -> None:
        self._cache, self._draws = cache or FeatureCache(), LruCache(4)

    def __call__(self, dataset: Dataset, cell: Cell, watch: Watch | None = None) -> Report:
        key = dataset.fingerprint, dataset.is_unseen.tobytes(), cell.draw
        rows = self._draws.get(key, lambda: cell.draw.of(dataset))
        return train(rows, cell.config, cache=self._cache, watch=watch).report


@dataclass(frozen=True)
class Threads:
    """The solvers release the GIL, so threads use every core and need no copy of the features."""

    workers: int | None = None
    cache: FeatureCache | None = None

    def run(self, dataset: Dataset, cells: Mapping[int, Cell]) -> Results:
        workers = self.workers or os.cpu_count() or 1
        runner, closed = CellRunner(self.cache), threading.Event()
        waiting = iter(cells.items())
        running: dict[Future[Report], int] = {}

        def watch(progress: object) -> None:
            if closed.is_set():
                raise CancelledError

        with ThreadPoolExecutor(workers) as pool:
            try:
                while True:
                    # Only a few at a time, so that a caller who pauses also pauses the work.
                    for place, cell in islice(waiting, workers + 1 - len(running)):
                        running[pool.submit(runner, dataset, cell, watch)] = place
                    if not running:
                        return
                    done, _ = wait(running, _LOOK_UP_SECONDS, FIRST_COMPLETED)
                    yield from ((running.pop(future), future.result()) for future in done)
                    yield None
            finally:
                closed.set()


_worker_runner = CellRunner()


def _run_on_worker(dataset: Dataset, cell: Cell) -> Report:
    return _worker_runner(dataset, cell)


def _check_installed(client: Any) -> None:
    """The scheduler unpacks the tasks too. The question itself needs only the standard library."""
    question = (pkgutil.resolve_name, f"{__name__}:__name__")
    answers = client.run(*question, on_error="return")
    faults = {f"the worker {at}": answer for at, answer in answers.items() if answer != __name__}
    try:
        client.run_on_scheduler(*question)
    except (ImportError, AttributeError) as error:
        faults = {"the scheduler": error} | faults
    if faults:
        raise InputError(
            f"MaxEnt Lab can't be imported on {listing(faults, 3)} "
            f"({next(iter(faults.values()))}). Install the same version on Dask's scheduler and "
            "on every worker, and start them again."
        )


@dataclass(frozen=True)
class Dask:
    """The data set goes to each worker once."""

    scheduler: str

    def run(self, dataset: Dataset, cells: Mapping[int, Cell]) -> Results:
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                'A cluster needs Dask. In the project\'s folder, run: pip install ".[dask]"'
            ) from error
        try:
            client = distributed.Client(self.scheduler, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {quoted(self.scheduler)}. Check the address.",
                Cure("scheduler"),
            ) from error
        with client:
            try:
                client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            except TimeoutError as error:
                raise InputError("The Dask cluster has no workers. Start some.") from error
            try:
                _check_installed(client)
                [sent] = client.scatter([dataset], broadcast=True, hash=False)
                running = {
                    client.submit(_run_on_worker, sent, cell, pure=False, priority=-place): place
                    for place, cell in cells.items()
                }
                for future in distributed.as_completed(running, loop=client.loop):
                    yield running[future], future.result()
            except (distributed.KilledWorker, CancelledError, OSError) as error:
                raise InputError(
                    "The Dask cluster lost its scheduler or its workers; their logs say why. "
                    "The finished runs are kept, and the same command resumes the grid."
                ) from error


def _with_rows_to_judge(dataset: Dataset, plan: Plan) -> Dataset:
    """Rows that any cell's prior has seen judge no cell, so that all are judged on the same."""
    dataset = with_seen_rows(dataset, *(cell.config for cell in plan.cells))
    for draw in {cell.draw for cell in plan.cells} if not dataset.is_unseen.all() else ():
        split = "dev" if draw.needs_dev else "test"
        judges = draw.of(dataset).part(split)
        if len(judges) and not judges.is_unseen.any():
            raise NoUnseenRowsError(len(judges), "held-out row" if draw.folds else f"{split} row")
    return dataset


def run_grid(
    store: RunStore,
    dataset: Dataset,
    plan: Plan,
    executor: Executor | None = None,
    watch: Callable[[Grid], object] = lambda grid: None,
) -> Grid:
    """Run the cells that the store lacks. `watch` sees the grid grow, and may raise to cancel."""
    grids, rows = GridStore(store), _with_rows_to_judge(dataset, plan)
    grid = grids.open(dataset, plan)
    watch(grid)
    if missing := {n: cell for n, cell in enumerate(plan.cells) if n not in grid.runs}:
        with closing((executor or Threads()).run(rows, missing)) as results:
            for result in results:
                grid = grids.add(grid, *result) if result else grid
                watch(grid)
    return grid


def run_in_memory(dataset: Dataset, plan: Plan) -> Grid:
    """A grid that is not worth keeping."""
    runner, rows = CellRunner(), _with_rows_to_judge(dataset, plan)
    runs = {
        n: Run(n, "", "", dataset.fingerprint, dataset.name, cell.draw, runner(rows, cell))
        for n, cell in enumerate(plan.cells)
    }
    return Grid(0, "", dataset.fingerprint, dataset.name, plan, runs)
