"""The one measure of how much a term, and so a column, matters."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.explain.background import background, thinned
from maxent_core.explain.pair_effects import Bins, PairEffect
from maxent_core.features.block import Block
from maxent_core.model import Model

_MOST_ROWS = 10_000

# A term is known by its column, or by its pair of columns.
Columns = tuple[str, ...]


def acting_weights(model: Model, block: Block) -> Floats:
    """Return a block's weights as they act on the probabilities.

    They are divided by the temperature, and measured from the mean of all classes, since what is
    added to every class changes nothing.
    """
    weights = model.weights[model.features.spans[block]].astype(float) / model.temperature
    return weights - weights.mean(axis=1, keepdims=True)


class Importances:
    """A term's importance is the mean size of its score, measured from its mean over the rows.

    With two classes it is in log odds. A pair counts what it adds to its two columns' own effects.
    """

    def __init__(self, model: Model, rows: Dataset) -> None:
        """`rows` are a `background`."""
        self._model, self._rows = model, thinned(rows, _MOST_ROWS)
        self._weights = self._rows.row_weights
        self.pairs: dict[Columns, PairEffect] = {}
        factor = 2 if len(model.classes) == 2 else 1
        bins = cache(lambda column: Bins.of(model, self._rows.inputs[column], self._weights))
        sizes = {own: factor * self._size(own, scores, bins) for own, scores in self._scores()}
        # The most important first.
        self.terms = dict(sorted(sizes.items(), key=lambda term: -term[1]))

    def _scores(self) -> Iterator[tuple[Columns, Floats]]:
        model, inputs = self._model, self._rows.inputs
        texts = [name for name, role in model.features.roles.items() if role == "text"]
        reading = [block for block in model.features.blocks if set(block.inputs_used) & set(texts)]
        others = model.features.with_only(b for b in model.features.blocks if b not in reading)
        for block, part in others.parts(inputs):
            yield tuple(block.inputs_used), part @ acting_weights(model, block)
        for column in texts:  # they are read as one, so each is measured with the others blank
            alone = inputs.assign(**{other: "" for other in texts if other != column})
            parts = [block.transform(alone) @ acting_weights(model, block) for block in reading]
            yield (column,), np.sum(parts, axis=0)

    def _size(self, columns: Columns, scores: Floats, bins: Callable[[str], Bins]) -> float:
        weights = self._weights
        if len(columns) == 1:
            centred = scores - np.average(scores, axis=0, weights=weights)
            return float(np.average(np.abs(centred).mean(axis=1), weights=weights))
        first, second = columns
        self.pairs[columns] = pair = PairEffect.of(
            self._model, (first, second), (bins(first), bins(second)), scores, weights
        )
        sizes = np.abs(pair.contribution).mean(axis=2)
        return float(np.nansum(sizes * pair.weights) / weights.sum())

    def by_column(self) -> pd.Series:
        """Return each column's importance with half of its pairs', in the table's order."""
        totals = dict.fromkeys(self._model.features.roles, 0.0)
        for columns, importance in self.terms.items():
            for column in columns:
                totals[column] += importance / len(columns)
        return pd.Series(totals)


def column_importances(model: Model, dataset: Dataset) -> Floats:
    """Return the columns' importances over the training rows, as shares that sum to 1.

    A column that the model does without has 0.
    """
    columns = [name for name, role in dataset.roles.items() if role in FEATURE_ROLES]
    if len(columns) == 1:
        return np.ones(1)
    rows = background(model, dataset)
    if model.features.roles:
        found = Importances(model, rows).by_column().reindex(columns, fill_value=0).to_numpy()
    else:
        found = _feature_importances(model, thinned(rows, _MOST_ROWS))
    return found / (found.sum() or 1)


def _feature_importances(model: Model, rows: Dataset) -> Floats:
    """In a ready-made matrix each feature is a term. Its zeros are counted without being stored."""
    shares, cells = rows.row_weights / rows.row_weights.sum(), rows.inputs.tocoo()
    means = shares @ rows.inputs
    beyond_zero = np.abs(cells.data - means[cells.col]) - np.abs(means[cells.col])
    sizes = np.abs(means) + np.bincount(cells.col, shares[cells.row] * beyond_zero, len(means))
    (block,) = model.features.blocks
    return sizes.clip(0) * np.abs(acting_weights(model, block)).mean(axis=1)
