"""The scripts that an encoder can read, judged by its vocabulary.

An English tokenizer holds the letters of many alphabets, so it spells a Russian word without an
unknown token. But it has no Russian words, and the vector means nothing.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from maxent_core.features.tokens import is_meaningful

# all-MiniLM-L6-v2 has at most 8 pieces of two letters or more in a script other than Latin, and
# 494 Chinese tokens, too few to write a sentence with.
_LEAST_PIECES = 100
_LEAST_TOKENS = 1000
# A main script has this share of the letters. So many characters of each text are looked at.
_MAIN_SHARE, _OPENING = 0.2, 200


class Scripts:
    def __init__(self, vocabulary: Iterable[str]) -> None:
        tokens, pieces = Counter[str](), Counter[str]()
        self._characters: set[str] = set()
        for token in vocabulary:
            self._characters.update(token)
            if scripts := _scripts_of_letters(token):
                tokens[scripts[0]] += 1
                pieces[scripts[0]] += len(scripts) > 1
        self._characters.discard("\N{REPLACEMENT CHARACTER}")  # some bytes of a character
        self._known = {script for script, _ in tokens.most_common(1)} | {
            script
            for script in tokens
            if pieces[script] >= _LEAST_PIECES or tokens[script] >= _LEAST_TOKENS
        }

    def main_in(self, texts: Iterable[str]) -> frozenset[str]:
        """Return those that much of these texts is written in."""
        letters = Counter[str]()
        for character, count in Counter("".join(text[:_OPENING] for text in texts)).items():
            letters.update(dict.fromkeys(_scripts_of_letters(character), count))
        least = _MAIN_SHARE * letters.total()
        return frozenset(script for script in self._known if letters[script] > least)

    def can_read(self, text: str) -> bool:
        """Digits and symbols count only in a text without letters, and punctuation never."""
        if scripts := _scripts_of_letters(text):
            return not self._known.isdisjoint(scripts)
        return is_meaningful("".join(self._characters.intersection("".join(text.split()))))


def _scripts_of_letters(text: str) -> list[str]:
    return [script_of(letter) for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]


@cache
def script_of(letter: str) -> str:
    """A letter's name begins with its script: LATIN, CYRILLIC, CJK and so on."""
    return unicodedata.name(letter, "").partition(" ")[0]
