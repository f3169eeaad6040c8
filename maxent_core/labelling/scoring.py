"""Score the blank rows with one model after another."""

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool
from maxent_core.model import Model

# Of a larger pool, this many blank rows are scored: a random draw, renewed as it is used up.
MOST_SCORED = 30_000


class ScoredSample:
    """The blank rows that are scored."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._places: Ints = np.zeros(0, int)

    def scored(self, labels: Labels, model: Model) -> tuple[Ints, Floats]:
        """Return the places of the rows, in order, and their probabilities."""
        pool = self._pool
        waiting = pool.shuffled[labels.is_waiting[pool.shuffled]][:MOST_SCORED]
        if not np.isin(waiting[: MOST_SCORED // 2], self._places).all():
            self._places = np.sort(waiting)
        found: list[Floats] = [np.zeros((0, len(model.classes)))]
        found += map(model.probabilities, model.designs(pool.inputs.iloc[self._places]))
        return self._places, np.vstack(found)
