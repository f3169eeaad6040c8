"""How well each term tells the classes apart, by naive Bayes."""

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints

# A text whose terms are all even-handed must still have a length to be scaled by.
_LEAST_FACTOR = 1e-3


def contrast_factors(
    counts: csr_array, labels: Ints, weights: Floats, power: float, words: int
) -> Floats:
    """(max_c log P(t|c) − mean_c log P(t|c)) ** power, from add-one counts of rows with term t.

    With two classes the difference is half the size of Wang and Manning's log-count ratio.
    The first columns, the `words`, are one distribution, and the characters another.
    """
    members = csr_array((weights.astype(np.float32), (labels, np.arange(len(labels)))))
    ones = np.ones(counts.nnz, np.float32)
    shares = (members @ csr_array((ones, counts.indices, counts.indptr), counts.shape)).toarray()
    shares += 1
    for part in np.split(shares, [words], axis=1):
        part /= part.sum(axis=1, keepdims=True)
    logs = np.log(shares, out=shares)
    return np.maximum(logs.max(axis=0) - logs.mean(axis=0), 0) ** power + _LEAST_FACTOR
