"""A number column as a moment, buckets or a spline, after Yu, Deng and Acero."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import scipy
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import Cure, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import ColumnSetting, Config
from maxent_core.config.columns import MOST_KNOTS
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.features import parts
from maxent_core.features.block import Block
from maxent_core.reading.cells.reading import Reading

_RANK_TABLE_SIZE = 257
_MANY_OUTSIDE = 0.1
# It keeps a value that lies on an edge from being rounded to the bucket below.
_NUDGE = 1e-9


@cache
def cardinal_cubics(count: int) -> Floats:
    """The natural splines a_k(u): 1 at the k-th of `count` even knots on [1, 2], 0 at the others.

    Coefficients by falling power of u − knot, by piece, and by k. SciPy's `CubicSpline` gives the
    same, but takes longer to import than a model takes to load and predict.
    """
    values, step = np.eye(count), 1 / (count - 1)
    differences = np.diff(values, 2, axis=0)
    bends = np.zeros((count, count))
    bends[1:-1] = np.linalg.solve(differences[:, 1:-1] + 6 * np.eye(count - 2), differences)
    bends *= 6 / step**2
    slopes = np.diff(values, axis=0) / step - step * (2 * bends[:-1] + bends[1:]) / 6
    return np.stack([np.diff(bends, axis=0) / (6 * step), bends[:-1] / 2, slopes, values[:-1]])


def rank_table(distinct: Floats) -> tuple[Floats, Floats]:
    """Some of the sorted distinct values, and their ranks as fractions."""
    last = len(distinct) - 1
    ranks = np.linspace(0, last, min(last + 1, _RANK_TABLE_SIZE)).round().astype(int)
    return distinct[ranks], ranks / max(last, 1)


def roomy_rank_table(numbers: Floats, weights: Floats, size: int) -> tuple[Floats, Floats]:
    """As `rank_table`, but each value has room in proportion to the square root of its count.

    Plain ranks would give most of the room to a common value, and distinct ones to a long tail.
    """
    distinct, which = np.unique(numbers, return_inverse=True)
    room = np.sqrt(np.bincount(which, weights))
    centres = np.cumsum(room) - room / 2
    fractions = (centres - centres[0]) / (centres[-1] - centres[0] or 1)
    if len(distinct) <= size:
        return distinct, fractions
    kept = np.unique(np.searchsorted(fractions, np.linspace(0, 1, size) - 1e-12))
    return distinct[kept], fractions[kept]


def interpolate(numbers: Floats, values: Floats, results: Floats) -> Floats:
    """As `np.interp`, whose slopes overflow between values as close as 1e-310 and 2e-310."""
    if len(values) == 1:
        return np.full(len(numbers), results[0])
    numbers = np.clip(numbers, values[0], values[-1])
    below = np.searchsorted(values[1:-1], numbers, side="right")
    shrink = 0.5 if max(-values[0], values[-1]) > 1e307 else 1.0  # or differences would overflow
    shrunk = shrink * values
    share = (shrink * numbers - shrunk[below]) / (shrunk[1:] - shrunk[:-1])[below]
    return results[below] + share * (results[1:] - results[:-1])[below]


def distinct_values(numbers: Floats) -> tuple[Floats, Ints]:
    """Return them in no order, and each number's place among them. Hashing beats sorting here."""
    places, distinct = pd.factorize(numbers, use_na_sentinel=False)
    return distinct, places


def blanked(numbers: Floats, codes: Sequence[float]) -> Floats:
    """Return the numbers with a blank in the place of each code."""
    return np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers


def present_values(train: Dataset, column: str, codes: Sequence[float]) -> tuple[Floats, Floats]:
    """Return a column's `tally` but for blanks and codes. One 0 if nothing is left."""
    values, weights = train.tally(column)
    if not (present := ~np.isnan(blanked(values, codes))).any():
        return np.zeros(1), np.ones(1)
    return values[present], weights[present]


