"""Count terms in many texts. Python sees each distinct chunk once; arrays do the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, pairwise, repeat

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from maxent_core.base.arrays import Ints
from maxent_core.features import tokens
from maxent_core.reading.cells.spelling import Case, normalise

# Occurrences are counted about this many at a time, which the processor's cache can hold.
_BATCH = 1 << 16


@dataclass(frozen=True, eq=False)
class Sequences:
    """Lists of strings as numbers: list i is `distinct[ids[starts[i]:starts[i + 1]]]`."""

    ids: Ints
    starts: Ints
    distinct: Sequence[str]

    @classmethod
    def of(cls, lists: Iterable[list[str]]) -> "Sequences":
        numbering: dict[str, int] = defaultdict(count().__next__)
        number = numbering.__getitem__
        ids: list[int] = []
        starts = [0]
        for items in lists:
            ids += map(number, items)
            starts.append(len(ids))
        return cls(np.array(ids, np.int32), np.array(starts), list(numbering))

    @cached_property
    def sizes(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def between(self, first: int, end: int) -> "Sequences":
        starts = self.starts[first : end + 1]
        return Sequences(self.ids[starts[0] : starts[-1]], starts - starts[0], self.distinct)

    def expand(self, parts: "Sequences") -> "Sequences":
        """Replace each item by its parts, which are listed per distinct item."""
        sizes = parts.sizes.take(self.ids)
        ends = _running_totals(sizes)
        source = (parts.starts.take(self.ids) - ends[:-1]).repeat(sizes)
        source += np.arange(len(source))
        return Sequences(parts.ids.take(source), ends[self.starts], parts.distinct)

    def sorted(self, kept: Iterable[int] | None = None) -> "Sequences":
        """With `distinct` in order, and only those of its places that are `kept`."""
        name = self.distinct.__getitem__
        order = sorted(range(len(self.distinct)) if kept is None else kept, key=name)
        numbers = np.full(len(self.distinct), -1, np.int32)
        numbers[order] = np.arange(len(order))
        return _without_gaps(numbers.take(self.ids), self.starts, list(map(name, order)))

    def within(self, terms: Sequence[str], places: Mapping[str, int]) -> "Sequences":
        """Without the items that are none of these terms."""
        numbers = np.fromiter(map(places.get, self.distinct, repeat(-1)), np.int32)
        return _without_gaps(numbers.take(self.ids), self.starts, terms)

    def matrix(self, vocabulary: Mapping[str, int] | None = None) -> csr_array:
        """Counts, with a column per distinct item or per entry of `vocabulary`."""
        own = self if vocabulary is None else self.within(list(vocabulary), vocabulary)
        entries = np.ones(len(own.ids), np.float32), own.ids.copy(), own.starts.astype(np.int32)
        counts = csr_array(entries, shape=(len(own.sizes), len(own.distinct)))
        counts.sum_duplicates()
        return counts


def _running_totals(sizes: np.ndarray) -> Ints:
    totals = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=totals[1:])
    return totals


def _without_gaps(ids: Ints, starts: Ints, distinct: Sequence[str]) -> Sequences:
    """An id of −1 is a gap."""
    gaps = (ids < 0).nonzero()[0]
    return Sequences(ids[ids >= 0], starts - gaps.searchsorted(starts), distinct)


def chunk_texts(texts: Sequence[str], case: Case) -> Sequences:
    pieces = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    coded = pieces.values.dictionary_encode()
    raw = Sequences(coded.indices.to_numpy(), pieces.offsets.to_numpy(), [])
    # Other spaces are still in them, and normalising can itself make some, as in "´".
    distinct = coded.dictionary.to_pylist()
    return raw.expand(Sequences.of(normalise(piece, case).split() for piece in distinct))


def word_ngrams(chunks: Sequences, lengths: tuple[int, int] | None) -> Sequences:
    """Each text's word n-grams, with a space between their words."""
    if lengths is None:
        return Sequences(chunks.ids[:0], np.zeros_like(chunks.starts), [])
    words = chunks.expand(Sequences.of(map(tokens.words, chunks.distinct)).sorted())
    return _ngrams(words, np.full((len(chunks.sizes), 2), lengths, np.int8), " ")


