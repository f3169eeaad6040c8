"""Compiled work on one row, shared by `sga` and `dual`.

W has a feature's classes side by side, padded to whole vectors.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.design import Design
from maxent_core.solvers import simd
from maxent_core.solvers.simd import LANES, add, load, store, subtract, times

# Sparse row starts, column numbers and values, then the dense part.
Rows = tuple[Ints, Ints, Floats, Floats]
# The score of a padding column, whose probability is then exactly 0.
NEVER = -1e30
_CACHE_LINE = 64

# For what never allocates: counting references to its arrays would cost as much as its work.
helper: Any = njit(error_model="numpy", _nrt=False)


def kernel_rows(design: Design, dtype: DTypeLike) -> Rows:
    design = design.astype(dtype)
    sparse = design.sparse
    columns = sparse.indices.astype(np.int32, copy=False)
    return sparse.indptr.astype(np.int64), columns, sparse.data, np.ascontiguousarray(design.dense)


def padded_zeros(rows: int, classes: int, dtype: DTypeLike) -> Floats:
    """Aligned, so that no vector straddles two cache lines."""
    width = -(-classes // LANES) * LANES
    size = rows * width * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -memory.ctypes.data % _CACHE_LINE
    return memory[skip : skip + size].view(dtype).reshape(rows, width)


@helper
def prefetch_row(rows: Rows, i: int) -> None:
    starts, columns, values, _ = rows
    for n in range(starts[i], starts[i + 1] + 15, 16):
        simd.prefetch(columns, n)
        simd.prefetch(values, n)


@helper
def prefetch_line(table: Floats, row: int) -> None:
    width = table.shape[1]
    for c in range(0, width, 16):
        simd.prefetch(table, row * width + c)


@helper
def prefetch_weights(rows: Rows, i: int, weights: Floats) -> None:
    """Of a row's first features only: more would outrun the processor's queue of requests."""
    starts, columns, _, _ = rows
    for n in range(starts[i], min(starts[i + 1], starts[i] + 32)):
        prefetch_line(weights, columns[n])


@helper
def _unsigned_range(start: int, end: int) -> range:
    """Numba need not check such an index for counting from the end."""
    return range(np.uint64(start), np.uint64(end))


@helper
def row_scores(rows: Rows, i: int, weights: Floats, scores: Floats) -> None:
    """scores = x_i W."""
    starts, columns, values, dense = rows
    width = weights.shape[1]
    for c in range(0, width, LANES):
        store(scores, c, simd.zeros_for(scores))
    n, end = starts[i], starts[i + 1]
    if width == LANES:  # few classes: the sums stay in a register
        sums = simd.zeros_for(scores)
        for k in _unsigned_range(n, end):
            sums = add(sums, times(load(weights, columns[k] * LANES), values[k]))
        store(scores, 0, sums)
        n = end
    # Four features at a time: their memory is fetched together, and `scores` is touched less.
    while n + 4 <= end:
        j0, j1 = columns[n] * width, columns[n + 1] * width
        j2, j3 = columns[n + 2] * width, columns[n + 3] * width
        v0, v1, v2, v3 = values[n], values[n + 1], values[n + 2], values[n + 3]
        for c in range(0, width, LANES):
            some = add(times(load(weights, j0 + c), v0), times(load(weights, j1 + c), v1))
            more = add(times(load(weights, j2 + c), v2), times(load(weights, j3 + c), v3))
            store(scores, c, add(load(scores, c), add(some, more)))
        n += 4
    for m in range(n, end):
        _add_scaled(scores, 0, weights, columns[m] * width, values[m], width)
    first = weights.shape[0] - dense.shape[1]
    for m in range(dense.shape[1]):
        _add_scaled(scores, 0, weights, (first + m) * width, dense[i, m], width)


@helper
def add_row(rows: Rows, i: int, weights: Floats, change: Floats) -> None:
    """W += x_iᵀ change."""
    starts, columns, values, dense = rows
    width = weights.shape[1]
    if width == LANES:
        step = load(change, 0)
        for k in _unsigned_range(starts[i], starts[i + 1]):
            at = columns[k] * LANES
            store(weights, at, add(load(weights, at), times(step, values[k])))
    else:
        for n in range(starts[i], starts[i + 1]):
            _add_scaled(weights, columns[n] * width, change, 0, values[n], width)
    first = weights.shape[0] - dense.shape[1]
    for m in range(dense.shape[1]):
        _add_scaled(weights, (first + m) * width, change, 0, dense[i, m], width)


@helper
def _add_scaled(
    target: Floats, at: int, source: Floats, of: int, factor: float, width: int
) -> None:
    for c in range(0, width, LANES):
        store(target, at + c, add(load(target, at + c), times(load(source, of + c), factor)))


@helper
def largest(scores: Floats) -> float:
    tops = load(scores, 0)
    for c in range(LANES, len(scores), LANES):
        tops = simd.larger(tops, load(scores, c))
    return simd.largest(tops)


@helper
def multiply(numbers: Floats, factor: float) -> None:
    for c in range(0, numbers.size, LANES):
        store(numbers, c, times(load(numbers, c), factor))


@helper
def softmax_into(scores: Floats, probabilities: Floats) -> float:
    """Fill `probabilities`, and return logsumexp(scores)."""
    top = largest(scores)
    sums = simd.zeros_for(scores)
    for c in range(0, len(scores), LANES):
        powers = simd.exp_below(subtract(load(scores, c), top), 1.0)
        store(probabilities, c, powers)
        sums = add(sums, powers)
    total = np.float64(simd.total(sums))
    multiply(probabilities, 1 / total)
    return top + math.log(total)
