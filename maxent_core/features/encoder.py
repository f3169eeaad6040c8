"""A pretrained sentence encoder's vector, as one more block of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.dataset import Inputs, joined_text
from maxent_core.features.block import Block
from maxent_core.features.onnx_encoder import load_encoder
from maxent_core.features.vector_cache import cached_vectors


@dataclass(frozen=True, eq=False)
class EncoderBlock(Block):
    """The model holds no encoder: only its name, and a digest by which to know it again."""

    kind = "encoder"
    columns: Sequence[str]
    name: str
    digest: str
    size: int

    @classmethod
    def fit(cls, columns: list[str], name: str) -> "EncoderBlock":
        encoder = load_encoder(name)
        return cls(columns, name, encoder.digest, encoder.encode(["size"]).shape[1])

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.columns

    def names(self) -> list[str]:
        return [f"encoder {n}" for n in range(self.size)]

    def describe(self, row: Inputs) -> str:
        return "(sentence encoder)"

    def transform(self, inputs: Inputs) -> Floats:
        encoder = load_encoder(self.name)
        if encoder.digest != self.digest:
            raise InputError(
                f"The encoder {quoted(self.name, 200)} is not the one that this model was trained "
                "with: its files have changed. Restore them, or train again."
            )
        return cached_vectors(encoder, joined_text(inputs, list(self.columns)), self.size)

    def informs(self, features: Floats) -> Mask:
        """It has a vector for any nonsense, so only a blank text is unknown to it."""
        return np.any(features != 0, axis=1)
