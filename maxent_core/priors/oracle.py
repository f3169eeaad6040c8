"""An oracle: a prior source's weights for these training rows, and their scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.data.splits import make_folds
from maxent_core.priors.scale import SMOOTHING, ScaleProblem
from maxent_core.priors.source import PriorSource, TrainingRows

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Scale:
    k: float
    # "none", "typed", or the scores that k was fitted on: "train", "heldout" or "joint".
    source: str
    # The scores by which to judge this k.
    problem: ScaleProblem
    notices: tuple[str, ...] = ()


class Oracle:
    def __init__(
        self, source: PriorSource, rows: TrainingRows, groups: Ints | None, seed: int
    ) -> None:
        """`groups` and `seed` cut the folds on which a scale is fitted."""
        self._source, self._rows, self._groups, self._seed = source, rows, groups, seed
        began = perf_counter()
        self.weights = source.weights(rows)
        self.seconds = perf_counter() - began

    def matrix(self, k: float, dtype: DTypeLike = float) -> Floats:
        return self.weights.matrix(self._rows.features, k, dtype)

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
        rows = self._rows
        return ScaleProblem(self.weights.scores(rows.design), rows.labels, rows.weights)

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
        (scores, usable), rows, source = self.out_of_fold, self._rows, "heldout"
        problem = ScaleProblem(scores[usable], rows.labels[usable], rows.weights[usable])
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

    @cached_property
    def out_of_fold(self) -> tuple[Floats, Mask]:
        """Each training row's scores by an oracle that never saw it, and which rows have any."""
        rows = self._rows
        folds = make_folds(rows.labels, self._groups, _FOLDS, self._seed)
        scores = np.zeros((len(folds), len(rows.classes)))
        usable = np.zeros(len(folds), dtype=bool)
        for fold in np.unique(folds):
            # A row whose class the rest lacks says nothing about k.
            rest = np.flatnonzero(folds != fold)
            held = np.flatnonzero((folds == fold) & np.isin(rows.labels, rows.labels[rest]))
            if len(held):
                weights = self._source.weights(rows.subset(rest))
                scores[held], usable[held] = weights.scores(rows.design.rows(held)), True
        return scores, usable
