"""Linear limits on the difference between two classes' weights, and steps that respect them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from maxent_core.base.arrays import Floats, Ints

_DIFFERENCE = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Constraints:
    """A(W[rows, 1] − W[rows, 0]) ≥ 0. Weights of zero satisfy it."""

    rows: Ints
    matrix: Floats

    def slack(self, weights: Floats) -> Floats:
        return self.matrix @ (weights[self.rows] @ _DIFFERENCE)

    def push(self, multipliers: Floats, shape: tuple[int, ...]) -> Floats:
        """The gradient of multipliers · slack, in the shape of W."""
        push = np.zeros(shape)
        push[self.rows] = np.outer(multipliers @ self.matrix, _DIFFERENCE)
        return push

    def step(
        self, weights: Floats, gradient: Floats, inverse: Callable[[Floats], Floats]
    ) -> tuple[Floats, Floats]:
        """The best step that stays within the limits, and its Lagrange multipliers.

        It minimises the quadratic model whose inverse Hessian is the function `inverse`. The dual
        of that is a small least-squares problem in multipliers that can't be negative.
        """
        responses = []
        for row in self.rows:
            unit = np.zeros_like(weights)
            unit[row] = _DIFFERENCE
            responses.append(inverse(unit)[self.rows] @ _DIFFERENCE)
        values, vectors = np.linalg.eigh(np.array(responses))
        lengths = np.sqrt(np.maximum(values, 1e-12 * values.max()))
        root = vectors * lengths
        unlimited = (weights - inverse(gradient))[self.rows] @ _DIFFERENCE
        pulls = (self.matrix @ root).T
        wanted = -(unlimited @ vectors) / lengths
        multipliers = scipy.optimize.nnls(pulls, wanted, maxiter=30 * pulls.shape[1])[0]
        step = inverse(self.push(multipliers, weights.shape) - gradient)
        # `inverse` may round, so the limited weights are put exactly where the small problem says.
        missing = (
            unlimited + root @ (pulls @ multipliers) - (weights + step)[self.rows] @ _DIFFERENCE
        )
        step[self.rows] += np.outer(missing, _DIFFERENCE / 2)
        return step, multipliers
