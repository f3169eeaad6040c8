"""When to stop, which weights to keep, and why."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.solvers.base import Solver
from maxent_core.solvers.objective import Problem
from maxent_core.training.results import Point

# Wang and Acero's rule for the mean training log probability. Tolerances below 1e-3 tighten it.
_STILL = 1e-7
# Past this σ², the gap is too loose a bound to wait for.
_LOOSE_PRIOR = 1e5
# With every row right and no prior, the loss only falls because the weights grow.
_SEPARATED_LOSS = 1e-4


@dataclass(frozen=True)
class Stop:
    code: str
    reason: str

    @property
    def is_optimum(self) -> bool:
        return self.code in ("converged", "still")


EXHAUSTED = Stop("converged", "Converged: no step improves the objective any further.")
NO_ROWS = Stop("no-rows", "There are no labelled training rows, so the model is the prior.")
WORSE = Stop("worse", "Failed: the objective ended higher than it began, so the start is kept.")


def by_user(step: int) -> Stop:
    return Stop("stopped", f"Stopped by the user after {counted(step, 'pass', 'passes')}.")


class Stopper:
    def __init__(self, problem: Problem, solver: Solver, config: Config) -> None:
        self._config = config
        self._has_prior = problem.has_prior
        self._stops_when_still = solver.converges_slowly or problem.sigma2 > _LOOSE_PRIOR
        self._last_loss = math.inf
        self._best_loss = math.inf
        self.best_step = 0
        self.best_weights: Floats | None = None

    @property
    def needs_points(self) -> bool:
        """Otherwise the solver's own gap is enough, and a pass need not be measured."""
        return self._stops_when_still or self._config.early_stopping

    def check(
        self, step: int, weights: Floats, point: Point | None, relative_gap: float
    ) -> Stop | None:
        config = self._config
        if point and (stop := self._check_early(point, weights)):
            return stop
        if relative_gap <= config.tol:
            near = f"within {config.tol * 100:.3g}% of" if config.tol > 1e-12 else "at"
            return Stop("converged", f"Converged: the objective is {near} its optimum.")
        if point and self._stops_when_still and (stop := self._check_still(point)):
            return stop
        if step >= config.max_passes:
            limit = counted(step, "pass", "passes")
            return Stop("max-passes", f"Reached the limit of {limit} before converging.")
        return None

    def _check_early(self, point: Point, weights: Floats) -> Stop | None:
        if not self._config.early_stopping or point.dev_loss is None:
            return None
        if point.dev_loss < self._best_loss:
            self._best_loss, self.best_step = point.dev_loss, point.step
            self.best_weights = weights.copy()
        if point.step - self.best_step < self._config.patience:
            return None
        return Stop(
            "early",
            f"Stopped early: the dev log likelihood was best at pass {self.best_step}, "
            "whose weights are kept.",
        )

    def _check_still(self, point: Point) -> Stop | None:
        threshold = _STILL * min(1.0, self._config.tol / 1e-3)
        moved, self._last_loss = abs(point.train_loss - self._last_loss), point.train_loss
        is_separated = not self._has_prior and point.train_accuracy == 1
        is_last = moved < threshold or point.step >= self._config.max_passes
        if is_separated and (is_last or point.train_loss < _SEPARATED_LOSS):
            return Stop(
                "separable",
                "The training rows are separable: the model gets all of them right, and with no "
                "prior (σ² = ∞) the weights would grow without end. Training stopped while they "
                "are finite.",
            )
        if moved < threshold:
            return Stop(
                "still",
                f"Settled: the mean training log probability moved by less than {threshold:.0e}.",
            )
        return None


def notices(config: Config, stop: Stop, passes: int, kept_step: int) -> Iterator[Notice]:
    if config.solver == "dual" and config.start.replace("flat", "zero") != config.prior_mean:
        message = "The dual solver always starts at the prior mean, so the start has no effect."
        yield Notice("ignored-start", message)
    if stop == WORSE:
        message = "The model's weights are the untrained start. Use lbfgs, or a smaller step or σ²."
        yield Notice("untrained", message, Cure("solver", "lbfgs"), is_grave=True)
    if config.early_stopping and passes and not kept_step:
        yield _kept_the_start(config)


def _kept_the_start(config: Config) -> Notice:
    go_on = Cure("no_early_stopping")
    if config.prior and (config.start != "flat" or config.solver == "dual"):
        return Notice(
            "prior-kept",
            "The prior alone suits the dev rows better than any pass of training did, so early "
            "stopping kept it as the model. To train on regardless, turn early stopping off.",
            go_on,
        )
    advice = "start from the oracle too" if config.prior else "lower the step size or σ²"
    return Notice(
        "untrained",
        "No pass improved on the start for the dev rows, so the model's weights are all zero. "
        f"Turn early stopping off, or {advice}.",
        go_on,
        is_grave=True,
    )
