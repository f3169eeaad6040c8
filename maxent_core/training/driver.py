"""The straight line: settings, rows, prior, features, problem, solution, model, figures."""

from contextlib import suppress
from dataclasses import replace
from time import perf_counter

from maxent_core.base.errors import InputError
from maxent_core.base.progress import listening
from maxent_core.base.threads import one_blas_thread
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.config.resolving import ignored_settings, resolve
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation import thresholds
from maxent_core.features.continuous import knot_notices
from maxent_core.model import Model
from maxent_core.model.classifier import TrainedOn
from maxent_core.model.decision import DecisionRule
from maxent_core.model.row_hashes import RowHashes
from maxent_core.priors import prior_class
from maxent_core.priors.base import Prior
from maxent_core.problem.prepared import FeatureCache, Prepared
from maxent_core.smoothing import monotone
from maxent_core.training.calibration import calibrated
from maxent_core.training.judging import compared, scored_splits
from maxent_core.training.results import Fit, Progress, Report
from maxent_core.training.rows import training_data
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
    config, cache = config or Config(), cache or FeatureCache(2)
    fitter = _Fitter(dataset, training_data(dataset, config), cache, watch or (lambda _: None))
    with one_blas_thread():
        fit, prior, prepared = fitter.fit(config, curves, review and curves, after)
        return fitter.reviewed(fit, prior, prepared) if review and curves else fit


class _Fitter:
    """Fits models to one split of a data set: `rows` is `dataset` as the settings split it."""

    def __init__(self, dataset: Dataset, rows: Dataset, cache: FeatureCache, watch: Watch) -> None:
        self._rows, self._cache, self._watch = rows, cache, watch
        label = next(iter(dataset.columns("label")), None)
        self._trained_on = TrainedOn(label, rows.sizes(), dataset.fingerprint)

    def fit(
        self, asked: Config, curves: bool, scale_curves: bool, after: Fit | None
    ) -> tuple[Fit, Prior, Prepared]:
        rows, watch = self._rows.a_row_per_label(), self._watch
        with listening(lambda doing: watch(Progress(doing))):
            watch(Progress("features"))
            began = perf_counter()
            config = resolve(asked, rows.roles.values())
            prior = prior_class(config).for_rows(rows, config, self._cache)
            prepared = self._cache.prepare(rows, config, prior.additions)
            DecisionRule.of(prepared.classes, config)  # which refuses before the slow part
            prepared_at = perf_counter()
            posed = prior.pose(prepared)
            posed_at = perf_counter()

            watch(Progress("oracle"))
            pull = prior.pull(prepared, posed, scale_curves)
            pull_seconds = perf_counter() - posed_at if pull.seconds is None else pull.seconds
            warm = warm_start(after, prepared, asked)
            solution = solve(prepared, pull, prior.config, warm, watch, curves)
            solved_at, posed = perf_counter(), pull.posed

            model = Model(
                posed.features,
                prepared.classes,
                posed.for_model(solution.weights),
                asked,
                solution.mean,
                prior.temperature,
                origin=rows.origin,
                readings=prior.readings,
                scales=posed.scales,
                training_rows=float(prepared.effective_weights(config.class_weight).sum()),
                trained_on=self._trained_on,
                row_hashes=(
                    *prior.row_hashes,
                    *RowHashes.of(prepared.train.inputs, posed.features.roles),
                ),
            )
            model, tuned = calibrated(model, prepared, pull, solution, config)
            fit_seconds = posed_at - prepared_at + solution.seconds + perf_counter() - solved_at
            if config.keep:
                model, notice = thresholds.with_abstain_threshold(model, rows.part("dev"))
                tuned.append(notice)
            scored = scored_splits(model, prepared, posed, solution)
        report = Report(
            config=asked,
            fingerprint=self._rows.fingerprint,
            classes=prepared.classes,
            weight_count=model.weights.size,
            solver=solution.solver,
            stop=solution.stop.code,
            stop_reason=solution.stop.reason,
            passes=solution.passes,
            kept_step=solution.kept_step,
            objective=solution.objective,
            history=solution.history,
            oracle=pull.report,
            metrics={split: own.metrics for split, own in scored.items()},
            scored={s: replace(own, scores=None) for s, own in scored.items() if s != "train"},
            seconds={"features": prepared_at - began, "oracle": pull_seconds, "fit": fit_seconds},
            notices=(
                *rows.notices,
                *ignored_settings(asked, set(rows.roles.values())),
                *prior.notices,
                *pull.notices,
                *(posed.learned.notices if posed.learned else ()),
                *solution.notices,
                *knot_notices(prepared.train, config, model.features.numbers),
                *monotone.notices(model),
                *tuned,
                *thresholds.threshold_notices(model),
            ),
            variances=posed.learned.rounds if posed.learned else (),
            readings=rows.readings,
        )
        return Fit(model, report, solution.duals), prior, prepared

    def reviewed(self, fit: Fit, prior: Prior, prepared: Prepared) -> Fit:
        """Add what the prior was worth: the same rows, answered with it and without it."""
        report = replace(fit.report, keywords=prior.review(prepared, fit.model))
        config, split = report.config, report.headline_split
        if split != "train" and (config.brings_prior or (config.prior and config.scale == "joint")):
            rows = self._rows.part(split)
            baselines = self._flat_baseline(config, rows) | prior.baselines(rows)
            against = {n: compared(fit.model, m, rows, own) for n, (m, own) in baselines.items()}
            report = replace(report, against=against)
        return replace(fit, report=report)

    def _flat_baseline(self, config: Config, rows: Dataset) -> dict[str, tuple[Model, Dataset]]:
        def look_up(progress: Progress) -> None:
            self._watch(Progress("Training without the prior, to see what it is worth"))

        fitter = _Fitter(self._rows, self._rows, self._cache, look_up)
        # The rows may lack labels, or the settings suit only the earlier model's classes.
        with suppress(InputError):
            return {"flat": (fitter.fit(without_prior(config), False, False, None)[0].model, rows)}
        return {}
