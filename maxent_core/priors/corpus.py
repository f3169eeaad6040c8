"""What an oracle is computed from."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.text import TextBlock


@dataclass(frozen=True, eq=False)
class Corpus:
    """The text block's features of the training rows."""

    block: TextBlock
    features: csr_array
    labels: Ints
    weights: Floats
    classes: int

    def rows(self, rows: Ints) -> "Corpus":
        return replace(
            self, features=self.features[rows], labels=self.labels[rows], weights=self.weights[rows]
        )

    def class_totals(self) -> csr_array:
        """Each class's rows summed: a row per term, a column per class."""
        rows = np.arange(len(self.labels))
        members = csr_array((self.weights, (self.labels, rows)), (self.classes, len(rows)))
        return (members @ self.features).T.tocsr()


@dataclass(frozen=True, eq=False)
class OracleWeights:
    terms: csr_array  # a row per term, a column per class
    bias: Floats

    def scores(self, features: csr_array) -> Floats:
        return (features @ self.terms).toarray() + self.bias