def character_ngrams(chunks: Sequences, lengths: tuple[int, int] | None) -> Sequences:
    """The character n-grams of each distinct chunk, with a space at either end of the chunk."""
    ranges = [tokens.ngram_lengths(chunk, lengths) or (1, 0) for chunk in chunks.distinct]
    padded = [f" {chunk} " for chunk in chunks.distinct]
    points, ids = _numbered(np.frombuffer("".join(padded).encode("utf-32-le"), "<u4"))
    letters = Sequences(ids, np.cumsum([0, *map(len, padded)]), list(map(chr, points.tolist())))
    return _ngrams(letters, np.array(ranges, np.int8).reshape(-1, 2), "")


def _numbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values in order, and each value's place among them."""
    places, distinct = pd.factorize(values)
    order = distinct.argsort()
    return distinct[order], order.argsort().take(places)


def _ngrams(items: Sequences, lengths: Ints, separator: str) -> Sequences:
    """`lengths` has each list's shortest and longest. A space alone is no n-gram.

    If the distinct items are sorted, so are the n-grams of each length, which are then quick to
    sort together.
    """
    shortest, longest = lengths.T.repeat(items.sizes, axis=1)
    room = items.starts[1:].repeat(items.sizes) - np.arange(len(items.ids))
    longest = np.minimum(longest, room)
    most = int(longest.max(initial=0))
    # For each place, the n-gram of each length that begins there.
    found = np.full((len(room), most), -1, np.int32)
    ids, names = items.ids.astype(np.int64), items.distinct
    endings, base = [separator + name for name in names], len(names)
    terms: list[str] = []
    for n in range(most):
        places = (longest > n).nonzero()[0]
        if n:  # an n-gram is a shorter one and the item after it
            joined, ids[places] = _numbered(ids[places] * base + items.ids[places + n])
            heads, tails = (part.tolist() for part in np.divmod(joined, base))
            names = [names[h] + endings[t] for h, t in zip(heads, tails, strict=True)]
        elif " " in names:
            places = places[ids[places] != names.index(" ")]
        places = places[shortest[places] <= n + 1]
        found[places, n] = ids[places] + len(terms)
        terms += names
    every = _without_gaps(found.ravel(), items.starts * most, terms)
    is_used = np.bincount(every.ids, minlength=len(terms)) > 0
    numbers = is_used.cumsum(dtype=np.int32) - 1
    return Sequences(numbers.take(every.ids), every.starts, list(compress(terms, is_used.tolist())))


def tally(chunks: Sequences, words: Sequences, characters: Sequences, cuts: Ints) -> csr_array:
    """Counts of each text's word n-grams, and in further columns its chunks' character n-grams.

    A text has one row for each of the `cuts`, with its columns from that cut up to the next.
    """
    offset, texts = len(words.distinct), len(chunks.sizes)
    width = offset + len(characters.distinct)
    bits = width.bit_length()
    before = words.starts + _running_totals(characters.sizes.take(chunks.ids))[chunks.starts]
    # Sorting brings equal terms together, and is quickest if text and column fit in 32 bits.
    firsts = before.searchsorted(np.arange(0, before[-1], _BATCH)).tolist()
    counts, columns = [np.zeros(0, np.float32)], [np.zeros(0, np.int32)]
    starts, done = [], 0
    for first, end in pairwise(sorted({*firsts, *range(0, texts, 1 << (31 - bits)), texts})):
        rows = np.arange(end - first, dtype=np.int32) << bits
        own, spelt = words.between(first, end), chunks.between(first, end).expand(characters)
        keys = np.concatenate(
            [rows.repeat(own.sizes) + own.ids, (rows + offset).repeat(spelt.sizes) + spelt.ids]
        )
        keys.sort()
        is_edge = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
        edges = is_edge.nonzero()[0]
        keys = keys.take(edges[:-1])
        counts.append((edges[1:] - edges[:-1]).astype(np.float32))
        columns.append(keys & ((1 << bits) - 1))
        starts.append(done + keys.searchsorted((rows[:, None] + cuts).ravel()))
        done += len(keys)
    bounds = np.concatenate([*starts, [done]]).astype(np.int32 if done < 2**31 else np.int64)
    entries = np.concatenate(counts), np.concatenate(columns), bounds
    return csr_array(entries, (texts * len(cuts), width))
