"""How well scores rank the rows of one class above those of the other."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from maxent_core.base.arrays import Floats, Mask
from maxent_core.stats.intervals import Z_95, wilson_interval


@dataclass(frozen=True)
class Auc:
    value: float
    # The 95% interval.
    low: float
    high: float


def _shares_below(scores: Floats, others: Floats) -> Floats:
    """For each score, the share of `others` that it beats. A tie counts half."""
    ordered = np.sort(others)
    below, up_to = ordered.searchsorted(scores, "left"), ordered.searchsorted(scores, "right")
    return (below + up_to) / (2 * len(others))


def auc(is_positive: Mask, scores: Floats) -> Auc | None:
    """None unless both classes have rows. The interval is DeLong's, taken on the log odds."""
    positive, negative = scores[is_positive], scores[~is_positive]
    if not (fewer := min(len(positive), len(negative))):
        return None
    shares = _shares_below(positive, negative), _shares_below(negative, positive)
    value = float(shares[0].mean())
    error = math.sqrt(sum(own.var(ddof=1) / len(own) for own in shares)) if fewer > 1 else 0
    if not error:
        # No spread shows, as when every pair is in order. There are `fewer` independent pairs.
        return Auc(value, *wilson_interval(value, fewer))
    half = Z_95 * error / (value * (1 - value))
    return Auc(value, float(expit(logit(value) - half)), float(expit(logit(value) + half)))
