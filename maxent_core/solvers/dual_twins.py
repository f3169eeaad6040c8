"""Let rows with the same features share one distribution in the dual solver.

They share p, and so a at the optimum. Visited apart, twins with different labels undo each other's
steps, and the passes grow with σ².
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.design import Design


class Twins:
    """The first row of each kind leads: it carries the weight of all, and the others follow it."""

    def __init__(self, design: Design, row_weights: Floats) -> None:
        self._leader_of = _first_equal_rows(design)
        rows = np.arange(len(design))
        self.leaders = np.flatnonzero(self._leader_of == rows)
        self._followers = np.flatnonzero(self._leader_of != rows)
        self._own_weights = row_weights
        self.weights = np.bincount(self._leader_of, row_weights, len(design))

    def pool(self, duals: Floats) -> None:
        """Give each leader its group's mean, in place. They imply the same W as before."""
        leaders = np.unique(self._leader_of[self._followers])
        members = np.concatenate([leaders, self._followers])
        groups = self._leader_of[members]
        shares = self._own_weights[members] / self.weights[groups]
        places = (np.searchsorted(leaders, groups), np.arange(len(members)))
        duals[leaders] = csr_array((shares, places), (len(leaders), len(members))) @ duals[members]

    def follow(self, duals: Floats) -> None:
        duals[self._followers] = duals[self._leader_of[self._followers]]


def _first_equal_rows(design: Design) -> Ints:
    """Equal rows have equal random projections. So may others, by rounding, and they stay apart."""
    rng, sparse, dense = np.random.default_rng(0), design.sparse, design.dense
    # One direction at a time is SciPy's quicker way.
    directions = rng.standard_normal((2, design.sparse_width), np.float32)
    projections = np.column_stack([sparse @ direction for direction in directions])
    projections = projections + np.einsum("ij,jk", dense, rng.standard_normal((dense.shape[1], 2)))
    kinds, _ = pd.factorize(projections[:, 0] + 1j * projections[:, 1], use_na_sentinel=False)
    firsts = np.unique(kinds, return_index=True)[1][kinds]
    later = np.flatnonzero(firsts != np.arange(len(firsts)))
    differs = np.diff((sparse[later] != sparse[firsts[later]]).indptr) > 0
    differs |= (dense[later] != dense[firsts[later]]).any(axis=1)
    firsts[later[differs]] = later[differs]
    return firsts
