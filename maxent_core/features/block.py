"""What every kind of feature block provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Mask
from maxent_core.data.dataset import Inputs
from maxent_core.features.parts import Part

# A block this narrow joins the dense part, where the preconditioner sees how its columns correlate.
WIDEST_DENSE = 64


@dataclass(frozen=True, eq=False)
class Block(ABC):
    """A run of feature columns, fitted on the training rows. `model.fields` stores it."""

    kind: ClassVar[str]

    @property
    def is_sparse(self) -> bool:
        return False

    @property
    @abstractmethod
    def inputs_used(self) -> Sequence[str]:
        """The input columns that it reads."""

    @property
    def title(self) -> str:
        """The name of its term."""
        return "*".join(self.inputs_used)

    def describe(self, row: Inputs) -> str:
        """What it read in this one row, to name its part in an explanation."""
        value = row[self.inputs_used[0]].iloc[0]
        shown = f"{value:.6g}".replace("nan", "") if isinstance(value, float) else value
        return f"{self.inputs_used[0]} = {shown or '(blank)'}"

    @abstractmethod
    def names(self) -> list[str]:
        """One for each feature column."""

    @property
    def width(self) -> int:
        return len(self.names())

    @abstractmethod
    def transform(self, inputs: Inputs) -> csr_array | Floats: ...

    def as_part(self) -> Part:
        """Return `transform` as data, for the scorers of exported models."""
        raise NotImplementedError(f"A block of the kind {self.kind} can't be described.")

    def flags(self, inputs: Inputs) -> Iterator[tuple[str, Mask]]:
        """Warnings about a prediction, each with the rows that it concerns."""
        return iter(())

    def can_read(self, inputs: Inputs) -> Mask:
        """The rows whose features mean something, which is not always seen in the features."""
        return np.ones(inputs.shape[0], bool)

    def informs(self, features: csr_array | Floats) -> Mask:
        """The rows about which this block knows something, given their features."""
        return np.asarray(abs(features).sum(axis=1) > 0)
