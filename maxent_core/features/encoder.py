"""A pretrained sentence encoder's vector, as one more block of features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.dataset import Inputs, joined_text
from maxent_core.features.block import Block
from maxent_core.features.encoder_recipe import Recipe
from maxent_core.features.onnx_encoder import USUAL_ENCODER, load_encoder
from maxent_core.features.vector_cache import cached_vectors


@dataclass(frozen=True, eq=False)
class EncoderBlock(Block):
    """The model holds no encoder: only its name, a digest to know it by, and how it was used."""

    kind = "encoder"
    columns: Sequence[str]
    name: str
    is_quantised: bool
    digest: str
    size: int
    # The parts of its `Recipe`.
    pooling: tuple[str, ...] | None  # file format 1 has none
    most_tokens: int
    prefix: str
    pools_prefix: bool
    lowercase: bool

    def __post_init__(self) -> None:
        self._recipe(self.pooling or Recipe.pooling)  # so that a damaged file is refused on opening

    def _recipe(self, pooling: tuple[str, ...]) -> Recipe:
        return Recipe(pooling, self.most_tokens, self.prefix, self.pools_prefix, self.lowercase)

    @classmethod
    def fit(cls, columns: list[str], name: str, weights: str) -> "EncoderBlock":
        # What quantising costs in accuracy has been measured for the usual encoder alone.
        is_quantised = weights == "quantised" and name == USUAL_ENCODER
        encoder = load_encoder(name, is_quantised)
        recipe = encoder.declared_recipe()
        size = encoder.encode(["size"], recipe).shape[1]
        return cls(columns, name, is_quantised, encoder.digest, size, **asdict(recipe))

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.columns

    def names(self) -> list[str]:
        return [f"encoder {n}" for n in range(self.size)]

    def describe(self, row: Inputs) -> str:
        return "(sentence encoder)"

    def transform(self, inputs: Inputs) -> Floats:
        try:
            encoder = load_encoder(self.name, self.is_quantised)
        except InputError as error:  # choosing another is no cure for a trained model
            raise InputError(f"This model needs its sentence encoder. {error.message}") from error
        if encoder.digest != self.digest:
            raise InputError(
                f"The encoder {quoted(self.name, 200)} is not the one that this model was trained "
                "with: its files have changed. Restore them, or train again."
            )
        recipe = self._recipe(self.pooling or encoder.format_1_pooling())
        return cached_vectors(encoder, recipe, joined_text(inputs, list(self.columns)), self.size)

    def informs(self, features: Floats) -> Mask:
        """It has a vector for any nonsense, so only a blank text is unknown to it."""
        return np.any(features != 0, axis=1)
