"""The scale k: the one number that gives an oracle's fixed scores their best likelihood."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import logsumexp, softmax

from maxent_core.base.arrays import Floats, Ints

# The share of each target that is spread over all classes when no score is ever wrong.
SMOOTHING = 0.01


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

    def best(self) -> float | None:
        """None when the likelihood rises for ever, because no row's label is outscored."""
        spread = float(np.ptp(self.scores, axis=1).max())
        if spread == 0:
            return 0.0
        margins = (self.scores - self._target_scores()[:, None]) / spread
        if margins.max() <= 1e-9:
            return None

        def slope(k: float) -> float:
            return float(
                self.weights @ np.einsum("ij,ij->i", softmax(k * margins, axis=1), margins)
            )

        if slope(0) >= 0:
            return 0.0
        low, high = 0.0, 8.0
        while slope(high) < 0:
            low, high = high, high * 4
        return scipy.optimize.brentq(slope, low, high, rtol=1e-8) / spread
