"""What an oracle counts, and the sparse weights that it gives."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.text import TextBlock


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """All that an oracle may see: the features, the classes and the training rows."""

    features: FeatureMap
    classes: tuple[str, ...]
    design: Design
    labels: Ints
    weights: Floats

    def subset(self, rows: Ints) -> "TrainingRows":
        design, labels, weights = self.design.rows(rows), self.labels[rows], self.weights[rows]
        return replace(self, design=design, labels=labels, weights=weights)

    @property
    def text(self) -> TextBlock:
        if self.features.text is None:
            raise InputError(
                "The oracles count words, and this data has no text column, or no n-grams. "
                "Choose a flat start and a zero prior mean, or give a column the role of text."
            )
        return self.features.text

    @property
    def ngrams(self) -> csr_array:
        """The text's columns of X."""
        return self.features.part(self.design, self.text)

    def ngram_totals(self) -> csr_array:
        """Each class's rows summed: a row per n-gram, a column per class."""
        rows = np.arange(len(self.labels))
        members = csr_array((self.weights, (self.labels, rows)), (len(self.classes), len(rows)))
        return (members @ self.ngrams).T.tocsr()


@dataclass(frozen=True, eq=False)
class OracleWeights:
    """O, kept sparse. Features that the oracle knows nothing about have zeros."""

    # A row for each of X's first columns, as many as it needs, and a column per class.
    leading: csr_array
    # What is added to every row's scores.
    intercepts: Floats

    def scores(self, design: Design) -> Floats:
        used, sparse_width = self.leading.shape[0], design.sparse_width
        sparse = design.sparse if used >= sparse_width else design.sparse[:, :used]
        if used <= sparse_width:
            return (sparse @ self.leading).toarray() + self.intercepts
        dense = design.dense[:, : used - sparse_width] @ self.leading[sparse_width:].toarray()
        return (sparse @ self.leading[:sparse_width]).toarray() + dense + self.intercepts

    def matrix(self, features: FeatureMap, k: float, dtype: DTypeLike = float) -> Floats:
        """kO, in the shape of W."""
        entries = self.leading.tocoo()
        matrix = np.zeros((features.width, len(self.intercepts)), dtype)
        matrix[entries.row, entries.col] = k * entries.data
        matrix[-1] = k * self.intercepts / features.bias
        return matrix
