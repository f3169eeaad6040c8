"""Word meanings: features for training alone, which are then folded into the words' weights.

Let E hold a vector for each word, and x be a text's word features. The features xE beside the
n-grams, under the usual prior, give the words' weights the covariance σ²(I + EEᵀ): words that mean
the same get similar weights. With V for the weights of xE, the word w then has the weights e_w V on
top of its own, also if no training row has it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints
from maxent_core.data.dataset import Inputs
from maxent_core.features import tokens
from maxent_core.features.block import Block
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.text import TextBlock
from maxent_core.features.word_vectors import vocabulary_for

_MEASURED_TEXTS = 300


@dataclass(frozen=True, eq=False)
class MeaningBlock(Block):
    """The features xE. No saved model has them."""

    kind = "meanings"
    # The text's word n-grams, and after them the encoder's other words.
    words: TextBlock
    # The terms that have a vector, by their places among those; and E, as vectors times factors.
    places: Ints
    vectors: Floats
    factors: Floats

    @classmethod
    def fit(
        cls, text: TextBlock, encoder: EncoderBlock, texts: Sequence[str]
    ) -> "MeaningBlock | None":
        """Return features that are as long as the n-grams, in typical `texts` that have any.

        None means that the encoder has no words in their script.
        """
        assert text.word_ngrams
        if not (vocabulary := vocabulary_for(encoder, texts, text.case, text.word_ngrams[1])):
            return None
        terms, listed, scripts = vocabulary.terms, vocabulary.places, encoder.encoder().scripts
        # Only the text block's own terms are added, so what masking hides stays out.
        own = (term for term in text.word_terms if " " not in term and term not in listed)
        rare = [term for term in own if tokens.is_word(term) and scripts.can_read(term)]
        words = text.with_words(
            [term for term in terms if term not in text.word_index]
        ).words_alone()
        places = np.array([words.word_index[term] for term in (*terms, *rare)])
        vectors = np.vstack([vocabulary.vectors, vocabulary.vectors_of(rare)])
        # The vectors' lengths take the place of the IDF, which a few rows tell badly.
        factors = np.ones(len(places), np.float32) if words.idf is None else 1 / words.idf[places]
        block, (first, *others) = cls(words, places, vectors, factors), text.columns
        inputs = pd.DataFrame(
            {first: texts[:: len(texts) // _MEASURED_TEXTS + 1]} | dict.fromkeys(others, "")
        )
        if not (squares := np.square(block.sums(inputs)).sum(axis=1)).any():
            return None
        wanted = text.length**2
        if text.idf is None:
            wanted = text.transform(inputs).power(2).sum() / len(inputs)
        return block.times(float(wanted / squares[squares > 0].mean()) ** 0.5)

    def times(self, factor: float) -> "MeaningBlock":
        return replace(self, factors=self.factors * np.float32(factor))

    @property
    def is_sparse(self) -> bool:
        """Stored so, though it is full: the dual solver takes five times the passes otherwise."""
        return True

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.words.columns

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def names(self) -> list[str]:
        return [f"(meaning {n})" for n in range(self.width)]

    def sums(self, inputs: Inputs) -> Floats:
        """Return xE."""
        rows = inputs.shape[0]
        limits.MATRIX_CELLS.check(rows * self.width, f"{rows:,} rows × {self.width:,} meanings")
        found = self.words.transform(inputs)[:, self.places]
        found.data *= self.factors[found.indices]
        return found @ self.vectors

    def transform(self, inputs: Inputs) -> csr_array:
        return as_sparse(self.sums(inputs))

    def word_weights(self, weights: Floats) -> Floats:
        """Return EV, with a row for each term of `words`."""
        found = np.zeros((self.words.width, weights.shape[1]), weights.dtype)
        found[self.places] = (self.vectors @ weights) * self.factors[:, None]
        return found


def as_sparse(full: Floats) -> csr_array:
    """Store every entry, which is much quicker than looking for zeros."""
    rows, width = full.shape
    columns = np.tile(np.arange(width, dtype=np.int32), rows)
    return csr_array(
        (full.ravel(), columns, np.arange(rows + 1, dtype=np.int32) * width), full.shape
    )
