"""The inverse Hessian of J, class by class, for a problem with σ² = 1.

Class c has Xᵀ diag(s·p_c(1 − p_c)·C/(C − 1)) X + I. That is exact for two classes and where the
probabilities are even, and otherwise leaves out how the classes trade with each other. It gives
the degrees of freedom and the weights' covariance, and it is a close preconditioner.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.features.design import Design

# Numbers that the factors of all classes may hold; past that, the classes share one.
_MOST_NUMBERS = 30_000_000
_LEAST_ROWS = 400
# With fewer rows than this share of the columns, it is cheaper to factor by the rows.
_SHORT = 0.8
# A design with more columns is costly to factor, and gets half of the rows if it need not be close.
_WIDE = 256
# Many rows decide nearly every weight, and a sample with fewer rows than columns would miss whole
# directions. So it has at least this share of the rows, until that makes so many for each column.
_LEAST_SHARE, _ROWS_PER_COLUMN = 1 / 30, 4
_LEAST_CURVATURE = 1e-6


def row_draws(rows: int) -> Floats:
    """A number from 0 to 1 for each row, the same every time, to sample the rows by.

    The stream is not that of any plain seed. A column that someone simulated from the same stream
    would decide which rows are sampled.
    """
    return np.random.default_rng(np.random.SeedSequence(0, spawn_key=(0, *b"rows"))).random(rows)


class _Inverse:
    """(AᵀA + I)⁻¹, by the Cholesky factor L of that sum; or, if A is short, by that of AAᵀ + I."""

    def __init__(self, rows: Floats) -> None:
        self._rows, self._is_short = rows, len(rows) < _SHORT * rows.shape[1]
        self._kept_root: Floats | None = None
        syrk, self._trsv, self._trsm = blas.get_blas_funcs(("syrk", "trsv", "trsm"), [rows])
        potrf, self._trtri = lapack.get_lapack_funcs(("potrf", "trtri"), [rows])
        # Columns that sum to a constant make it singular, and rounding then makes it indefinite.
        safety = 10 * np.finfo(rows.dtype).eps
        while True:
            is_turned = rows.flags.c_contiguous  # BLAS would copy what is not stored by column
            stored = rows.T if is_turned else rows
            gram = syrk(1.0, stored, trans=self._is_short == is_turned, lower=True)
            np.fill_diagonal(gram, 1 + (1 + safety) * gram.diagonal())
            self._lower, failed = potrf(gram, lower=True, clean=False, overwrite_a=True)
            if not failed or safety > 1:
                break
            safety *= 30

    def apply(self, vector: Floats) -> Floats:
        own = vector.astype(self._lower.dtype)
        own = self._trsv(self._lower, self._rows @ own if self._is_short else own, lower=True)
        own = self._trsv(self._lower, own, lower=True, trans=True)
        return vector - own @ self._rows if self._is_short else own

    def _root(self) -> Floats:
        """F, where the inverse is FᵀF, or I − FᵀF if A is short. A preconditioner needs none."""
        if self._kept_root is not None:
            return self._kept_root
        return self._whitened() if self._is_short else self._trtri(self._lower, lower=True)[0]

    def keep_only_root(self) -> None:
        """That is all that `diagonal` and `part` need."""
        self._kept_root = self._root()
        del self._rows, self._lower

    def _whitened(self) -> Floats:
        """L⁻¹A if A is short, and else L⁻¹Aᵀ."""
        if self._is_short:
            return self._trsm(1.0, self._lower, self._rows.T, side=1, lower=True, trans_a=True).T
        return self._trsm(1.0, self._lower, self._rows.T, lower=True)

    def leverages(self) -> Floats:
        """The diagonal of A(AᵀA + I)⁻¹Aᵀ."""
        if self._is_short:
            return 1 - _squares(self._trtri(self._lower, lower=True)[0])
        return _squares(self._whitened())

    @cached_property
    def diagonal(self) -> Floats:
        return 1 - _squares(self._root()) if self._is_short else _squares(self._root())

    def part(self, span: Ints) -> Floats:
        columns = self._root()[:, span].astype(float, order="F")
        product = columns.T @ columns
        if self._is_short:
            product *= -1
            product.flat[:: len(product) + 1] += 1
        return product


def _squares(factor: Floats) -> Floats:
    return np.clip(np.einsum("ij,ij->j", factor, factor), 0, 1, dtype=float)


def _samples(dense: Floats, factors: Floats, is_drawn: Mask) -> Iterator[Floats]:
    """Yield each class's drawn rows, times their factors. `dense` is stored column by column."""
    needed = np.flatnonzero(is_drawn.any(axis=0))
    if len(factors) == 1:
        gathered = dense.T if len(needed) == len(dense) else np.take(dense.T, needed, axis=1)
        yield (gathered * factors[0, needed]).T
        return
    # They are turned once for all classes, in strips that stay in the processor's cache.
    gathered = np.empty((len(needed), dense.shape[1]), dense.dtype)
    for start in range(0, dense.shape[1], 32):
        gathered[:, start : start + 32] = np.take(dense.T[start : start + 32], needed, axis=1).T
    for factor, own in zip(factors, is_drawn, strict=True):
        sample = gathered[own[needed]]
        sample *= factor[own, None]
        yield sample


