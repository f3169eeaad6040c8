"""What two columns do together, beyond what each does alone, where there are rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.display import Displayed
from maxent_core.explain.background import whole_rows
from maxent_core.features.codes import amounts
from maxent_core.features.continuous import interpolate, roomy_rank_table
from maxent_core.model import Model
from maxent_core.reading.cells.reading import Reading

_MOST_BINS = 12


@dataclass(frozen=True, eq=False)
class Bins:
    """A column cut into ranges, or its commonest categories. A row in none of them has −1."""

    titles: list[str]
    places: Ints

    @classmethod
    def of(cls, model: Model, values: pd.Series, weights: Floats, most: int = _MOST_BINS) -> "Bins":
        if model.features.roles[str(values.name)] != "number":
            totals = pd.Series(weights).groupby(values.to_numpy(), sort=False).sum()
            common = totals.nlargest(most).index
            return cls([name or "(blank)" for name in common], common.get_indexer(values))
        values = amounts(values, model.features.numbers[str(values.name)].codes)
        numbers, places = values.dropna().to_numpy(), np.full(len(values), -1)
        if not len(numbers):
            return cls([], places)
        distinct, ranks = roomy_rank_table(numbers, weights[values.notna()], len(numbers))
        cuts = np.minimum(interpolate(numbers, distinct, ranks) * most, most - 1).astype(int)
        own = np.unique(numbers if len(distinct) <= most else cuts, return_inverse=True)[1]
        places[values.notna().to_numpy()] = own
        show = model.readings.get(str(values.name), Reading()).show
        ends = pd.Series(numbers).groupby(own).agg(["min", "max"]).to_numpy().tolist()
        return cls([" to ".join(dict.fromkeys(map(show, pair))) for pair in ends], places)


@dataclass(frozen=True, eq=False, repr=False)
class PairEffect(Displayed):
    """The arrays have a row per bin of the second column, and a column per bin of the first."""

    columns: tuple[str, str]
    classes: tuple[str, ...]
    titles: tuple[list[str], list[str]]
    # Of each cell's rows, summed.
    weights: Floats
    # With a third axis for the classes. NaN where there are no rows.
    contribution: Floats

    @classmethod
    def of(
        cls,
        model: Model,
        columns: tuple[str, str],
        bins: tuple[Bins, Bins],
        scores: Floats,
        weights: Floats,
    ) -> "PairEffect":
        """`scores` are the pair's own part of each row's, under its `acting_weights`."""
        across, up = bins
        shape = len(up.titles), len(across.titles)
        known = np.flatnonzero((across.places >= 0) & (up.places >= 0))
        cells = up.places[known] * shape[1] + across.places[known]
        members = csr_array((weights[known], (cells, known)), (shape[0] * shape[1], len(scores)))
        counts = members.sum(axis=1)
        means = members @ scores / np.where(counts > 0, counts, 1)[:, None]
        # Whatever a sum of two curves explains belongs to the columns alone.
        curves = np.hstack(
            [np.repeat(np.eye(shape[0]), shape[1], 0), np.tile(np.eye(shape[1]), (shape[0], 1))]
        )
        root = np.sqrt(counts)[:, None]
        means -= curves @ np.linalg.lstsq(curves * root, means * root)[0]
        means[counts == 0] = np.nan
        return cls(
            columns,
            model.classes,
            (across.titles, up.titles),
            counts.reshape(shape),
            means.reshape(*shape, len(model.classes)),
        )

    @property
    def rows(self) -> Ints:
        return whole_rows(self.weights)

    def score(self, label: str) -> Floats:
        """With two classes, the log odds of `label`; else its score against the classes' mean."""
        factor = 2 if len(self.classes) == 2 else 1
        return factor * self.contribution[:, :, self.classes.index(label)]

    def describe(self, label: str) -> str:
        score, (first, second) = np.nan_to_num(self.score(label)), self.columns
        # A cell of a few rows says little, however dark it is.
        y, x = np.unravel_index(np.argmax(np.abs(score) * np.sqrt(self.weights)), score.shape)
        unit = "log odds" if len(self.classes) == 2 else "score"
        return (
            f"Where {first} is {self.titles[0][x]} and {second} is {self.titles[1][y]}, the two "
            f"together add {score[y, x]:+.2f} to the {unit} of {label}, "
            "beyond what each does alone."
        )

    def _outline(self) -> str:
        return " with ".join(self.columns)
