"""The least change to trained weights that gives some rows the answers that they must have.

    minimise ‖Δ‖² in the metric Σ⁻¹,   such that   s_iy − log Σ_{c≠y} exp s_ic ≥ m_i

for each such row i, whose scores are s_i = x_i(W + Δ) and whose answer is y. The left side is
concave, so its tangents are limits that the answer must also meet. They are added until it holds.
Under linear limits, Δ = ΣXᵀB, and B comes from a least-squares problem with a row for each limit.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.sparse import block_diag, csr_array, diags_array

from maxent_core.base import progress
from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.design import Design
from maxent_core.features.terms import Scaling

# In log odds. A limit aims so far past its mark, so that few tangents are needed.
_OVERSHOOT = 0.05
_ROUNDING = 1e-4
_MOST_ROUNDS = 100
# Limits give way this little. Those that contradict each other then show by being missed.
_GIVE = 1e-8


@dataclass(frozen=True, eq=False)
class Covariance:
    """Σ: how freely the weights of a class may move, under the prior and some rows.

    Weights that many rows lean on move least. Sparse features are taken to be independent.
    """

    sparse: Floats
    # The dense features' prior scale L, and the Cholesky factor of the precision of V in W = LV.
    scale: csr_array
    factor: tuple[Floats, bool]

    @classmethod
    def of(cls, scaling: Scaling, design: Design, curvatures: Floats) -> "Covariance":
        """`curvatures` says for each row of the design what it costs to move its scores."""
        parts = [
            diags_array(term.deviations[:, 0].astype(float)) if term.matrix is None else term.matrix
            for term in scaling.terms
            if term.size or term.matrix is not None
        ]
        whole, width = csr_array(block_diag(parts, format="csr")), design.sparse_width
        variances, scale = np.square(whole.diagonal()[:width]), whole[width:, width:]
        variances /= 1 + variances * (design.squared_sparse().T @ curvatures)
        scaled = (design.dense @ scale) * np.sqrt(curvatures)[:, None]
        precision = np.eye(scale.shape[1]) + scaled.T @ scaled
        return cls(variances, scale, scipy.linalg.cho_factor(precision))

    def _dense(self, columns: Floats) -> Floats:
        return self.scale @ scipy.linalg.cho_solve(self.factor, self.scale.T @ columns)

    def between(self, rows: Design) -> Floats:
        """XΣXᵀ."""
        sparse = (rows.sparse @ diags_array(self.sparse) @ rows.sparse.T).toarray()
        return sparse + rows.dense @ self._dense(rows.dense.T)

    def change(self, rows: Design, pushes: Floats) -> Floats:
        """ΣXᵀB."""
        change, width = rows.totals(pushes), rows.sparse_width
        change[:width] *= self.sparse[:, None]
        change[width:] = self._dense(change[width:])
        return change


def least_pushes(
    between: Floats, scores: Floats, labels: Ints, margins: Floats
) -> tuple[Floats, Ints]:
    """Return B, and the rows that can't all be given their margins, if there are any.

    `between` is XΣXᵀ, and `scores` are those before the change. A margin of 0 is a limit that
    may be met exactly, such as the slope of a curve that must not fall.
    """
    pushes = np.zeros_like(scores)
    # Each limit is on one row: its scores, times the direction, must reach the bound.
    rows, directions, bounds = np.zeros(0, int), pushes[:0], np.zeros(0)
    for _ in range(_MOST_ROUNDS):
        progress.report("Pinning answers")
        now = scores + between @ pushes
        leads, tangents = _leads(now, labels)
        if not len(short := np.flatnonzero(leads < margins - _ROUNDING)):
            break
        aims = np.where(margins[short], margins[short] + _OVERSHOOT, 0)
        wanted = np.einsum("ij,ij->i", tangents[short], now[short]) + aims - leads[short]
        rows, bounds = np.append(rows, short), np.append(bounds, wanted)
        directions = np.vstack([directions, tangents[short]])

        gaps = bounds - np.einsum("ij,ij->i", directions, scores[rows])
        effects = between[np.ix_(rows, rows)] * (directions @ directions.T)
        gives = _GIVE * (effects.diagonal() + _GIVE)
        root = scipy.linalg.cholesky(effects + np.diag(gives))
        target = scipy.linalg.solve_triangular(root, gaps, trans="T")
        strengths = scipy.optimize.nnls(root, target, maxiter=30 * len(rows))[0]
        if (is_missed := gives * strengths > _OVERSHOOT / 2).any():
            return pushes, np.unique(rows[is_missed])
        pushes = np.zeros_like(scores)
        np.add.at(pushes, rows, strengths[:, None] * directions)
        rows, directions, bounds = (own[strengths > 0] for own in (rows, directions, bounds))
    return pushes, short


def _leads(scores: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Return each row's log odds of its label against all others, and their gradient."""
    own = np.arange(scores.shape[1]) == labels[:, None]
    others = np.where(own, -np.inf, scores)
    total = scipy.special.logsumexp(others, axis=1)
    return scores[own] - total, own - np.exp(others - total[:, None])
