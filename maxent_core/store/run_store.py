"""Runs and grids, kept with their data sets, so that they survive a restart or a crash."""

import json
import sqlite3
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from maxent_core.base import paths
from maxent_core.base.errors import InputError, quoted
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import Draw
from maxent_core.store import encoding
from maxent_core.store.database import Database
from maxent_core.store.datasets import drop_unused, insert_dataset, select_dataset
from maxent_core.store.given_files import drop_unused_files, insert_files, with_stored_files
from maxent_core.store.kept_models import KeptModels
from maxent_core.store.runs import Run, RunEntry, key_parts, pool_key, run_key, run_name
from maxent_core.training import Report

_RUNS = """SELECT runs.*, datasets.name AS data_name
           FROM runs JOIN datasets ON datasets.fingerprint = runs.data"""


class RunStore:
    def __init__(self, path: str | Path | None = None, most_bytes: int = 0) -> None:
        path = Path(path) if path else paths.run_store()
        self.models = KeptModels(path, most_bytes)
        # Under a cap, the models give way to whatever else is stored.
        self.database = Database(path, most_bytes, self.models.trim if most_bytes else None)

    @property
    def disk_bytes(self) -> int:
        return self.database.path.stat().st_size + self.models.disk_bytes

    def add_run(self, dataset: Dataset, report: Report) -> Run:
        name, data = run_name(report, dataset), dataset.fingerprint
        return self.keep(dataset, Run(0, name, now(), data, dataset.name, Draw(), report))

    def keep(self, dataset: Dataset, run: Run) -> Run:
        """A repeat of a stored run takes its place, and keeps its number and name."""
        with self.database.transaction(write=True) as connection:
            run = replace(run, pool=pool_key(dataset, run.config))
            insert_dataset(connection, dataset, run.pool)
            insert_files(connection, *run.config.files.values())
            return insert_run(connection, run, run_key(dataset, run.config, run.draw))

    def run(self, run_id: int) -> Run:
        if found := self._select("WHERE runs.id = ?", run_id):
            return found[0]
        raise InputError(f"There is no run {run_id}. See which there are with maxent runs.")

    def find(self, key: str) -> Run | None:
        return next(iter(self._select("WHERE runs.key = ?", key)), None)

    def runs(self, data: str | None = None, most: int = -1) -> list[Run]:
        """Those outside grids, the latest first; with `data`, only those of that fingerprint."""
        where = "WHERE grid IS NULL AND instr(data, coalesce(?, data)) = 1"
        return self._select(f"{where} ORDER BY created DESC, runs.id DESC LIMIT ?", data, most)

    def entries(self) -> list[RunEntry]:
        """Of all the runs outside grids, the latest first."""
        query = """
            SELECT id, runs.name, data, datasets.name,
                json_extract(report, '$.metrics.dev.accuracy'),
                json_extract(report, '$.metrics.test.accuracy'),
                json_extract(report, '$.passes'), json_extract(report, '$.seconds.fit')
            FROM runs JOIN datasets ON fingerprint = data
            WHERE grid IS NULL ORDER BY created DESC, id DESC"""
        with self.database.transaction() as connection:
            entries = [RunEntry(*row) for row in connection.execute(query)]
        return [replace(entry, data=key_parts(entry.data)[0]) for entry in entries]

    def rename(self, run_id: int, name: str) -> None:
        if not name.strip():
            raise InputError("A run's name can't be empty.")
        self.run(run_id)
        with self.database.transaction(write=True) as connection:
            connection.execute("UPDATE runs SET name = ? WHERE id = ?", (name.strip(), run_id))

    def delete(self, run_ids: list[int]) -> None:
        for run_id in run_ids:
            self.run(run_id)
        with self.database.transaction(write=True) as connection:
            connection.executemany("DELETE FROM runs WHERE id = ?", [(n,) for n in run_ids])
            drop_unused_datasets(connection)
        self.drop_models_without_runs()

    def drop_models_without_runs(self) -> None:
        """A model holds words and values of its data, which must not outlast their deletion."""
        with self.database.transaction() as connection:
            keys = {key for (key,) in connection.execute("SELECT key FROM runs")}
        self.models.keep_only(keys)

    def dataset(self, fingerprint: str) -> Dataset:
        with self.database.transaction() as connection:
            if (dataset := select_dataset(connection, fingerprint)) is not None:
                return dataset
        raise InputError(
            f"There is no stored data set {quoted(fingerprint)}. It may have been deleted."
        )

    def _select(self, condition: str, *values: object) -> list[Run]:
        with self.database.transaction() as connection:
            return [self._with_files(run) for run, _ in select_runs(connection, condition, *values)]

    def _with_files(self, run: Run) -> Run:
        config = self.with_files(run.report.config)
        return replace(run, report=replace(run.report, config=config))

    def with_files(self, config: Config) -> Config:
        """So that settings which were saved can be trained with."""
        return with_stored_files(config, self.database)

    def add_file(self, *files: GivenFile) -> None:
        """Before any run uses them. Each stays while a run, a grid or a bookmark names it."""
        with self.database.transaction(write=True) as connection:
            drop_unused_files(connection)
            insert_files(connection, *files)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def select_runs(
    connection: sqlite3.Connection, condition: str, *values: object
) -> list[tuple[Run, int | None]]:
    """Each run with its place in its grid."""
    rows = connection.execute(f"{_RUNS} {condition}", values)
    return [(encoding.decode_run(row), row["cell"]) for row in rows]


def insert_run(
    connection: sqlite3.Connection,
    run: Run,
    key: str | None = None,
    grid: int | None = None,
    cell: int | None = None,
) -> Run:
    place = (key, grid, cell)
    query = "SELECT id, name FROM runs WHERE key = ? OR (grid = ? AND cell = ?)"
    run_id, name = connection.execute(query, place).fetchone() or (None, run.name)
    content = (
        run.created,
        run.data_key,
        json.dumps(asdict(run.draw)),
        *encoding.encode_report(run.report),
    )
    inserted = connection.execute(
        """REPLACE INTO runs (id, name, key, grid, cell, created, data, draw, report, outcomes)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (run_id, name, *place, *content),
    )
    return replace(run, id=inserted.lastrowid or 0, name=name)


def drop_unused_datasets(connection: sqlite3.Connection) -> None:
    drop_unused(connection)
    drop_unused_files(connection)
