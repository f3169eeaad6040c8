"""Step a solver, measure each pass, and end when a stopping rule says so."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from maxent_core import solvers
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.priors.base import Pull
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared
from maxent_core.solvers.base import Step
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.objective import Problem, softmax_and_loss
from maxent_core.training import stopping
from maxent_core.training.results import Point, Progress
from maxent_core.training.stopping import Stop, Stopper

# Called at each stage and after each pass, with the clock paused. It may block, and if it returns
# True after a pass, training ends there.
Watch = Callable[[Progress], bool | None]


@dataclass(frozen=True, eq=False)
class Solution:
    solver: str
    # In the solver's features; and the prior mean, in the model's.
    weights: Floats
    mean: Floats | None
    # Of the problem's rows: their scores, and the dual solver's a_i.
    scores: Floats
    duals: Floats | None
    objective: float
    stop: Stop
    passes: int = 0
    kept_step: int = 0
    history: tuple[Point, ...] = ()
    seconds: float = 0.0
    notices: tuple[Notice, ...] = ()


def solve(
    prepared: Prepared,
    pull: Pull,
    config: Config,
    warm: tuple[Floats, Floats | None] | None,
    watch: Watch,
    curves: bool,
) -> Solution:
    posed = pull.posed
    if not len(prepared.train):
        assert pull.weights is not None
        scores = posed.problem.design.scores(pull.weights)
        return Solution("lbfgs", pull.weights, pull.weights, scores, None, 0.0, stopping.NO_ROWS)
    asked, config = config, _with_solver(prepared, posed.problem, config)
    solver = solvers.SOLVERS[config.solver]
    precision = solver.precision(config)
    weights = None if pull.weights is None else pull.weights.astype(precision, copy=False)
    mean = weights if config.prior_mean != "zero" and math.isfinite(config.sigma2) else None
    # Given weights need not rise or fall as the curves must, and a start has to.
    starts = config.start != "flat" and not (config.brings_prior and posed.signs)
    start = posed.for_solver(weights if starts else None)
    problem = replace(
        posed.problem,
        mean=None if mean is None else posed.for_solver(mean),
        warm=posed.problem.warm or warm,
    )
    if not problem.curvature:  # which holds the design, in the precision that suits its size
        problem = replace(problem, design=problem.design.astype(precision))
    make_ready(config, lambda: watch(Progress("compiling")))

    stopper = Stopper(problem, solver, config)
    history: list[Point] = []
    seconds, began = 0.0, perf_counter()
    for passes, step in enumerate(solver.steps(problem, start, config)):
        seconds += perf_counter() - began
        point = None
        if curves or stopper.needs_points:
            history.append(point := _measure(prepared, posed, problem, step, passes, seconds))
        stop = stopper.check(passes, step.weights, point, _relative_gap(step))
        if watch(Progress("training", tuple(history), pull.report)) and not stop:
            stop = stopping.by_user(passes)
        began = perf_counter()
        if stop:
            break

    stop, kept_step, kept = stop or stopping.EXHAUSTED, passes, step.weights
    if stopper.best_weights is not None:
        kept_step, kept = stopper.best_step, stopper.best_weights
    elif _relative_gap(step) > config.tol:  # so no gap vouches for it
        first = problem.mean if config.solver == "dual" else start
        first = np.zeros_like(kept) if first is None else first
        if _is_worse(kept, first, problem):
            stop, kept_step, kept = stopping.WORSE, 0, first
    kept, is_last = np.ascontiguousarray(kept), kept_step == passes
    known = step.train_scores if is_last else None
    scores = problem.design.scores(kept) if known is None else known
    return Solution(
        config.solver,
        kept,
        mean,
        scores,
        step.duals if is_last else None,
        _objective(problem, kept, softmax_and_loss(scores, problem.labels)[1]),
        stop,
        passes,
        kept_step,
        tuple(history),
        seconds,
        tuple(stopping.notices(asked, stop, passes, kept_step)),
    )


def _with_solver(prepared: Prepared, problem: Problem, config: Config) -> Config:
    """Return the settings with a solver that takes the problem."""
    config = solvers.resolve(problem, config)
    solver = solvers.SOLVERS[config.solver]
    if refusal := solver.refusal(problem, config):
        raise refusal
    if problem.constraints and not solver.takes_constraints:
        raise InputError(
            f"The {config.solver} solver can't make curves rise or fall. Use lbfgs.",
            Cure("solver", "lbfgs"),
        )
    needs_dev = config.early_stopping or config.calibrate is True
    if needs_dev and (prepared.labels["dev"] < 0).all():
        raise InputError(
            "No dev row has a label that the training rows have, so they can't guide training. "
            "Check the dev labels, or turn early stopping and calibration off."
        )
    return config


def _is_worse(weights: Floats, start: Floats, problem: Problem) -> bool:
    if not math.isfinite(reached := problem.value(weights)):
        raise _diverged()
    return reached > problem.value(start) * (1 + 1e-6)


def _diverged() -> InputError:
    return InputError(
        "Training diverged: the objective is no longer a number. "
        "Lower the step size or the oracle's scale.",
        Cure("learning_rate"),
        Cure("scale"),
    )


def _relative_gap(step: Step) -> float:
    if step.gap is None or step.objective is None or step.gap >= step.objective:
        return math.inf
    return step.gap / (step.objective - step.gap)


def _objective(problem: Problem, weights: Floats, losses: Floats) -> float:
    return float(problem.row_weights @ losses) + problem.penalty(weights)


def _measure(
    prepared: Prepared, posed: Posed, problem: Problem, step: Step, passes: int, seconds: float
) -> Point:
    weights = np.ascontiguousarray(step.weights)
    scores = problem.design.scores(weights) if step.train_scores is None else step.train_scores
    objective = step.objective
    if objective is None:
        objective = _objective(problem, weights, softmax_and_loss(scores, problem.labels)[1])
    if not math.isfinite(objective):
        raise _diverged()
    train = prepared.scored("train", scores[: len(prepared.train)])  # without any made-up rows
    point = Point(passes, seconds, objective, train.log_loss or 0.0, train.accuracy)
    if "dev" not in prepared.designs:
        return point
    dev = prepared.scored("dev", posed.designs["dev"].scores(weights))
    return replace(point, dev_loss=dev.log_loss, dev_accuracy=dev.accuracy)
