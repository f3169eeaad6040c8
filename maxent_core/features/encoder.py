"""A pretrained sentence encoder's vector, as one more block of features."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Inputs, joined_text
from maxent_core.features.block import Block
from maxent_core.features.encoder_loading import load_encoder, trained_encoder
from maxent_core.features.encoder_recipe import Recipe
from maxent_core.features.onnx_encoder import USUAL_ENCODER, Encoder
from maxent_core.features.vector_cache import ENCODING, cached_vectors


@dataclass(frozen=True, eq=False)
class EncoderBlock(Block):
    """The model holds no encoder: only where it is, a digest to know it by, and how it was used."""

    kind = "encoder"
    columns: Sequence[str]
    # A name on the hub, or a folder's whole path; file formats 1 and 2 have the path as typed.
    name: str
    commit: str | None  # None for a folder, and in file formats 1 and 2
    is_quantised: bool
    digest: str
    size: int
    # The parts of its `Recipe`.
    pooling: tuple[str, ...] | None  # file format 1 has none
    most_tokens: int
    prefix: str
    pools_prefix: bool
    lowercase: bool
    output: str | None
    first_position: int

    def __post_init__(self) -> None:
        self._recipe(self.pooling or Recipe.pooling)  # so that a damaged file is refused on opening
        if self.commit is not None and not re.fullmatch("[0-9a-f]{40}", self.commit):
            raise ValueError("the commit must be a hash")

    def _recipe(self, pooling: tuple[str, ...]) -> Recipe:
        parts = {part.name: getattr(self, part.name) for part in fields(Recipe)}
        parts["pooling"] = pooling
        return Recipe(**parts)

    @classmethod
    def fit(cls, columns: list[str], name: str, weights: str) -> "EncoderBlock":
        # What quantising costs in accuracy has been measured for the usual encoder alone.
        is_quantised = weights == "quantised" and name == USUAL_ENCODER
        encoder = load_encoder(name, is_quantised)
        recipe = encoder.declared_recipe()
        size = encoder.encode(["size"], recipe).shape[1]
        identity = (encoder.name, encoder.commit, is_quantised, encoder.digest)
        return cls(columns, *identity, size, **asdict(recipe))

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.columns

    def names(self) -> list[str]:
        return [f"encoder {n}" for n in range(self.size)]

    def describe(self, row: Inputs) -> str:
        return "(sentence encoder)"

    def encoder(self) -> Encoder:
        """Return the encoder that it was fitted with, which may have to be downloaded."""
        try:
            return trained_encoder(self.name, self.is_quantised, self.commit, self.digest)
        except InputError as error:  # choosing another is no cure for a trained model
            raise InputError(f"This model needs its sentence encoder. {error.message}") from error

    @property
    def recipe(self) -> Recipe:
        return self._recipe(self.pooling or self.encoder().format_1_pooling())

    def vectors(self, texts: Sequence[str], doing: str = ENCODING) -> Floats:
        return cached_vectors(self.encoder(), self.recipe, texts, self.size, doing)

    def transform(self, inputs: Inputs) -> Floats:
        return self.vectors(joined_text(inputs, list(self.columns)))

    def can_read(self, inputs: Inputs) -> Mask:
        """It has a vector for any text, even one in a script that it does not know."""
        texts = joined_text(inputs, list(self.columns))
        return np.fromiter(map(self.encoder().scripts.can_read, texts), bool)
