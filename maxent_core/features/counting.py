"""Count terms in many texts. Python sees each distinct chunk once; arrays do the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.arrays import Ints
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
            ids = np.array([vocabulary.get(item, -1) for item in self.distinct], np.int32)[ids]
            starts = np.concatenate([[0], np.cumsum(ids >= 0)])[starts].astype(np.int32)
            ids = ids[ids >= 0]
        shape = (len(starts) - 1, len(self.distinct if vocabulary is None else vocabulary))
        counts = csr_array((np.ones(len(ids), np.float32), ids, starts), shape=shape)
        counts.sum_duplicates()
        return counts


def chunk_texts(texts: Sequence[str], lowercase: bool) -> Sequences:
    raw = Sequences.of(map(str.split, texts))
    # Normalising can itself make spaces, as in "´" or a ligature of several words.
    return raw.expand(Sequences.of(tokens.normalise(c, lowercase).split() for c in raw.distinct))


def word_ngrams(chunks: Sequences, lengths: tuple[int, int] | None) -> Sequences:
    """Each text's word n-grams, with a space between their words."""
    if lengths is None:
        return Sequences(chunks.ids[:0], np.zeros_like(chunks.starts), [])
    words = chunks.expand(Sequences.of(map(tokens.words, chunks.distinct)))
    text_of = np.repeat(np.arange(len(words.starts) - 1), np.diff(words.starts))
    # Each n-gram is an (n − 1)-gram and the word after it.
    places, ids, names = np.arange(len(words.ids)), words.ids.astype(np.int64), words.distinct
    found_texts, found_ids = [], []
    terms: list[str] = []
    for n in range(1, lengths[1] + 1):
        if n > 1:
            fits = places + n <= words.starts[text_of[places] + 1]
            places, base = places[fits], len(words.distinct) or 1
            ids, pairs = pd.factorize(ids[fits] * base + words.ids[places + n - 1])
            heads, tails = (part.tolist() for part in np.divmod(pairs, base))
            names = [f"{names[h]} {words.distinct[t]}" for h, t in zip(heads, tails, strict=True)]
        if n >= lengths[0]:
            found_texts.append(text_of[places])
            found_ids.append(ids + len(terms))
            terms += names
    texts = np.concatenate(found_texts)
    order = np.argsort(texts, kind="stable")
    starts = np.searchsorted(texts[order], np.arange(len(words.starts)))
    return Sequences(
        np.concatenate(found_ids)[order].astype(np.int32), starts.astype(np.int32), terms
    )


def character_ngrams(chunks: Sequences, lengths: tuple[int, int] | None) -> Sequences:
    """The character n-grams of each distinct chunk."""
    return Sequences.of(tokens.character_ngrams(chunk, lengths) for chunk in chunks.distinct)
