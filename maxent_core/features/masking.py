"""Read long numbers and rare e-mail addresses as their shapes, so that no vocabulary holds them.

Exported predictors repeat this, so it needs only the standard library.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable

# Seven digits make the shortest phone number.
_LONG_NUMBER = re.compile(r"\d(?:[ \t\r\n()./\u200b\u2010-\u2015\u2212-]{0,3}\d){6,}")
# Not every letter: in a script without spaces, an address would swallow its sentence.
_LETTERS = r"A-Za-z0-9\u00c0-\u052f"
_ADDRESS = re.compile(
    rf"(?<![{_LETTERS}._%+'-])[{_LETTERS}._%+'-]+@([{_LETTERS}-]+(?:\.[{_LETTERS}-]+)+)"
)


def masked(text: str, addresses: Container[str]) -> str:
    """Return a text with zeros in its long numbers, and x@x.x for each address not among these."""

    def shape(address: re.Match[str]) -> str:
        if address[0].lower() in addresses:
            return address[0]
        return domain if (domain := f"x@{address[1].lower()}") in addresses else "x@x.x"

    text = unicodedata.normalize("NFKC", text)
    if "@" in text:
        text = _ADDRESS.sub(shape, text)
    return _LONG_NUMBER.sub(_zeros, text)


def _zeros(number: re.Match[str]) -> str:
    return re.sub(r"\d", "0", number[0])


def common_addresses(texts: Iterable[str]) -> list[str]:
    """Return the addresses that several texts hold, and x@domain for each such domain."""
    rows: Counter[str] = Counter()
    for text in texts:
        if "@" in (text := unicodedata.normalize("NFKC", text)):
            found = list(_ADDRESS.finditer(text.lower()))
            rows.update({own[0] for own in found} | {f"x@{own[1]}" for own in found})
    return sorted(address for address, count in rows.items() if count > 1)
