"""All the blocks of a model, and where their columns lie in X."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.display import Displayed
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.config import Config
from maxent_core.config.columns import codes_by_column
from maxent_core.data.dataset import FEATURE_ROLES, Dataset, Inputs
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.codes import column_codes
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.design import Design, side_by_side
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.interaction import fit_interactions, named_pairs
from maxent_core.features.matrix import MatrixBlock
from maxent_core.features.sparse_column import SparseColumnBlock
from maxent_core.features.surface import SurfaceBlock
from maxent_core.features.text import TextBlock

# Beside texts of length 1, a bias of 1 would be the longest feature and slow the solvers down.
_WEIGHTED_TEXT_BIAS = 0.2

# The features of some blocks, which have been computed already.
Known = Mapping[Block, csr_array | Floats]


@dataclass(frozen=True, eq=False, repr=False)
class FeatureMap(Displayed):
    """Sparse blocks come first, the text before all; the bias column is last."""

    roles: dict[str, str]
    blocks: tuple[Block, ...]
    bias: float

    @cached_property
    def spans(self) -> dict[Block, slice]:
        ends = np.cumsum([block.width for block in self.blocks]).tolist()
        return {b: slice(end - b.width, end) for b, end in zip(self.blocks, ends, strict=True)}

    @cached_property
    def width(self) -> int:
        return sum(span.stop - span.start for span in self.spans.values()) + 1

    @property
    def text(self) -> TextBlock | None:
        return next((block for block in self.blocks if isinstance(block, TextBlock)), None)

    @property
    def numbers(self) -> dict[str, NumberBlock]:
        return {block.column: block for block in self.blocks if isinstance(block, NumberBlock)}

    @property
    def table_blocks(self) -> list[Block]:
        """The blocks of number and category columns, and of their pairs."""
        return [
            block
            for block in self.blocks
            if all(self.roles.get(name) in ("number", "category") for name in block.inputs_used)
        ]

    def names(self) -> list[str]:
        return [*(name for block in self.blocks for name in block.names()), "(bias)"]

    def parts(self, inputs: Inputs, known: Known | None = None) -> Iterator[tuple[Block, Any]]:
        """Each block with its columns. Surfaces that share a column compute its shapes once."""
        shapes = cache(lambda side: side.transform(inputs))
        for block in self.blocks:
            if isinstance(block, SurfaceBlock):
                yield block, block.multiply(shapes(block.first), shapes(block.second))
            elif known and block in known:
                yield block, known[block]
            else:
                yield block, block.transform(inputs)

    def with_blocks(self, blocks: Iterable[Block]) -> "FeatureMap":
        """With these added, each in its place."""
        ordered = sorted((*self.blocks, *blocks), key=lambda block: not block.is_sparse)
        return replace(self, blocks=tuple(ordered))

    def with_only(self, blocks: Iterable[Block]) -> "FeatureMap":
        return replace(self, blocks=tuple(blocks))

    def transform(self, inputs: Inputs, known: Known | None = None) -> Design:
        rows = inputs.shape[0]
        sparse_width = sum(block.width for block in self.blocks if block.is_sparse)
        dense_width = self.width - sparse_width
        limits.MATRIX_CELLS.check(
            rows * dense_width, f"{rows:,} rows × {dense_width:,} numeric features"
        )
        dense = np.full((rows, dense_width), self.bias)
        sparse = []
        for block, part in self.parts(inputs, known):
            span = self.spans[block]
            if block.is_sparse:
                sparse.append(part)
            else:
                dense[:, span.start - sparse_width : span.stop - sparse_width] = part
        return Design(side_by_side(sparse, rows), dense)

    def part(self, design: Design, block: Block) -> csr_array | Floats:
        """One block's columns of X."""
        span, offset = self.spans[block], design.sparse_width
        if not block.is_sparse:
            return design.dense[:, span.start - offset : span.stop - offset]
        return design.sparse if block.width == offset else design.sparse[:, span]

    def knows_nothing(self, inputs: Inputs, design: Design) -> Mask:
        informed = [b.informs(self.part(design, b)) & b.can_read(inputs) for b in self.blocks]
        return ~np.any(informed, axis=0)

    def _outline(self) -> str:
        return f"{counted(self.width - 1, 'feature')} and the bias"


def require_columns(dataset: Dataset, config: Config) -> None:
    """Refuse settings that speak of columns which the data lacks."""
    numbers = dataset.columns("number")
    named = {
        "column": [setting.name for setting in config.column],
        "codes": [column for column in codes_by_column(config.codes) if column is not None],
        "rising": config.rising,
        "falling": config.falling,
    }
    for name, columns in named.items():
        if stray := [column for column in columns if column not in numbers]:
            known = f"The number columns are {quoted_listing(numbers, 20) or 'none'}"
            fault = (
                "is left out of the model"
                if dataset.roles.get(stray[0]) in ("ignored", "split")
                else "is not a number column"
            )
            raise InputError(f"{quoted(stray[0])} {fault}. {known}.", Cure(name))
    if config.encoder and not dataset.columns("text"):
        raise InputError(
            "The encoder reads text, and this data has no text column.", Cure("encoder")
        )
    named_pairs(dataset, config)


def fit_features(train: Dataset, config: Config, text: TextBlock | None) -> FeatureMap:
    """Fit the blocks on the rows of `train`. The text block, which is slow to fit, is given.

    Where the variances are learned, so are the blocks of numbers and categories: they come later.
    """
    inputs = train.inputs
    require_columns(train, config)
    codes = {} if config.learns_variances else column_codes(train, config)
    blocks: list[Block] = [text] if text else []
    if issparse(inputs):
        blocks.append(MatrixBlock(inputs.shape[1]))
    for column, role in train.roles.items():
        if config.learns_variances and role in ("number", "category"):
            continue
        if role == "number":
            blocks.append(NumberBlock.fit(train, column, config, codes[column]))
        elif role == "category":
            blocks.append(CategoryBlock.fit(inputs, column, config.lowercase))
        elif role == "sparse":
            blocks.append(SparseColumnBlock.fit(inputs, column))
    if not config.learns_variances:
        blocks += fit_interactions(train, config, codes)
    if config.encoder and config.uses_sentences:
        blocks.append(
            EncoderBlock.fit(train.columns("text"), config.encoder, config.encoder_weights)
        )
    roles = {column: role for column, role in train.roles.items() if role in FEATURE_ROLES}
    bias = _WEIGHTED_TEXT_BIAS if train.columns("text") and config.weighting == "tfidf" else 1.0
    return FeatureMap(roles, (), bias).with_blocks(blocks)
