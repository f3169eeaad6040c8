"""Estimates with their 95% intervals."""

import math
from dataclasses import dataclass

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high


def wilson_interval(share: float, count: float, quantile: float = Z_95) -> tuple[float, float]:
    """Return the 95% interval of a proportion. Unlike the normal one, it is sound near 0 and 1."""
    if not count:
        return 0.0, 1.0
    pull = quantile**2 / count
    centre = (share + pull / 2) / (1 + pull)
    spread = max(share * (1 - share), 0) / count + pull / (4 * count)
    half = quantile * math.sqrt(spread) / (1 + pull)
    return max(centre - half, 0.0), min(centre + half, 1.0)
