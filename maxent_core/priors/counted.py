"""Oracles: priors whose weights are counted from the training rows, and the fit of their scale."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.notices import Notice
from maxent_core.evaluation.folds import USUAL_FOLDS, Fold, make_folds, out_of_fold
from maxent_core.evaluation.scored import Scored
from maxent_core.priors.base import OracleReport, Prior, Pull
from maxent_core.priors.joint import JointlyPosed, joint_scale
from maxent_core.priors.oracle_weights import OracleWeights, TrainingRows
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared
from maxent_core.stats.scale import SMOOTHING, ScaleProblem

_CURVE_POINTS = 25
# Drawing the likelihood needs no more scores than this.
_CURVE_CELLS = 150_000


class CountedPrior(Prior, ABC):
    @property
    @abstractmethod
    def key(self) -> Hashable:
        """The settings on which `count` depends."""

    @abstractmethod
    def count(self, rows: TrainingRows) -> OracleWeights:
        """Return the oracle's weights. It is also called on folds of the rows."""

    def oracle(self, prepared: Prepared) -> "Oracle":
        seed = self.config.seed
        key = type(self), self.key, seed
        return prepared.derived.get(key, lambda: Oracle(self.count, prepared, seed))

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        config, oracle, kept = self.config, self.oracle(prepared), prepared.derived
        # The joint k depends on the whole problem.
        key = (oracle, config if config.scale == "joint" else config.scale)
        scale = kept.get(key, lambda: oracle.scale(config.scale, posed))
        report = kept.get(
            (*key, with_curves), lambda: _report(prepared, oracle, scale, with_curves)
        )
        notices, features = scale.notices, posed.features
        if not oracle.weights.leading.count_nonzero():
            empty = "Every term occurs in every class, so the oracle's weights are all 0."
            notices += (Notice("empty-oracle", empty, is_grave=True),)
        weights = oracle.weights.matrix(features, scale.k)
        pull = Pull(posed, weights, report, notices, oracle.seconds + scale.seconds)
        # A start alone leaves the objective as it is, and takes only the joint k.
        pulls = config.prior_mean != "zero" and (config.start != "flat" or config.sigma2 < np.inf)
        if scale.source == "joint" and scale.k and pulls:
            joint = JointlyPosed.of(posed, oracle.out_of_fold_scores, scale.k, weights)
            return replace(pull, posed=joint)
        return replace(pull, weights_in=lambda fold: oracle.in_fold(fold).matrix(features, scale.k))


@dataclass(frozen=True, eq=False)
class OracleScale:
    k: float
    # "none", "typed", or the scores that k was fitted on: "train", "heldout" or "joint".
    source: str
    # The scores by which to judge this k.
    problem: ScaleProblem
    notices: tuple[Notice, ...] = ()
    seconds: float = 0.0


