"""The feature matrix X, kept as a sparse part and a dense part side by side."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array, hstack, vstack

from maxent_core.base.arrays import Floats, Ints

# Up to so many multiplications OpenBLAS doesn't first copy the matrices, which takes half the time.
_SMALL_PRODUCT = 1_000_000
_NARROWEST_STRIP = 16


def side_by_side(parts: list[csr_array], rows: int) -> csr_array:
    """A single part is not copied."""
    if not parts:
        return csr_array((rows, 0), dtype=np.float32)
    return parts[0] if len(parts) == 1 else hstack(parts, format="csr")


def row_batches(matrix: csr_array, entries: int = 1 << 18) -> Iterator[tuple[slice, slice, Ints]]:
    """Rows with about so many entries, the place of those entries, and how many each row has.

    Work on a batch stays in the processor's cache, and needs no copy of the whole matrix.
    """
    starts, rows = matrix.indptr, matrix.shape[0]
    step = max(rows * entries // max(int(starts[-1]), 1), 1)
    for first in range(0, rows, step):
        own = starts[first : first + step + 1]
        yield slice(first, first + step), slice(own[0], own[-1]), own[1:] - own[:-1]


def sums_of_squares(values: Floats, sizes: Ints) -> Floats:
    """Of each run of values; `sizes` are the runs' lengths."""
    sums, is_filled = np.zeros(len(sizes), values.dtype), sizes > 0
    sums[is_filled] = np.add.reduceat(np.square(values), (sizes.cumsum() - sizes)[is_filled])
    return sums


@dataclass(frozen=True, eq=False)
class Design:
    """X = [sparse | dense]. The last dense column is the bias."""

    sparse: csr_array
    dense: Floats

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def sparse_width(self) -> int:
        return self.sparse.shape[1]

    @property
    def width(self) -> int:
        return self.sparse_width + self.dense.shape[1]

    def rows(self, rows: Ints | slice) -> "Design":
        return Design(self.sparse[rows], self.dense[rows])

    def above(self, other: "Design") -> "Design":
        sparse = vstack([self.sparse, other.sparse], format="csr")
        return Design(sparse, np.vstack([self.dense, other.dense]))

    def astype(self, dtype: DTypeLike) -> "Design":
        """Shares every array that already has that type."""
        old = self.sparse
        data = old.data.astype(dtype, copy=False)
        sparse = csr_array((data, old.indices, old.indptr), shape=old.shape)
        return Design(sparse, self.dense.astype(dtype, copy=False))

    def scores(self, weights: Floats) -> Floats:
        """XW, in the precision of the dense part."""
        weights = weights.astype(self.dense.dtype, copy=False)
        if weights.shape[1:] == (2,) and np.array_equal(weights[:, 0], -weights[:, 1]):
            # As a fit of two classes leaves them. One column takes under half the time.
            first = self.scores(weights[:, :1])[:, 0]
            return np.stack([first, -first]).T
        if not self.sparse_width:
            # Stored class by class, which makes NumPy's softmax over a few classes much faster.
            strip, *others = self._strips(weights.shape[1:])
            by_class = weights[strip].T @ self.dense[:, strip].T
            for strip in others:
                by_class += weights[strip].T @ self.dense[:, strip].T
            return by_class.T
        scores = self.sparse @ weights[: self.sparse_width]
        scores += self.dense @ weights[self.sparse_width :]
        return scores

    def totals(self, per_row: Floats) -> Floats:
        """XᵀR, for R with a row per example."""
        dense = np.hstack([per_row.T @ self.dense[:, s] for s in self._strips(per_row.shape[1:])]).T
        return np.vstack([self.sparse.T @ per_row, dense]) if self.sparse_width else dense

    def _strips(self, classes: tuple[int, ...]) -> list[slice]:
        """The dense columns, in strips if that makes a product with a few classes quicker."""
        step = _SMALL_PRODUCT // max(len(self) * math.prod(classes), 1)
        if math.prod(classes) < 3 or step < _NARROWEST_STRIP or not self.dense.flags.f_contiguous:
            return [slice(None)]
        return [slice(start, start + step) for start in range(0, self.dense.shape[1] or 1, step)]

    def squared_sparse(self) -> csr_array:
        old = self.sparse
        return csr_array((np.square(old.data), old.indices, old.indptr), shape=old.shape)

    def squared_lengths(self) -> Floats:
        lengths = np.einsum("ij,ij->i", self.dense, self.dense, dtype=float)
        for rows, entries, sizes in row_batches(self.sparse):
            lengths[rows] += sums_of_squares(self.sparse.data[entries], sizes)
        return lengths

    def has_negatives(self) -> bool:
        return bool((self.sparse.data < 0).any() or (self.dense < 0).any())

    def toarray(self) -> Floats:
        return np.hstack([self.sparse.toarray(), self.dense])
