"""The joint scale: k is fitted together with the weights, on the oracle's out-of-fold scores.

Row i scores x_i D + k·s_i, where s_i is what an oracle that never saw it says. J is minimised over
D and k ≥ 0, which is convex, and the model is W = D + kO. For the solvers, s_i is one more feature
a class: so small, and with so large a mean, that no step moves its weight.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import scipy
from scipy.sparse import csr_array, hstack

from maxent_core.base.arrays import Floats
from maxent_core.features.design import Design
from maxent_core.problem.posed import Posed
from maxent_core.solvers.objective import Problem, softmax_and_loss
from maxent_core.solvers.quick import quick_fit

_SMALL = 2.0**-20
# The joint k is sought up to this multiple of the one that fits the oracle alone.
_MOST_TIMES = 4


def _beside(design: Design, scores: Floats) -> Design:
    # A row's scores may all be shifted alike, and gis takes no negative feature.
    small = _SMALL * (scores - scores.min(axis=1, keepdims=True))
    columns = csr_array(small.astype(design.sparse.dtype))
    return Design(hstack([columns, design.sparse], format="csr"), design.dense)


def _held(problem: Problem, k: float) -> Floats:
    """The weights, on features with the scores beside them, at which D is 0."""
    return np.eye(*problem.shape) * (k / _SMALL)


def _with_scores(problem: Problem, scores: Floats) -> Problem:
    limits = problem.constraints
    return replace(
        problem,
        design=_beside(problem.design, scores),
        constraints=limits and replace(limits, rows=limits.rows + problem.classes),
    )


def joint_scale(problem: Problem, scores: Floats, alone: float) -> float:
    """Return k, given the oracle's out-of-fold scores and the k that suits those `alone`."""
    wide = _with_scores(problem, scores)
    margins = scores - scores[np.arange(len(scores)), problem.labels][:, None]

    @cache
    def slope(k: float) -> float:
        """dJ/dk = Σ (p_i − y_i)·s_i, at the best D."""
        weights = quick_fit(replace(wide, mean=_held(wide, k)), "Fitting the joint scale", 1e-3)
        probabilities, _ = softmax_and_loss(wide.design.scores(weights), problem.labels)
        return float(problem.row_weights @ np.einsum("ij,ij->i", probabilities, margins))

    low, high = (0.0, alone) if slope(alone) > 0 else (alone, _MOST_TIMES * alone)
    if slope(low) >= 0 or slope(high) <= 0:
        return low if slope(low) >= 0 else high
    return float(scipy.optimize.brentq(slope, low, high, xtol=alone / 50))


@dataclass(frozen=True, eq=False, kw_only=True)
class JointlyPosed(Posed):
    """The solver's weights are those of the scores, then D."""

    plain: Posed
    k: float
    # kO, in the solver's features.
    oracle_weights: Floats

    @classmethod
    def of(cls, posed: Posed, scores: Floats, k: float, weights: Floats) -> "JointlyPosed":
        """`weights` is kO. Other rows than the training rows are scored by the whole oracle."""
        scaled, problem = posed.for_solver(weights), _with_scores(posed.problem, scores)
        assert scaled is not None
        designs = {
            split: problem.design if split == "train" else _beside(own, own.scores(scaled) / k)
            for split, own in posed.designs.items()
        }
        parts = (posed.features, problem, designs, posed.signs, posed.scaling, posed.learned)
        return cls(*parts, posed.scales, plain=posed, k=k, oracle_weights=scaled)

    def for_solver(self, weights: Floats | None) -> Floats | None:
        """A start or a mean is kO, which is D = 0. Even a flat start must hold k in place."""
        held = _held(self.problem, self.k)
        return held if weights is None else held.astype(weights.dtype)

    def for_model(self, solved: Floats) -> Floats:
        return self.plain.for_model(solved[self.problem.classes :] + self.oracle_weights)
