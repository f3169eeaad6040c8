"""Two number columns together: the product of their centred ranks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from maxent_core.base import limits
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.features.block import Block
from maxent_core.features.continuous import rank_table


def centred_ranks(train: Dataset, column: str) -> Floats:
    """Two rows: values, and their ranks shifted and scaled to mean 0 and variance 1."""
    numbers = train.inputs[column].to_numpy()
    present = ~np.isnan(numbers)
    if not present.any():
        return np.zeros((2, 1))
    weights = None if train.weights is None else train.weights[present]
    values, fractions = rank_table(np.unique(numbers[present]))
    ranks = np.interp(numbers[present], values, fractions)
    mean = np.average(ranks, weights=weights)
    spread = np.sqrt(np.average((ranks - mean) ** 2, weights=weights)) or 1.0
    return np.stack([values, (fractions - mean) / spread])


def ranks_of(numbers: Floats, table: Floats) -> Floats:
    """A blank counts as the middle, where the product is 0."""
    return np.where(np.isnan(numbers), 0, np.interp(numbers, table[0], table[1]))


@dataclass(frozen=True, eq=False)
class InteractionBlock(Block):
    kind = "interaction"
    columns: Sequence[str]
    first: Floats
    second: Floats

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.columns

    def names(self) -> list[str]:
        return [" × ".join(self.columns)]

    def describe(self, row: Inputs) -> str:
        return self.names()[0]

    def transform(self, inputs: Inputs) -> Floats:
        a, b = (inputs[column].to_numpy() for column in self.columns)
        return (ranks_of(a, self.first) * ranks_of(b, self.second))[:, None]


def wanted_pairs(numbers: Sequence[str], wanted: Sequence[str]) -> list[tuple[str, str]]:
    """`wanted` holds "a*b", or "all". It is matched, not split, since a name may hold a star."""
    pairs = list(combinations(numbers, 2)) if wanted else []
    if "all" not in wanted:
        known = {
            f"{x}{star}{y}": p for p in pairs for x, y in (p, p[::-1]) for star in ("*", " * ")
        }
        if stray := [name for name in wanted if name not in known]:
            raise InputError(
                f"{quoted(stray[0])} is not two number columns with * between them. "
                f"The number columns are {quoted_listing(numbers, 20) or 'none'}.",
                Cure("interaction"),
            )
        pairs = list(dict.fromkeys(known[name] for name in wanted))
    return pairs


def fit_interactions(train: Dataset, wanted: Sequence[str]) -> list[InteractionBlock]:
    pairs = wanted_pairs(train.columns("number"), wanted)
    limits.MATRIX_CELLS.check(len(pairs) * max(len(train), 20_000), f"{len(pairs):,} interactions")
    tables = {
        column: centred_ranks(train, column) for column in {c for pair in pairs for c in pair}
    }
    return [InteractionBlock((a, b), tables[a], tables[b]) for a, b in pairs]
