"""From the settings to the start and the prior mean."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.features.feature_map import FeatureMap
from maxent_core.priors import Oracle, Scale
from maxent_core.priors.scale import ScaleProblem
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


def make_priors(
    prepared: Prepared, features: FeatureMap, config: Config, dtype: DTypeLike, curves: bool
) -> Priors:
    if config.oracle is None:
        return Priors()
    oracle = prepared.oracle(config)
    key = (oracle, config.scale)
    scale, seconds = prepared.derived.get(key, lambda: _timed_scale(oracle, config.scale))
    report = prepared.derived.get((*key, curves), lambda: _report(prepared, oracle, scale, curves))
    weights = oracle.weights.matrix(features, scale.k, dtype)
    notices = scale.notices
    if not oracle.weights.leading.count_nonzero():
        notices += ("Every term occurs in every class, so the oracle's weights are all 0.",)
    pulls = config.prior_mean != "zero" and np.isfinite(config.sigma2)
    start, mean = weights if config.start != "flat" else None, weights if pulls else None
    return Priors(start, mean, report, notices, oracle.seconds + seconds)


def _timed_scale(oracle: Oracle, setting: str | float) -> tuple[Scale, float]:
    began = perf_counter()
    return oracle.scale(setting), perf_counter() - began


def _report(prepared: Prepared, oracle: Oracle, scale: Scale, curves: bool) -> OracleReport:
    scores = {split: oracle.weights.scores(design) for split, design in prepared.designs.items()}
    accuracy = {s: float(np.mean(scores[s].argmax(axis=1) == prepared.labels[s])) for s in scores}
    if not curves:
        return OracleReport(scale.k, scale.source, accuracy)
    problems = {"heldout" if scale.source == "heldout" else "train": scale.problem}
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
