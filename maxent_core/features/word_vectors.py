"""An encoder's vocabulary, with a vector for each word."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.cache import LruCache
from maxent_core.features import tokens
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.encoder_scripts import script_of
from maxent_core.reading.cells.spelling import Case, normalise

_MOST_WORDS = 25_000
# Further axes cost time, and added no accuracy.
_MOST_AXES = 256
# By Zipf's law, the word of rank r has a frequency f of about 1 / (r + 30). Its vector gets the
# smooth inverse frequency a / (a + f) for a length, which is 1/2 at the rank 100.
_ZIPF_SHIFT, _HALF_LENGTH_RANK = 30, 100
_DOING = "Encoding the vocabulary, which is done only once"

_listed, _encoded = LruCache(2), LruCache(2)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Vectors are measured from their mean, along their principal axes. Common words' are short."""

    # As word n-grams spell them. In a script without spaces, a word may be several characters.
    terms: tuple[str, ...]
    vectors: Floats
    encoder: EncoderBlock
    mean: Floats
    axes: Floats

    @cached_property
    def places(self) -> dict[str, int]:
        return {term: n for n, term in enumerate(self.terms)}

    def vectors_of(self, rare_words: Sequence[str]) -> Floats:
        """Return the vectors of further words."""
        return _directions(
            self.encoder.vectors(rare_words, "Encoding words") - self.mean, self.axes
        )


def vocabulary_for(
    encoder: EncoderBlock, texts: Sequence[str], case: Case, longest: int
) -> Vocabulary | None:
    """Return the encoder's words in the main scripts of these texts, if it has any.

    In a script without spaces, they have up to `longest` characters.
    """
    scripts = encoder.encoder().scripts.main_in(texts)
    key = encoder.digest, scripts, case, longest
    words = _listed.get(key, partial(_words_in, encoder, scripts, case, longest))
    if len(words) > _MOST_WORDS:
        words = _spelt_most_like(words, normalise(" ".join(texts), case))
    if len(words) < 2:
        return None
    return _encoded.get((encoder.digest, encoder.recipe, words), partial(_encode, encoder, words))


def _words_in(
    encoder: EncoderBlock, scripts: frozenset[str], case: Case, longest: int
) -> tuple[str, ...]:
    words = (normalise(word, case) for word in encoder.encoder().words) if scripts else ()
    own = (word for word in words if tokens.is_word(word) and script_of(word[0]) in scripts)
    return tuple(dict.fromkeys(word for word in own if len(tokens.words(word)) <= longest))


def _spelt_most_like(words: tuple[str, ...], text: str) -> tuple[str, ...]:
    """Of a multilingual vocabulary, keep the words whose runs of three letters the text has too."""

    def runs(word: str) -> list[str]:
        return tokens.character_ngrams([word], (3, 3))

    counts = Counter(run for chunk in set(text.split()) for run in runs(chunk))
    # Up to a point: the commonest runs are common in related languages too.
    known = {run: math.log1p(min(count, 5)) for run, count in counts.items()}
    likeness = [sum(known.get(run, 0) for run in own) / len(own) for own in map(runs, words)]
    kept = np.argsort(-np.array(likeness), kind="stable")[:_MOST_WORDS]
    return tuple(words[n] for n in np.sort(kept))


def _encode(encoder: EncoderBlock, words: tuple[str, ...]) -> Vocabulary:
    """A tokenizer lists its words roughly by their frequency, which so need not be counted."""
    found = encoder.vectors(words, _DOING)
    found -= (mean := found.mean(axis=0))
    axes = np.linalg.eigh(found.T @ found)[1][:, -_MOST_AXES:]
    ranks = np.arange(len(words), dtype=np.float32)[:, None] + _ZIPF_SHIFT
    vectors = _directions(found, axes) * (ranks / (ranks + _ZIPF_SHIFT + _HALF_LENGTH_RANK))
    return Vocabulary(tuple(" ".join(tokens.words(w)) for w in words), vectors, encoder, mean, axes)


def _directions(centred: Floats, axes: Floats) -> Floats:
    turned = centred @ axes
    return turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-6)
