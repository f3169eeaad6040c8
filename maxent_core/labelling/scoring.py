"""Score the blank rows with one model after another."""

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.cache import LruCache
from maxent_core.data.python_inputs import batches
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool
from maxent_core.model import Model

# Of a larger pool, this many blank rows are scored: a random draw, renewed as it is used up.
MOST_SCORED = 30_000
_BATCH_ROWS = 5000


class ScoredSample:
    """The blank rows that are scored. Their texts are cut into n-grams once, for all models."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._places: Ints = np.zeros(0, int)
        # By batch.
        self._ngrams: dict[int, LruCache] = {}

    def scored(self, labels: Labels, model: Model) -> tuple[Ints, Floats]:
        """Return the places of the rows, in order, and their probabilities."""
        pool = self._pool
        waiting = pool.shuffled[labels.is_waiting[pool.shuffled]][:MOST_SCORED]
        if not np.isin(waiting[: MOST_SCORED // 2], self._places).all():
            self._places, self._ngrams = np.sort(waiting), {}
        found: list[Floats] = [np.zeros((0, len(model.classes)))]
        for batch, inputs in enumerate(batches(pool.inputs.iloc[self._places], _BATCH_ROWS)):
            kept, text = self._ngrams.setdefault(batch, LruCache(1)), model.features.text
            design = model.features.transform(
                inputs, {text: text.transform_again(inputs, kept)} if text else None
            )
            found.append(model.probabilities(design))
        return self._places, np.vstack(found)
