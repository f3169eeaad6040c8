"""A category column as one binary feature per value. A blank is a value too."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.data.dataset import Inputs
from maxent_core.features import parts
from maxent_core.features.block import WIDEST_DENSE, Block
from maxent_core.features.tokens import chosen_case
from maxent_core.reading.cells.spelling import Case, normalise, places_by_value, value_key


@dataclass(frozen=True, eq=False)
class CategoryBlock(Block):
    kind = "category"
    column: str
    case: Case
    levels: Sequence[str]
    # How the training rows wrote their values beyond ASCII, which SQL can't normalise.
    spellings: Sequence[str] = ()

    @classmethod
    def fit(cls, inputs: Inputs, column: str, lowercase: bool) -> "CategoryBlock":
        case = chosen_case(lowercase)
        spelt = {value: normalise(value, case) for value in inputs[column].unique()}
        others = (value for value, level in spelt.items() if value != level and not value.isascii())
        return cls(column, case, sorted(set(spelt.values())), sorted(others))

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

    @cached_property
    def _places(self) -> dict[str, int]:
        return {level: n for n, level in enumerate(self.levels)}

    def _place(self, value: str) -> int:
        place = self._places.get(spelt := normalise(value, self.case))
        return self._by_value.get(value_key(spelt), -1) if place is None else place

    def codes(self, inputs: Inputs) -> Ints:
        """Each row's level, or −1 for one that training never saw in any spelling."""
        codes, distinct = pd.factorize(inputs[self.column])
        return np.fromiter(map(self._place, distinct), int)[codes]

    def transform(self, inputs: Inputs) -> csr_array | Floats:
        codes = self.codes(inputs)
        if not self.is_sparse:
            return (codes[:, None] == np.arange(self.width)).astype(np.float32)
        rows = np.flatnonzero(codes >= 0).astype(np.int32)
        entries = (np.ones(len(rows), np.float32), (rows, codes[rows].astype(np.int32)))
        return csr_array(entries, shape=(len(codes), self.width))

    def as_part(self) -> parts.Part:
        return self.lookup([[[n, 1.0]] for n in range(self.width)])

    def lookup(self, features: list[parts.Features]) -> parts.Part:
        """Describe the part that gives each level these features."""
        return parts.lookup(self.column, self.levels, features, self.case, None, self.spellings)

    def flags(self, inputs: Inputs) -> Iterator[tuple[str, Mask]]:
        yield f"{self.column}: a category never seen in training", self.codes(inputs) < 0
