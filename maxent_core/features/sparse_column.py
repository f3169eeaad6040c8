"""A sparse column of index:value entries, whose values are features as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.data.dataset import Inputs
from maxent_core.features import parts
from maxent_core.features.block import Block
from maxent_core.reading.sparse_cells import parse_sparse_cells


@dataclass(frozen=True, eq=False)
class SparseColumnBlock(Block):
    kind = "sparse"
    column: str
    # Those that the training rows use.
    indices: Sequence[int]

    @classmethod
    def fit(cls, inputs: Inputs, column: str) -> "SparseColumnBlock":
        return cls(column, np.unique(parse_sparse_cells(inputs[column])[1]).tolist())

    @property
    def is_sparse(self) -> bool:
        return True

    @property
    def inputs_used(self) -> list[str]:
        return [self.column]

    @property
    def width(self) -> int:
        return len(self.indices)

    def names(self) -> list[str]:
        return [f"{self.column} {index}" for index in self.indices]

    def transform(self, inputs: Inputs) -> csr_array:
        rows, indices, values = parse_sparse_cells(inputs[self.column])
        columns = pd.Index(self.indices).get_indexer(indices)
        known = columns >= 0
        places = (rows[known].astype(np.int32), columns[known].astype(np.int32))
        return csr_array((values[known], places), shape=(len(inputs), self.width))

    def as_part(self) -> parts.Part:
        return {"kind": "entries", "column": self.column, "indices": list(self.indices)}
