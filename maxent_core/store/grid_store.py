"""Grids in the run store. Each cell is committed as it finishes, so a grid can always resume."""

import sqlite3
from dataclasses import dataclass, replace

from maxent_core.base.errors import InputError
from maxent_core.config.wording import describe
from maxent_core.data.dataset import Dataset
from maxent_core.store.datasets import insert_dataset
from maxent_core.store.given_files import insert_files, with_stored_files
from maxent_core.store.plan import Grid, Plan
from maxent_core.store.run_store import (
    RunStore,
    drop_unused_datasets,
    insert_run,
    now,
    select_runs,
)
from maxent_core.store.runs import Run, digest, key_parts, pool_key
from maxent_core.training import Report


@dataclass(frozen=True)
class GridEntry:
    id: int
    kind: str
    title: str
    data: str
    data_name: str
    done: int
    cells: int

    @property
    def numbered_title(self) -> str:
        return f"Grid {self.id}: {self.title}"


class GridStore:
    def __init__(self, store: RunStore) -> None:
        self._database = store.database

    def open(self, dataset: Dataset, plan: Plan) -> Grid:
        """The stored grid of this plan on this data, or else a new one."""
        configs = [cell.config for cell in plan.cells]
        pool = pool_key(dataset, *configs)
        data = dataset.fingerprint + pool
        with self._database.transaction(write=True) as connection:
            insert_dataset(connection, dataset, pool)
            insert_files(connection, *{file for own in configs for file in own.files.values()})
            if grid_id := _find(connection, data, plan):
                connection.execute("UPDATE grids SET created = ? WHERE id = ?", (now(), grid_id))
                return _load(connection, grid_id)
            text = plan.to_json()
            row = (digest([data, text]), now(), data, text)
            inserted = connection.execute("INSERT INTO grids VALUES (NULL, ?, ?, ?, ?)", row)
            return _load(connection, inserted.lastrowid or 0)

    def grid(self, grid_id: int) -> Grid:
        """With the files that its settings name, so that it can be resumed."""
        with self._database.transaction() as connection:
            grid = _load(connection, grid_id)
        cells = (
            replace(cell, config=with_stored_files(cell.config, self._database))
            for cell in grid.plan.cells
        )
        return replace(grid, plan=replace(grid.plan, cells=tuple(cells)))

    def entries(self) -> list[GridEntry]:
        """The latest first."""
        query = """
            SELECT id, json_extract(plan, '$.kind'), json_extract(plan, '$.title'), data, name,
                (SELECT count(*) FROM runs WHERE grid = grids.id),
                json_array_length(plan, '$.cells')
            FROM grids JOIN datasets ON fingerprint = data ORDER BY created DESC, id DESC"""
        with self._database.transaction() as connection:
            entries = [GridEntry(*row) for row in connection.execute(query)]
        return [replace(entry, data=key_parts(entry.data)[0]) for entry in entries]

    def add(self, grid: Grid, place: int, report: Report) -> Grid:
        name, draw = describe(report.config), grid.plan.cells[place].draw
        run = Run(0, name, now(), grid.data, grid.data_name, draw, report, grid.pool)
        with self._database.transaction(write=True) as connection:
            if not connection.execute("SELECT 1 FROM grids WHERE id = ?", (grid.id,)).fetchone():
                raise InputError(f"Grid {grid.id} was deleted while it ran.")
            run = insert_run(connection, run, grid=grid.id, cell=place)
        return replace(grid, runs=grid.runs | {place: run})

    def delete(self, grid_id: int) -> None:
        with self._database.transaction(write=True) as connection:
            if not connection.execute("DELETE FROM grids WHERE id = ?", (grid_id,)).rowcount:
                raise _no_such(grid_id)
            drop_unused_datasets(connection)


def _no_such(grid_id: int) -> InputError:
    return InputError(f"There is no grid {grid_id}. See which there are with maxent runs.")


def _find(connection: sqlite3.Connection, data: str, plan: Plan) -> int | None:
    """By what the plans mean: one that was stored before a setting existed is spelled otherwise."""
    query = """SELECT id, plan FROM grids WHERE data = ?
               AND json_extract(plan, '$.kind') = ? AND json_array_length(plan, '$.cells') = ?"""
    stored = connection.execute(query, (data, plan.kind, len(plan.cells))).fetchall()
    return next((row["id"] for row in stored if Plan.from_json(row["plan"]) == plan), None)


def _load(connection: sqlite3.Connection, grid_id: int) -> Grid:
    query = "SELECT grids.*, name FROM grids JOIN datasets ON fingerprint = data WHERE id = ?"
    if not (row := connection.execute(query, (grid_id,)).fetchone()):
        raise _no_such(grid_id)
    runs = {cell or 0: run for run, cell in select_runs(connection, "WHERE grid = ?", grid_id)}
    data, pool = key_parts(row["data"])
    return Grid(grid_id, row["created"], data, row["name"], Plan.from_json(row["plan"]), runs, pool)
