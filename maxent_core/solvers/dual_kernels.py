"""The compiled loops of the dual solver; `dual` has the mathematics.

Their cached code is renewed when this file changes, and not when `kernels` or `simd` does.
"""

import math

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.solvers import kernels, simd
from maxent_core.solvers.kernel_cache import compiled
from maxent_core.solvers.kernels import NEVER, Rows, helper
from maxent_core.solvers.simd import LANES, add, load, store, subtract, times

_MOST_ITERATIONS = 100
# How far μ may fall before the light classes are no longer light.
_FARTHEST_FALL = -0.7


@helper
def _omega_step(t: float, omega: float) -> float:
    """One third-order step towards the Wright omega function: the root of ω + log ω = t."""
    residual = t - omega - math.log(omega)
    return omega * (1 + residual * (1 + omega) / ((1 + omega) ** 2 - residual / 2))


@helper
def _omega(t: float) -> float:
    if t > 1.5:
        log = math.log(t)
        return _omega_step(t, t - log + log / t)
    if t < -12:
        return math.exp(t) * (1 - math.exp(t))
    e = math.exp(t)
    return _omega_step(t, e * (1 + 0.43 * e) / (1 + e * (1.43 + 0.13 * e)))


@helper
def _sort_classes(
    targets: Floats, shift: float, light: float, powers: Floats, heavy: Ints
) -> tuple[int, float, float, float]:
    """List the heavy classes. For the light ones, fill `powers` with E and sum E, E² and E³."""
    s1 = s2 = s3 = simd.zeros_for(targets)
    count = 0
    for c in range(0, len(targets), LANES):
        t = add(load(targets, c), shift)
        e = simd.exp_below(t, light)
        store(powers, c, e)
        s1, s2, s3 = add(s1, e), add(s2, times(e, e)), add(s3, times(times(e, e), e))
        if simd.largest(t) >= light:
            for lane in range(c, c + LANES):
                heavy[count] = lane
                count += targets[lane] + shift >= light
    return count, simd.total(s1), simd.total(s2), simd.total(s3)


@helper
def best_response(
    targets: Floats, q: float, mu: float, precision: float, heavy: Ints, omegas: Floats, new: Floats
) -> None:
    """Fill `new` with the a that solves log a_c + q·a_c = targets_c − μ and sums to 1.

    q·a_c is ω(targets_c − μ + log q). For a light class it is so small that E − E² + 1.5·E³, with
    E = exp(·), gives it, so their sum is a polynomial in exp(−Δμ). Only the few heavy classes need
    ω itself in Newton's iteration on μ.
    """
    real = new.dtype.type
    log_q = math.log(q)
    # At this μ the largest a_c is 1. The sum is convex and falling, so Newton's method is safe.
    lowest = kernels.largest(targets) - q
    mu = max(mu, lowest)
    light = real(math.log(precision) / 2 + 0.5)
    count, r, step = 0, 1.0, 0.0
    for _ in range(_MOST_ITERATIONS):
        shift = real(log_q - mu)
        count, s1, s2, s3 = _sort_classes(targets, shift, light, new, heavy)
        moved, r = 0.0, 1.0
        for _ in range(_MOST_ITERATIONS):
            total = r * (s1 - r * (s2 - r * 1.5 * s3))
            slope = r * (s1 - r * (2 * s2 - r * 4.5 * s3))
            for n in range(count):
                t = np.float64(targets[heavy[n]]) + shift - moved
                omega = _omega(t)
                if precision < 1e-4 and t > -12:
                    omega = _omega_step(t, omega)
                omegas[n] = omega
                total += omega
                slope += omega / (1 + omega)
            step = max((total - q) / max(slope, 1e-300), lowest - mu - moved)
            if step * step < precision:
                break
            moved += step
            if moved < _FARTHEST_FALL:
                break
            r = math.exp(-moved)
        if moved >= _FARTHEST_FALL:
            break
        mu += moved

    # The last step is small enough to be taken to first order.
    sums = simd.zeros_for(new)
    for c in range(0, len(new), LANES):
        e = times(load(new, c), r * (1 - step))
        series = times(e, add(times(e, subtract(times(e, 1.5), 1.0)), 1.0))
        store(new, c, series)
        sums = add(sums, series)
    total = simd.total(sums)
    for n in range(count):
        new[heavy[n]] = omegas[n] * (1 - step / (1 + omegas[n]))
        total += new[heavy[n]]
    kernels.multiply(new, 1 / total)


@compiled
def sweep(
    rows: Rows,
    order: Ints,
    weighted_sigma2: Floats,
    q: Floats,
    classes: int,
    precision: float,
    weights: Floats,
    duals: Floats,
    distances: Floats,
) -> None:
    """Give each row in `order` its best a_i, and note how far the old one was from p_i."""
    width = weights.shape[1]
    scores, new = np.empty(width, weights.dtype), np.empty(width, weights.dtype)
    heavy, omegas = np.empty(width + 1, np.uint32), np.empty(width)
    for n, i in enumerate(order):
        kernels.prefetch_row(rows, order[min(n + 2, len(order) - 1)])
        kernels.prefetch_line(duals, i)
        kernels.row_scores(rows, i, weights, scores)
        kernels.prefetch_weights(rows, order[min(n + 1, len(order) - 1)], weights)
        for c in range(classes, width):
            scores[c] = NEVER
        mu = kernels.softmax_into(scores, new)
        sums = simd.zeros_for(scores)
        for c in range(0, width, LANES):
            p, a = load(new, c), load(duals, i * width + c)
            apart = add(subtract(p, a), 1e-15)
            sums = add(sums, simd.over(times(apart, apart), add(add(p, a), 1e-15)))
            store(scores, c, add(load(scores, c), times(a, q[i])))
        distances[i] = simd.total(sums)
        best_response(scores, q[i], mu, precision, heavy, omegas, new)
        for c in range(0, width, LANES):
            store(
                scores,
                c,
                times(subtract(load(duals, i * width + c), load(new, c)), weighted_sigma2[i]),
            )
            store(duals, i * width + c, load(new, c))
        kernels.add_row(rows, i, weights, scores)


@compiled
def all_scores(rows: Rows, weights: Floats, scores: Floats) -> None:
    row = np.empty(weights.shape[1], weights.dtype)
    for i in range(len(scores)):
        kernels.row_scores(rows, i, weights, row)
        for c in range(scores.shape[1]):
            scores[i, c] = row[c]
