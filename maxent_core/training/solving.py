"""Step a solver, measure each pass, and end when a stopping rule says so."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from maxent_core import solvers
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError
from maxent_core.config import Config
from maxent_core.solvers.base import Step
from maxent_core.solvers.objective import Problem
from maxent_core.training import stopping
from maxent_core.training.evaluation import Outcomes
from maxent_core.training.posing import Posed
from maxent_core.training.preparing import Prepared
from maxent_core.training.priors import Priors
from maxent_core.training.results import Point, Progress
from maxent_core.training.stopping import Stop, Stopper

# Called at each stage and after each pass, with the clock paused. It may block, and if it returns
# True after a pass, training ends there.
Watch = Callable[[Progress], bool | None]


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    # Of the training rows, if the solver knows them; and the dual solver's a_i.
    scores: Floats | None
    duals: Floats | None
    stop: Stop
    passes: int
    kept_step: int
    history: tuple[Point, ...]
    seconds: float


def solve(
    prepared: Prepared, posed: Posed, priors: Priors, config: Config, watch: Watch, curves: bool
) -> Solution:
    problem, solver = posed.problem, solvers.SOLVERS[config.solver]
    start = posed.for_solver(priors.start)
    stopper = Stopper(problem, solver, config)
    history: list[Point] = []
    seconds, began = 0.0, perf_counter()
    for passes, step in enumerate(solver.steps(problem, start, config)):
        seconds += perf_counter() - began
        point = None
        if curves or stopper.needs_points:
            point = _measure(prepared, posed, step, passes, seconds)
            history.append(point)
        stop = stopper.check(passes, step.weights, point, _relative_gap(step))
        if watch(Progress("training", tuple(history), priors.report)) and not stop:
            stop = stopping.by_user(passes)
        began = perf_counter()
        if stop:
            break
    stop = stop or stopping.EXHAUSTED
    solution = Solution(
        np.ascontiguousarray(step.weights),
        step.train_scores,
        step.duals,
        stop,
        passes,
        passes,
        tuple(history),
        seconds,
    )
    if stopper.best_weights is not None:
        scores = step.train_scores if stopper.best_step == passes else None
        best = np.ascontiguousarray(stopper.best_weights)
        return replace(solution, weights=best, scores=scores, kept_step=stopper.best_step)
    if _relative_gap(step) <= config.tol:
        return solution
    return _no_worse_than(problem.mean if config.solver == "dual" else start, problem, solution)


def _no_worse_than(start: Floats | None, problem: Problem, solution: Solution) -> Solution:
    """For a solution that no gap vouches for."""
    start = np.zeros_like(solution.weights) if start is None else start
    if not math.isfinite(reached := problem.value(solution.weights)):
        raise _diverged()
    if reached <= problem.value(start) * (1 + 1e-6):
        return solution
    return replace(
        solution, weights=start, scores=None, duals=None, stop=stopping.WORSE, kept_step=0
    )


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


def objective_of(problem: Problem, weights: Floats, train: Outcomes) -> float:
    return float(problem.row_weights @ train.losses) + problem.penalty(weights)


def _measure(prepared: Prepared, posed: Posed, step: Step, passes: int, seconds: float) -> Point:
    problem, weights = posed.problem, np.ascontiguousarray(step.weights)
    scores = problem.design.scores(weights) if step.train_scores is None else step.train_scores
    train = Outcomes.of(scores, problem.labels)
    objective = objective_of(problem, weights, train) if step.objective is None else step.objective
    if not math.isfinite(objective):
        raise _diverged()
    point = Point(
        passes, seconds, objective, float(train.losses.mean()), float(train.correct.mean())
    )
    if "dev" not in prepared.designs:
        return point
    dev = Outcomes.of(posed.designs["dev"].scores(weights), prepared.labels["dev"])
    return replace(point, dev_loss=dev.log_loss, dev_accuracy=float(dev.correct.mean()))
