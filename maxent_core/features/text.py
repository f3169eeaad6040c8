"""Word and character n-grams, as counts or weighted by TF*IDF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import Cure, InputError
from maxent_core.config import Config
from maxent_core.data.cells.spelling import Case
from maxent_core.data.dataset import Inputs, joined_text
from maxent_core.features import counting, tokens
from maxent_core.features.block import Block
from maxent_core.features.contrast import contrast_factors
from maxent_core.features.counting import Sequences


@dataclass(frozen=True, eq=False)
class TextBlock(Block):
    """Columns: the word n-grams, then the character n-grams. Without `idf`, values are counts."""

    kind = "text"
    columns: Sequence[str]
    case: Case
    word_ngrams: tuple[int, int] | None
    char_ngrams: tuple[int, int] | None
    word_terms: Sequence[str]
    char_terms: Sequence[str]
    # With the contrast's factor in it, if there is one.
    idf: Floats | None
    # Of a weighted row.
    length: float
    # How many word terms, and character terms, each earlier model had that this one grew from.
    earlier_words: Sequence[int] = ()
    earlier_chars: Sequence[int] = ()

    @classmethod
    def fit(
        cls,
        inputs: Inputs,
        columns: list[str],
        labels: Ints,
        weights: Floats,
        config: Config,
        most: limits.Limit = limits.WEIGHTS,
    ) -> tuple["TextBlock", csr_array]:
        """The block, and the features of the rows that it was fitted on.

        Rows past the end of `labels` have none: they only add to the vocabulary and the IDF.
        """
        case = tokens.chosen_case(config.lowercase)
        chunks = counting.chunk_texts(joined_text(inputs, columns), case)
        words = counting.word_ngrams(chunks, config.word_ngrams)
        characters = counting.character_ngrams(chunks, config.char_ngrams)
        if chunks.distinct and not (words.distinct or characters.distinct):
            raise InputError(
                "With these n-gram lengths the texts have no features. Choose shorter ones.",
                Cure("word_ngrams", "1-2"),
            )
        word_terms = _frequent(words, weights, config.min_count)
        char_terms = _frequent(characters, chunks.matrix().T @ weights, config.min_count)
        terms = len(word_terms) + len(char_terms)
        most.check(terms, f"A vocabulary of {terms:,} terms")
        settings = (case, config.word_ngrams, config.char_ngrams)
        block = cls(
            columns,
            *settings,
            word_terms,
            char_terms,
            None,
            # An encoder's vector has length 1.
            (1 / config.encoder_share - 1) ** 0.5 if config.encoder else 1.0,
        )
        parts = block._count(chunks, words, characters)
        if config.weighting == "tfidf":
            idf = np.concatenate([_idf(part, weights, labels, config.contrast) for part in parts])
            block = replace(block, idf=idf.astype(np.float32))
        return block, block._weigh(parts)

    def grown(self, inputs: Inputs, weights: Floats, min_count: int) -> "TextBlock":
        """With these rows' new terms after its own, whose values stay as they were in any text."""
        chunks = counting.chunk_texts(joined_text(inputs, list(self.columns)), self.case)
        words = counting.word_ngrams(chunks, self.word_ngrams)
        characters = counting.character_ngrams(chunks, self.char_ngrams)
        found = (
            (self.word_index, _frequent(words, weights, min_count)),
            (self.char_index, _frequent(characters, chunks.matrix().T @ weights, min_count)),
        )
        # A part that was empty stays so, or `part_length` would change.
        new = [[term for term in terms if known and term not in known] for known, terms in found]
        if not any(new):
            return self
        block = replace(
            self,
            word_terms=[*self.word_terms, *new[0]],
            char_terms=[*self.char_terms, *new[1]],
            earlier_words=(*self.earlier_words, len(self.word_terms)),
            earlier_chars=(*self.earlier_chars, len(self.char_terms)),
        )
        if self.idf is None:
            return block
        parts, own = block._count(chunks, words, characters), np.split(self.idf, [len(found[0][0])])
        idf = [
            np.append(old, _idf(p, weights)[len(old) :]) for p, old in zip(parts, own, strict=True)
        ]
        return replace(block, idf=np.concatenate(idf).astype(np.float32))

    @property
    def is_sparse(self) -> bool:
        return True

    @property
    def inputs_used(self) -> Sequence[str]:
        return self.columns

    @property
    def width(self) -> int:
        return len(self.word_terms) + len(self.char_terms)

    def names(self) -> list[str]:
        return [*self.word_terms, *(f"[{term.replace(' ', '␣')}]" for term in self.char_terms)]

    @cached_property
    def word_index(self) -> dict[str, int]:
        return {term: n for n, term in enumerate(self.word_terms)}

    @cached_property
    def char_index(self) -> dict[str, int]:
        return {term: n for n, term in enumerate(self.char_terms)}

    @property
    def part_length(self) -> float:
        """Words and characters are each scaled to this length, and together to `length`."""
        return self.length / (2**0.5 if self.word_terms and self.char_terms else 1)

    def transform(self, inputs: Inputs) -> csr_array:
        chunks = counting.chunk_texts(joined_text(inputs, list(self.columns)), self.case)
        words = counting.word_ngrams(chunks, self.word_ngrams)
        characters = counting.character_ngrams(chunks, self.char_ngrams)
        return self._weigh(self._count(chunks, words, characters))

    def informs(self, features: csr_array) -> Mask:
        return features @ self.is_evidence.astype(np.float32) > 0

    @cached_property
    def is_evidence(self) -> Mask:
        """Known words count. Any nonsense has known letters, so they count only without words."""
        evidence = np.zeros(self.width, dtype=bool)
        terms = self.word_terms or self.char_terms
        evidence[: len(terms)] = [term[0].isalnum() or tokens.is_meaningful(term) for term in terms]
        return evidence

    def _count(self, chunks: Sequences, words: Sequences, characters: Sequences) -> list[csr_array]:
        by_character = chunks.matrix() @ characters.matrix(self.char_index)
        by_character.sort_indices()
        return [words.matrix(self.word_index), by_character]

    def _weigh(self, parts: list[csr_array]) -> csr_array:
        if self.idf is not None:
            idfs = np.split(self.idf, [len(self.word_terms)])
            ends = (self.earlier_words, self.earlier_chars)
            for part, idf, earlier in zip(parts, idfs, ends, strict=True):
                values = np.log(part.data, out=part.data)
                values += 1
                values *= idf[part.indices]
                squares = csr_array((np.square(values), part.indices, part.indptr), part.shape)
                lengths = np.sqrt(squares @ np.ones_like(idf)) / self.part_length
                divisors = np.repeat(lengths, np.diff(part.indptr))
                for end in reversed(earlier):  # an older term goes by the length without the newer
                    is_old = np.arange(len(idf)) < end
                    lengths = np.sqrt(squares @ is_old.astype(idf.dtype)) / self.part_length
                    older = np.repeat(lengths, np.diff(part.indptr))
                    divisors = np.where(part.indices < end, older, divisors)
                values /= divisors
        return hstack(parts, format="csr")


def _frequent(sequences: Sequences, weights: Floats, min_count: int) -> list[str]:
    if min_count == 1:
        return sorted(sequences.distinct)
    occurrences = (sequences.matrix().T @ weights).tolist()
    return sorted(t for t, n in zip(sequences.distinct, occurrences, strict=True) if n >= min_count)


def _idf(
    counts: csr_array, weights: Floats, labels: Ints | None = None, contrast: float = 0
) -> Floats:
    present = csr_array((np.ones(counts.nnz), counts.indices, counts.indptr), counts.shape)
    idf = 1 + np.log((1 + weights.sum()) / (1 + present.T @ weights))
    if not contrast or labels is None or len(np.unique(labels)) < 2:
        return idf
    return idf * contrast_factors(present[: len(labels)], labels, weights[: len(labels)], contrast)
