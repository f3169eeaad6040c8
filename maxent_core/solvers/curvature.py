"""The inverse Hessian of J, class by class, for a problem with σ² = 1.

Class c has Xᵀ diag(s·p_c(1 − p_c)·C/(C − 1)) X + I. That is exact for two classes and where the
probabilities are even, and otherwise leaves out how the classes trade with each other. It gives
the degrees of freedom and the weights' covariance, and it is a close preconditioner.
"""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.design import Design

# Numbers that the factors of all classes may hold; past that, the classes share one.
_MOST_NUMBERS = 30_000_000
_LEAST_ROWS = 400


def row_draws(rows: int) -> Floats:
    """A number from 0 to 1 for each row, the same every time, to sample the rows by.

    The stream is not that of any plain seed. A column that someone simulated from the same stream
    would decide which rows are sampled.
    """
    return np.random.default_rng(np.random.SeedSequence(0, spawn_key=(0, *b"rows"))).random(rows)


class _Inverse:
    """(AᵀA + I)⁻¹ as FᵀF; or, if A has fewer rows than columns, as I − FᵀF."""

    def __init__(self, rows: Floats) -> None:
        self._is_short = len(rows) < rows.shape[1]
        gram = (rows @ rows.T if self._is_short else rows.T @ rows).astype(float)
        # Columns that sum to a constant make it singular, and rounding then makes it indefinite.
        safety = 10 * np.finfo(rows.dtype).eps
        while True:
            lower, failed = lapack.dpotrf(gram + np.diag(1 + safety * gram.diagonal()), lower=True)
            if not failed or safety > 1:
                break
            safety *= 30
        lower = lower.astype(rows.dtype, copy=False)
        if self._is_short:
            self._factor = solve_triangular(lower, rows, lower=True, check_finite=False)
        else:
            self._factor = lapack.get_lapack_funcs("trtri", [lower])(lower, lower=True)[0]

    def apply(self, vector: Floats) -> Floats:
        product = (self._factor @ vector.astype(self._factor.dtype)) @ self._factor
        return vector - product if self._is_short else product

    def diagonal(self) -> Floats:
        squares = np.einsum("ij,ij->j", self._factor, self._factor, dtype=float)
        return np.clip(1 - squares if self._is_short else squares, 0, 1)

    def part(self, span: Ints) -> Floats:
        columns = self._factor[:, span].astype(float, order="F")
        product = columns.T @ columns
        if self._is_short:
            product *= -1
            product.flat[:: len(product) + 1] += 1
        return product


class Curvature:
    """Sparse columns get a diagonal. Of more than `most_rows` in all, rows are sampled."""

    def __init__(self, design: Design, row_weights: Floats, most_rows: int) -> None:
        self._design, self._row_weights, self._most_rows = design, row_weights, most_rows
        self._inverses: list[_Inverse] = []

    @property
    def is_ready(self) -> bool:
        return bool(self._inverses)

    def refresh(self, probabilities: Floats) -> None:
        dense, self._classes = self._design.dense, probabilities.shape[1]
        curvatures = (probabilities * (1 - probabilities)).T * self._row_weights
        curvatures *= self._classes / (self._classes - 1)
        wanted = max(self._most_rows // self._classes, _LEAST_ROWS)
        numbers = self._classes * min(wanted, *dense.shape) * dense.shape[1]
        if self._classes == 2 or numbers > _MOST_NUMBERS or np.ptp(probabilities) < 1e-6:
            curvatures, wanted = curvatures.mean(axis=0, keepdims=True), self._most_rows
        curvatures = curvatures.astype(dense.dtype)
        chances = self._chances(curvatures, wanted)
        is_drawn = row_draws(len(dense)) < chances
        # The design is stored column by column, so its rows are gathered once for all classes.
        needed = np.flatnonzero(is_drawn.any(axis=0))
        gathered = np.take(dense.T, needed, axis=1).T
        gathered = np.ascontiguousarray(gathered) if len(curvatures) > 1 else gathered
        self._inverses = []
        for curvature, chance, own in zip(curvatures, chances, is_drawn, strict=True):
            sample = gathered[own[needed]] if len(curvatures) > 1 else gathered
            sample *= np.sqrt(curvature[own] / chance[own])[:, None]
            self._inverses.append(_Inverse(sample))
        self._sparse_diagonal = 1 / (1 + self._design.squared_sparse().T @ curvatures.T)
        self._stretch: Floats | float = 1.0

    def release_rows(self) -> None:
        """Free the design's memory. It can't be refreshed after this."""
        self._design = self._design.rows(np.zeros(0, int))

    def _chances(self, curvatures: Floats, wanted: int) -> Floats:
        """Rows are sampled by curvature times leverage, so that rare columns keep their rows."""
        dense = self._design.dense
        if len(dense) <= wanted:
            return np.ones_like(curvatures)
        mean, leverage = curvatures.mean(axis=0), np.zeros(len(dense), dense.dtype)
        for start in range(0, dense.shape[1], 16):
            squares = np.square(dense[:, start : start + 16])
            leverage += squares @ (1 / (1 + mean @ squares))
        importance = curvatures * leverage + 1e-20
        chances = importance * (wanted / importance.sum(axis=1, keepdims=True))
        for _ in range(3):  # rows that are certain leave places for the others
            chances *= wanted / np.minimum(chances, 1).sum(axis=1, keepdims=True)
        return np.minimum(chances, 1)

    def freedom(self) -> Floats:
        """The share of each column's weights that the rows decide, and not the prior."""
        dense = np.mean([inverse.diagonal() for inverse in self._inverses], axis=0)
        return 1 - np.concatenate([self._sparse_diagonal.mean(axis=1), dense])

    def covariances(self, span: slice | Ints) -> Floats:
        """Of these dense columns' weights: a matrix for each class, or one for all."""
        own = np.r_[span] - self._design.sparse_width
        return np.stack([inverse.part(own) for inverse in self._inverses])

    def along_axes(self, span: slice, weights: Floats) -> tuple[Floats, Floats]:
        """On the principal axes of these weights' covariance: the freedom of each, and its weight.

        Both have a row per axis and a column per class.
        """
        if span.start < self._design.sparse_width:
            return np.broadcast_to(1 - self._sparse_diagonal[span], weights.shape), weights
        variances, axes = np.linalg.eigh(self.covariances(span))
        turned = (weights.T[:, None, :] @ axes)[:, 0].T
        return np.broadcast_to(np.clip(1 - variances.T, 0, 1), weights.shape), turned

    def variances(self, span: slice) -> Floats:
        """As `covariances`, for sparse columns, which have only the diagonals."""
        return self._sparse_diagonal[span].T

    def allow_for(self, factors: Floats) -> None:
        """Stay a fair preconditioner after the design's columns were multiplied by these."""
        freedom = self.freedom()
        self._stretch = 1 / np.sqrt(freedom * factors**2 + 1 - freedom)[:, None]

    def apply(self, gradient: Floats) -> Floats:
        # Adding one vector to every class's weights changes only the prior, whose curvature is 1.
        shared = gradient.mean(axis=1, keepdims=True)
        result = (gradient - shared) * self._stretch
        sparse, dense = np.split(result, [self._design.sparse_width])
        sparse *= self._sparse_diagonal
        for c in range(1 if self._classes == 2 else self._classes):
            dense[:, c] = self._inverses[c % len(self._inverses)].apply(dense[:, c])
        if self._classes == 2:
            dense[:, 1] = -dense[:, 0]
        return (result - result.mean(axis=1, keepdims=True)) * self._stretch + shared
