"""A text's features, shared out among its words."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features import tokens
from maxent_core.features.text import TextBlock
from maxent_core.reading.cells.spelling import normalise

# Of one occurrence of an n-gram: a word that it touches, its feature, and that word's share of it.
Credit = tuple[int, int, float]


def by_word(
    block: TextBlock, texts: list[str], features: csr_array | None
) -> tuple[Ints, list[str], csr_array]:
    """Return each word's row, the word as it was written, and its part of that row's `features`.

    An n-gram is shared equally among its occurrences, and each among the words it touches.
    Without `features`, they are computed as an export computes them.
    """
    in_chunk = cache(partial(_in_chunk, block))
    shown: list[str] = []
    sizes, firsts, credits = [], [], []
    for text in texts:
        before = len(shown)
        # The words as they are read, and where each stands among those shown.
        words: list[str] = []
        places: list[int] = []
        chunks = (normalise(own, block.case).split() for own in (text, block.masked(text)))
        for written, chunk in zip(*chunks, strict=True):
            own, names, owners, of_letters = in_chunk(written, chunk)
            firsts.append(len(shown))
            credits.append(of_letters)
            places += [len(shown) + owner for owner in owners]
            words += own
            shown += names
        firsts.append(0)
        credits.append(_table(_of_phrases(block, words, places)))
        sizes.append(len(shown) - before)

    word, feature, share = np.vstack(credits).T
    word = (word + np.repeat(firsts, list(map(len, credits)))).astype(np.int32)
    rows, feature = np.arange(len(texts)).repeat(sizes), feature.astype(np.int32)
    if len(share):
        counts = csr_array((share, (rows[word], feature)), (len(texts), block.width))
        features = block.weigh_as_exports_do(counts) if features is None else features
        share *= features[rows[word], feature] / counts[rows[word], feature]
    return rows, shown, csr_array((share, (word, feature)), (len(shown), block.width))


def _table(credits: Iterator[Credit]) -> Floats:
    return np.array(list(credits), float).reshape(-1, 3)


def _in_chunk(
    block: TextBlock, written: str, chunk: str
) -> tuple[list[str], list[str], list[int], Floats]:
    """Return a chunk's words as read and as shown, each one's place, and its letters' credits."""
    words, names = tokens.words(chunk), tokens.words(written)
    # A masked address has other words, and so have masked digits of an unspaced script.
    if written != chunk and ("@" in chunk or len(words) != len(names)):
        names = [written]
    places = [min(n, len(names) - 1) for n in range(len(words))]
    return words, names, places, _table(_of_letters(block, chunk, words, places))


def _of_letters(
    block: TextBlock, chunk: str, words: list[str], places: list[int]
) -> Iterator[Credit]:
    # The word of each letter of the padded chunk; a pad belongs to its neighbour.
    owners = [0, *(n for n, word in enumerate(words) for _ in word), len(words) - 1]
    padded, offset = f" {chunk} ", len(block.word_terms)
    for start, end in _spans(len(padded), tokens.ngram_lengths(chunk, block.char_ngrams)):
        if (term := block.char_index.get(padded[start:end])) is not None:
            touched = places[owners[start] : owners[end - 1] + 1]
            yield from ((place, offset + term, 1 / len(touched)) for place in touched)


def _of_phrases(block: TextBlock, words: list[str], places: list[int]) -> Iterator[Credit]:
    for start, end in _spans(len(words), block.word_ngrams):
        if (term := block.word_index.get(" ".join(words[start:end]))) is not None:
            yield from ((place, term, 1 / (end - start)) for place in places[start:end])


def _spans(size: int, lengths: tuple[int, int] | None) -> list[tuple[int, int]]:
    sizes = range(lengths[0], lengths[1] + 1) if lengths else ()
    return [(start, start + n) for n in sizes for start in range(size - n + 1)]
