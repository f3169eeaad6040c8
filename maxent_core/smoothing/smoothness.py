"""The prior of a table's term: groups of directions for its weights, each with one variance.

A curve is a straight line in the column's own units, plus cosines of u with amplitude 1/k at
frequency k. The line and each band of frequencies have a variance of their own, so the curve can
come out straight, smooth, or sharp where the rows demand it.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Dataset
from maxent_core.features.block import Block
from maxent_core.features.continuous import NumberBlock, present_values
from maxent_core.features.terms import Scale

BANDS = {"broad": (1, 2), "medium": (3, 6), "fine": (7, 18), "sharp": (19, 64)}
# The line ignores this share of the rows at either end, so that an outlier can't flatten it.
_TAIL = 0.005
# The kind of group whose variance the user has given, so that nothing learns or multiplies it.
GIVEN = "given"


@dataclass(frozen=True, eq=False)
class Group:
    """Groups of one kind are expected to have similar variances."""

    kind: str
    # A row for each of the block's weights. None stands for each weight on its own.
    directions: Floats | None
    variance: float
    # A row for each direction and a column for each class; None before the first fit.
    weights: Floats | None = None

    def size(self, block: Block) -> int:
        return block.width if self.directions is None else self.directions.shape[-1]


def scale_of(groups: Iterable[Group]) -> Scale:
    first, *_ = groups = list(groups)
    if first.directions is None:
        return float(np.sqrt(first.variance))
    return np.hstack([np.sqrt(group.variance) * group.directions for group in groups])


def curve_directions(
    block: NumberBlock, train: Dataset, kinds: Collection[str]
) -> dict[str, Floats]:
    """Of `kinds`, "line" and the bands, those that the block has room for; and blanks and codes."""
    numbers, weights = present_values(train, block.column, block.codes)
    if block.size <= 2:
        curves = {"step": _step(block, numbers, weights)}
    else:
        is_bucket = block.treatment == "bucket"
        places = (np.arange(block.size) + 0.5 * is_bucket) / (block.size - 1 + is_bucket)
        heights = {
            kind: line_at(block.from_unit(1 + places), numbers, weights)
            if kind == "line"
            else _cosines(places, *BANDS[kind])
            for kind in ("line", *BANDS)
            if kind in kinds
        }
        # A knot's weight is multiplied by its u.
        curves = {kind: h / (1 + places[:, None]) for kind, h in heights.items() if h.size}
    if not (apart := block.width - block.size):
        return curves
    # Until the rows say otherwise, a blank or a code counts as an average value.
    average = weights @ block.basis(block.to_unit(numbers)) / weights.sum()
    with_blank = {kind: np.vstack([own, *[average @ own] * apart]) for kind, own in curves.items()}
    return with_blank | {"blank": np.eye(block.width)[:, -apart:]}


def _step(block: NumberBlock, numbers: Floats, weights: Floats) -> Floats:
    """The one way in which a moment, or two knots, can vary: scaled to a spread of about 1."""
    if block.size == 2:
        u = np.array([1.25, 1.75] if block.treatment == "bucket" else [1.0, 2.0])
        return (np.array([-1.0, 1.0]) / u)[:, None]
    spread = _spread(block.basis(block.to_unit(numbers))[:, 0], weights)
    return np.array([[1 / spread if spread > 1e-9 else 0.0]])


def _cosines(places: Floats, lowest: int, highest: int) -> Floats:
    frequencies = np.arange(lowest, min(highest, len(places) - 1) + 1)
    return np.sqrt(2) * np.cos(np.pi * np.outer(places, frequencies)) / frequencies


def line_at(at: Floats, numbers: Floats, weights: Floats) -> Floats:
    """The column's own values at the knots, in standard deviations from their mean.

    `numbers` are in order, as `present_values` gives them.
    """
    shares = np.cumsum(weights) / weights.sum()
    low, high = numbers[shares.searchsorted([_TAIL, 1 - _TAIL])]
    if low == high:
        low, high = numbers.min(), numbers.max()
    largest = max(abs(low), abs(high)) or 1.0
    at, numbers = np.clip(at, low, high) / largest, np.clip(numbers, low, high) / largest
    centred = at - np.average(numbers, weights=weights)
    return centred[:, None] / (_spread(numbers, weights) or 1.0)


def _spread(numbers: Floats, weights: Floats) -> float:
    shares = weights / weights.sum()
    return float(np.sqrt(shares @ np.square(numbers - shares @ numbers)))
