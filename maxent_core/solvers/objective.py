"""The objective that every solver minimises.

    J(W) = Σ_i s_i · −log p(y_i | x_i)  +  ‖W − M‖² / (2σ²),      p(· | x) = softmax(xW)
    ∇J   = Xᵀ diag(s) (P − Y)  +  (W − M) / σ²

X is rows × features, with the bias among them. W and M are features × classes. P and the one-hot
Y are rows × classes, and s holds the rows' weights. With σ² = ∞ the second terms vanish.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.design import Design
from maxent_core.solvers.constraints import Constraints
from maxent_core.solvers.curvature import Curvature


def softmax_and_loss(scores: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """P, and −log p(y_i | x_i) for each row."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    own = shifted[np.arange(len(labels)), labels]
    # What lies below would be denormal in single precision, and slow every product down.
    np.maximum(shifted, -60, out=shifted)
    probabilities = np.exp(shifted, out=shifted)
    totals = probabilities.sum(axis=1)
    probabilities /= totals[:, None]
    return probabilities, np.log(totals, dtype=float) - own


@dataclass(frozen=True, eq=False)
class Problem:
    design: Design
    labels: Ints
    row_weights: Floats
    classes: int
    sigma2: float
    # None stands for zeros, which would take as much memory as W.
    mean: Floats | None = None
    # Weights near the optimum, and duals that go with them if any are known.
    warm: tuple[Floats, Floats | None] | None = None
    # A closer preconditioner than the solvers' own, for those that take one.
    curvature: Curvature | None = None
    # For lbfgs only: limits on W; and scores, from terms that are held still, to add to XW.
    constraints: Constraints | None = None
    held_scores: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.design.width, self.classes

    @property
    def has_prior(self) -> bool:
        return math.isfinite(self.sigma2)

    def rows(self, rows: Ints) -> "Problem":
        """Return the problem on some of its rows, without what was worked out for all of them."""
        design, labels, weights = self.design.rows(rows), self.labels[rows], self.row_weights[rows]
        return replace(
            self, design=design, labels=labels, row_weights=weights, warm=None, curvature=None
        )

    def scores(self, weights: Floats) -> Floats:
        scores = self.design.scores(weights)
        return (
            scores if self.held_scores is None else scores + self.held_scores.astype(scores.dtype)
        )

    def offset(self, weights: Floats) -> Floats:
        """W − M."""
        return weights if self.mean is None else weights - self.mean

    def penalty(self, weights: Floats) -> float:
        if not self.has_prior:
            return 0.0
        offset = self.offset(weights)
        return float(np.einsum("ij,ij->i", offset, offset).sum(dtype=float)) / (2 * self.sigma2)

    def value(self, weights: Floats) -> float:
        _, losses = softmax_and_loss(self.scores(weights), self.labels)
        return float(self.row_weights @ losses) + self.penalty(weights)

    def gradient(self, weights: Floats, probabilities: Floats | None = None) -> Floats:
        if probabilities is None:
            probabilities, _ = softmax_and_loss(self.scores(weights), self.labels)
        row_weights = self.row_weights.astype(probabilities.dtype, copy=False)
        residuals = probabilities * row_weights[:, None]
        residuals[np.arange(len(self.labels)), self.labels] -= row_weights
        if self.classes == 2:  # each column is minus the other, and one takes half the time
            first = self.design.totals(residuals[:, :1] - residuals[:, 1:]) / 2
            gradient: Floats = np.hstack([first, -first])
        else:
            gradient = self.design.totals(residuals)
        gradient = gradient.astype(weights.dtype, copy=False)
        if self.has_prior:
            gradient += self.offset(weights) / self.sigma2
        return gradient

    def gap_bound(self, gradient: Floats) -> float:
        """J is at most this far above its optimum, because it curves by at least 1/σ²."""
        return self.sigma2 * float(np.vdot(gradient, gradient)) / 2 if self.has_prior else math.inf
