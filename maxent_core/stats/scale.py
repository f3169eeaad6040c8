"""The scale k: the one number that gives fixed scores their best likelihood."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from maxent_core.base.arrays import Floats, Ints

# The share of each target that is spread over all classes when no score is ever wrong.
SMOOTHING = 0.01
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class ScaleProblem:
    """Minimise Σ_i w_i · (logsumexp(k·z_i) − k·z_i[y_i]) over k ≥ 0, which is convex."""

    scores: Floats
    labels: Ints
    weights: Floats
    smoothing: float = 0.0

    def _target_scores(self) -> Floats:
        own = self.scores[np.arange(len(self.labels)), self.labels]
        return (1 - self.smoothing) * own + self.smoothing * self.scores.mean(axis=1)

    def mean_log_likelihood(self, k: float) -> float:
        per_row = k * self._target_scores() - logsumexp(k * self.scores, axis=1)
        return float(np.average(per_row, weights=self.weights))

    def best(self, expected: float | None = None) -> float | None:
        """Return None when the likelihood rises for ever, because no row's label is outscored.

        With `expected`, k has a prior whose mode lies there and which weighs as much as a few rows.
        The result is then always above 0 and finite.
        """
        spread = float(np.ptp(self.scores, axis=1).max())
        if spread == 0:
            return expected or 0.0
        margins = self.scores - self._target_scores()[:, None]
        if expected is None and margins.max() <= 1e-9 * spread:
            return None

        def derivatives(k: float) -> tuple[float, float]:
            weighted = softmax(k * margins, axis=1) * margins
            means = weighted.sum(axis=1)
            slope = float(self.weights @ means)
            curvature = float(self.weights @ (np.einsum("ij,ij->i", weighted, margins) - means**2))
            # The prior is the gamma density k·exp(−k / expected).
            return (
                (slope + 1 / expected - 1 / k, curvature + k**-2)
                if expected
                else (slope, curvature)
            )

        if expected is None and derivatives(0)[0] >= 0:
            return 0.0
        # Newton's method, kept within what is known to hold the root. SciPy's root finders would
        # add a third of a second of imports to every fit of text.
        k, low, high = expected or 8 / spread, 0.0, math.inf
        for _ in range(_MOST_STEPS):
            slope, curvature = derivatives(k)
            low, high = (k, high) if slope < 0 else (low, k)
            step = slope / max(curvature, 1e-300)
            if abs(step) <= 1e-9 * k:
                break
            k = k - step if low < k - step < min(high, 4 * k) else min((low + high) / 2, 4 * k)
        return k
