"""Is a difference real? Paired tests, all two-sided, at the level `LEVEL`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from maxent_core.base.arrays import Floats, Mask
from maxent_core.stats.intervals import Z_95

LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """Second minus first, with its 95% interval."""

    value: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class RowDifference(Difference):
    # Rows on which the second did better, and worse.
    wins: int
    losses: int


def sign_test(wins: int, losses: int) -> float:
    """Exact: how often a fair coin would split the disagreements at least this unevenly."""
    return min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)))


def compare_rows(first: Mask | Floats, second: Mask | Floats) -> RowDifference:
    """Each says, for the same rows, whether (or over several seeds, how often) it was right."""
    gains = np.asarray(second, float) - np.asarray(first, float)
    rows, wins, losses = len(gains), int((gains > 1e-9).sum()), int((gains < -1e-9).sum())
    # Bonett and Price's interval: the normal one, with one made-up win and one made-up loss.
    padded = np.append(gains, [1, -1])
    half = Z_95 * padded.std() / math.sqrt(rows + 2)
    low, high = padded.mean() - half, padded.mean() + half
    p_value = sign_test(wins, losses)
    if p_value >= LEVEL:
        # Near the edge the exact test is the stricter, and the interval must not contradict it.
        low, high = min(low, 0.0), max(high, 0.0)
    return RowDifference(float(gains.mean()), max(low, -1.0), min(high, 1.0), p_value, wins, losses)


def compare_repeats(
    first: Floats, second: Floats, overlap: float = 0.0, shared_variance: float = 0.0
) -> Difference:
    """A paired t-test over folds or draws.

    Folds share training rows, so their results are not independent. Nadeau and Bengio's correction
    adds `overlap`, the ratio of held-out to training rows, to the usual 1/n in the variance.
    `shared_variance` is that of a noise that all repeats have in common, and so can't show.
    """
    gains = np.asarray(second) - np.asarray(first)
    mean, freedom = float(gains.mean()), len(gains) - 1.0
    own_variance = gains.var(ddof=1) * (1 / len(gains) + overlap) if freedom else 0.0
    error = math.sqrt(own_variance + shared_variance)
    if error < 1e-12 or not freedom:
        # Without any spread there is no estimate of the noise, and so no evidence.
        return Difference(mean, *((0.0, 0.0) if mean == 0 else (-1.0, 1.0)), 1.0)
    # Satterthwaite's rule, for a shared variance that is known well.
    freedom *= min(error**2 / max(own_variance, 1e-300), 100) ** 2
    half = float(special.stdtrit(freedom, 1 - LEVEL / 2)) * error
    p_value = 2 * float(special.stdtr(freedom, -abs(mean) / error))
    return Difference(mean, mean - half, mean + half, p_value)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false claim among them all stays within the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()
