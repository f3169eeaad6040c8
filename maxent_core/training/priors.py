"""From the settings to the start and the prior mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, with_cures
from maxent_core.config import Config
from maxent_core.priors import Oracle, Scale
from maxent_core.priors.scale import ScaleProblem
from maxent_core.training.given_priors import freedom, given_prior, with_rehearsal
from maxent_core.training.joint import JointlyPosed, joint_scale
from maxent_core.training.posing import Posed, inheriting
from maxent_core.training.preparing import Prepared
from maxent_core.training.results import OracleReport

_CURVE_POINTS = 25
# Drawing the likelihood needs no more scores than this.
_CURVE_CELLS = 150_000


@dataclass(frozen=True, eq=False)
class Priors:
    """None stands for zeros."""

    start: Floats | None = None
    mean: Floats | None = None
    report: OracleReport | None = None
    notices: tuple[str, ...] = ()
    # What building and scaling the oracle took, even if an earlier fit did it.
    seconds: float = 0.0
    # What the solver is to be given, where the prior changes that.
    posed: Posed | None = None
    # The user's prior was given no strength, so the fit is the flat one.
    is_dropped: bool = False


def make_priors(
    prepared: Prepared, posed: Posed, config: Config, dtype: DTypeLike, curves: bool
) -> Priors:
    if config.oracle is None:
        return Priors()
    make = _given if config.brings_prior else _counted
    priors = make(prepared, posed, config, dtype, curves)
    pulls = config.prior_mean != "zero" and np.isfinite(config.sigma2)
    # Given weights need not rise or fall as the curves must, and a start has to.
    starts = config.start != "flat" and not (config.brings_prior and posed.signs)
    if not len(prepared.train):
        return priors
    return replace(
        priors, start=priors.start if starts else None, mean=priors.mean if pulls else None
    )


def _given(
    prepared: Prepared, posed: Posed, config: Config, dtype: DTypeLike, curves: bool
) -> Priors:
    began = perf_counter()
    notices: tuple[str, ...] = ()
    if prepared.knowledge.inherited and config.learns_variances:
        share = freedom(prepared, posed, config)
        posed = inheriting(prepared, config, share)
        moved = (
            f"The weights may move from the earlier model's with {share:g} times its prior "
            "variance."
        )
        notices = (moved,) if len(prepared.train) else ()
    if inherited := prepared.knowledge.inherited:
        notices += tuple(_not_carried_over(inherited.model.config, config))
    prior = given_prior(prepared, posed, config)
    posed = with_rehearsal(prepared, posed, config)
    weights = prior.mean.astype(dtype)
    scaled = posed.for_solver(weights)
    assert scaled is not None
    accuracy = {
        split: float(np.mean(design.scores(scaled).argmax(axis=1) == prepared.labels[split]))
        for split, design in posed.designs.items()
        if len(design)
    }
    report = OracleReport(prior.k, prior.source, accuracy)
    if prior.source == "heldout" and not weights.any() and not prepared.dataset.lacks_labels:
        return Priors(None, None, report, prior.notices, perf_counter() - began, is_dropped=True)
    return Priors(
        weights, weights, report, (*prior.notices, *notices), perf_counter() - began, posed
    )


def _not_carried_over(earlier: Config, config: Config) -> Iterator[str]:
    if earlier.decision_threshold is not None and config.decision_threshold is None:
        yield with_cures(
            f"The earlier model's decision threshold, {earlier.decision_threshold:.3g}, is not "
            "carried over. To keep it, set it again.",
            Cure("costs", earlier.costs) if earlier.costs else Cure("threshold"),
        )
    if earlier.abstain_below and not (config.abstain_below or config.keep):
        yield with_cures(
            f"The earlier model abstained below {earlier.abstain_below:.3g}, and that is not "
            "carried over. To keep it, set it again.",
            Cure("keep" if earlier.keep else "abstain_below"),
        )


def _counted(
    prepared: Prepared, posed: Posed, config: Config, dtype: DTypeLike, curves: bool
) -> Priors:
    oracle = prepared.oracle(config)
    # The joint k depends on the whole problem.
    key = (oracle, config if config.scale == "joint" else config.scale)
    scale, seconds = prepared.derived.get(key, lambda: _timed_scale(oracle, posed, config.scale))
    report = prepared.derived.get((*key, curves), lambda: _report(prepared, oracle, scale, curves))
    weights = oracle.weights.matrix(posed.features, scale.k, dtype)
    notices = scale.notices
    if not oracle.weights.leading.count_nonzero():
        notices += ("Every term occurs in every class, so the oracle's weights are all 0.",)
    # A start alone leaves the objective as it is, and takes only the joint k.
    is_held = config.prior_mean != "zero" and (config.start != "flat" or np.isfinite(config.sigma2))
    if scale.source == "joint" and scale.k and is_held:
        posed = JointlyPosed.of(posed, oracle, scale.k, weights)
    return Priors(weights, weights, report, notices, oracle.seconds + seconds, posed)


def _timed_scale(oracle: Oracle, posed: Posed, setting: str | float) -> tuple[Scale, float]:
    began = perf_counter()
    scale = joint_scale(posed.problem, oracle) if setting == "joint" else oracle.scale(setting)
    return scale, perf_counter() - began


def _report(prepared: Prepared, oracle: Oracle, scale: Scale, curves: bool) -> OracleReport:
    scores = {split: oracle.weights.scores(design) for split, design in prepared.designs.items()}
    accuracy = {s: float(np.mean(scores[s].argmax(axis=1) == prepared.labels[s])) for s in scores}
    if not curves:
        return OracleReport(scale.k, scale.source, accuracy)
    problems = {"heldout" if scale.source in ("heldout", "joint") else "train": scale.problem}
    if "dev" in scores and (known := prepared.labels["dev"] >= 0).any():
        labels = prepared.labels["dev"][known]
        problems["dev"] = ScaleProblem(scores["dev"][known], labels, np.ones(len(labels)))
    # The range shows the best k, wherever the chosen one lies.
    best = (_thinned(scale.problem).best() or 0) if scale.source in ("none", "typed") else 0
    if "dev" in problems and not best and scale.source in ("none", "typed"):
        best = _thinned(problems["dev"]).best() or 0
    ks = np.union1d(np.linspace(0, 2.5 * (max(scale.k, best) or 1), _CURVE_POINTS + 1), [scale.k])
    likelihoods = {
        name: list(map(_thinned(problem).mean_log_likelihood, ks))
        for name, problem in problems.items()
    }
    return OracleReport(scale.k, scale.source, accuracy, ks.tolist(), likelihoods)


def _thinned(problem: ScaleProblem) -> ScaleProblem:
    rows = slice(None, None, problem.scores.size // _CURVE_CELLS + 1)
    return ScaleProblem(
        problem.scores[rows], problem.labels[rows], problem.weights[rows], problem.smoothing
    )
