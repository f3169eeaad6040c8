"""An earlier model as the prior mean: its features, grown by what is new, and its weights."""

import io
import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.matrix import MatrixBlock
from maxent_core.features.sparse_column import SparseColumnBlock
from maxent_core.features.terms import Scale, Scaling, spans
from maxent_core.features.text import TextBlock
from maxent_core.model import Model
from maxent_core.model.file import read_model, write_model


def model_as_file(model: Model, name: str = "earlier.maxent") -> GivenFile:
    """Its own prior mean is of no use to the next model, and would double the size."""
    file = io.BytesIO()
    write_model(replace(model, prior_mean=None), file)
    return GivenFile.of(name, file.getvalue())


@lru_cache(maxsize=1)
def earlier_model(file: GivenFile) -> Model:
    return read_model(io.BytesIO(file.read()), file.title)


@dataclass(frozen=True, eq=False)
class Inherited:
    """On a row without new words or categories, its weights give the earlier model's scores."""

    model: Model
    features: FeatureMap
    # The earlier model's block behind each of `features`.
    parents: dict[Block, Block]
    notices: tuple[str, ...]

    @classmethod
    def of(cls, file: GivenFile, train: Dataset, min_count: int) -> "Inherited":
        model = earlier_model(file)
        roles = _roles(model, train, quoted(file.title))
        texts = [column for column, role in roles.items() if role == "text"]
        parents = {_grown(old, train, texts, min_count): old for old in model.features.blocks}
        features = FeatureMap(roles, (), model.features.bias).with_blocks(parents)
        unused = [c for c, role in train.roles.items() if role in FEATURE_ROLES and c not in roles]
        notice = f"The earlier model has no column {quoted_listing(unused)}, so none is used now."
        return cls(model, features, parents, (notice,) if unused else ())

    @property
    def names(self) -> dict[str, str]:
        """What this data calls each of the earlier model's columns."""
        return dict(zip(self.model.features.roles, self.features.roles, strict=True))

    def weights(self, classes: tuple[str, ...]) -> Floats:
        """New features and classes get zeros. A temperature is taken into the weights."""
        model, old = self.model, self.model.weights / self.model.temperature
        rows = np.full(model.features.width, self.features.width - 1)
        for block, parent in self.parents.items():
            places = np.arange(parent.width)
            if isinstance(block, TextBlock) and isinstance(parent, TextBlock):
                places[len(parent.word_terms) :] += len(block.word_terms) - len(parent.word_terms)
            rows[model.features.spans[parent]] = self.features.spans[block].start + places
        weights = np.zeros((self.features.width, len(classes)), old.dtype)
        weights[rows[:, None], [classes.index(label) for label in model.classes]] = old
        return weights

    def scaling(self, share: float) -> Scaling:
        """The earlier model's own prior variances, times `share`."""
        model = self.model
        sigma2 = model.config.sigma2 if math.isfinite(model.config.sigma2) else Config.sigma2
        old = (
            Scaling(model.features, model.scales)
            if model.scales
            else Scaling.uniform(model.features, math.sqrt(sigma2))
        )
        by_block: dict[Block | None, Scale] = {term.block: term.scale for term in old.terms}
        parents = (block and self.parents[block] for _, block, _ in spans(self.features))
        return Scaling(self.features, [math.sqrt(share) * by_block[block] for block in parents])


def _roles(model: Model, data: Dataset, title: str) -> dict[str, str]:
    """The model's columns, as this data names them: a lone text column may have another name."""
    roles, texts = model.features.roles, data.columns("text")
    own = [column for column, role in roles.items() if role == "text"]
    if len(own) == len(texts) == 1 and own[0] not in data.roles:
        roles = {texts[0] if column in own else column: role for column, role in roles.items()}
    matrices = [b.size for b in model.features.blocks if isinstance(b, MatrixBlock)]
    is_other_matrix = matrices != ([] if data.roles else [data.inputs.shape[1]])
    if is_other_matrix or any(column not in data.roles for column in roles):
        theirs = quoted_listing(data.roles, 8) or f"{data.inputs.shape[1]:,} sparse features"
        raise InputError(
            f"The earlier model {title} is for other columns: it needs "
            f"{quoted_listing(roles, 8) or f'{matrices[0]:,} sparse features'}, and this data has "
            f"{theirs}. Give a model of this data, or rename the columns.",
            Cure("prior_model"),
        )
    for column, role in roles.items():
        if (found := data.roles[column]) != role and {found, role} != {"text", "category"}:
            raise InputError(
                f"The earlier model {title} needs column {quoted(column)} in the role {role}, and "
                f"here its role is {found}. Give it the same role.",
                Cure("prior_model" if role == "sparse" else role),
            )
    return roles


def _grown(block: Block, train: Dataset, texts: list[str], min_count: int) -> Block:
    """New words, categories and indices come after the old. Knots and surfaces stay as they are."""
    inputs = train.inputs
    if isinstance(block, TextBlock):
        return replace(block, columns=texts).grown(inputs, train.row_weights, min_count)
    if isinstance(block, EncoderBlock):
        return replace(block, columns=texts)
    if isinstance(block, CategoryBlock):
        unseen = inputs[block.codes(inputs) < 0]
        new = CategoryBlock.fit(unseen, block.column, block.case != "keep").levels
        return replace(block, levels=list(dict.fromkeys([*block.levels, *new])))
    if isinstance(block, SparseColumnBlock) and len(train):
        indices = SparseColumnBlock.fit(inputs, block.column).indices
        return replace(block, indices=list(dict.fromkeys([*block.indices, *indices])))
    return block
