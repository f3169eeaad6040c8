"""A category column as one binary feature per value. A blank is a value too."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.data.cells.spelling import Case, normalise, places_by_value, value_key
from maxent_core.data.dataset import Inputs
from maxent_core.features.block import WIDEST_DENSE, Block
from maxent_core.features.tokens import chosen_case


@dataclass(frozen=True, eq=False)
class CategoryBlock(Block):
    kind = "category"
    column: str
    case: Case
    levels: Sequence[str]

    @classmethod
    def fit(cls, inputs: Inputs, column: str, lowercase: bool) -> "CategoryBlock":
        case = chosen_case(lowercase)
        levels = {normalise(value, case) for value in inputs[column].unique()}
        return cls(column, case, sorted(levels))

    @property
    def is_sparse(self) -> bool:
        return len(self.levels) > WIDEST_DENSE

    @property
    def inputs_used(self) -> list[str]:
        return [self.column]

    @property
    def width(self) -> int:
        return len(self.levels)

    def names(self) -> list[str]:
        return [f"{self.column} = {v}" if v else f"{self.column} missing" for v in self.levels]

    @cached_property
    def _by_value(self) -> dict[Hashable, int]:
        return places_by_value(self.levels)

    def codes(self, inputs: Inputs) -> Ints:
        """Each row's level, or −1 for one that training never saw in any spelling."""
        codes, distinct = pd.factorize(inputs[self.column])
        spelled = [normalise(value, self.case) for value in distinct]
        places = pd.Index(self.levels).get_indexer(spelled)
        for n in np.flatnonzero(places < 0):
            places[n] = self._by_value.get(value_key(spelled[n]), -1)
        return places[codes]

    def transform(self, inputs: Inputs) -> csr_array | Floats:
        codes = self.codes(inputs)
        rows = np.flatnonzero(codes >= 0).astype(np.int32)
        entries = (np.ones(len(rows), np.float32), (rows, codes[rows].astype(np.int32)))
        features = csr_array(entries, shape=(len(codes), len(self.levels)))
        return features if self.is_sparse else features.toarray()

    def flags(self, inputs: Inputs) -> Iterator[tuple[str, Mask]]:
        yield f"{self.column}: a category never seen in training", self.codes(inputs) < 0
