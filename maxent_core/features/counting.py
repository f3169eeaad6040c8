"""Count terms in many texts. Python sees each distinct chunk once; arrays do the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Ints
from maxent_core.data.cells.spelling import Case, normalise
from maxent_core.features import tokens


@dataclass(frozen=True, eq=False)
class Sequences:
    """Lists of strings as numbers: list i is `distinct[ids[starts[i]:starts[i + 1]]]`."""

    ids: Ints
    starts: Ints
    distinct: list[str]

    @classmethod
    def of(cls, lists: Iterable[list[str]]) -> "Sequences":
        numbering: dict[str, int] = defaultdict(count().__next__)
        number = numbering.__getitem__
        ids: list[int] = []
        starts = [0]
        for items in lists:
            ids += map(number, items)
            starts.append(len(ids))
        return cls(np.array(ids, np.int32), np.array(starts, np.int32), list(numbering))

    def expand(self, parts: "Sequences") -> "Sequences":
        """Replace each item by its parts, which are listed per distinct item."""
        lengths = np.diff(parts.starts)[self.ids]
        ends = np.concatenate([[0], np.cumsum(lengths)])
        source = np.arange(ends[-1]) + np.repeat(parts.starts[self.ids] - ends[:-1], lengths)
        return Sequences(parts.ids[source], ends[self.starts].astype(np.int32), parts.distinct)

    def matrix(self, vocabulary: Mapping[str, int] | None = None) -> csr_array:
        """Counts, with a column per distinct item or per entry of `vocabulary`."""
        ids, starts = self.ids.copy(), self.starts.copy()
        if vocabulary is not None:
            ids = np.fromiter(map(vocabulary.get, self.distinct, repeat(-1)), np.int32)[ids]
            starts = np.concatenate([[0], np.cumsum(ids >= 0)])[starts].astype(np.int32)
            ids = ids[ids >= 0]
        shape = (len(starts) - 1, len(self.distinct if vocabulary is None else vocabulary))
        counts = csr_array((np.ones(len(ids), np.float32), ids, starts), shape=shape)
        counts.sum_duplicates()
        return counts


def chunk_texts(texts: Sequence[str], case: Case) -> Sequences:
    raw = Sequences.of(map(str.split, texts))
    # Normalising can itself make spaces, as in "´" or a ligature of several words.
    return raw.expand(Sequences.of(normalise(c, case).split() for c in raw.distinct))


def word_ngrams(chunks: Sequences, lengths: tuple[int, int] | None) -> Sequences:
    """Each text's word n-grams, with a space between their words."""
    if lengths is None:
        return Sequences(chunks.ids[:0], np.zeros_like(chunks.starts), [])
    words = chunks.expand(Sequences.of(map(tokens.words, chunks.distinct)))
    return _ngrams(words, np.tile(lengths, (len(chunks.starts) - 1, 1)), " ")


def character_ngrams(chunks: Sequences, lengths: tuple[int, int] | None) -> Sequences:
    """The character n-grams of each distinct chunk, with a space at either end of the chunk."""
    ranges = [tokens.ngram_lengths(chunk, lengths) or (1, 0) for chunk in chunks.distinct]
    padded = [f" {chunk} " for chunk in chunks.distinct]
    points = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), "<u4")
    ids, distinct = pd.factorize(points)
    letters = Sequences(ids, np.cumsum([0, *map(len, padded)]), list(map(chr, distinct.tolist())))
    return _ngrams(letters, np.array(ranges, int).reshape(-1, 2), "")


def _ngrams(items: Sequences, lengths: Ints, separator: str) -> Sequences:
    """`lengths` has each list's shortest and longest. A space alone is no n-gram."""
    list_of = np.repeat(np.arange(len(lengths), dtype=np.int32), np.diff(items.starts))
    shortest, longest = lengths.T
    # Each n-gram is an (n − 1)-gram and the item after it.
    places, ids, names = np.arange(len(items.ids)), items.ids.astype(np.int64), items.distinct
    endings, base = [separator + name for name in names], len(names) or 1
    found_lists, found_ids = [list_of[:0]], [ids[:0]]
    terms: list[str] = []
    for n in range(1, longest.max(initial=0) + 1):
        ends = np.where(n <= longest, items.starts[1:], 0)
        fits = places + n <= ends[list_of[places]]
        places, ids = places[fits], ids[fits]
        if n > 1:
            ids, joined = pd.factorize(ids * base + items.ids[places + n - 1])
            heads, tails = (part.tolist() for part in np.divmod(joined, base))
            names = [names[h] + endings[t] for h, t in zip(heads, tails, strict=True)]
        wanted = (n >= shortest)[list_of[places]]
        if n == 1 and " " in names:
            wanted &= ids != names.index(" ")
        is_used = np.bincount(ids[wanted], minlength=len(names)) > 0
        found_lists.append(list_of[places[wanted]])
        found_ids.append((np.cumsum(is_used) - 1 + len(terms))[ids[wanted]])
        terms += compress(names, is_used.tolist())
    lists = np.concatenate(found_lists)
    order = np.argsort(lists, kind="stable")
    starts = np.searchsorted(lists[order], np.arange(len(items.starts)))
    return Sequences(
        np.concatenate(found_ids)[order].astype(np.int32), starts.astype(np.int32), terms
    )
