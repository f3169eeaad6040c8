"""Have shares or means moved from one sample of rows to another? Both samples are noisy.

Each side is summed up on its own, so that a model can keep the earlier one without its rows.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.stats.sampling import Sampling, effective_count

# A mean score that moves by less than this has been rounded differently.
_ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class Shares:
    values: Floats
    # For each share, how many independent rows would measure it as well.
    rows: Floats
    # The effective number of groups.
    units: float

    @classmethod
    def of(
        cls, sampling: Sampling, marks: Floats | csr_array, kinds: Ints | None = None
    ) -> "Shares":
        """`marks` has a column of zeros and ones for each share; `kinds` is as for `averages`."""
        values, variances = sampling.averages(marks, kinds)
        values, units = values.clip(0, 1), sampling.effective_units
        if sampling.is_plain:
            return cls(values, np.full(len(values), units), units)
        rows = values * (1 - values) / variances.clip(1e-300)
        is_mixed = (values > 1e-9) & (values < 1 - 1e-9)
        rows = np.where(is_mixed, rows.clip(1, effective_count(sampling.weights)), units)
        return cls(values, rows, units)

    def p_values(self, later: "Shares") -> Floats:
        """Two-sided, by the likelihood ratio with Yates's correction: close to Fisher's test."""
        pooled = (self.values * self.rows + later.values * later.rows) / (self.rows + later.rows)
        statistic = np.zeros(len(pooled))
        for side in (self, later):
            gap = side.values - pooled
            share = (pooled + np.sign(gap) * (np.abs(gap) - 0.5 / side.rows).clip(0)).clip(0, 1)
            entropy = scipy.special.rel_entr([share, 1 - share], [pooled, (1 - pooled).clip(0)])
            statistic += 2 * side.rows * entropy.sum(axis=0)
        return _p_values(np.sqrt(statistic.clip(0)), min(self.units, later.units))


@dataclass(frozen=True, eq=False)
class Means:
    values: Floats
    # Those of the means, and not of the rows.
    variances: Floats
    units: float

    @classmethod
    def of(cls, sampling: Sampling, columns: Floats) -> "Means":
        return cls(*sampling.averages(columns), sampling.effective_units)

    def p_values(self, later: "Means") -> Floats:
        """Two-sided. A sample may lack the rare large values, so the wider spread serves both."""
        spreads = np.maximum(self.variances * self.units, later.variances * later.units)
        errors = np.sqrt(spreads * (1 / self.units + 1 / later.units) + _ROUNDING**2)
        return _p_values(np.abs(later.values - self.values) / errors, min(self.units, later.units))


def _p_values(statistics: Floats, units: float) -> Floats:
    """A single row or group shows no noise, and so proves nothing."""
    if units < 1.5:
        return np.ones(len(statistics))
    return 2 * scipy.special.stdtr(units - 1, -statistics)
