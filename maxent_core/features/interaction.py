"""Two number columns together: the product of their centred ranks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from maxent_core.base import limits
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.features import parts
from maxent_core.features.block import Block
from maxent_core.features.continuous import blanked, interpolate, present_values, rank_table


def centred_ranks(train: Dataset, column: str, codes: Sequence[float]) -> Floats:
    """Two rows: values, and their ranks shifted and scaled to mean 0 and variance 1."""
    numbers, weights = present_values(train, column, codes)
    values, fractions = rank_table(numbers)
    ranks = interpolate(numbers, values, fractions)
    mean = np.average(ranks, weights=weights)
    spread = np.sqrt(np.average((ranks - mean) ** 2, weights=weights)) or 1.0
    return np.stack([values, (fractions - mean) / spread])


def ranks_of(numbers: Floats, table: Floats, codes: Sequence[float]) -> Floats:
    """A blank or a code counts as the middle, where the product is 0."""
    numbers = blanked(numbers, codes)
    return np.where(np.isnan(numbers), 0, interpolate(numbers, table[0], table[1]))


@dataclass(frozen=True, eq=False)
class InteractionBlock(Block):
    kind = "interaction"
    columns: Sequence[str]
    first: Floats
    second: Floats
    first_codes: Sequence[float] = ()
    second_codes: Sequence[float] = ()

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.columns

    def names(self) -> list[str]:
        return [" × ".join(self.columns)]

    def describe(self, row: Inputs) -> str:
        return self.names()[0]

    def transform(self, inputs: Inputs) -> Floats:
        a, b = (np.asarray(inputs[column]) for column in self.columns)
        first = ranks_of(a, self.first, self.first_codes)
        return (first * ranks_of(b, self.second, self.second_codes))[:, None]

    def as_part(self) -> parts.Part:
        tables, codes = (self.first, self.second), (self.first_codes, self.second_codes)
        first, second = (
            parts.without_codes(column, own, parts.broken_line(column, *table))
            for column, table, own in zip(self.columns, tables, codes, strict=True)
        )
        return parts.product(first, second, [[0, 0]])


def pair_of(name: str, columns: Collection[str]) -> frozenset[str] | None:
    """Return the two columns that a name such as a*b joins. Theirs may hold stars too."""
    stars = (n for n, character in enumerate(name) if character == "*")
    sides = (frozenset((name[:star].strip(), name[star + 1 :].strip())) for star in stars)
    return next(
        (pair for pair in sides if len(pair) == 2 and all(c in columns for c in pair)), None
    )


def is_left_out(columns: Collection[str], config: Config) -> bool:
    """Say whether these are the two columns of a pair that is switched off."""
    return len(columns) == 2 and any(pair_of(name, columns) for name in config.leave_out)


def named_pairs(dataset: Dataset, config: Config) -> list[tuple[str, str]]:
    """The pairs of columns that the settings ask for, by name or as "all"."""
    roles = ("number", "category") if config.learns_variances else ("number",)
    places = {c: n for n, (c, role) in enumerate(dataset.roles.items()) if role in roles}
    if "all" in config.interaction:
        numbers = dataset.columns("number")
        count = len(numbers) * (len(numbers) - 1) // 2
        limits.MATRIX_CELLS.check(count * 20_000, f"{count:,} interactions")
        return [pair for pair in combinations(numbers, 2) if not is_left_out(pair, config)]

    def pair(name: str) -> tuple[str, str]:
        if columns := pair_of(name, places):
            first, second = sorted(columns, key=places.__getitem__)
            return first, second
        kind = " or ".join(roles)
        raise InputError(
            f"{quoted(name)} is not two {kind} columns with * between them. "
            f"The {kind} columns are {quoted_listing(places, 20) or 'none'}.",
            Cure("interaction"),
        )

    pairs = dict.fromkeys(pair(name) for name in config.interaction if name != "auto")
    return [pair for pair in pairs if not is_left_out(pair, config)]


def fit_interactions(
    train: Dataset, config: Config, codes: Mapping[str, Sequence[float]]
) -> list[InteractionBlock]:
    pairs = named_pairs(train, config)
    limits.MATRIX_CELLS.check(len(pairs) * max(len(train), 20_000), f"{len(pairs):,} interactions")
    tables = {c: centred_ranks(train, c, codes[c]) for c in {c for pair in pairs for c in pair}}
    return [InteractionBlock((a, b), tables[a], tables[b], codes[a], codes[b]) for a, b in pairs]