class Oracle:
    """An oracle's weights for some training rows. `seed` cuts the folds that its scale uses."""

    def __init__(
        self, count: Callable[[TrainingRows], OracleWeights], prepared: Prepared, seed: int
    ) -> None:
        design, labels = prepared.designs["train"], prepared.labels["train"]
        self._rows = TrainingRows(
            prepared.features, prepared.classes, design, labels, prepared.row_weights()
        )
        self._count, self._dataset, self._seed = count, prepared.dataset, seed
        began = perf_counter()
        self.weights = count(self._rows)
        self.seconds = perf_counter() - began

    def in_fold(self, fold: Fold) -> OracleWeights:
        return self._count(self._rows.subset(self._within(fold.train)))

    def _within(self, positions: Ints) -> Ints:
        return np.searchsorted(self._dataset.rows("train"), positions)

    def scale(self, setting: str | float, posed: Posed | None = None) -> OracleScale:
        """The joint scale needs the problem that is `posed`."""
        began = perf_counter()
        if setting == "train":
            scale = self._fitted_on_train()
        elif setting in ("heldout", "joint"):
            scale = self._fitted_held_out
        else:
            k, source = (1.0, "none") if setting == "none" else (float(setting), "typed")
            scale = OracleScale(k, source, self._train_scores)
        if setting == "joint" and posed and scale.k and self.out_of_fold_scores.any():
            k = joint_scale(posed.problem, self.out_of_fold_scores, scale.k)
            scale = replace(scale, k=k, source="joint")
        return replace(scale, seconds=perf_counter() - began)

    @cached_property
    def _train_scores(self) -> ScaleProblem:
        rows = self._rows
        return ScaleProblem(self.weights.scores(rows.design), rows.labels, rows.weights)

    def _fitted_on_train(self) -> OracleScale:
        if (k := self._train_scores.best()) is not None:
            return OracleScale(k, "train", self._train_scores)
        notice = Notice(
            "scale-unbounded",
            "The oracle gets every training row right, so k fitted on them would be unbounded. "
            "It is fitted on held-out folds instead.",
        )
        return replace(self._fitted_held_out, notices=(notice, *self._fitted_held_out.notices))

    @cached_property
    def _fitted_held_out(self) -> OracleScale:
        problem, source, notices = self._train_scores, "train", []
        if (held := self._out_of_fold) and held.scores is not None:
            problem = ScaleProblem(held.scores, held.labels, held.sampling.weights)
            source = "heldout"
        else:
            none = "No class has a row to spare, so k is fitted on the training rows."
            notices.append(Notice("scale-on-train", none))
        if (k := problem.best()) is None:
            problem = replace(problem, smoothing=SMOOTHING)
            k = problem.best() or 0.0
            smoothed = (
                f"The oracle makes no error there, so k is fitted to targets smoothed by "
                f"{SMOOTHING:.0%}, which keeps it finite."
            )
            notices.append(Notice("scale-smoothed", smoothed))
        return OracleScale(k, source, problem, tuple(notices))

    @cached_property
    def _out_of_fold(self) -> Scored | None:
        def score(fold: Fold) -> Scored:
            held = self._rows.subset(self._within(fold.held))
            return Scored.of_scores(self.in_fold(fold).scores(held.design), held.labels)

        folds = make_folds(self._dataset, USUAL_FOLDS, self._seed, strict=True)
        return out_of_fold(self._dataset, folds, score) if folds else None

    @cached_property
    def out_of_fold_scores(self) -> Floats:
        """Each training row's scores by an oracle that never saw it; zeros where there is none."""
        scores = np.zeros((len(self._rows.labels), len(self._rows.classes)))
        if held := self._out_of_fold:
            scores[self._within(held.positions)] = held.scores
        return scores


def _report(
    prepared: Prepared, oracle: Oracle, scale: OracleScale, with_curves: bool
) -> OracleReport:
    scored = {s: prepared.scored(s, oracle.weights.scores(x)) for s, x in prepared.designs.items()}
    accuracy = {split: own.accuracy for split, own in scored.items()}
    if not with_curves:
        return OracleReport(scale.k, scale.source, accuracy)
    problems = {"heldout" if scale.source in ("heldout", "joint") else "train": scale.problem}
    if "dev" in scored and (dev := scored["dev"].known) and dev.scores is not None:
        problems["dev"] = ScaleProblem(dev.scores, dev.labels, dev.sampling.weights)
    problems = {name: _thinned(problem) for name, problem in problems.items()}
    # The range shows the best k, wherever the chosen one lies.
    fitted = problems.values() if scale.source in ("none", "typed") else ()
    best = next(filter(None, (problem.best() for problem in fitted)), 0)
    ks = np.union1d(np.linspace(0, 2.5 * (max(scale.k, best) or 1), _CURVE_POINTS + 1), [scale.k])
    likelihoods = {name: list(map(own.mean_log_likelihood, ks)) for name, own in problems.items()}
    return OracleReport(scale.k, scale.source, accuracy, ks.tolist(), likelihoods)


def _thinned(problem: ScaleProblem) -> ScaleProblem:
    rows = slice(None, None, problem.scores.size // _CURVE_CELLS + 1)
    return ScaleProblem(
        problem.scores[rows], problem.labels[rows], problem.weights[rows], problem.smoothing
    )
