"""Word and character n-grams, as counts or weighted by TF*IDF."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.cache import LruCache
from maxent_core.base.errors import Cure, InputError
from maxent_core.config import Config
from maxent_core.data.dataset import Inputs, joined_text
from maxent_core.features import counting, masking, parts, tokens
from maxent_core.features.block import Block
from maxent_core.features.contrast import contrast_factors
from maxent_core.features.counting import Sequences
from maxent_core.features.design import row_batches, sums_of_squares
from maxent_core.reading.cells.spelling import Case, normalise

# Up to this many, in all the texts of one call, they are counted one by one.
_FEW_CHARACTERS = 1000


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
    # The e-mail addresses that masking leaves. None if texts are read without masking.
    addresses: Sequence[str] | None = None
    # The places of the word terms that no training row had, and whose weights their meaning gave.
    meaning_only: Sequence[int] = ()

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
        texts, addresses = joined_text(inputs, columns), None
        if config.mask:
            texts, addresses = _masked_among(texts)
        chunks = counting.chunk_texts(texts, case)
        words = counting.word_ngrams(chunks, config.word_ngrams)
        characters = counting.character_ngrams(chunks, config.char_ngrams)
        if chunks.distinct and not (words.distinct or characters.distinct):
            raise InputError(
                "With these n-gram lengths the texts have no features. Choose shorter ones.",
                Cure("word_ngrams", "1-2"),
            )
        words, characters = _frequent(chunks, words, characters, weights, config.min_count)
        terms = len(words.distinct) + len(characters.distinct)
        most.check(terms, f"A vocabulary of {terms:,} terms")
        settings = (case, config.word_ngrams, config.char_ngrams)
        # An encoder's vector has length 1.
        length = (1 / config.encoder_share - 1) ** 0.5 if config.uses_sentences else 1.0
        block = cls(columns, *settings, words.distinct, characters.distinct, None, length)
        block = replace(block, addresses=addresses)
        counts = counting.tally(chunks, words, characters, block._cuts)
        if config.weighting == "tfidf":
            rows = block._a_row_per_text(counts)
            idf = _idf(rows, weights)
            if config.contrast and len(np.unique(labels)) > 1:
                labelled = rows[: len(labels)], labels, weights[: len(labels)]
                idf *= contrast_factors(*labelled, config.contrast, len(words.distinct))
            block = replace(block, idf=idf.astype(np.float32))
        return block, block._weigh(counts)

    def grown(self, inputs: Inputs, weights: Floats, config: Config) -> "TextBlock":
        """With these rows' new terms after its own, whose values stay as they were in any text."""
        texts = self._texts(inputs)
        ngrams = offered = self._ngrams(texts)
        if config.mask and self.addresses is None:
            # It goes on reading texts unmasked, but learns no term that masking would hide.
            offered = self._ngrams(_masked_among(texts)[0])
        frequent = _frequent(*offered, weights, config.min_count)
        found = zip((self.word_index, self.char_index), frequent, strict=True)
        # A part that was empty stays so, or `part_length` would change.
        new = [[t for t in terms.distinct if known and t not in known] for known, terms in found]
        met = set(offered[1].distinct) if self.meaning_only else ()
        unmet = tuple(n for n in self.meaning_only if self.word_terms[n] not in met)
        if not any(new):
            return (
                self if len(unmet) == len(self.meaning_only) else replace(self, meaning_only=unmet)
            )
        block = replace(
            self,
            meaning_only=unmet,
            word_terms=[*self.word_terms, *new[0]],
            char_terms=[*self.char_terms, *new[1]],
            earlier_words=(*self.earlier_words, len(self.word_terms)),
            earlier_chars=(*self.earlier_chars, len(self.char_terms)),
        )
        if self.idf is None:
            return block
        idf = _idf(block._a_row_per_text(block._count(*ngrams)), weights)
        own = np.r_[: len(self.word_terms), len(block.word_terms) + np.arange(len(self.char_terms))]
        idf[own] = self.idf
        return replace(block, idf=idf.astype(np.float32))

    def with_words(self, terms: Sequence[str]) -> "TextBlock":
        """Return it grown by words that are known by their meaning alone. They count as rare."""
        if not terms:
            return self
        size, idf = len(self.word_terms), self.idf
        if idf is not None:
            usual = np.full(len(terms), np.median(idf[:size]))
            idf = np.concatenate([idf[:size], usual, idf[size:]], dtype=idf.dtype)
        return replace(
            self,
            word_terms=[*self.word_terms, *terms],
            idf=idf,
            earlier_words=(*self.earlier_words, size),
            meaning_only=(*self.meaning_only, *range(size, size + len(terms))),
        )

    def words_alone(self) -> "TextBlock":
        """Return a block of its word n-grams, which have the values that they have here."""
        idf = None if self.idf is None else self.idf[: len(self.word_terms)]
        return replace(
            self,
            char_ngrams=None,
            char_terms=(),
            earlier_chars=(),
            idf=idf,
            length=self.part_length,
        )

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

    @cached_property
    def _addresses(self) -> frozenset[str]:
        return frozenset(self.addresses or ())

    def masked(self, text: str) -> str:
        return text if self.addresses is None else masking.masked(text, self._addresses)

    def _texts(self, inputs: Inputs) -> list[str]:
        return list(map(self.masked, joined_text(inputs, list(self.columns))))

    def transform(self, inputs: Inputs) -> csr_array:
        texts = self._texts(inputs)
        if len(texts) + sum(map(len, texts)) <= _FEW_CHARACTERS:
            return self._weigh(self._count_one_by_one(texts))
        return self._weigh(self._count(*self._ngrams(texts)))

    def transform_again(self, inputs: Inputs, kept: LruCache) -> csr_array:
        """Transform texts for which `kept` holds the n-grams, so that each is cut only once."""
        addresses = None if self.addresses is None else self._addresses
        key = tuple(self.columns), self.case, self.word_ngrams, self.char_ngrams, addresses
        return self._weigh(self._count(*kept.get(key, lambda: self._ngrams(self._texts(inputs)))))

    def as_part(self) -> parts.Part:
        def table(
            terms: Sequence[str], lengths: tuple[int, int] | None, earlier: Sequence[int]
        ) -> parts.Part:
            return {
                "terms": list(terms),
                "lengths": lengths and list(lengths),
                "generations": [*earlier, len(terms)],
            }

        telling = len(self.word_terms or self.char_terms)
        return {
            "kind": "ngrams",
            "columns": list(self.columns),
            "case": self.case,
            "addresses": None if self.addresses is None else list(self.addresses),
            "words": table(self.word_terms, self.word_ngrams, self.earlier_words),
            "characters": table(self.char_terms, self.char_ngrams, self.earlier_chars),
            "unspaced_lengths": list(tokens.UNSPACED_NGRAMS),
            "idf": None if self.idf is None else _seven_digits(self.idf).tolist(),
            "length": self.part_length,
            "evidence": {
                "below": telling,
                "except": np.flatnonzero(~self.is_evidence[:telling]).tolist(),
            },
        }

    def informs(self, features: csr_array) -> Mask:
        return features @ self._evidence > 0

    @cached_property
    def _evidence(self) -> Floats:
        return self.is_evidence.astype(np.float32)

    @cached_property
    def is_evidence(self) -> Mask:
        """Known words count. Any nonsense has known letters, so they count only without words."""
        evidence = np.zeros(self.width, dtype=bool)
        terms = self.word_terms or self.char_terms
        evidence[: len(terms)] = [term[0].isalnum() or tokens.is_meaningful(term) for term in terms]
        return evidence

    @cached_property
    def _cuts(self) -> Ints:
        """The first column of each generation of words, and then of characters."""
        words = len(self.word_terms)
        return np.array([0, *self.earlier_words, words, *(words + n for n in self.earlier_chars)])

    def _ngrams(self, texts: list[str]) -> tuple[Sequences, Sequences, Sequences]:
        chunks = counting.chunk_texts(texts, self.case)
        words = counting.word_ngrams(chunks, self.word_ngrams)
        return chunks, words, counting.character_ngrams(chunks, self.char_ngrams)

    def _count(self, chunks: Sequences, words: Sequences, characters: Sequences) -> csr_array:
        words = words.within(self.word_terms, self.word_index)
        characters = characters.within(self.char_terms, self.char_index)
        return counting.tally(chunks, words, characters, self._cuts)

    def _count_one_by_one(self, texts: list[str]) -> csr_array:
        """The same as `_count`, whose array operations take longer to begin than this to end."""
        cuts, offset = self._cuts.tolist(), len(self.word_terms)
        columns: list[int] = []
        counts: list[int] = []
        starts: list[int] = []
        for text in texts:
            chunks = normalise(text, self.case).split()
            words = map(self.word_index.get, tokens.word_ngrams(chunks, self.word_ngrams))
            spelt = map(self.char_index.get, tokens.character_ngrams(chunks, self.char_ngrams))
            found = Counter([n for n in words if n is not None])
            found.update([offset + n for n in spelt if n is not None])
            own = sorted(found)
            starts += (len(columns) + bisect_left(own, cut) for cut in cuts)
            columns += own
            counts += map(found.__getitem__, own)
        places = np.array(columns, np.int32), np.array([*starts, len(columns)], np.int32)
        return csr_array((np.array(counts, np.float32), *places), (len(starts), self.width))

    def _a_row_per_text(self, counts: csr_array) -> csr_array:
        starts = counts.indptr[:: len(self._cuts)].copy()
        return csr_array((counts.data, counts.indices, starts), (len(starts) - 1, self.width))

    def weigh_as_exports_do(self, counts: csr_array) -> csr_array:
        """Turn counts, a row for each text, into features in double precision.

        In single precision, two reasons that nearly tie could change places.
        """
        rows = np.arange(counts.shape[0]) * self.width
        keys = rows.repeat(np.diff(counts.indptr)) + counts.indices
        starts = np.append(keys.searchsorted((rows[:, None] + self._cuts).ravel()), len(keys))
        cut = csr_array(
            (counts.data.round(), counts.indices, starts), (len(starts) - 1, self.width)
        )
        return self._weigh(cut, _seven_digits)

    def _weigh(
        self, counts: csr_array, rounded: Callable[[Floats], Floats] = np.asarray
    ) -> csr_array:
        """In place. `counts` are those of `tally`."""
        features = self._a_row_per_text(counts)
        if self.idf is None:
            return features
        sizes = np.diff(counts.indptr).reshape(-1, len(self._cuts))
        middle = len(self.earlier_words) + 1
        for rows, entries, _ in row_batches(features):
            values, own = features.data[entries], sizes[rows]
            np.log(values, out=values)
            values += 1
            values *= rounded(self.idf.take(features.indices[entries]))
            squares = sums_of_squares(values, own.ravel()).reshape(own.shape)
            # An older term goes by the length without the newer.
            for part in (squares[:, :middle], squares[:, middle:]):
                part[:] = part.cumsum(axis=1)
            values /= (np.sqrt(squares) / self.part_length).repeat(own.ravel())
        return features


