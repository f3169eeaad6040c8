"""The compiled loop of `sga`.

Its cached code is renewed when this file changes, and not when `kernels` or `simd` does.
"""

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.solvers import kernels
from maxent_core.solvers.kernel_cache import compiled
from maxent_core.solvers.kernels import Rows
from maxent_core.solvers.simd import LANES, add, load, store, times


@compiled
def sweep(
    rows: Rows,
    labels: Ints,
    rates: Floats,
    order: Ints,
    mean_scores: Floats,
    offset: Floats,
    shrink: float,
) -> None:
    """One step for each row in `order`. `offset` is W − M before and after."""
    width = offset.shape[1]
    scores, change = np.empty(width, offset.dtype), np.empty(width, offset.dtype)
    scale = 1.0
    for n, i in enumerate(order):
        kernels.prefetch_row(rows, order[min(n + 2, len(order) - 1)])
        kernels.prefetch_line(mean_scores, i)
        kernels.row_scores(rows, i, offset, scores)
        for c in range(0, width, LANES):
            store(scores, c, add(load(mean_scores, i * width + c), times(load(scores, c), scale)))
        kernels.softmax_into(scores, change)
        change[labels[i]] -= 1
        kernels.multiply(change, -rates[i] / scale)
        kernels.add_row(rows, i, offset, change)
        scale *= shrink
        if scale < 1e-6:
            kernels.multiply(offset, scale)
            scale = 1.0
    kernels.multiply(offset, scale)
