"""Export and import runs. An export is itself a run store, holding just what was chosen."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from maxent_core.base.errors import InputError, counted, quoted, quoted_listing
from maxent_core.data.dataset import Dataset
from maxent_core.store.grid_store import GridStore
from maxent_core.store.labels import LabelLog
from maxent_core.store.run_store import RunStore
from maxent_core.store.runs import run_key


@dataclass(frozen=True)
class Copied:
    """Counts of runs, those in grids included."""

    added: int
    already_there: int
    # The label edits that were added, by the name of their file.
    edits: dict[str, int] = field(default_factory=dict)

    def describe(self) -> str:
        told = f"Imported {counted(self.added, 'run')}"
        if self.already_there:
            told += f", and skipped {self.already_there:,} already in the store"
        if not self.edits:
            return f"{told}."
        return (
            f"{told}. Added {counted(sum(self.edits.values()), 'label edit')} for "
            f"{quoted_listing(self.edits)}: they apply when that same file is in use."
        )


def export_runs(
    store: RunStore, run_ids: Sequence[int] = (), grid_ids: Sequence[int] = ()
) -> bytes:
    """With no ids, everything. Else the labels go along of the files that those were made from."""
    with tempfile.TemporaryDirectory() as folder:
        target = RunStore(Path(folder) / "export")
        _copy(store, target, run_ids, grid_ids)
        return target.database.path.read_bytes()


def import_runs(store: RunStore, name: str, content: bytes) -> Copied:
    """Those already here stay as they are. Whatever a store can hold, it can import."""
    if (most := store.database.most_bytes) and len(content) > most:
        raise InputError(
            f"{quoted(name)} is larger than this workspace ({most / 1e6:g} MB). Export fewer runs."
        )
    if not content.startswith(b"SQLite format 3"):
        raise InputError(
            f"{quoted(name)} is not an export of runs. Make one with maxent runs export."
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "import"
        path.write_bytes(content)
        try:
            # A trial first, so that a file that fails half way changes nothing.
            _copy(RunStore(path), RunStore(Path(folder) / "trial"))
        except InputError as error:
            raise InputError(str(error).replace(str(path), quoted(name))) from error
        return _copy(RunStore(path), store)


def _copy(
    source: RunStore, target: RunStore, run_ids: Sequence[int] = (), grid_ids: Sequence[int] = ()
) -> Copied:
    @lru_cache(maxsize=2)
    def dataset(fingerprint: str) -> Dataset:
        if (found := source.dataset(fingerprint)).edited:
            books.add(found.edited.book)
        return found

    log, books = LabelLog(source.database), set[str]()
    grids, target_grids = GridStore(source), GridStore(target)
    if not run_ids and not grid_ids:
        run_ids = sorted(run.id for run in source.runs())
        grid_ids = sorted(entry.id for entry in grids.entries())
        books.update(log.books())
    added, held = 0, len(run_ids)
    for run in map(source.run, run_ids):
        data = dataset(run.data_key)
        if not target.find(run_key(data, run.config, run.draw)):
            target.keep(data, replace(run, data=data.fingerprint))
            added += 1
    for grid in map(grids.grid, grid_ids):
        copy = target_grids.open(dataset(grid.data_key), grid.plan)
        for place in grid.runs.keys() - copy.runs.keys():
            target_grids.add(copy, place, grid.runs[place].report)
            added += 1
        held += len(grid.runs)
    return Copied(added, held - added, _copy_labels(log, LabelLog(target.database), books))


def _copy_labels(source: LabelLog, target: LabelLog, books: set[str]) -> dict[str, int]:
    added: Counter[str] = Counter()
    for book, (name, _) in source.books().items():
        if book in books:
            added[name] += target.append(book, name, source.edits(book).values())
    return dict(+added)
