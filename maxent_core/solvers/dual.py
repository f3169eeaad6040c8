"""Coordinate ascent on the dual problem: the fast path for sparse rows.

Each row has a distribution a_i over the classes, at first all on its label, and

    W = M + σ² Σ_i s_i x_iᵀ (onehot(y_i) − a_i).

With z = x_i W and q = σ² s_i ‖x_i‖², the best new a_i solves
log a_c + q·a_c = z_c + q·a_c(old) − μ. At the optimum a_i is the model's p_i, and before it
J lies at most Σ_i s_i KL(a_i ‖ p_i) above the optimum: the duality gap.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import Cure, InputError
from maxent_core.config import Config
from maxent_core.solvers.base import Solver, Step, precision_for_tolerance
from maxent_core.solvers.dual_dense import NarrowedDense
from maxent_core.solvers.dual_twins import Twins
from maxent_core.solvers.objective import Problem, softmax_and_loss

# Understating q makes each update overshoot, as in over-relaxation. Above 0.5 the dual still rises.
_RELAXATION = 0.65
# A few hard rows hold most of the gap. After each sweep, these shares of the rows that were
# farthest from settled are visited again.
_REVISITS = (0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.05, 0.03, 0.03)
# The share of a row's earlier movement that still counts at its next visit.
_MOVEMENT_MEMORY = 0.2


def refusal(problem: Problem, config: Config) -> InputError | None:
    if not problem.has_prior:
        return InputError(
            "The dual solver needs a finite σ². Choose one, or another solver.",
            Cure("solver", "lbfgs"),
        )
    if config.early_stopping and config.start not in ("flat", config.prior_mean):
        return InputError(
            "The dual solver always starts at the prior mean, so it can't start from the oracle. "
            "Pull towards the oracle too, or choose another solver.",
            Cure("solver", "sga"),
        )
    return None


def steps(problem: Problem, start: Floats | None, config: Config) -> Iterator[Step]:
    from maxent_core.solvers import dual_kernels, kernels  # numba is slow to import

    dtype = precision_for_tolerance(config)
    precision = 1e-2 if dtype == np.float32 else 1e-7
    size, classes = len(problem.labels), problem.classes
    dense = NarrowedDense(problem)
    rows = kernels.kernel_rows(dense.design, dtype)
    padded_weights = kernels.padded_zeros(*problem.shape, dtype)
    padded_duals = kernels.padded_zeros(size, classes, dtype)
    weights, duals = padded_weights[:, :classes], padded_duals[:, :classes]
    if problem.warm and problem.warm[1] is not None:
        weights[:], duals[:] = problem.warm
    else:
        duals[np.arange(size), problem.labels] = 1
        if problem.mean is not None:
            weights[:] = problem.mean
    twins = Twins(problem.design, problem.row_weights)
    twins.pool(duals)
    leaders, weighted_sigma2 = twins.leaders, problem.sigma2 * twins.weights
    exact_q = np.maximum(weighted_sigma2 * dense.squared_lengths, 1e-14)
    relaxed_q = _RELAXATION * exact_q
    distances, recent_movement = np.zeros(size), np.zeros(size)
    scores = np.empty((size, classes), dtype)
    rng = np.random.default_rng(config.seed)

    def visit(chosen: Ints, q: Floats) -> None:
        order = rng.permutation(chosen)
        state = (padded_weights, padded_duals, distances)
        dual_kernels.sweep(rows, order, weighted_sigma2, q, classes, precision, *state)
        recent_movement[order] = _MOVEMENT_MEMORY * recent_movement[order] + distances[order]

    yield Step(weights)
    shortfall = None
    for done in count():
        dense.enter(weights, shortfall)
        visit(leaders, relaxed_q if done else exact_q)
        for share in _REVISITS:
            cut, own = int(len(leaders) * (1 - share)), recent_movement[leaders]
            # Not the partition's own order, which differs between processors.
            visit(leaders[own >= np.partition(own, cut)[cut]][: len(own) - cut], relaxed_q)
        twins.follow(duals)
        # The first pass is hardly ever the last, so its gap is not worth computing.
        if done:
            dual_kernels.all_scores(rows, padded_weights, scores)
        dense.leave(weights)
        shortfall = dense.shortfall(weights, duals)
        yield _certified(problem, weights, scores, duals, shortfall) if done else Step(weights)


def _certified(
    problem: Problem, weights: Floats, scores: Floats, duals: Floats, shortfall: Floats
) -> Step:
    _, losses = softmax_and_loss(scores, problem.labels)
    # log a − log p, where log p = z − z[y] − loss.
    ratios = np.log(duals + np.finfo(duals.dtype).tiny)
    ratios -= scores
    log_totals = scores[np.arange(len(scores)), problem.labels] + losses
    ratios += log_totals.astype(scores.dtype)[:, None]
    gap = float(problem.row_weights @ np.einsum("ij,ij->i", duals, ratios))
    gap += float(np.vdot(shortfall, shortfall)) / (2 * problem.sigma2)
    objective = float(problem.row_weights @ losses) + problem.penalty(weights)
    return Step(weights, scores, objective, max(gap, 0.0), duals)


SOLVER = Solver(steps, refusal, precision_for_tolerance, compiled=True)
