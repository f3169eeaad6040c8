"""Score tests: which further columns would earn their place, found without fitting any.

With g the gradient and H the Hessian on a candidate's columns, gᵀ(H + I)⁻¹g is twice the gain in J
that they promise. If they have no effect, it is a weighted sum of χ² variables.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.surface import FULL_ORDER, MOST_SHAPES, products
from maxent_core.stats.quadratic import discoveries, tail_probability

# The share of the admitted candidates that may be noise. Their variances then shrink.
_FALSE_DISCOVERIES = 0.1
_BATCH_ROWS = 5000
_NEGLIGIBLE = 1e-4


@dataclass(frozen=True, eq=False)
class Residuals:
    """What a fit leaves unexplained."""

    # s·(onehot(y) − p), a row for each example.
    errors: Floats
    # The variance of each row's errors, in each direction in which the classes can differ.
    variances: Floats

    @classmethod
    def of(cls, probabilities: Floats, labels: Ints, weights: Floats) -> "Residuals":
        errors = -probabilities
        errors[np.arange(len(labels)), labels] += 1
        variances = weights * np.square(errors).sum(axis=1) / (errors.shape[1] - 1)
        errors *= weights[:, None].astype(errors.dtype)
        return cls(errors, variances.astype(errors.dtype))

    def _test(self, gradients: Floats, hessians: Floats) -> tuple[Floats, Floats, Floats]:
        """For a stack of candidates: the gain beyond chance, its p-value, and its variance."""
        inverses = np.linalg.inv(hessians + np.eye(hessians.shape[-1]))
        statistic = (gradients * (inverses @ gradients)).sum(axis=(-2, -1))
        shares, directions = inverses @ hessians, self.errors.shape[1] - 1
        total = directions * np.trace(shares, axis1=-2, axis2=-1)
        squares = directions * np.square(shares).sum(axis=(-2, -1))
        gain, per_variance = statistic - total, directions * (shares * hessians).sum(axis=(-2, -1))
        return (
            gain,
            tail_probability(statistic, total, squares),
            gain / np.maximum(per_variance, 1e-12),
        )

    def p_value(self, columns: Floats) -> float:
        columns = columns.astype(self.errors.dtype)
        weighted = columns * np.sqrt(self.variances)[:, None]
        return float(self._test(columns.T @ self.errors, (weighted.T @ weighted).astype(float))[1])

    def screened_pairs(self, shapes: Sequence[Floats]) -> dict[tuple[int, int], float]:
        """Of the columns with these shapes, the pairs that earn a surface, the best first.

        Each has the prior variance that its gain suggests.
        """
        count, size = len(shapes), MOST_SHAPES
        # Where the classes are clear, most rows have next to no error.
        used = np.flatnonzero(self.variances >= _NEGLIGIBLE * self.variances.mean())
        padded = np.zeros((count, size, len(used)), self.errors.dtype)
        for n, own in enumerate(shapes):
            padded[n, : own.shape[1]] = own.T.take(used, axis=1)
        # Every pair's sums are parts of two tables: of shapes, and of a column's shapes' products.
        low, high = np.triu_indices(size)
        hessian = np.zeros((count * len(low),) * 2)
        gradient = np.zeros((count * size, count * size, self.errors.shape[1]))
        for start in range(0, len(used), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            flat = padded[:, :, rows].reshape(count * size, -1)
            twice = (padded[:, low, rows] * padded[:, high, rows]).reshape(count * len(low), -1)
            twice *= np.sqrt(self.variances[used[rows]])
            hessian += twice @ twice.T
            gradient[..., 1:] += np.stack(
                [(flat * e) @ flat.T for e in self.errors[used[rows], 1:].T], axis=-1
            )
        gradient[..., 0] = -gradient.sum(axis=-1)  # as the errors of a row add up to 0

        place = np.zeros((size, size), int)
        place[low, high] = place[high, low] = np.arange(len(low))
        j, k = products(size, size, FULL_ORDER)
        a, b = np.array(list(combinations(range(count), 2))).T[:, :, None]
        gradients = gradient[a * size + j, b * size + k]
        first, second = (
            column[:, :, None] * len(low) + place[own[:, None], own]
            for column, own in ((a, j), (b, k))
        )
        gains, p_values, variances = self._test(gradients, hessian[first, second])
        earns = passes_screen(p_values)
        order = np.argsort(-gains, kind="stable")
        return {(a[n, 0], b[n, 0]): float(variances[n]) for n in order if earns[n]}


def passes_screen(p_values: Sequence[float] | Floats) -> list[bool]:
    return discoveries(np.asarray(p_values, float), _FALSE_DISCOVERIES).tolist()