class Curvature:
    """Sparse columns get a diagonal. Of more than about `most_rows` in all, rows are sampled."""

    def __init__(self, design: Design, row_weights: Floats, most_rows: int) -> None:
        self._design, self._row_weights, self._most_rows = design, row_weights, most_rows
        self._inverses: list[_Inverse] = []

    @property
    def is_ready(self) -> bool:
        return bool(self._inverses)

    def refresh(self, probabilities: Floats, closely: bool = False) -> None:
        dense, self._classes = self._design.dense, probabilities.shape[1]
        curvatures = (probabilities * (1 - probabilities)).T * self._row_weights
        curvatures *= self._classes / (self._classes - 1)
        ample = _ROWS_PER_COLUMN * dense.shape[1]
        least = min(int(_LEAST_SHARE * len(dense)), ample)
        wanted = max(self._most_rows // self._classes, _LEAST_ROWS)
        wanted //= 1 if closely or dense.shape[1] <= _WIDE else 2
        wanted = max(wanted, least)
        numbers = self._classes * min(wanted, *dense.shape) * dense.shape[1]
        if self._classes == 2 or numbers > _MOST_NUMBERS or np.ptp(probabilities) < 1e-6:
            curvatures = curvatures.mean(axis=0, keepdims=True)
            wanted = max(self._most_rows, least) if closely else max(self._most_rows // 2, ample)
        curvatures = curvatures.astype(dense.dtype)
        chances = self._chances(curvatures, wanted)
        is_drawn = row_draws(len(dense)) < chances
        self._inverses = []  # which frees the old ones first
        roots = np.sqrt(curvatures / np.maximum(chances, 1e-30))
        self._inverses = list(map(_Inverse, _samples(dense, roots, is_drawn)))
        self._sparse_diagonal = 1 / (1 + self._design.squared_sparse().T @ curvatures.T)
        self._curvatures, self._is_drawn = curvatures, is_drawn
        self._stretch: Floats | float = 1.0

    def skew(self, probabilities: Floats) -> Floats:
        """How far the posterior's mean lies from its mode, to first order: −H⁻¹∇(½ log |H|).

        The curvature falls as the rows are fitted better, so the posterior leans outwards.
        """
        leverages = np.zeros_like(self._curvatures)
        leverages[self._is_drawn] = np.concatenate([own.leverages() for own in self._inverses])
        # The variance of each row's scores. A drawn row also counts for those that it stands for.
        spreads = leverages.T / np.maximum(self._curvatures.T, _LEAST_CURVATURE)
        spreads += self._design.squared_sparse() @ self._sparse_diagonal
        slopes = spreads * probabilities * (1 - 2 * probabilities)
        slopes -= probabilities * slopes.sum(axis=1, keepdims=True)
        slopes *= self._row_weights[:, None]
        return self.apply(self._design.totals(slopes).astype(float) / -2)

    def release_rows(self) -> None:
        """Free the design's memory. Only the freedoms and the covariances can be had after this."""
        self._design = self._design.rows(np.zeros(0, int))
        for inverse in self._inverses:
            inverse.keep_only_root()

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
        """The share of each weight that the rows decide: a column for each class, or just one."""
        dense = np.transpose([inverse.diagonal for inverse in self._inverses])
        return 1 - np.vstack([self._sparse_diagonal, dense])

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
        freedom = self.freedom().mean(axis=1)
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
