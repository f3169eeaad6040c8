"""How much less the rows say about each term because they come in groups."""

import numpy as np
from scipy.sparse import csr_array, issparse

from maxent_core.base.arrays import Floats
from maxent_core.smoothing.screening import Residuals
from maxent_core.stats.sampling import Sampling


def design_effects(
    parts: list[Floats | csr_array], freedoms: Floats, residuals: Residuals, sampling: Sampling
) -> Floats:
    """Return Moulton's factor on the variance of each term, whose columns are in `parts`.

    It is 1 + ρ(m − 1), where ρ is the correlation of the errors within a group, and m how many of a
    group's rows share the term's value, in effect. A sandwich would fail here: a curve that has
    learned the groups by heart leaves small errors, but they are still alike.
    """
    rows, sizes = len(sampling.units), np.sqrt(residuals.variances.astype(float))
    members = csr_array((np.ones(rows), (sampling.units, np.arange(rows))))
    totals = members @ np.square(sizes)
    shared, between = np.ones(len(parts)), np.ones(len(parts))
    for n, part in enumerate(parts):
        centred = part if issparse(part) else part - np.square(sizes) @ part / totals.sum()
        scaled = centred * sizes[:, None]
        if whole := (scaled**2).sum():
            shared[n] = ((members @ scaled) ** 2).sum() / whole
            sums = ((members @ (scaled * sizes[:, None])) ** 2).sum(axis=1)
            between[n] = (sums / totals.clip(1e-300)).sum() / whole
    # The fit has used up some of what the groups' errors had in common.
    units = sampling.effective_units
    restored = units / max(units - 1 - float(freedoms @ between), 1)
    lengths = np.linalg.norm(residuals.errors, axis=1)
    alone, most = lengths @ lengths, np.square(members @ lengths).sum()
    together = restored * np.square(members @ residuals.errors).sum()
    correlation = np.clip((together - alone) / max(most - alone, 1e-300), 0, 1)
    return 1 + correlation * np.maximum(shared - 1, 0)
