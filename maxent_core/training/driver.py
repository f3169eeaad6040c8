"""The straight line: settings, rows, prior, features, problem, solution, model, figures."""

from contextlib import suppress
from dataclasses import replace
from time import perf_counter

from maxent_core.base.errors import InputError
from maxent_core.base.progress import listening
from maxent_core.base.threads import one_blas_thread
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.config.resolving import resolve
from maxent_core.data.dataset import Dataset
from maxent_core.model import Model
from maxent_core.model.decision import DecisionRule
from maxent_core.priors import prior_class
from maxent_core.problem.prepared import FeatureCache
from maxent_core.training.calibration import Calibration, calibrate
from maxent_core.training.columns import with_chosen_columns
from maxent_core.training.judging import compared
from maxent_core.training.meanings import with_meanings
from maxent_core.training.pinning import checked_pins
from maxent_core.training.results import Fit, Progress
from maxent_core.training.rows import rows_to_fit, training_data
from maxent_core.training.solved import Solved
from maxent_core.training.solving import Watch, solve
from maxent_core.training.warm_start import warm_start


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
        The settings. None means `Config()`, which is the command's default too.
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
    config, cache, watch = config or Config(), cache or FeatureCache(2), watch or (lambda _: None)
    review = review and curves
    rows = training_data(dataset, config)
    with one_blas_thread():
        solved = _solve(rows, config, cache, watch, curves, review, after)
        fit = solved.fit(dataset)
        return _reviewed(fit, solved, cache, watch) if review else fit


def trial(
    dataset: Dataset, config: Config, cache: FeatureCache, watch: Watch, after: Fit | None
) -> Fit:
    """Train a model that is scored and thrown away."""
    with one_blas_thread():
        solved = _solve(training_data(dataset, config), config, cache, watch, after=after)
        return replace(solved, is_trial=True).fit(dataset)


def train_at(dataset: Dataset, config: Config, temperature: float, watch: Watch | None) -> Model:
    """Train a model whose temperature is settled already."""
    rows, watch = training_data(dataset, config), watch or (lambda _: None)
    with one_blas_thread():
        solved = _solve(rows, config, FeatureCache(2), watch, temperature=temperature)
        return solved.fit(dataset).model


def _solve(
    rows: Dataset,
    asked: Config,
    cache: FeatureCache,
    watch: Watch,
    curves: bool = False,
    scale_curves: bool = False,
    after: Fit | None = None,
    temperature: float | None = None,
) -> Solved:
    times = [perf_counter()]

    def lap() -> float:
        times.append(perf_counter())
        return times[-1] - times[-2]

    with listening(lambda doing: watch(Progress(doing))):
        watch(Progress("features"))
        config, examples = resolve(asked, rows.roles.values()), rows_to_fit(rows, asked)
        if asked.encoder != config.encoder:  # a folder is stored by its whole path
            asked = asked.replace(encoder=config.encoder)
        examples, config, of_columns = with_chosen_columns(examples, config, cache)
        prior = prior_class(config).for_rows(examples, config, cache)
        prepared = cache.prepare(examples, config, prior.additions)
        answers = tuple(own for own in prepared.classes if own != examples.off_topic_class)
        DecisionRule.of(answers, config)  # which refuses before the slow part
        checked_pins(rows, asked, prepared.features.roles, prepared.classes)  # and so does this
        seconds = {"features": lap()}

        meant = with_meanings(prepared, config)
        prepared = meant.prepared
        posed = prior.pose(prepared)
        seconds["fit"] = lap()

        watch(Progress("oracle"))
        pull = prior.pull(prepared, posed, scale_curves)
        if pull.is_refused and (prior.additions.phrases or prior.additions.texts):
            # Its words would still change the IDF, and the lengths of texts.
            meant = with_meanings(cache.prepare(examples, config), config)
            prepared = meant.prepared
            pull = replace(pull, posed=prior.pose(prepared), weights_in=None)
        seconds["oracle"] = max(lap(), pull.seconds)

        warm = warm_start(after, prepared, asked)
        solution = solve(prepared, pull, prior.config, warm, watch, curves)
        lap()  # The solver's own clock leaves out the time spent on the curves.

        calibration = (
            Calibration(temperature)
            if temperature
            else calibrate(prior, prepared, pull, solution, meant.held)
        )
        if tempered := prior.at_temperature(prepared, pull, calibration.temperature):
            pull, solution = tempered, solve(prepared, tempered, prior.config, None, watch, curves)
        seconds["fit"] += solution.seconds + lap()
    notices = (*of_columns, *meant.notices)
    return Solved(rows, asked, prior, prepared, pull, solution, calibration, seconds, notices)


def _reviewed(fit: Fit, solved: Solved, cache: FeatureCache, watch: Watch) -> Fit:
    """Add what the prior was worth: the same rows, answered with it and without it."""

    def look_up(progress: Progress) -> None:
        watch(Progress("Training without the prior, to see what it is worth"))

    report = replace(fit.report, keywords=solved.keyword_notes)
    config, split = report.config, report.headline_split
    if split == "train" or not (config.brings_prior or (config.prior and config.scale == "joint")):
        return replace(fit, report=report)
    judged, baselines = solved.rows.part(split), {}
    # The rows may lack labels, or the settings suit only the earlier model's classes.
    with suppress(InputError):
        flat = _solve(solved.rows, without_prior(config), cache, look_up).fit(solved.rows)
        baselines["flat"] = flat.model, judged
    baselines |= solved.prior.baselines(judged)
    against = {name: compared(fit.model, judged, *own) for name, own in baselines.items()}
    return replace(fit, report=replace(report, against=against))
