"""Coarse shares of a model's training rows, against which new rows are checked for drift.

No bin and no word stands for fewer than `LEAST_ROWS` rows, or groups, so none shows a row.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.data.dataset import Dataset, Inputs, joined_text
from maxent_core.data.python_inputs import Columns
from maxent_core.features import counting
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.text import TextBlock
from maxent_core.stats.sampling import Sampling
from maxent_core.stats.two_samples import Means, Shares

LEAST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Bins:
    """A column's values fall into *cells*, and a bin is a set of cells. Bins may overlap.

    A category's cells are its levels, and then one for all others. A number's are the stretches
    between its edges, then its codes, and then the blank. The last bin holds the cells that are
    too rare for one of their own, and its share is only an upper bound.
    """

    edges: Sequence[float]
    cells: Sequence[Sequence[int]]
    shares: Shares


@dataclass(frozen=True, eq=False)
class Words:
    """The share of the texts that have each common word, and last a bound for any other word."""

    words: Sequence[str]
    shares: Shares


@dataclass(frozen=True, eq=False)
class Profile:
    bins: dict[str, Bins]
    # None unless the model knows single words.
    words: Words | None
    # Of the `scored_blocks`, and within each of the classes.
    scores: Means
    # Each class's share of the answers, and last the share of abstentions. A model is surer of its
    # own rows, so these are of held-out rows if it had any. None if no rows could stand for those.
    answers: Shares | None = None

    def suits(self, features: FeatureMap, classes: int) -> bool:
        blocks = binned_blocks(features)
        sizes = [
            *((own.shares, len(own.cells)) for own in self.bins.values()),
            (self.words.shares, len(self.words.words) + 1) if self.words else (None, 0),
            (self.answers, classes + 1),
        ]
        scores = len(scored_blocks(features)) * classes
        return (
            self.bins.keys() == blocks.keys()
            and all(s is None or s.values.shape == s.rows.shape == (n,) for s, n in sizes)
            and self.scores.values.shape == self.scores.variances.shape == (scores,)
            and (self.words is None or features.text is not None)
            and all(
                0 <= cell < cell_count(blocks[name], own.edges)
                for name, own in self.bins.items()
                for cells in own.cells
                for cell in cells
            )
        )


def binned_blocks(features: FeatureMap) -> dict[str, NumberBlock | CategoryBlock]:
    return {b.column: b for b in features.blocks if isinstance(b, NumberBlock | CategoryBlock)}


def scored_blocks(features: FeatureMap) -> list[Block]:
    """Return the pairs and the categories, whose mean score shows what no one share does.

    A term of many weights is not among them: it scores its own training rows unlike any others.
    """
    return [b for b in features.table_blocks if not (b.is_sparse or isinstance(b, NumberBlock))]


def plain_columns(rows: Dataset, names: Iterable[str]) -> Any:
    """Return these columns as arrays, which are far quicker to look at many times."""
    arrays = {name: rows.inputs[name].to_numpy() for name in names}
    return Columns(arrays, (len(rows), len(arrays)))


def cell_count(block: NumberBlock | CategoryBlock, edges: Sequence[float]) -> int:
    if isinstance(block, CategoryBlock):
        return block.width + 1
    return len(edges) + len(block.codes) + 2


def cells_of(block: NumberBlock | CategoryBlock, edges: Sequence[float], inputs: Inputs) -> Ints:
    if isinstance(block, CategoryBlock):
        return block.codes(inputs) % (block.width + 1)
    numbers = np.asarray(inputs[block.column])
    cells = np.searchsorted(edges, numbers)
    for cell, code in enumerate(block.codes, len(edges) + 1):
        cells[numbers == code] = cell
    return np.where(np.isnan(numbers), cell_count(block, edges) - 1, cells)


def bin_shares(
    cells: Ints, count: int, bins: Sequence[Sequence[int]], sampling: Sampling
) -> Shares:
    """`cells` has each row's cell, of so many."""
    belongs = np.zeros((count, len(bins)))
    for n, own in enumerate(bins):
        belongs[list(own), n] = 1
    return Shares.of(sampling, belongs, cells)


def word_marks(block: TextBlock, inputs: Inputs) -> tuple[Sequence[str], csr_array]:
    """Return the texts' words, read as the model reads them, and which text has which."""
    texts = list(map(block.masked, joined_text(inputs, list(block.columns))))
    found = counting.word_ngrams(counting.chunk_texts(texts, block.case), (1, 1))
    shape = len(texts), len(found.distinct)
    marks = csr_array((np.ones(len(found.ids)), found.ids, found.starts), shape, copy=True)
    marks.sum_duplicates()
    marks.data[:] = 1
    return found.distinct, marks


def score_means(features: FeatureMap, weights: Floats, rows: Dataset) -> Means:
    """Return the mean scores of the `scored_blocks`, each less its mean over the classes."""
    scores, blocks = [np.zeros((len(rows), 0))], scored_blocks(features)
    inputs = plain_columns(rows, {name for block in blocks for name in block.inputs_used})
    for block, part in features.with_only(blocks).parts(inputs):
        own = weights[features.spans[block]]
        scores.append(part @ (own - own.mean(axis=1, keepdims=True)))
    return Means.of(rows.sampling, np.hstack(scores))


def answer_shares(decisions: Ints, abstains: Mask, classes: int, sampling: Sampling) -> Shares:
    return Shares.of(sampling, np.c_[decisions[:, None] == np.arange(classes), abstains] * 1.0)


def sampled(rows: Dataset, most: int) -> Dataset:
    """Return about so many of the rows at most. A group stays whole."""
    if len(rows) <= most:
        return rows
    units = rows.sampling.units
    order = np.random.default_rng(0).permutation(units.max() + 1)
    wanted = max(most * len(order) // len(rows), 10 * LEAST_ROWS)
    return rows.subset(np.flatnonzero(order[units] < wanted))
