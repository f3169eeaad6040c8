"""Prepare the data, pose the problem, solve it, and report."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

from maxent_core import solvers
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, with_cures
from maxent_core.base.progress import listening
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.features.continuous import knot_notices
from maxent_core.model import Model
from maxent_core.model.classifier import TrainedOn
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.objective import Problem
from maxent_core.training import deciding, keyword_review, monotone, stopping
from maxent_core.training.calibration import calibrated
from maxent_core.training.evaluation import Outcomes
from maxent_core.training.given_priors import usable_settings
from maxent_core.training.posing import Posed, pose
from maxent_core.training.preparing import FeatureCache, Prepared, training_data
from maxent_core.training.priors import make_priors
from maxent_core.training.results import Fit, Progress, Report
from maxent_core.training.solving import Solution, Watch, objective_of, solve
from maxent_core.training.threads import one_blas_thread
from maxent_core.training.warm_start import warm_start
from maxent_core.training.worth import rivals


def train(
    dataset: Dataset,
    config: Config | None = None,
    *,
    cache: FeatureCache | None = None,
    watch: Watch | None = None,
    curves: bool = True,
    review: bool = True,
    after: Fit | None = None,
) -> Fit:
    """Fit a model to the training rows, and measure it on every split.

    Parameters
    ----------
    dataset : Dataset
        The rows.
    config : Config, default=None
        The settings. None means `Config()`. For a table, `Config.preset("auto")` is the command's
        default.
    cache : FeatureCache, default=None
        Fits that share a cache compute their features only once.
    watch : callable, default=None
        It is called at each stage and after each pass, with an object that has the `stage` and the
        `history` so far. If it returns True after a pass, training ends there.
    curves : bool, default=True
        Whether to measure every pass, for the report's `history`. The model is the same without.
    review : bool, default=True
        Whether to find out what the prior was worth, which can take a second fit without it. It
        needs `curves`. The model is the same without.
    after : Fit, default=None
        A fit from the same `cache` to go on from. It helps if it differs only by a smaller
        `sigma2`.

    Returns
    -------
    Fit
        The model, and the report on it.

    Examples
    --------
    >>> from maxent_core import Config, load_dataset, train
    >>> fit = train(load_dataset("moons"), Config(knots=6))
    >>> fit.report.accuracy > 0.8
    True
    """
    config = config or Config()
    watch = watch or (lambda progress: None)
    review = review and curves
    with one_blas_thread(), listening(lambda doing: watch(Progress(doing))):
        watch(Progress("features"))
        began = perf_counter()
        given, used = dataset, training_data(dataset, config)
        dataset = used.a_row_per_label()
        prepare = cache.prepare if cache else Prepared
        plain, declined = usable_settings(
            dataset, config.for_columns(dataset.roles.values()), prepare
        )
        prepared = prepare(dataset, plain)
        seconds = {"features": perf_counter() - began}
        deciding.check_threshold(prepared.classes, config)

        began = perf_counter()
        posed = pose(prepared, plain)
        seconds["fit"] = perf_counter() - began
        resolved = _with_solver(prepared, posed.problem, plain)
        watch(Progress("oracle"))
        precision = solvers.SOLVERS[resolved.solver].precision(resolved)
        priors = make_priors(prepared, posed, plain, precision, review)
        with_prior = prepared
        if priors.is_dropped:  # and with it the words that it added to the vocabulary
            prepared = prepare(dataset, plain.without_prior())
            posed = pose(prepared, plain.without_prior())
        posed = priors.posed or posed
        seconds["oracle"] = priors.seconds
        problem = replace(
            posed.problem,
            mean=None if priors.mean is None else posed.for_solver(priors.mean),
            warm=posed.problem.warm or warm_start(after, prepared, config),
        )
        if not problem.curvature:  # which holds the design, in the precision that suits its size
            problem = replace(problem, design=problem.design.astype(precision))

        if len(prepared.train):
            make_ready(resolved, lambda: watch(Progress("compiling")))
            solution = solve(
                prepared, replace(posed, problem=problem), priors, resolved, watch, curves
            )
        else:
            assert problem.mean is not None
            solution = Solution(problem.mean, None, None, stopping.NO_ROWS, 0, 0, (), 0.0)
        seconds["fit"] += solution.seconds

        model = Model(
            posed.features,
            prepared.classes,
            posed.for_model(solution.weights),
            config,
            priors.mean,
            origin=dataset.origin,
            readings=prepared.readings,
            scales=tuple(posed.scaling.scales) if posed.scaling else None,
            training_rows=float(prepared.train.row_weights.sum()),
            trained_on=TrainedOn(
                next(iter(given.columns("label")), None), used.sizes(), given.fingerprint
            ),
            row_marks=prepared.row_marks,
        )
        notices = [*dataset.notices, *declined, *with_prior.knowledge.notices, *priors.notices]
        notices += _notices(config, posed, solution)
        notices += (*knot_notices(prepared.train, config), *monotone.notices(model))
        notices += prepared.overlap_notices()
        scores = _scores(prepared, posed, problem, model, solution)
        model = _tuned_on_dev(model, prepared, scores, notices)
        fitted = Outcomes.of(scores["train"], problem.labels)
        scores["train"] = scores["train"][: len(prepared.train)]  # without any made-up rows
        outcomes = {split: _outcomes(model, prepared, split, scores[split]) for split in scores}
        objective = objective_of(problem, solution.weights, fitted)
        report = Report(
            config=config,
            fingerprint=used.fingerprint,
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
            variances=posed.learned.rounds if posed.learned else (),
            keywords=keyword_review.review(with_prior, model) if plain.keywords and review else (),
            readings=dataset.readings,
        )
    if review and (plain.brings_prior or (plain.oracle and plain.scale == "joint")):
        flat = None if used.lacks_labels else _flat_report(given, config, cache, watch)
        report = replace(report, rivals=tuple(rivals(prepared, report, flat)))
    return Fit(model, report, solution.duals)


def _flat_report(
    dataset: Dataset, config: Config, cache: FeatureCache | None, watch: Watch
) -> Report | None:
    def look_up(progress: Progress) -> None:
        watch(Progress("Training without the prior, to see what it is worth"))

    try:
        return train(
            dataset, config.without_prior(), cache=cache, watch=look_up, curves=False
        ).report
    except InputError:  # the settings may suit only the earlier model's classes or features
        return None


def _tuned_on_dev(
    model: Model, prepared: Prepared, scores: dict[str, Floats], notices: list[str]
) -> Model:
    dataset = prepared.dataset
    if model.config.calibrate:
        weights = dataset.row_weights[dataset.rows("dev")]
        model, notice = calibrated(model, scores["dev"], prepared.labels["dev"], weights)
        notices.append(notice)
    if model.config.keep:
        model, notice = deciding.abstaining(model, dataset)
        notices.append(notice)
    notices += deciding.threshold_notices(model)
    return model


def _outcomes(model: Model, prepared: Prepared, split: str, scores: Floats) -> Outcomes:
    sets, rows = prepared.dataset.label_sets, prepared.dataset.rows(split)
    return Outcomes.of_model(
        model, scores, prepared.labels[split], None if sets is None else sets[rows]
    )


def _with_solver(prepared: Prepared, problem: Problem, config: Config) -> Config:
    """The settings with a solver that takes the problem."""
    resolved = (
        solvers.resolve(problem, config) if len(problem.labels) else config.replace(solver="lbfgs")
    )
    if refusal := solvers.SOLVERS[resolved.solver].refusal(problem, resolved):
        raise refusal
    if problem.constraints and not solvers.SOLVERS[resolved.solver].takes_constraints:
        raise InputError(
            f"The {resolved.solver} solver can't make curves rise or fall. Use lbfgs.",
            Cure("solver", "lbfgs"),
        )
    if config.needs_dev and (prepared.labels["dev"] < 0).all():
        raise InputError(
            "No dev row has a label that the training rows have, so they can't guide training. "
            "Check the dev labels, or turn early stopping and calibration off."
        )
    return resolved


def _notices(config: Config, posed: Posed, solution: Solution) -> Iterator[str]:
    yield from posed.learned.notices if posed.learned else ()
    has_table = {"number", "category"} & set(posed.features.roles.values())
    if config.variances == "learned" and has_table and not config.learns_variances:
        yield f"The {config.solver} solver can't take learned variances, so one σ² is used."
    if config.solver == "dual" and config.start.replace("flat", "zero") != config.prior_mean:
        yield "The dual solver always starts at the prior mean, so the start has no effect."
    if solution.stop == stopping.WORSE:
        yield with_cures(
            "The model's weights are the untrained start. Use lbfgs, or a smaller step or σ².",
            Cure("solver", "lbfgs"),
        )
    if config.early_stopping and solution.passes and not solution.kept_step:
        yield stopping.untrained_notice(config)


def _scores(
    prepared: Prepared, posed: Posed, problem: Problem, model: Model, solution: Solution
) -> dict[str, Floats]:
    """By split. With one σ², dev and test rows are scored exactly as a saved model scores them."""
    known = solution.scores
    scores = {"train": problem.design.scores(solution.weights) if known is None else known}
    return scores | {
        split: design.scores(solution.weights).astype(float)
        if posed.scaling
        else model.scores(prepared.designs[split])
        for split, design in posed.designs.items()
        if split != "train"
    }