def _seven_digits(idf: Floats) -> Floats:
    """Round as an export writes it. That is about all that single precision holds."""
    scales = 10.0 ** (6 - np.floor(np.log10(idf, dtype=float)))
    return np.round(idf * scales) / scales


def _masked_among(texts: list[str]) -> tuple[list[str], list[str]]:
    """Return the texts masked but for the addresses that they share, and those addresses."""
    common = set(addresses := masking.common_addresses(texts))
    return [masking.masked(text, common) for text in texts], addresses


def _frequent(
    chunks: Sequences, words: Sequences, characters: Sequences, weights: Floats, min_count: int
) -> tuple[Sequences, Sequences]:
    """The word and character n-grams that occur often enough, sorted."""
    if min_count == 1:
        return words.sorted(), characters.sorted()

    def kept(terms: Sequences, weights: Floats) -> Sequences:
        return terms.sorted(np.flatnonzero(terms.matrix().T @ weights >= min_count).tolist())

    return kept(words, weights), kept(characters, chunks.matrix().T @ weights)


def _idf(counts: csr_array, weights: Floats) -> Floats:
    with_term = np.zeros(width := counts.shape[1])
    for rows, entries, sizes in row_batches(counts, max(4 * width, 1)):
        with_term += np.bincount(counts.indices[entries], weights[rows].repeat(sizes), width)
    return 1 + np.log((1 + weights.sum()) / (1 + with_term))
