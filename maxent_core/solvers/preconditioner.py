"""An approximate inverse Hessian. It changes the path to the optimum, never the optimum."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from maxent_core.arrays import Floats
from maxent_core.objective import Problem

# Dense columns are taken this many at a time, which bounds the cost of factorising.
_BLOCK_WIDTH = 512
# Multiplications that one refresh may spend on the Hessians of single classes.
_BUDGET = 3e10
# Rows that curve a class's weights less than this are represented by their average.
_FAINT = 0.002


class Preconditioner:
    """Per class c, the inverse of Xᵀ diag(s·p_c(1 − p_c)) X + I/σ² on the dense columns.

    Sparse columns get a diagonal. Adding one vector to every class's weights leaves the likelihood
    alone, so in that direction the prior's curvature is used, which is exact.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        design = problem.design
        self._spans = [
            slice(start, start + _BLOCK_WIDTH)
            for start in range(0, design.dense.shape[1], _BLOCK_WIDTH)
        ]
        self._columns = [np.ascontiguousarray(design.dense[:, span]) for span in self._spans]
        weights = problem.row_weights[:, None] / problem.row_weights.sum()
        self._mean_grams = [columns.T @ (columns * weights) for columns in self._columns]
        self._squares = design.squared_sparse()
        self._inverses: list[Floats] = []
        self._diagonal = np.ones((design.sparse_width, 1))

    def refresh(self, probabilities: Floats) -> None:
        problem = self._problem
        spread = probabilities * (1 - probabilities)
        # With two classes, both have the same Hessian.
        spread = spread[:, :1] if problem.classes == 2 else spread
        curvature = spread * problem.row_weights[:, None] * problem.classes / (problem.classes - 1)
        strong = spread > _FAINT
        width = len(self._mean_grams[0])
        cost = (strong.sum() + 3 * width * spread.shape[1]) * width * problem.design.dense.shape[1]
        if cost > _BUDGET or np.ptp(spread) < 1e-9:
            curvature = curvature.mean(axis=1, keepdims=True)
            strong = np.ones_like(curvature, dtype=bool)
        self._inverses = [
            np.stack(
                [self._inverse(columns, gram, *pair) for pair in zip(curvature.T, strong.T, strict=True)]
            )
            for columns, gram in zip(self._columns, self._mean_grams, strict=True)
        ]
        if problem.design.sparse_width:
            own = self._squares.T @ curvature
            self._diagonal = 1 / (own + max(1 / problem.sigma2, own.mean(), 1e-12))

    def _inverse(self, columns: Floats, gram: Floats, curvature: Floats, strong: Floats) -> Floats:
        scaled = columns[strong] * np.sqrt(curvature[strong])[:, None]
        hessian = scaled.T @ scaled + curvature[~strong].sum() * gram
        # Columns that sum to a constant make the Hessian singular when there is no prior.
        ridge = max(1 / self._problem.sigma2, 1e-9 * np.trace(hessian), 1e-12)
        identity = np.eye(len(hessian))
        return cho_solve(cho_factor(hessian + ridge * identity), identity)

    def apply(self, gradient: Floats) -> Floats:
        problem = self._problem
        shared = gradient.mean(axis=1, keepdims=True)
        result = gradient - shared
        sparse, dense = np.split(result, [problem.design.sparse_width])
        sparse *= self._diagonal
        for span, inverses in zip(self._spans, self._inverses, strict=True):
            dense[span] = (inverses @ dense[span].T[:, :, None])[:, :, 0].T
        result -= result.mean(axis=1, keepdims=True)
        return result + shared * problem.sigma2 if problem.has_prior else result
