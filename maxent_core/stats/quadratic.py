"""Tests whose statistic is a weighted sum of squared normal variables."""

import numpy as np
from scipy import special

from maxent_core.base.arrays import Floats, Mask


def tail_probability(statistic: Floats, total: Floats, squares: Floats) -> Floats:
    """P(Σ λ_i z_i² ≥ statistic), given Σ λ_i and Σ λ_i², by Satterthwaite's scaled χ²."""
    is_usable = np.asarray(squares) > 1e-20
    squares = np.where(is_usable, squares, 1.0)
    tail = special.chdtrc(np.square(total) / squares, np.maximum(statistic * total / squares, 0))
    return np.where(is_usable, tail, 1.0)


def discoveries(p_values: Floats, rate: float) -> Mask:
    """Benjamini and Hochberg's choice, of which about `rate` at most is expected to be false."""
    ordered = np.sort(p_values)
    passing = ordered[ordered <= rate * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)]
    return p_values <= passing.max(initial=-1.0)