@dataclass(frozen=True, eq=False)
class NumberBlock(Block):
    """`values` and `positions` tabulate the piecewise-linear map from a value to u in [1, 2].

    Columns: `size` of the treatment, then a "missing" indicator if training rows had blanks, then
    an indicator for each code. A drawn curve has the treatment "lines", straight from knot to knot.
    """

    kind = "number"
    column: str
    treatment: str
    size: int
    values: Floats
    positions: Floats
    lowest: float
    highest: float
    has_blanks: bool
    # Values such as −9 that stand for something else than an amount. The curve ignores them.
    codes: Sequence[float] = ()

    @classmethod
    def fit(
        cls, train: Dataset, column: str, config: Config, codes: Sequence[float] = ()
    ) -> "NumberBlock":
        """With automatic knots it has as many as may be needed, for the learning to thin."""
        own = next((s for s in config.column if s.name == column), ColumnSetting(column))
        treatment = own.continuous or config.continuous
        distinct, weights = present_values(train, column, codes)
        knots = own.knots or config.knots
        size = min(MOST_KNOTS if knots == "auto" else int(knots), len(distinct))
        is_line = treatment == "moment" and config.learns_variances
        placement = own.knot_placement or ("even" if is_line else config.knot_placement)
        values: Floats
        fractions: Floats
        if own.at:
            values, fractions = np.array(own.at), np.linspace(0, 1, len(own.at))
            # Typed knots are the edges of buckets.
            size = len(own.at) - (treatment == "bucket")
        elif placement == "even" and len(distinct) > 1:
            values, fractions = distinct[[0, -1]], np.array([0.0, 1.0])
        elif config.learns_variances:
            values, fractions = roomy_rank_table(distinct, weights, _RANK_TABLE_SIZE)
        else:
            values, fractions = rank_table(distinct)
        size = 1 if treatment == "moment" else size
        bounds = float(distinct[0]), float(distinct[-1])
        has_blanks = bool(np.isnan(train.tally(column)[0]).any())
        return cls(column, treatment, size, values, 1 + fractions, *bounds, has_blanks, codes)

    @property
    def inputs_used(self) -> list[str]:
        return [self.column]

    def on_curve(self, numbers: Floats) -> Mask:
        """Mark the numbers that are neither blank nor a code."""
        return ~np.isnan(blanked(numbers, self.codes))

    def to_unit(self, numbers: Floats) -> Floats:
        return interpolate(np.clip(numbers, self.lowest, self.highest), self.values, self.positions)

    def from_unit(self, u: Floats) -> Floats:
        # Halved, since the distance between the ends may be more than a float can hold.
        shrink = 0.5 if max(-self.values[0], self.values[-1]) > 1e300 else 1.0
        return interpolate(u, self.positions, shrink * self.values) / shrink

    def knots(self) -> Floats:
        """In the column's own units: the spline's knots, the buckets' edges, or the two ends."""
        count = self.size + (self.treatment in ("moment", "bucket"))
        return self.from_unit(np.linspace(1, 2, count))

    def basis(self, u: Floats) -> Floats:
        """The treatment's columns at each u."""
        if self.treatment == "bucket":
            bucket = np.minimum(((u - 1) * self.size + _NUDGE).astype(int), self.size - 1)
            return np.diag(1 + (np.arange(self.size) + 0.5) / self.size)[bucket]
        if self.size == 1:
            return u[:, None]
        if self.treatment == "lines":
            distances = np.abs(np.subtract.outer((u - 1) * (self.size - 1), np.arange(self.size)))
            return np.maximum(1 - distances, 0) * self.positions
        # As one sparse product, which is several times as fast as SciPy's `PPoly`.
        piece = np.minimum(((u - 1) * (self.size - 1)).astype(np.int32), self.size - 2)
        powers = np.vander(u - 1 - piece / (self.size - 1), 4) * u[:, None]
        places = piece[:, None] + (self.size - 1) * np.arange(4, dtype=np.int32)
        entries = (powers.ravel(), places.ravel(), 4 * np.arange(len(u) + 1, dtype=np.int32))
        coefficients = cardinal_cubics(self.size).reshape(-1, self.size)
        return csr_array(entries, (len(u), len(coefficients))) @ coefficients

    def slopes(self) -> Floats:
        """Rows A such that weights w with Aw ≥ 0 give a curve that never falls, at any u.

        Between two knots a spline's curve u·λ(u) has a cubic for its slope. A cubic stays within
        the range of its Bernstein coefficients, so these are the rows: four for each piece.
        """
        if self.size == 1:
            return np.ones((1, 1))
        if self.treatment == "bucket":
            return np.diff(self.basis(1 + (np.arange(self.size) + 0.5) / self.size), axis=0)
        if self.treatment == "lines":
            return np.diff(np.diag(self.positions), axis=0)
        ends = np.linspace(1, 2, 2 * self.size - 1)[:, None]  # half intervals are less strict
        splines = scipy.interpolate.PPoly(cardinal_cubics(self.size), ends[::2, 0])
        value, first, second = (splines(ends[:, 0], order) for order in range(3))
        slope, bend = value + ends * first, (2 * first + ends * second) * (ends[1] - ends[0]) / 3
        return np.vstack([slope, (slope + bend)[:-1], (slope - bend)[1:]])

    @property
    def width(self) -> int:
        return self.size + self.has_blanks + len(self.codes)

    def names(self) -> list[str]:
        knots = [f"{knot:.6g}" for knot in self.knots()]
        if self.treatment == "bucket":
            names = [f"{self.column} {knots[n]} to {knots[n + 1]}" for n in range(self.size)]
        else:
            names = (
                [f"{self.column} at {knot}" for knot in knots] if self.size > 1 else [self.column]
            )
        names += [f"{self.column} missing"] * self.has_blanks
        return names + [f"{self.column} code {code:.15g}" for code in self.codes]

    def transform(self, inputs: Inputs) -> Floats:
        return self._at(np.asarray(inputs[self.column]))

    def along(self, inputs: Inputs, directions: Floats, dtype: DTypeLike = float) -> Floats:
        """`transform(inputs) @ directions`, worked out once for each distinct value."""
        distinct, places = distinct_values(np.asarray(inputs[self.column]))
        return (directions.T @ self._at(distinct).T).astype(dtype).take(places, axis=1).T

    def _at(self, numbers: Floats) -> Floats:
        on_curve = self.on_curve(numbers)
        features = self.basis(self.to_unit(np.where(on_curve, numbers, self.lowest)))
        features[~on_curve] = 0
        apart = [np.isnan(numbers)] * self.has_blanks + [numbers == code for code in self.codes]
        return np.column_stack([features, *apart]) if apart else features

    def as_part(self) -> parts.Part:
        values = np.unique(self.values.clip(self.lowest, self.highest))
        curve = parts.broken_line(self.column, values, self.to_unit(values))
        if self.treatment == "bucket":
            edges = 1 + (np.arange(self.size + 1) - _NUDGE).clip(0) / self.size
            curve = parts.polynomial(
                curve, edges, self.basis(edges[1:] - 0.5 / self.size)[..., None]
            )
        elif self.treatment == "lines":
            pieces = np.stack([np.diag(self.positions)[:-1], self.slopes()], axis=-1)
            curve = parts.polynomial(curve, self.positions, pieces)
        elif self.size > 1:
            knots, step = np.linspace(1, 2, self.size), 1 / (self.size - 1)
            cubics = cardinal_cubics(self.size)[::-1].transpose(1, 2, 0) * step ** np.arange(4)
            # Times u, which is the piece's first knot plus the position times the step.
            pieces = np.zeros((self.size - 1, self.size, 5))
            pieces[..., :-1] = knots[:-1, None, None] * cubics
            pieces[..., 1:] += step * cubics
            curve = parts.polynomial(curve, knots, pieces)
        apart = [*[None] * self.has_blanks, *self.codes]
        features = [[[self.size + n, 1.0]] for n in range(len(apart))]
        return parts.lookup(self.column, apart, features, otherwise=curve) if apart else curve

    def flags(self, inputs: Inputs) -> Iterator[tuple[str, Mask]]:
        numbers = np.asarray(inputs[self.column])
        beyond = (numbers < self.lowest) | (numbers > self.highest)
        yield f"{self.column}: beyond the training range, clamped", beyond & self.on_curve(numbers)
        if not self.has_blanks:
            yield f"{self.column}: blank, which it never was in training", np.isnan(numbers)


def knot_notices(
    train: Dataset, config: Config, blocks: Mapping[str, NumberBlock]
) -> Iterator[Notice]:
    for own in (own for own in config.column if own.name in blocks):
        if not own.at:
            continue
        numbers, weights = present_values(train, own.name, blocks[own.name].codes)
        outside = np.average((numbers < own.at[0]) | (numbers > own.at[-1]), weights=weights)
        if outside > _MANY_OUTSIDE:
            show = train.readings.get(own.name, Reading()).show
            yield Notice(
                "outside-knots",
                f"{outside:.0%} of the values of {quoted(own.name)} lie outside its typed knots, "
                f"where its curve is flat. They run from {show(numbers.min())} "
                f"to {show(numbers.max())}.",
                Cure("column"),
            )
