"""An approximate inverse Hessian. It changes the path to the optimum, never the optimum."""

import numpy as np
from scipy.linalg import lapack

from maxent_core.base.arrays import Floats
from maxent_core.solvers.curvature import row_draws
from maxent_core.solvers.objective import Problem

# Dense columns are taken this many at a time, which bounds the cost of factorising.
_BLOCK_WIDTH = 512
# Multiplications that one refresh may spend; past that, all classes share one Hessian.
_BUDGET = 4e10
# A Hessian is estimated from this many rows per column, or its share of `_SAMPLED_IN_ALL`.
_SAMPLED_PER_COLUMN = 8
_SAMPLED_IN_ALL = 20_000


class _DenseBlock:
    """Rows are sampled by curvature times leverage, so that rare columns keep their few rows."""

    def __init__(self, columns: Floats, ridge: float) -> None:
        self._columns, self._ridge = columns, ridge
        whitened = columns @ self._root_of_inverse(columns).T
        self._leverage = np.einsum("ij,ij->i", whitened, whitened) + 1e-12
        self._draws = row_draws(len(columns))
        self._roots = np.empty((0, 0, 0))

    def _root_of_inverse(self, rows: Floats) -> Floats:
        """R with RᵀR the inverse of rowsᵀrows + ridge."""
        hessian = (rows.T @ rows).astype(float)
        # Columns that sum to a constant make it singular, and rounding then makes it indefinite.
        safety = np.finfo(rows.dtype).eps * 50
        while True:
            diagonal = np.diag(self._ridge + safety * hessian.diagonal())
            factor, failed = lapack.dpotrf(hessian + diagonal, lower=True)
            if not failed or safety > 1:
                return lapack.dtrtri(factor, lower=True)[0].astype(rows.dtype)
            safety *= 30

    def refresh(self, curvatures: Floats) -> None:
        """`curvatures` has a row for each Hessian."""
        width = self._columns.shape[1]
        wanted = max(_SAMPLED_PER_COLUMN * width, _SAMPLED_IN_ALL / len(curvatures))
        roots = []
        for curvature in curvatures:
            importance = curvature * self._leverage
            chance = importance * (wanted / max(importance.sum(), 1e-30))
            rows = np.flatnonzero(self._draws < chance)
            factors = np.sqrt(curvature[rows] / np.minimum(chance[rows], 1))
            sample = self._columns[rows]
            sample *= factors[:, None]
            roots.append(self._root_of_inverse(sample))
        self._roots = np.stack(roots)

    def apply(self, gradient: Floats) -> Floats:
        by_class = gradient.T.astype(self._roots.dtype)[:, :, None]
        return (self._roots.transpose(0, 2, 1) @ (self._roots @ by_class))[:, :, 0].T


class Preconditioner:
    """Per class c, the inverse of Xᵀ diag(s·p_c(1 − p_c)) X + I/σ² on the dense columns.

    Sparse columns get a diagonal. Adding one vector to every class's weights leaves the likelihood
    alone, so in that direction the prior's curvature is used, which is exact.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        design = problem.design
        self._ridge = max(1 / problem.sigma2, 1e-6 * problem.row_weights.mean())
        self._blocks = {
            start: _DenseBlock(design.dense[:, start : start + _BLOCK_WIDTH], self._ridge)
            for start in range(0, design.dense.shape[1], _BLOCK_WIDTH)
        }
        self._squares = design.squared_sparse()
        self._diagonal = np.ones((design.sparse_width, 1))

    def refresh(self, probabilities: Floats) -> None:
        problem = self._problem
        weights = problem.row_weights.astype(probabilities.dtype)
        curvatures = (probabilities * (1 - probabilities)).T * weights
        curvatures *= problem.classes / (problem.classes - 1)
        columns = problem.design.dense.shape[1]
        cost = problem.classes * _SAMPLED_PER_COLUMN * columns * min(columns, _BLOCK_WIDTH) ** 2
        # With two classes, or at a flat start, the classes' Hessians are the same anyway.
        if cost > _BUDGET or problem.classes == 2 or np.ptp(probabilities) < 1e-6:
            curvatures = curvatures.mean(axis=0, keepdims=True)
        for block in self._blocks.values():
            block.refresh(np.ascontiguousarray(curvatures))
        if problem.design.sparse_width:
            own = self._squares.T @ curvatures.T
            self._diagonal = 1 / (own + max(self._ridge, own.mean()))

    def apply(self, gradient: Floats) -> Floats:
        problem = self._problem
        shared = gradient.mean(axis=1, keepdims=True)
        result = gradient - shared
        sparse, dense = np.split(result, [problem.design.sparse_width])
        sparse *= self._diagonal
        for start, block in self._blocks.items():
            dense[start : start + _BLOCK_WIDTH] = block.apply(dense[start : start + _BLOCK_WIDTH])
        result -= result.mean(axis=1, keepdims=True)
        # Past this σ² the gradient's rounding errors would be magnified into steps.
        return result + shared * min(problem.sigma2, 1e4) if problem.has_prior else result
