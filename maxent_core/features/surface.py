"""Two columns together: a smooth surface, made of products of a few shapes of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from numpy.polynomial.chebyshev import chebvander

from maxent_core.base.arrays import Floats, Ints
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.features import parts
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import (
    blanked,
    distinct_values,
    interpolate,
    present_values,
    roomy_rank_table,
)

# A surface multiplies the j-th shape of one column by the k-th of the other, for j + k up to this.
FULL_ORDER = 6
MOST_SHAPES = FULL_ORDER - 1
_TABLE_SIZE = 65
# A rare value is scaled up no further than one that a tenth of the rows have.
_LEAST_SPREAD = 0.3


@dataclass(frozen=True, eq=False)
class NumberShapes:
    """The first cosines of a column's rank, less their means. The j-th has amplitude √(2/j)."""

    column: str
    # Two rows: values, and their ranks as fractions.
    ranks: Floats
    means: Sequence[float]
    codes: Sequence[float] = ()

    @classmethod
    def fit(cls, train: Dataset, column: str, codes: Sequence[float] = ()) -> "NumberShapes":
        numbers, weights = present_values(train, column, codes)
        ranks = np.stack(roomy_rank_table(numbers, weights, _TABLE_SIZE))
        count = min(MOST_SHAPES, ranks.shape[1] - 1)
        shapes = cls(column, ranks, [0.0] * count).at(numbers)
        return cls(column, ranks, (weights @ shapes / weights.sum()).tolist(), codes)

    @property
    def count(self) -> int:
        return len(self.means)

    def at(self, numbers: Floats) -> Floats:
        """A blank or a code gets zeros, which are the means."""
        numbers, places = distinct_values(blanked(numbers, self.codes))
        frequencies = np.arange(1, self.count + 1)[:, None]
        angles = np.pi * interpolate(numbers, self.ranks[0], self.ranks[1])
        # Chebyshev's polynomials give cos 2a, cos 3a and so on from cos a, far faster than `cos`.
        shapes = np.sqrt(2 / frequencies) * chebvander(np.cos(angles), self.count).T[1:]
        shapes -= np.array(self.means)[:, None]
        shapes[:, np.isnan(numbers)] = 0
        return shapes.take(places, axis=1).T

    def transform(self, inputs: Inputs) -> Floats:
        return self.at(np.asarray(inputs[self.column]))

    def as_part(self) -> parts.Part:
        rank, unit = parts.broken_line(self.column, *self.ranks), np.array([0.0, 1.0])
        # Of this degree, a polynomial is within 1e-12 of the cosine.
        series = Chebyshev.interpolate(lambda rank: np.cos(np.pi * rank), 13, unit)
        powers = np.array(series.convert(kind=Polynomial).coef, float)
        cosine = parts.polynomial(rank, unit, powers[None, None])
        shapes = np.zeros((1, self.count, self.count + 1))
        for j, mean in enumerate(self.means, 1):
            shape = np.sqrt(2 / j) * Chebyshev.basis(j, unit).convert(kind=Polynomial) - mean
            shapes[0, j - 1, : j + 1] = shape.coef
        part = parts.polynomial(cosine, 2 * unit - 1, shapes)
        return parts.without_codes(self.column, self.codes, part)


@dataclass(frozen=True, eq=False)
class CategoryShapes:
    """Whether a row has each of a column's commonest values, centred and scaled."""

    block: CategoryBlock
    # Places among the block's levels, the commonest first, and their shares of the rows.
    common: Sequence[int]
    shares: Sequence[float]

    @classmethod
    def fit(cls, train: Dataset, block: CategoryBlock) -> "CategoryShapes":
        totals = np.bincount(block.codes(train.inputs), train.row_weights, block.width)
        common = np.argsort(-totals, kind="stable")[: min(MOST_SHAPES, block.width - 1)]
        return cls(block, common.tolist(), (totals[common] / totals.sum()).tolist())

    @property
    def column(self) -> str:
        return self.block.column

    @property
    def count(self) -> int:
        return len(self.common)

    @property
    def spreads(self) -> Floats:
        shares = np.array(self.shares)
        return np.maximum(np.sqrt(shares * (1 - shares)), _LEAST_SPREAD)

    def transform(self, inputs: Inputs) -> Floats:
        """A value that training never saw gets zeros."""
        return self._at(self.block.codes(inputs))

    def as_part(self) -> parts.Part:
        shapes = self._at(np.arange(self.block.width)).tolist()
        return self.block.lookup([[[n, value] for n, value in enumerate(own)] for own in shapes])

    def _at(self, codes: Ints) -> Floats:
        centred = (codes == np.array(self.common)[:, None]) - np.array(self.shares)[:, None]
        return (centred / self.spreads[:, None] * (codes >= 0)).T


Shapes = NumberShapes | CategoryShapes


def products(first: int, second: int, order: int) -> Ints:
    """Two rows: the places j − 1 and k − 1 of the shapes in each product."""
    return np.argwhere(np.add.outer(np.arange(first), np.arange(second)) + 2 <= order).T


@dataclass(frozen=True, eq=False)
class SurfaceBlock(Block):
    kind = "surface"
    first: Shapes
    second: Shapes
    order: int = FULL_ORDER

    @cached_property
    def products(self) -> Ints:
        return products(self.first.count, self.second.count, self.order)

    @property
    def inputs_used(self) -> list[str]:
        return [self.first.column, self.second.column]

    @property
    def width(self) -> int:
        return self.products.shape[1]

    def names(self) -> list[str]:
        return [f"{' × '.join(self.inputs_used)} ({j + 1}, {k + 1})" for j, k in self.products.T]

    def describe(self, row: Inputs) -> str:
        return " × ".join(self.inputs_used)

    def multiply(self, first: Floats, second: Floats) -> Floats:
        """Its features, from its two columns' shapes."""
        j, k = self.products
        return (first.T[j] * second.T[k]).T

    def transform(self, inputs: Inputs) -> Floats:
        return self.multiply(self.first.transform(inputs), self.second.transform(inputs))

    def as_part(self) -> parts.Part:
        return parts.product(self.first.as_part(), self.second.as_part(), self.products.T.tolist())
