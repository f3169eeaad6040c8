"""Is a difference real? Paired tests, all two-sided, at the level `LEVEL`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from maxent_core.base.arrays import Floats
from maxent_core.stats.intervals import Estimate

LEVEL = 0.05
# Up to so many groups, their signs are flipped exactly, with their totals rounded to so many steps.
_MOST_FLIPPED, _STEPS = 200, 50_000


@dataclass(frozen=True)
class Difference(Estimate):
    """Second minus first, with its 95% interval."""

    p_value: float


def sign_test(wins: int, losses: int) -> float:
    """Exact: how often a fair coin would split the disagreements at least this unevenly."""
    return min(1.0, 2 * float(scipy.special.bdtr(min(wins, losses), wins + losses, 0.5)))


def sign_flip_test(totals: Floats) -> float:
    """How often the groups' totals would sum to this much, if fair coins gave them their signs."""
    totals = totals[np.abs(totals) > 1e-12]
    if len(totals) > _MOST_FLIPPED:
        return float(2 * scipy.special.ndtr(-abs(totals.sum()) / np.linalg.norm(totals)))
    sizes = np.rint(np.abs(totals) / np.abs(totals).sum() * _STEPS).astype(int)
    # The chance of each sum of the sizes that come out negative.
    chances = np.ones(1)
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller_side = min(sizes[totals > 0].sum(), sizes[totals < 0].sum())
    # Rounding must not part the sums that tie.
    return min(1.0, 2 * float(chances[: smaller_side + math.isqrt(len(sizes)) + 1].sum()))


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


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
    half = float(scipy.special.stdtrit(freedom, 1 - LEVEL / 2)) * error
    p_value = 2 * float(scipy.special.stdtr(freedom, -abs(mean) / error))
    return Difference(mean, mean - half, mean + half, p_value)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false claim among them all stays within the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()
