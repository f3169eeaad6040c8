"""Means, shares, paired differences and the AUC, for rows that may have weights and groups.

A group's rows are not independent, so a variance is taken from the groups' totals, and a t quantile
allows for how few those are. Weights are relative: their scale changes nothing. With equal weights
and a row to each group, every result is the textbook one.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.stats.intervals import Z_95, Estimate, wilson_interval
from maxent_core.stats.significance import LEVEL, Difference, sign_flip_test, sign_test


def effective_count(weights: Floats) -> float:
    """Return Kish's number of equal weights that would say as much as these."""
    return float(weights.sum() ** 2 / np.square(weights).sum()) if weights.any() else 0.0


@dataclass(frozen=True, eq=False)
class Sampling:
    """How some rows stand for their population."""

    weights: Floats
    # Rows with the same number are one group. None stands for independent rows.
    groups: Ints | None = None

    @classmethod
    def plain(cls, rows: int) -> "Sampling":
        return cls(np.ones(rows))

    def subset(self, rows: Ints | Mask | slice) -> "Sampling":
        return Sampling(self.weights[rows], None if self.groups is None else self.groups[rows])

    @cached_property
    def is_weighted(self) -> bool:
        return bool(len(self.weights) and np.ptp(self.weights) > 1e-12 * self.weights.max())

    @cached_property
    def units(self) -> Ints:
        """Each row's group, numbered from 0."""
        if self.groups is None:
            return np.arange(len(self.weights))
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def is_plain(self) -> bool:
        return not self.is_weighted and self.units.max(initial=-1) + 1 == len(self.weights)

    @cached_property
    def effective_units(self) -> float:
        return effective_count(np.bincount(self.units, self.weights).astype(float))

    @property
    def _quantile(self) -> float:
        if self.is_plain:
            return Z_95
        return float(scipy.special.stdtrit(max(self.effective_units - 1, 1), 1 - LEVEL / 2))

    def average(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self.weights))

    def _totals(self, values: Floats | Mask) -> Floats:
        """What each group adds to the average."""
        return np.bincount(self.units, self.weights * values) / self.weights.sum()

    def variance(self, values: Floats | Mask) -> float:
        """Return the variance of the values' average. A single group shows none, and gives ∞."""
        if (units := self.effective_units) < 1 + 1e-9:
            return math.inf
        squares = np.square(self._totals(values - self.average(values))).sum()
        return float(squares * units / (units - 1))

    def averages(
        self, columns: Floats | csr_array, kinds: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """Return each column's `average`, and the `variance` of that, or 0 if none shows.

        With `kinds`, row i has the values `columns[kinds[i]]`.
        """
        shares, count = self.weights / self.weights.sum(), columns.shape[0]
        kinds = np.arange(count) if kinds is None else kinds
        means = np.bincount(kinds, shares, count) @ columns
        if self.groups is None:
            squares = np.bincount(kinds, np.square(shares), count)
            own, mixed, whole = squares @ (columns * columns), squares @ columns, squares.sum()
        else:
            sizes = np.bincount(self.units, shares)
            totals = csr_array((shares, (self.units, kinds)), (len(sizes), count)) @ columns
            own, mixed, whole = (totals * totals).sum(axis=0), sizes @ totals, sizes @ sizes
        units = max(self.effective_units, 2)
        return means, (own - 2 * means * mixed + means**2 * whole).clip(0) * units / (units - 1)

    def margin(self, values: Floats) -> float:
        """Return half the width of the 95% interval of the values' average."""
        return self._quantile * math.sqrt(self.variance(values))

    def effective_rows(self, marked: Mask) -> float:
        """Return how many independent rows would measure this share as well."""
        if self.is_plain:
            return len(marked)
        if marked.all() or not marked.any():
            return self.effective_units
        share, most = self.average(marked), effective_count(self.weights)
        return float(np.clip(share * (1 - share) / max(self.variance(marked), 1e-300), 1, most))

    def share(self, marked: Mask) -> Estimate | None:
        if not len(marked):
            return None
        value = self.average(marked)
        return Estimate(value, *wilson_interval(value, self.effective_rows(marked), self._quantile))

    def mean(self, values: Floats) -> Estimate | None:
        """Estimate the mean of values that are never negative."""
        if not len(values):
            return None
        value, half = self.average(values), self.margin(values)
        return Estimate(value, max(value - half, 0.0), value + half)

    def difference(self, differences: Floats | Ints) -> Difference:
        """Test the mean of paired gains, which run from −1 to 1 in each row."""
        gains = np.asarray(differences, float)
        value = self.average(gains)
        if self.is_plain:
            p_value = sign_test(int((gains > 1e-9).sum()), int((gains < -1e-9).sum()))
            # Bonett and Price's interval: the normal one, with a made-up win and a made-up loss.
            padded = np.append(gains, [1, -1])
            centre, half = padded.mean(), Z_95 * padded.std() / math.sqrt(len(padded))
        else:
            p_value = sign_flip_test(self._totals(gains))
            padding = 2 / (effective_count(self.weights) + 2) ** 2
            centre, half = value, self._quantile * math.sqrt(self.variance(gains) + padding)
        low, high = centre - half, centre + half
        if p_value >= LEVEL:
            # Near the edge the exact test is the stricter, and the interval must not contradict it.
            low, high = min(low, 0.0), max(high, 0.0)
        return Difference(value, float(max(low, -1.0)), float(min(high, 1.0)), p_value)

    def auc(self, is_positive: Mask, scores: Floats) -> Estimate | None:
        """Return None unless both classes have rows. The interval is DeLong's, on the log odds."""
        if is_positive.all() or not is_positive.any():
            return None
        positive, negative = self.subset(is_positive), self.subset(~is_positive)
        beaten = _shares_below(scores[is_positive], scores[~is_positive], negative.weights)
        beating = 1 - _shares_below(scores[~is_positive], scores[is_positive], positive.weights)
        value = positive.average(beaten)
        sides = ((is_positive, positive, beaten), (~is_positive, negative, beating))
        influence = np.zeros(len(scores))
        for rows, side, placements in sides:
            units = max(side.effective_units, 2)
            shares = side.weights / side.weights.sum()
            influence[rows] = shares * (placements - value) * math.sqrt(units / (units - 1))
        error = float(np.linalg.norm(np.bincount(self.units, influence)))
        fewer = min(positive.effective_units, negative.effective_units)
        if error < 1e-12 or fewer < 2:
            # No spread shows, as when every pair is in order. There are `fewer` independent pairs.
            return Estimate(value, *wilson_interval(value, fewer))
        centre, half = scipy.special.logit(value), self._quantile * error / (value * (1 - value))
        return Estimate(
            value, *(float(scipy.special.expit(centre + step)) for step in (-half, half))
        )


def _shares_below(scores: Floats, others: Floats, weights: Floats) -> Floats:
    """For each score, the share of `others` that it beats. A tie counts half."""
    order = np.argsort(others)
    ordered, running = others[order], np.append(0, np.cumsum(weights[order]))
    below, up_to = ordered.searchsorted(scores, "left"), ordered.searchsorted(scores, "right")
    return (running[below] + running[up_to]) / (2 * running[-1])
