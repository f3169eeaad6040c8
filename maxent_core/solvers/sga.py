"""Stochastic gradient ascent on the likelihood, one example a step, as Wang and Acero trained.

W is kept as M + s·D, so that the prior's pull at each step is one multiplication of s.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.solvers.base import Solver, Step, precision_for_tolerance
from maxent_core.solvers.objective import Problem

_LONGEST_HALVING = 50.0


def steps(problem: Problem, start: Floats | None, config: Config) -> Iterator[Step]:
    from maxent_core.solvers import kernels, sga_kernels  # numba is slow to import

    dtype = precision_for_tolerance(config)
    size, classes = len(problem.labels), problem.classes
    rows = kernels.kernel_rows(problem.design, dtype)
    mean = problem.mean if problem.has_prior else None
    mean_scores = kernels.padded_zeros(size, classes, dtype)
    mean_scores[:, classes:] = kernels.NEVER
    offset = kernels.padded_zeros(*problem.shape, dtype)
    if start is not None:
        offset[:, :classes] = start
    if mean is not None:
        offset[:, :classes] -= mean
        mean_scores[:, :classes] = problem.design.scores(mean)

    rng = np.random.default_rng(config.seed)
    # Passes until the step has halved. σ²/η suits a J that curves by at least 1/σ².
    halving = min(max(problem.sigma2 / config.learning_rate, 1.0), _LONGEST_HALVING)
    for done in count():
        yield Step(offset[:, :classes] if mean is None else offset[:, :classes] + mean)
        rate = config.learning_rate / (1 if config.early_stopping else 1 + done / halving)
        # The implicit form of 1 − η/(Nσ²), which can't overshoot M.
        shrink = 1 / (1 + rate / (size * problem.sigma2))
        rates, order = rate * problem.row_weights, rng.permutation(size)
        sga_kernels.sweep(rows, problem.labels, rates, order, mean_scores, offset, shrink)


SOLVER = Solver(steps, precision=precision_for_tolerance, converges_slowly=True, compiled=True)
