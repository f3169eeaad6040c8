"""What `lbfgs` and `cg` share: a current point, and a search along a direction from it."""

from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.solvers.base import Step
from maxent_core.solvers.objective import Problem, softmax_and_loss
from maxent_core.solvers.preconditioner import Preconditioner

_MOST_TRIALS = 40
# The passes that a problem's own preconditioner serves, near the optimum, before it is refreshed.
_PASSES_ON_GIVEN = 12


class Descent:
    """Products with X are in single precision for as long as that makes progress."""

    def __init__(self, problem: Problem, start: Floats | None, config: Config) -> None:
        self._exact = problem
        # The gap bound needs a gradient whose square is below tol·J/σ², so above rounding noise.
        is_single = config.tol / problem.sigma2 >= 1e-6
        start = problem.warm[0] if problem.warm else start
        self.weights = np.zeros(problem.shape) if start is None else start.astype(float)
        self._passes = 0
        self._use(np.float32 if is_single else np.float64)

    def _use(self, precision: DTypeLike) -> None:
        problem = replace(self._exact, design=self._exact.design.astype(precision))
        # BLAS multiplies a tall, narrow matrix fastest when it is stored column by column.
        by_column = replace(problem.design, dense=np.asfortranarray(problem.design.dense))
        self.problem = replace(problem, design=by_column)
        self.scores = problem.scores(self.weights)
        self._accept(*softmax_and_loss(self.scores, problem.labels))
        given = problem.curvature
        self.preconditioner = given or Preconditioner(problem)
        self._next_refresh = self._passes + _PASSES_ON_GIVEN if given and given.is_ready else 0

    def sharpen(self) -> bool:
        """Go on in double precision; False if that was in use already."""
        if is_single := self.scores.dtype == np.float32:
            self._use(np.float64)
        return is_single

    def _accept(self, probabilities: Floats, losses: Floats) -> None:
        problem = self.problem
        self.probabilities = probabilities
        self.objective = float(problem.row_weights @ losses) + problem.penalty(self.weights)
        self.gradient = problem.gradient(self.weights, probabilities)

    def step(self) -> Step:
        return Step(
            self.weights, self.scores, self.objective, self.problem.gap_bound(self.gradient)
        )

    def refresh_if_due(self) -> bool:
        """The curvature changes quickly at first and then settles, so refreshes grow rare."""
        if is_due := self._passes >= self._next_refresh:
            self.preconditioner.refresh(self.probabilities)
            is_settled = self.problem.curvature and self.problem.warm and self.problem.warm[0].any()
            self._next_refresh = int(1.5 * self._passes) + (_PASSES_ON_GIVEN if is_settled else 2)
        return is_due

    def move(
        self, direction: Floats, flatness: float, length: float = 1.0, longest: float = np.inf
    ) -> float:
        """Go along `direction` until the slope has shrunk by `flatness`; 0 if there is no descent.

        Scores are linear in W, so each trial costs a softmax and no product with X. The search
        reads slopes, which stay accurate after differences in J have sunk into rounding.
        """
        problem = self.problem
        initial_slope = float(np.vdot(self.gradient, direction))
        rounding = float(np.finfo(self.scores.dtype).eps)
        if not initial_slope < -((1000 * rounding) ** 2) * self.objective:
            return 0.0
        change = problem.design.scores(direction)
        own_change = change[np.arange(len(change)), problem.labels]
        prior_slope = float(np.vdot(problem.offset(self.weights), direction)) / problem.sigma2
        prior_curvature = float(np.vdot(direction, direction)) / problem.sigma2
        loss_now = self.objective - problem.penalty(self.weights)

        low, high = (0.0, initial_slope), None
        for _ in range(_MOST_TRIALS):
            scores = self.scores + (change if length == 1 else length * change)
            probabilities, losses = softmax_and_loss(scores, problem.labels)
            expected_change = np.einsum("ij,ij->i", probabilities, change)
            slope = float(problem.row_weights @ (expected_change - own_change))
            slope += prior_slope + length * prior_curvature
            rise = float(problem.row_weights @ losses) - loss_now
            rise += length * (prior_slope + length * prior_curvature / 2)
            is_far_enough = abs(slope) <= -flatness * initial_slope or (
                length == longest and slope < 0
            )
            if is_far_enough and rise <= 100 * rounding * self.objective:
                self.weights += length * direction
                self.scores = scores
                self._accept(probabilities, losses)
                self._passes += 1
                return length
            low, high = ((length, slope), high) if slope < 0 else (low, (length, slope))
            length = min(_next_trial(low, high, initial_slope), longest)
        return 0.0


def _next_trial(
    low: tuple[float, float], high: tuple[float, float] | None, initial_slope: float
) -> float:
    """Where the secant of the slope meets zero, kept well inside what is known."""
    low_length, low_slope = low
    if high is None:
        return low_length / max(1 - low_slope / initial_slope, 0.1)
    share = low_slope / (low_slope - high[1]) if np.isfinite(high[1]) else 0.1
    return low_length + (high[0] - low_length) * min(max(share, 0.1), 0.9)
