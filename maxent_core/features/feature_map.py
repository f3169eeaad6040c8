"""All the blocks of a model, and where their columns lie in X."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack, issparse

from maxent_core import limits
from maxent_core.arrays import Floats, Mask
from maxent_core.config import Config
from maxent_core.data.dataset import FEATURE_ROLES, Dataset, Inputs
from maxent_core.errors import InputError, quoted, quoted_listing
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.design import Design
from maxent_core.features.matrix import MatrixBlock
from maxent_core.features.text import TextBlock

BLOCK_KINDS: dict[str, type[Block]] = {
    block.kind: block for block in (TextBlock, NumberBlock, CategoryBlock, MatrixBlock)
}
# Beside texts of length 1, a bias of 1 would be the longest feature and slow the solvers down.
_WEIGHTED_TEXT_BIAS = 0.2


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Sparse blocks come first, the text before all; the bias column is last."""

    roles: dict[str, str]
    blocks: tuple[Block, ...]
    bias: float

    @cached_property
    def spans(self) -> dict[Block, slice]:
        ends = np.cumsum([block.width for block in self.blocks]).tolist()
        return {b: slice(end - b.width, end) for b, end in zip(self.blocks, ends, strict=True)}

    @property
    def width(self) -> int:
        return sum(span.stop - span.start for span in self.spans.values()) + 1

    @property
    def text(self) -> TextBlock | None:
        return next((block for block in self.blocks if isinstance(block, TextBlock)), None)

    @property
    def numbers(self) -> dict[str, NumberBlock]:
        return {block.column: block for block in self.blocks if isinstance(block, NumberBlock)}

    def names(self) -> list[str]:
        return [*(name for block in self.blocks for name in block.names()), "(bias)"]

    def transform(self, inputs: Inputs) -> Design:
        return self.assemble((block.transform(inputs) for block in self.blocks), inputs.shape[0])

    def assemble(self, parts: Iterable[csr_array | Floats], rows: int) -> Design:
        """Put the blocks' features side by side, holding one dense part at a time."""
        sparse_width = sum(block.width for block in self.blocks if block.is_sparse)
        dense_width = self.width - sparse_width
        limits.CELLS.check(rows * dense_width, f"{rows:,} rows × {dense_width:,} numeric features")
        dense = np.full((rows, dense_width), self.bias)
        sparse = []
        for (block, span), part in zip(self.spans.items(), parts, strict=True):
            if block.is_sparse:
                sparse.append(part)
            else:
                dense[:, span.start - sparse_width : span.stop - sparse_width] = part
        if not sparse:
            return Design(csr_array((rows, 0), dtype=np.float32), dense)
        return Design(sparse[0] if len(sparse) == 1 else hstack(sparse, format="csr"), dense)

    def part(self, design: Design, block: Block) -> csr_array | Floats:
        """One block's columns of X."""
        span, offset = self.spans[block], design.sparse_width
        if not block.is_sparse:
            return design.dense[:, span.start - offset : span.stop - offset]
        return design.sparse if block.width == offset else design.sparse[:, span]

    def knows_nothing(self, design: Design) -> Mask:
        informed = [block.informs(self.part(design, block)) for block in self.blocks]
        return ~np.any(informed, axis=0)


def fit_features(train: Dataset, config: Config) -> tuple[FeatureMap, Design]:
    """Fit every block on the rows of `train`, and give their features too."""
    inputs = train.inputs
    numbers, texts = train.columns("number"), train.columns("text")
    if stray := [setting.name for setting in config.column if setting.name not in numbers]:
        known = f"They are {quoted_listing(numbers, 20)}" if numbers else "The data has none"
        raise InputError(f"{quoted(stray[0])} is not a number column (--column). {known}.")

    fitted: dict[Block, csr_array | None] = {}
    if issparse(inputs):
        fitted[MatrixBlock(inputs.shape[1])] = None
    if texts:
        weights = np.ones(len(train)) if train.weights is None else train.weights
        text, features = TextBlock.fit(inputs, texts, weights, config)
        fitted[text] = features
    for column, role in train.roles.items():
        if role == "number":
            fitted[NumberBlock.fit(inputs, column, config)] = None
        elif role == "category":
            fitted[CategoryBlock.fit(inputs, column, config.lowercase)] = None

    blocks = tuple(sorted(fitted, key=lambda block: not block.is_sparse))
    roles = {column: role for column, role in train.roles.items() if role in FEATURE_ROLES}
    bias = _WEIGHTED_TEXT_BIAS if texts and config.weighting == "tfidf" else 1.0
    feature_map = FeatureMap(roles, blocks, bias)
    parts = (b.transform(inputs) if fitted[b] is None else fitted[b] for b in blocks)
    return feature_map, feature_map.assemble(parts, len(train))
