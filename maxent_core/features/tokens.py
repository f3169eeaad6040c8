"""The words of one chunk: a run of text between spaces."""

import unicodedata

import regex

from maxent_core.data.roles import UNSPACED, UNSPACED_SCRIPTS

# In a script without spaces each character is a word. Any other symbol or emoji is one too.
_TOKEN = regex.compile(
    rf"(?V1)[{UNSPACED_SCRIPTS}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]+|\S"
)
UNSPACED_NGRAMS = (1, 3)
# Typographic marks become their plain twins; invisible ones go.
PLAIN_MARKS = {"’": "'", "‘": "'", "“": '"', "”": '"', "\ufe0f": "", "\u200b": "", "\0": ""}
_PLAIN = str.maketrans(PLAIN_MARKS)


def normalise(chunk: str, lowercase: bool) -> str:
    if not (chunk.isascii() and chunk.isprintable()):
        chunk = unicodedata.normalize("NFKC", chunk).translate(_PLAIN)
    return chunk.lower() if lowercase else chunk


def words(chunk: str) -> list[str]:
    return [chunk] if chunk.isascii() and chunk.isalnum() else _TOKEN.findall(chunk)


def ngram_lengths(chunk: str, chosen: tuple[int, int] | None) -> tuple[int, int] | None:
    return UNSPACED_NGRAMS if not chunk.isascii() and UNSPACED.search(chunk) else chosen


def is_meaningful(term: str) -> bool:
    """False for punctuation, which alone is no reason to trust a prediction."""
    return any(unicodedata.category(character)[0] not in "PZ" for character in term)
