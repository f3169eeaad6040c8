"""A number column as a moment, buckets or a spline, after Yu, Deng and Acero."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from maxent_core.base.arrays import Floats, Mask
from maxent_core.config import ColumnSetting, Config
from maxent_core.data.dataset import Inputs
from maxent_core.features.block import Block

_RANK_TABLE_SIZE = 257


def cardinal_splines(count: int) -> CubicSpline:
    """a_k(u) for k = 1…count: 1 at the k-th of the even knots on [1, 2], and 0 at the others."""
    return CubicSpline(np.linspace(1, 2, count), np.eye(count), bc_type="natural")


def rank_table(distinct: Floats) -> tuple[Floats, Floats]:
    """Some of the sorted distinct values, and their ranks as fractions."""
    last = len(distinct) - 1
    ranks = np.linspace(0, last, min(last + 1, _RANK_TABLE_SIZE)).round().astype(int)
    return distinct[ranks], ranks / max(last, 1)


@dataclass(frozen=True, eq=False)
class NumberBlock(Block):
    """`values` and `positions` tabulate the piecewise-linear map from a value to u in [1, 2].

    Columns: `size` of the treatment, then a "missing" indicator if training rows had blanks.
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

    @classmethod
    def fit(cls, inputs: Inputs, column: str, config: Config) -> "NumberBlock":
        own = next((s for s in config.column if s.name == column), ColumnSetting(column))
        treatment = own.continuous or config.continuous
        numbers = inputs[column].to_numpy()
        blank = np.isnan(numbers)
        distinct = np.zeros(1) if blank.all() else np.unique(numbers[~blank])
        size = min(own.knots or config.knots, len(distinct))
        values: Floats
        fractions: Floats
        if own.at:
            values, fractions = np.array(own.at), np.linspace(0, 1, len(own.at))
            # Typed knots are the edges of buckets.
            size = len(own.at) - (treatment == "bucket")
        elif (own.knot_placement or config.knot_placement) == "even" and len(distinct) > 1:
            values, fractions = distinct[[0, -1]], np.array([0.0, 1.0])
        else:
            values, fractions = rank_table(distinct)
        size = 1 if treatment == "moment" else size
        bounds = float(distinct[0]), float(distinct[-1])
        return cls(column, treatment, size, values, 1 + fractions, *bounds, bool(blank.any()))

    @property
    def inputs_used(self) -> list[str]:
        return [self.column]

    def to_unit(self, numbers: Floats) -> Floats:
        return np.interp(np.clip(numbers, self.lowest, self.highest), self.values, self.positions)

    def knots(self) -> Floats:
        """In the column's own units: the spline's knots, the buckets' edges, or the two ends."""
        count = self.size + (self.treatment != "spline")
        return np.interp(np.linspace(1, 2, count), self.positions, self.values)

    def basis(self, u: Floats) -> Floats:
        """The treatment's columns at each u."""
        if self.treatment == "bucket":
            # The nudge keeps a value that lies on an edge from being rounded to the bucket below.
            bucket = np.minimum(((u - 1) * self.size + 1e-9).astype(int), self.size - 1)
            return np.diag(1 + (np.arange(self.size) + 0.5) / self.size)[bucket]
        return u[:, None] if self.size == 1 else self.splines(u) * u[:, None]

    @cached_property
    def splines(self) -> CubicSpline:
        return cardinal_splines(self.size)

    def names(self) -> list[str]:
        knots = [f"{knot:.6g}" for knot in self.knots()]
        if self.treatment == "bucket":
            names = [f"{self.column} {knots[n]} to {knots[n + 1]}" for n in range(self.size)]
        else:
            names = (
                [f"{self.column} at {knot}" for knot in knots] if self.size > 1 else [self.column]
            )
        return [*names, f"{self.column} missing"] if self.has_blanks else names

    def transform(self, inputs: Inputs) -> Floats:
        numbers = inputs[self.column].to_numpy()
        blank = np.isnan(numbers)
        features = self.basis(self.to_unit(np.where(blank, self.lowest, numbers)))
        features[blank] = 0
        return np.column_stack([features, blank]) if self.has_blanks else features

    def flags(self, inputs: Inputs) -> Iterator[tuple[str, Mask]]:
        numbers = inputs[self.column].to_numpy()
        beyond = (numbers < self.lowest) | (numbers > self.highest)
        yield f"{self.column}: beyond the training range, clamped", beyond
        if not self.has_blanks:
            yield f"{self.column}: blank, which it never was in training", np.isnan(numbers)
