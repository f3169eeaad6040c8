"""Yu, Deng and Acero's point: a moment matches a class's mean, and a spline its whole shape."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import listing, quoted
from maxent_core.data.dataset import Dataset
from maxent_core.explain.background import thinned
from maxent_core.explain.pair_effects import Bins
from maxent_core.model import Model
from maxent_core.stats.quadratic import tail_probability
from maxent_core.stats.significance import LEVEL

_MOST_ROWS = 20_000
_MOST_BINS = 20
_ROWS_PER_BIN = 25


@dataclass(frozen=True, eq=False)
class Distributions:
    """How one class's training rows spread over the ranges of a column."""

    column: str
    label: str
    titles: list[str]
    observed: Floats
    # By treatment: the sum of the model's probabilities in each range, and its variance by chance.
    expected: dict[str, Floats]
    variances: dict[str, Floats]

    @classmethod
    def of(
        cls, models: Mapping[str, Model], train: Dataset, column: str, label: str
    ) -> "Distributions":
        rows = thinned(train, _MOST_ROWS) if len(train) > _MOST_ROWS else train
        weights = rows.row_weights
        # A drawn row stands for so many, and chance moves them all together.
        each = max(len(train) / _MOST_ROWS, 1)
        count = int(np.clip(weights.sum() // _ROWS_PER_BIN, 5, _MOST_BINS))
        bins = Bins.of(next(iter(models.values())), rows.inputs[column], weights, count)

        def totals(values: Floats) -> Floats:
            sums = np.bincount(bins.places + 1, weights * values, len(bins.titles) + 1)
            return sums[1:].astype(float)

        chances = {
            name: model.predict(rows.inputs).probabilities[:, model.classes.index(label)]
            for name, model in models.items()
        }
        return cls(
            column,
            label,
            bins.titles,
            totals(rows.labels == label),
            {name: totals(p) for name, p in chances.items()},
            {name: each * totals(p * (1 - p)) for name, p in chances.items()},
        )

    def misplaced(self, treatment: str) -> float:
        """The share of the class's rows that the model expects in another range than they are."""
        gaps = np.abs(self.expected[treatment] - self.observed)
        return float(gaps.sum() / 2 / max(self.observed.sum(), 1))

    def misses(self, treatment: str) -> bool:
        """Whether the gaps are more than chance would leave."""
        variances = self.variances[treatment]
        gaps = np.square(self.expected[treatment] - self.observed).sum()
        return bool(tail_probability(gaps, variances.sum(), np.square(variances).sum()) < LEVEL)

    def describe(self) -> str:
        shares = ", ".join(f"{self.misplaced(name):.1%} under {name}" for name in self.expected)
        sentence = (
            f"Of the rows of {quoted(self.label)}, the model expects this share in the wrong "
            f"range: {shares}."
        )
        if not (missing := [name for name in self.expected if self.misses(name)]):
            return f"{sentence} All these gaps are within noise, so one weight is enough here."
        return f"{sentence} The gap is beyond noise under {listing(missing)}."
