"""The words and n-grams of chunks, which are runs of text between spaces."""

import unicodedata
from typing import Any

import regex

from maxent_core.reading.cells.spelling import Case
from maxent_core.reading.kinds import UNSPACED, UNSPACED_SCRIPTS

# In a script without spaces each character is a word. Any other symbol or emoji is one too.
_TOKEN = regex.compile(
    rf"(?V1)[{UNSPACED_SCRIPTS}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]+|\S"
)
UNSPACED_NGRAMS = (1, 3)
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def chosen_case(lowercase: bool) -> Case:
    return "fold" if lowercase else "keep"


def words(chunk: str) -> list[str]:
    return [chunk] if chunk.isascii() and chunk.isalnum() else _TOKEN.findall(chunk)


def ngram_lengths(chunk: str, chosen: tuple[int, int] | None) -> tuple[int, int] | None:
    return UNSPACED_NGRAMS if not chunk.isascii() and UNSPACED.search(chunk) else chosen


def word_ngrams(chunks: list[str], lengths: tuple[int, int] | None) -> list[str]:
    found = [word for chunk in chunks for word in words(chunk)]
    return list(map(" ".join, _runs(found, lengths)))


def character_ngrams(chunks: list[str], lengths: tuple[int, int] | None) -> list[str]:
    runs = (_runs(f" {chunk} ", ngram_lengths(chunk, lengths)) for chunk in chunks)
    return [run for own in runs for run in own if run != " "]


def _runs(items: Any, lengths: tuple[int, int] | None) -> list[Any]:
    sizes = range(lengths[0], lengths[1] + 1) if lengths else ()
    return [items[start : start + n] for n in sizes for start in range(len(items) - n + 1)]


def is_word(term: str) -> bool:
    """Say whether it is all letters. A lone letter is a word only in a script without spaces."""
    return bool(_LETTERS.fullmatch(term) and (len(term) > 1 or UNSPACED.search(term)))


def is_meaningful(term: str) -> bool:
    """False for punctuation, which alone is no reason to trust a prediction."""
    return any(unicodedata.category(character)[0] not in "PZ" for character in term)
