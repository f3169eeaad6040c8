"""An oracle fitted to the training rows, and its scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats, Ints
from maxent_core.config import Config
from maxent_core.data.splits import make_folds
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.priors import ngram, tfidf
from maxent_core.priors.corpus import Corpus, OracleWeights
from maxent_core.priors.scale import SMOOTHING, ScaleProblem

BUILDERS: dict[str, Callable[[Corpus, Config], OracleWeights]] = {
    "tfidf": tfidf.build,
    "ngram": ngram.build,
}
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Scale:
    k: float
    # "none", "typed", or the scores that k was fitted on: "train" or "heldout".
    source: str
    # The scores by which to judge this k.
    problem: ScaleProblem
    notices: tuple[str, ...] = ()


class Oracle:
    def __init__(
        self, corpus: Corpus, feature_map: FeatureMap, config: Config, groups: Ints | None = None
    ) -> None:
        assert config.oracle is not None
        self._build = BUILDERS[config.oracle]
        self._corpus, self._map, self._config, self._groups = corpus, feature_map, config, groups
        self.weights = self._build(corpus, config)

    def matrix(self, k: float, dtype: DTypeLike = float) -> Floats:
        """kO, in the shape of W. Features that are not text get zeros."""
        terms = self.weights.terms.tocoo()
        matrix = np.zeros((self._map.width, self._corpus.classes), dtype)
        matrix[terms.row, terms.col] = k * terms.data
        matrix[-1] = k * self.weights.bias / self._map.bias
        return matrix

    def scores(self, design: Design) -> Floats:
        return self.weights.scores(self._map.part(design, self._corpus.block))

    def scale(self, setting: str | float) -> Scale:
        if setting == "train":
            return self._fitted_on_train
        if setting == "heldout":
            return self._fitted_held_out
        if setting == "none":
            return Scale(1.0, "none", self._train_scores)
        return Scale(float(setting), "typed", self._train_scores)

    @cached_property
    def _train_scores(self) -> ScaleProblem:
        corpus = self._corpus
        return ScaleProblem(self.weights.scores(corpus.features), corpus.labels, corpus.weights)

    @cached_property
    def _fitted_on_train(self) -> Scale:
        if (k := self._train_scores.best()) is not None:
            return Scale(k, "train", self._train_scores)
        notice = (
            "The oracle gets every training row right, so k fitted on them would be unbounded. "
            "It is fitted on held-out folds instead."
        )
        return replace(self._fitted_held_out, notices=(notice, *self._fitted_held_out.notices))

    @cached_property
    def _fitted_held_out(self) -> Scale:
        problem, source = self._out_of_fold_scores(), "heldout"
        notices = []
        if not len(problem.labels):
            problem, source = self._train_scores, "train"
            notices.append("No class has a row to spare, so k is fitted on the training rows.")
        if (k := problem.best()) is None:
            problem = replace(problem, smoothing=SMOOTHING)
            k = problem.best() or 0.0
            notices.append(
                f"The oracle makes no error there, so k is fitted to targets smoothed by "
                f"{SMOOTHING:.0%}, which keeps it finite."
            )
        return Scale(k, source, problem, tuple(notices))

    def _out_of_fold_scores(self) -> ScaleProblem:
        corpus = self._corpus
        folds = make_folds(corpus.labels, self._groups, _FOLDS, self._config.seed)
        scores = np.zeros((len(folds), corpus.classes))
        usable = np.zeros(len(folds), dtype=bool)
        for fold in np.unique(folds):
            # A row whose class the rest lacks says nothing about k.
            rest = np.flatnonzero(folds != fold)
            held = np.flatnonzero((folds == fold) & np.isin(corpus.labels, corpus.labels[rest]))
            if len(held):
                weights = self._build(corpus.rows(rest), self._config)
                scores[held], usable[held] = weights.scores(corpus.features[held]), True
        return ScaleProblem(scores[usable], corpus.labels[usable], corpus.weights[usable])
