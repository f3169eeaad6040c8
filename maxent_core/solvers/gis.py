"""Generalised iterative scaling.

With f the largest row sum, every weight moves by the δ that solves

    observed − expected · exp(f·δ) − (w + δ − m) / σ² = 0
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import wrightomega

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError
from maxent_core.config import Config
from maxent_core.solvers.base import Solver, Step
from maxent_core.solvers.objective import Problem, softmax_and_loss

_TINY = 1e-300
# Without a prior, a feature that a class never has would get −∞ at once.
_LARGEST_LOG_RATIO = 30.0


def refusal(problem: Problem, config: Config) -> InputError | None:
    if problem.design.has_negatives():
        return InputError(
            "The gis solver needs features that are never negative, and these can be, as splines "
            "are. Use lbfgs, or buckets.",
            Cure("solver", "lbfgs"),
            Cure("continuous", "bucket"),
        )
    return None


def steps(problem: Problem, start: Floats | None, config: Config) -> Iterator[Step]:
    design, row_weights, sigma2 = problem.design, problem.row_weights[:, None], problem.sigma2
    weights = np.zeros(problem.shape) if start is None else start.copy()
    observed = design.totals(np.eye(problem.classes)[problem.labels] * row_weights)
    longest = float(design.scores(np.ones((design.width, 1))).max())
    while True:
        scores = design.scores(weights)
        probabilities, losses = softmax_and_loss(scores, problem.labels)
        expected = design.totals(probabilities * row_weights)
        offset = problem.offset(weights)
        objective = float(problem.row_weights @ losses) + problem.penalty(weights)
        gap = problem.gap_bound(expected - observed + offset / sigma2)
        yield Step(weights, scores, objective, gap)

        log_expected = np.log(expected + _TINY)
        if problem.has_prior:
            # The root in closed form. Of its two spellings, each is used where it doesn't cancel.
            excess = longest * (sigma2 * observed - offset)
            log_pull = np.log(longest * sigma2) + log_expected
            omega = wrightomega(log_pull + excess)
            weights += (
                np.where(omega > 1, np.log(omega + _TINY) - log_pull, excess - omega) / longest
            )
        else:
            log_ratio = np.log(observed + _TINY) - log_expected
            weights += np.clip(log_ratio, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO) / longest


SOLVER = Solver(steps, refusal, converges_slowly=True)
