"""A sample with its training labels hidden, for those who bring no data."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from maxent_core.config import Config
from maxent_core.data.samples import SAMPLES, sample_table
from maxent_core.labelling.pool import Pool, Row
from maxent_core.labelling.race import RacePoint, race
from maxent_core.reading.names import SPLIT_NAME
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import read_table
from maxent_core.store.bookmarks import Upload
from maxent_core.training import Watch

_ENDING = "-practice.csv"
# The race ends at so many labels a class, within these bounds and at most half of the rows.
_PER_CLASS, _FEWEST, _MOST, _ROUNDS = 12, 60, 200, 12


class Practice:
    def __init__(self, sample: str) -> None:
        self.sample = sample

    @classmethod
    def of(cls, file: Upload | str) -> "Practice | None":
        if isinstance(file, str) or (sample := file.name.removesuffix(_ENDING)) not in SAMPLES:
            return None
        return cls(sample) if _hidden(sample)[0].digest == file.digest else None

    @property
    def file(self) -> Upload:
        """The test rows keep their labels, so that the accuracy shows from the start."""
        return _hidden(self.sample)[0]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted(set(_hidden(self.sample)[1].values())))

    def answer(self, row: Row) -> str:
        return _hidden(self.sample)[1].get(row.number, "")

    def race(self, config: Config, watch: Watch | None = None) -> Iterator[RacePoint]:
        pool = Pool(read_table(self.file, DataOptions()), DataOptions())
        truth = np.array([_hidden(self.sample)[1][number] for number in pool.numbers], object)
        most = np.clip(_PER_CLASS * len(self.classes), _FEWEST, _MOST)
        step = max(min(most, pool.is_open.sum() // 2) // _ROUNDS, 1)
        sizes = [int(step) * n for n in range(2, _ROUNDS + 1)]
        return race(pool, truth, config, sizes, watch=watch)


@cache
def _hidden(sample: str) -> tuple[Upload, dict[int, str]]:
    """Return the file, and the true labels by its row numbers."""
    table = sample_table(sample)
    pool = Pool(table, DataOptions())
    is_test, cells = pool.split == "test", table.cells.loc[pool.numbers].copy()
    cells[pool.label_column] = np.where(is_test, pool.labels, "")
    cells[SPLIT_NAME] = np.where(is_test, "test", "train")
    file = Upload(sample + _ENDING, cells.to_csv(index=False, lineterminator="\n").encode())
    return file, dict(enumerate(pool.labels, 2))
