"""How an exported predictor reads each kind of part. `packing` copies this into it."""

from __future__ import annotations

import json
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from operator import mul
from typing import Any, NamedTuple

from maxent_core.features.masking import masked
from maxent_core.reading.cells.spelling import normalise, places_by_value, value_key

Part = Mapping[str, Any]
Cells = Mapping[str, Any]
Features = dict[int, float]
# An n-gram's feature, and where the words that it touches start and end.
Occurrence = tuple[int, int, int]
# The ranges of some Unicode properties, which `re` doesn't know. `packing` fills them in.
_CHARACTERS: dict[str, str] = {}


class Found(NamedTuple):
    """What a part finds in a row."""

    features: Features
    informs: bool
    # From the features' scores to those of each word or entry. None for a part that is one term.
    split: Callable[[Features], dict[str, float]] | None = None


Reader = Callable[[Cells], Found]


def _found(features: Features) -> Found:
    return Found(features, any(features.values()))


def _polynomial_reader(part: Part) -> Reader:
    of, edges, pieces = part["of"], part["edges"], part["pieces"]
    inner = None if isinstance(of, str) else reader_of(of)
    shrink = 0.5 if max(-edges[0], edges[-1]) > 1e307 else 1.0  # or differences would overflow

    def read(cells: Cells) -> Found:
        if (x := inner(cells).features.get(0) if inner else cells[of]) is None:
            return _found({})
        x = min(max(x, edges[0]), edges[-1])
        piece = min(bisect_right(edges, x), len(pieces)) - 1
        start = shrink * edges[piece]
        t = (shrink * x - start) / (shrink * edges[piece + 1] - start or 1)
        powers = [t**k for k in range(len(pieces[piece][0]))] if pieces[piece] else []
        return _found({n: sum(map(mul, own, powers)) for n, own in enumerate(pieces[piece])})

    return read


def _lookup_reader(part: Part) -> Reader:
    case, places = part["case"], {key: n for n, key in enumerate(part["keys"])}
    by_value = places_by_value(part["keys"] if case else ())
    otherwise = part["otherwise"] and reader_of(part["otherwise"])

    def read(cells: Cells) -> Found:
        key = normalise(cells[part["column"]], case) if case else cells[part["column"]]
        place = places.get(key, by_value.get(value_key(key), -1) if case else -1)
        if place >= 0:
            return _found(dict(part["features"][place]))
        return otherwise(cells) if otherwise else _found({})

    return read


def _product_reader(part: Part) -> Reader:
    sides = reader_of(part["first"]), reader_of(part["second"])

    def read(cells: Cells) -> Found:
        first, second = (side(cells).features for side in sides)
        pairs = part["pairs"] if first and second else ()
        return _found({n: first[j] * second[k] for n, (j, k) in enumerate(pairs)})

    return read


def _spans(size: int, lengths: list[int] | None) -> Iterator[tuple[int, int]]:
    """Yield where each n-gram of so many items starts and ends."""
    for length in range(lengths[0], lengths[1] + 1) if lengths else ():
        yield from ((start, start + length) for start in range(size - length + 1))


