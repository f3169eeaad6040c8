"""Terms: named spans of X's columns, each with a prior scale of its own.

A term's weights have the prior covariance LLᵀ, where L is its scale. That is the plain prior with
σ² = 1 on the features XL, and W = LV turns their weights V back. So no solver knows of scales.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from maxent_core.base import limits
from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Inputs
from maxent_core.features.block import Block
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.design import Design, side_by_side
from maxent_core.features.feature_map import FeatureMap, Known
from maxent_core.features.text import TextBlock

# One standard deviation for all of a term's weights, or one for each; or, for a dense term, a
# matrix with a row for each weight and a column for each direction in which they may move.
Scale = float | Floats


@dataclass(frozen=True, eq=False)
class Term:
    name: str
    # None for the bias.
    block: Block | None
    span: slice
    scale: Scale

    @property
    def matrix(self) -> Floats | None:
        """Its scale, if that is a matrix."""
        return self.scale if isinstance(self.scale, np.ndarray) and self.scale.ndim == 2 else None

    @property
    def deviations(self) -> Floats:
        """Its scale, if that is no matrix, as a column with a row for each weight."""
        return np.broadcast_to(self.scale, self.size)[:, None]

    @property
    def size(self) -> int:
        """Its number of columns in XL."""
        return self.span.stop - self.span.start if self.matrix is None else self.matrix.shape[1]

    def scaled(self, columns: Floats) -> Floats:
        """From its columns of X to those of XL."""
        if self.matrix is not None:
            return (self.matrix.T @ columns.T).T  # column by column, as the solvers want it
        return columns * self.scale


def spans(features: FeatureMap) -> Iterator[tuple[str, Block | None, slice]]:
    """A term for each block, but two for a text: its words and its characters. The bias is last."""
    for block, span in features.spans.items():
        if isinstance(block, TextBlock):
            middle = span.start + len(block.word_terms)
            yield "(words)", block, slice(span.start, middle)
            yield "(characters)", block, slice(middle, span.stop)
        else:
            yield block.title, block, span
    yield "(bias)", None, slice(features.width - 1, features.width)


@dataclass(frozen=True, eq=False)
class Scaling:
    """A model's features, with a scale for each of their terms."""

    features: FeatureMap
    scales: Sequence[Scale]

    @classmethod
    def uniform(cls, features: FeatureMap, scale: float) -> "Scaling":
        return cls(features, [scale for _ in spans(features)])

    @cached_property
    def terms(self) -> dict[Term, slice]:
        """Each with its columns in XL, which are its rows in V."""
        named = zip(spans(self.features), self.scales, strict=True)
        terms = [Term(*place, scale) for place, scale in named]
        ends = np.cumsum([term.size for term in terms]).tolist()
        return {term: slice(end - term.size, end) for term, end in zip(terms, ends, strict=True)}

    @property
    def width(self) -> int:
        return sum(term.size for term in self.terms)

    def design(
        self, inputs: Inputs, known: Known | None = None, dtype: DTypeLike = float
    ) -> Design:
        """XL, without ever holding the whole of X, which may be several times as wide."""
        sparse_terms = [term for term in self.terms if term.block and term.block.is_sparse]
        rows, offset = inputs.shape[0], sum(term.size for term in sparse_terms)
        width = self.width - offset
        limits.MATRIX_CELLS.check(rows * width, f"{rows:,} rows × {width:,} numeric features")
        dense = np.empty((rows, width), dtype, order="F")
        dense[:, -1] = self.features.bias * self.scales[-1]
        term_of = {term.block: term for term in self.terms}

        def columns_of(block: Block) -> Floats:
            place = self.terms[term_of[block]]
            return dense[:, place.start - offset : place.stop - offset]

        others, parts = [], []
        for block in self.features.blocks:
            if isinstance(block, NumberBlock) and (scale := term_of[block].matrix) is not None:
                columns_of(block)[:] = block.along(inputs, scale, dtype)
            else:
                others.append(block)
        for block, part in self.features.with_only(others).parts(inputs, known):
            if block.is_sparse:
                parts.append(part)
            else:
                columns_of(block)[:] = term_of[block].scaled(part)
        sparse = side_by_side(parts, rows)
        factors = np.concatenate([[], *(term.deviations[:, 0] for term in sparse_terms)])
        values = factors.astype(dtype)[sparse.indices]
        values *= sparse.data
        return Design(csr_array((values, sparse.indices, sparse.indptr), sparse.shape), dense)

    def weights(self, scaled: Floats) -> Floats:
        """W, from V."""
        parts = (
            term.deviations * scaled[place] if term.matrix is None else term.matrix @ scaled[place]
            for term, place in self.terms.items()
        )
        return np.vstack([part.astype(scaled.dtype) for part in parts])

    def scaled(self, weights: Floats) -> Floats:
        """V, from a W that the scales can reach."""
        parts = (
            weights[term.span] / term.deviations
            if term.matrix is None
            else np.linalg.lstsq(term.matrix, weights[term.span])[0]
            for term in self.terms
        )
        return np.vstack(list(parts), dtype=weights.dtype)
