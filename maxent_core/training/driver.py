"""Prepare, step the solver, measure, and decide when to stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from maxent_core import solvers
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError
from maxent_core.base.progress import listening
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.model import Model
from maxent_core.solvers.base import Step
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.objective import Problem
from maxent_core.training import stopping
from maxent_core.training.calibration import calibrated
from maxent_core.training.evaluation import Outcomes
from maxent_core.training.preparing import FeatureCache, Prepared, training_data
from maxent_core.training.priors import Priors, make_priors
from maxent_core.training.results import Fit, Point, Progress, Report
from maxent_core.training.stopping import Stop, Stopper
from maxent_core.training.threads import one_blas_thread
from maxent_core.training.warm_start import warm_start

# Called at each stage and after each pass, with the clock paused. It may block, and if it returns
# True after a pass, training ends there.
Watch = Callable[[Progress], bool | None]


@dataclass(frozen=True, eq=False)
class _Solution:
    weights: Floats
    last: Step
    stop: Stop
    passes: int
    kept_step: int
    history: tuple[Point, ...]
    seconds: float


def train(
    dataset: Dataset,
    config: Config | None = None,
    *,
    cache: FeatureCache | None = None,
    watch: Watch | None = None,
    curves: bool = True,
    after: Fit | None = None,
) -> Fit:
    """Fit a model to the training rows, and measure it on every split.

    Without `curves`, passes are measured only where stopping needs it. The model is the same.
    `after` is a fit from the same `cache` to go on from, if it differs only by a smaller σ².
    """
    config = config or Config()
    watch = watch or (lambda progress: None)
    with one_blas_thread(), listening(lambda doing: watch(Progress(doing))):
        watch(Progress("features"))
        began = perf_counter()
        dataset = training_data(dataset, config)
        prepared = cache.prepare(dataset, config) if cache else Prepared(dataset, config)
        seconds = {"features": perf_counter() - began}

        problem, resolved = _pose(prepared, config)
        watch(Progress("oracle"))
        precision = solvers.SOLVERS[resolved.solver].precision(resolved)
        priors = make_priors(prepared, config, precision, curves)
        problem = replace(
            problem,
            design=problem.design.astype(precision),
            mean=priors.mean,
            warm=warm_start(after, prepared, config),
        )
        seconds["oracle"] = priors.seconds

        make_ready(resolved, lambda: watch(Progress("compiling")))
        solution = _solve(prepared, problem, priors, resolved, watch, curves)
        seconds["fit"] = solution.seconds

        model = Model(
            prepared.features,
            prepared.classes,
            solution.weights,
            config,
            priors.mean,
            origin=dataset.origin,
            readings=dataset.readings,
        )
        notices = [*dataset.notices, *priors.notices, *_start_notice(config)]
        if config.calibrate:
            model, notice = calibrated(model, prepared)
            notices.append(notice)
        outcomes, objective = _outcomes(prepared, problem, model, solution)
        report = Report(
            config=config,
            fingerprint=dataset.fingerprint,
            classes=prepared.classes,
            weight_count=model.weights.size,
            solver=resolved.solver,
            stop=solution.stop.code,
            stop_reason=solution.stop.reason,
            passes=solution.passes,
            kept_step=solution.kept_step,
            objective=objective,
            history=solution.history,
            oracle=priors.report,
            metrics={s: o.metrics(prepared.unknown_classes(s)) for s, o in outcomes.items()},
            outcomes={split: each for split, each in outcomes.items() if split != "train"},
            seconds=seconds,
            notices=tuple(notices),
        )
    return Fit(model, report, solution.last.duals)


def _pose(prepared: Prepared, config: Config) -> tuple[Problem, Config]:
    """The problem, as yet without its prior mean, and the settings with a solver that takes it."""
    problem = Problem(
        prepared.designs["train"],
        prepared.labels["train"],
        prepared.row_weights(config.class_weight),
        len(prepared.classes),
        config.sigma2,
    )
    resolved = solvers.resolve(problem, config)
    if refusal := solvers.SOLVERS[resolved.solver].refusal(problem, resolved):
        raise refusal
    if config.needs_dev and (prepared.labels["dev"] < 0).all():
        raise InputError(
            "No dev row has a label that the training rows have, so they can't guide training. "
            "Check the dev labels, or turn early stopping and calibration off."
        )
    return problem, resolved


def _start_notice(config: Config) -> tuple[str, ...]:
    if config.solver == "dual" and config.start.replace("flat", "zero") != config.prior_mean:
        return ("The dual solver always starts at the prior mean, so the start has no effect.",)
    return ()


def _solve(
    prepared: Prepared, problem: Problem, priors: Priors, config: Config, watch: Watch, curves: bool
) -> _Solution:
    solver = solvers.SOLVERS[config.solver]
    stopper = Stopper(problem, solver, config)
    history: list[Point] = []
    seconds, began = 0.0, perf_counter()
    for passes, step in enumerate(solver.steps(problem, priors.start, config)):
        seconds += perf_counter() - began
        point = None
        if curves or stopper.needs_points:
            point = _measure(prepared, problem, step, passes, seconds)
            history.append(point)
        stop = stopper.check(passes, step.weights, point, _relative_gap(step))
        if watch(Progress("training", tuple(history), priors.report)) and not stop:
            stop = stopping.by_user(passes)
        began = perf_counter()
        if stop:
            break
    stop = stop or stopping.EXHAUSTED
    is_early = stopper.best_weights is not None
    weights = np.ascontiguousarray(stopper.best_weights if is_early else step.weights)
    kept = stopper.best_step if is_early else passes
    return _Solution(weights, step, stop, passes, kept, tuple(history), seconds)


def _relative_gap(step: Step) -> float:
    if step.gap is None or step.objective is None or step.gap >= step.objective:
        return math.inf
    return step.gap / (step.objective - step.gap)


def _objective(problem: Problem, weights: Floats, train: Outcomes) -> float:
    return float(problem.row_weights @ train.losses) + problem.penalty(weights)


def _measure(
    prepared: Prepared, problem: Problem, step: Step, passes: int, seconds: float
) -> Point:
    weights = np.ascontiguousarray(step.weights)
    scores = problem.design.scores(weights) if step.train_scores is None else step.train_scores
    train = Outcomes.of(scores, problem.labels)
    objective = _objective(problem, weights, train) if step.objective is None else step.objective
    if not math.isfinite(objective):
        raise InputError(
            "Training diverged: the objective is no longer a number. "
            "Lower the step size or the oracle's scale.",
            Cure("learning_rate"),
            Cure("scale"),
        )
    point = Point(
        passes, seconds, objective, float(train.losses.mean()), float(train.correct.mean())
    )
    if "dev" not in prepared.designs:
        return point
    dev = Outcomes.of(prepared.designs["dev"].scores(weights), prepared.labels["dev"])
    return replace(point, dev_loss=dev.log_loss, dev_accuracy=float(dev.correct.mean()))


def _outcomes(
    prepared: Prepared, problem: Problem, model: Model, solution: _Solution
) -> tuple[dict[str, Outcomes], float]:
    """By split, and J. Dev and test rows are scored exactly as a saved model would score them."""
    known = solution.last.train_scores if solution.kept_step == solution.passes else None
    scores = {"train": problem.design.scores(model.weights) if known is None else known}
    outcomes = {"train": Outcomes.of(scores["train"], problem.labels)}
    objective = _objective(problem, model.weights, outcomes["train"])
    scores |= {s: model.scores(design) for s, design in prepared.designs.items() if s != "train"}
    for split in scores.keys() - ({"train"} if model.temperature == 1 else set()):
        outcomes[split] = Outcomes.of(scores[split] / model.temperature, prepared.labels[split])
    return {split: outcomes[split] for split in scores}, objective
