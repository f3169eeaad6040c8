"""A sparse matrix of ready-made features, used as it is."""

from dataclasses import dataclass

from scipy.sparse import csr_array, issparse

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError, counted
from maxent_core.data.dataset import Inputs
from maxent_core.features.block import WIDEST_DENSE, Block


@dataclass(frozen=True, eq=False)
class MatrixBlock(Block):
    kind = "matrix"
    size: int

    @property
    def is_sparse(self) -> bool:
        return self.size > WIDEST_DENSE

    @property
    def inputs_used(self) -> list[str]:
        return ["features"]

    @property
    def width(self) -> int:
        return self.size

    def names(self) -> list[str]:
        return [f"x{n}" for n in range(self.size)]

    def transform(self, inputs: Inputs) -> csr_array | Floats:
        if not issparse(inputs) or inputs.shape[1] != self.size:
            raise InputError(
                f"This model takes a sparse matrix with {counted(self.size, 'column')}."
            )
        return inputs if self.is_sparse else inputs.toarray()
