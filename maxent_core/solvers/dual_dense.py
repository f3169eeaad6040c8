"""Keep dense columns from slowing the dual solver down.

All rows share the dense columns, so these lengthen every row, and so shorten every step, while
having few weights to learn. Along each principal axis j of the dense part, the prior is therefore
replaced by a narrower one, of variance f_j·σ², which is moved after every pass to where the true
prior would hold the weights. That is the proximal-point method, and it has the same optimum.
"""

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.features.design import Design
from maxent_core.solvers.objective import Problem

# The squared length that the dense part, and one axis at least, may add to a sparse row of 1.
_ALL_AXES = 0.25
_ONE_AXIS = 0.005


class NarrowedDense:
    """`design` is the problem's, with its dense part turned to its axes and scaled by √f."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        design, weights = problem.design, problem.row_weights
        self._first = design.sparse_width
        dense = design.dense.astype(float)
        self._weighted = (dense * weights[:, None]).astype(design.dense.dtype)
        self.squared_lengths = design.squared_lengths() - np.square(dense).sum(axis=1)
        allowed = max(_ALL_AXES / dense.shape[1], _ONE_AXIS) * max(self.squared_lengths.mean(), 1)
        variances, self._axes = np.linalg.eigh(dense.T @ self._weighted / weights.sum())
        self._shares = (allowed / np.maximum(variances, allowed))[:, None]
        self._to_true = self._axes * np.sqrt(self._shares.T)
        self.design = Design(design.sparse, dense @ self._to_true)
        self.squared_lengths += np.square(self.design.dense).sum(axis=1)

    def shortfall(self, weights: Floats, duals: Floats) -> Floats:
        """The dense weights that the duals imply under the true prior, less those in use."""
        problem = self._problem
        residuals = -duals
        residuals[np.arange(len(duals)), problem.labels] += 1
        implied = problem.sigma2 * (self._weighted.T @ residuals)
        mean = 0 if problem.mean is None else problem.mean[self._first :]
        return implied + mean - weights[self._first :]

    def enter(self, weights: Floats, shortfall: Floats | None) -> None:
        """Move the narrow prior, and express the dense weights, in place, for `design`."""
        turned = self._axes.T @ weights[self._first :]
        if shortfall is not None:
            turned += self._shares * (self._axes.T @ shortfall)
        weights[self._first :] = turned / np.sqrt(self._shares)

    def leave(self, weights: Floats) -> None:
        weights[self._first :] = self._to_true @ weights[self._first :]