class _NgramsReader:
    def __init__(self, part: Part) -> None:
        self.part, self.offset = part, len(part["words"]["terms"])
        self.words = {term: n for n, term in enumerate(part["words"]["terms"])}
        self.letters = {term: n for n, term in enumerate(part["characters"]["terms"], self.offset)}
        self.evidence = set(range(part["evidence"]["below"])) - set(part["evidence"]["except"])
        self.addresses = None if part["addresses"] is None else frozenset(part["addresses"])
        self.word = re.compile("[{unspaced}][{mark}]*|[{word}]+|\\S".format(**_CHARACTERS))
        self.unspaced = re.compile("[{unspaced}]".format(**_CHARACTERS))
        self.in_chunk = lru_cache(10_000)(self._in_chunk)

    def __call__(self, cells: Cells) -> Found:
        words, occurrences = self._occurrences(" ".join(cells[c] for c in self.part["columns"]))
        counts = Counter(n for n, _, _ in occurrences)
        features: Features = self._weighted(counts) if self.part["idf"] else {**counts}

        def split(scores: Features) -> dict[str, float]:
            """Share an n-gram equally among its occurrences, and each among its words."""
            shares = dict.fromkeys(words, 0.0)
            for n, start, end in occurrences:
                share = scores[n] / counts[n] / (end - start)
                for word in words[start:end]:
                    shares[word] += share
            return shares

        return Found(features, not self.evidence.isdisjoint(counts), split)

    def _occurrences(self, text: str) -> tuple[list[str], list[Occurrence]]:
        """Return the words as they were written, and the known n-grams."""
        part, read = self.part, text if self.addresses is None else masked(text, self.addresses)
        words: list[str] = []
        shown: list[str] = []
        occurrences: list[Occurrence] = []
        as_written = normalise(text, part["case"]).split()
        for place, chunk in enumerate(normalise(read, part["case"]).split()):
            (own, found), written, before = self.in_chunk(chunk), as_written[place], len(words)
            occurrences += [(n, before + first, before + end) for n, first, end in found]
            words += own
            names = self.word.findall(written)
            is_whole = written != chunk and ("@" in chunk or len(own) != len(names))
            shown += [written] * len(own) if is_whole else names
        for start, end in _spans(len(words), part["words"]["lengths"]):
            if (n := self.words.get(" ".join(words[start:end]))) is not None:
                occurrences.append((n, start, end))
        return shown, occurrences

    def _in_chunk(self, chunk: str) -> tuple[list[str], list[Occurrence]]:
        """Return the words of a run of text between spaces, and its known character n-grams."""
        part, words, padded = self.part, self.word.findall(chunk), f" {chunk} "
        owners = [0, *(n for n, word in enumerate(words) for _ in word), len(words) - 1]
        is_unspaced = self.unspaced.search(chunk)
        lengths = part["unspaced_lengths"] if is_unspaced else part["characters"]["lengths"]
        return words, [
            (self.letters[padded[start:end]], owners[start], owners[end - 1] + 1)
            for start, end in _spans(len(padded), lengths)
            if padded[start:end] in self.letters
        ]

    def _weighted(self, counts: Mapping[int, int]) -> Features:
        part, features = self.part, {}
        raw = {n: (1 + math.log(count)) * part["idf"][n] for n, count in counts.items()}
        for table, first in ((part["words"], 0), (part["characters"], self.offset)):
            for size in reversed(table["generations"]):  # an older term's length omits the newer
                own = {n: value for n, value in raw.items() if first <= n < first + size}
                length = math.sqrt(sum(value * value for value in own.values()))
                features.update({n: value * part["length"] / length for n, value in own.items()})
        return features


def _entries_reader(part: Part) -> Reader:
    column, places = part["column"], {index: n for n, index in enumerate(part["indices"])}

    def split(scores: Features) -> dict[str, float]:
        return {f"{column} {part['indices'][n]}": scores[n] for n in sorted(scores)}

    def read(cells: Cells) -> Found:
        features: Features = {}
        for index, _, value in (entry.partition(":") for entry in cells[column].split()):
            if (n := places.get(int(index))) is not None:
                features[n] = features.get(n, 0.0) + float(value)
        return Found(features, any(features.values()), split)

    return read


_READERS: dict[str, Callable[[Part], Reader]] = {
    "polynomial": _polynomial_reader,
    "lookup": _lookup_reader,
    "product": _product_reader,
    "ngrams": _NgramsReader,
    "entries": _entries_reader,
}


def reader_of(part: Part) -> Reader:
    """Return the function that finds a part's features in a row's cells."""
    if part["kind"] in ("polynomial", "lookup"):
        return _shared_reader(json.dumps(part))
    return _READERS[part["kind"]](part)


@cache
def _shared_reader(written: str) -> Reader:
    """Many pairs have the same side, which is then worked out once for a row."""
    part = json.loads(written)
    read = _READERS[part["kind"]](part)
    last: tuple[Cells, Found] = {}, _found({})

    def read_once(cells: Cells) -> Found:
        nonlocal last
        if (own := last)[0] is not cells:
            last = own = cells, read(cells)
        return own[1]

    return read_once
