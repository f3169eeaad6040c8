"""95% intervals."""

import math

Z_95 = 1.959963984540054


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion; sound near 0 and 1, where the normal one is not."""
    if not count:
        return 0.0, 1.0
    pull = Z_95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = Z_95 * math.sqrt(share * (1 - share) / count + pull / (4 * count)) / (1 + pull)
    return max(centre - half, 0.0), min(centre + half, 1.0)
