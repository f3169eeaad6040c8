"""Reading keywords: words or phrases for each class, from a file or from the classes' names."""

import csv
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

import regex

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.spreadsheet import as_typed
from maxent_core.config.given import GivenFile
from maxent_core.data.labels import spelt_as
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import LABEL_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import format_of, read_table
from maxent_core.reading.source import Source
from maxent_core.reading.table import SEVERAL

# By class.
Keywords = Mapping[str, tuple[str, ...]]
_COLUMN_NAMES = ("keywords", "keyword", "words", "word", "terms", "term", "phrases", "phrase")
_COMMAS = regex.compile(rf"[,;\n，、；،{SEVERAL}]")
# Marks between words, a capital after a small letter, or the last of several capitals.
_BREAKS = regex.compile(
    r"[^\p{L}\p{M}\p{N}'’]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})"
)


def split_keywords(cell: str) -> list[str]:
    return [words for part in _COMMAS.split(cell) if (words := " ".join(part.split()))]


def from_names(classes: Iterable[str]) -> Keywords:
    """Such as "card arrival", for card_arrival or CardArrival."""
    return {name: (" ".join(_BREAKS.sub(" ", name).lower().split()) or name,) for name in classes}


@lru_cache(maxsize=8)
def read_keywords(file: GivenFile) -> Keywords:
    rows = _rows(Source(file.title, file.read()))
    header = [name_key(cell) for cell in next(iter(rows.values()), [])]
    is_words = [key.rstrip("0123456789") in _COLUMN_NAMES for key in header]
    label = next((header.index(name) for name in LABEL_NAMES if name in header), None)
    others: set[int] = set()
    if any(is_words) or label is not None:
        first = rows.pop(min(rows))
        named = [place for place, key in enumerate(header) if key and not is_words[place]]
        label = named[0] if label is None and len(named) == 1 else label
        if label is None or not any(is_words):
            raise _refusal(f"{quoted(file.title)} has the columns {quoted_listing(first)}.")
        others = set(named)
    found: dict[str, dict[str, None]] = {}
    for row, cells in rows.items():
        name = as_typed("".join(cells[label or 0 :][:1]))
        # Commas that are not quoted spill into columns without a name.
        own = (as_typed(cell) for place, cell in enumerate(cells) if place not in (others or {0}))
        words = split_keywords(",".join(own))
        if words and not name.strip():
            raise _refusal(f"Row {row} of {quoted(file.title)} has keywords, but no label.")
        if words:
            found.setdefault(name.strip(), {}).update(dict.fromkeys(words))
    if not found:
        raise _refusal(f"{quoted(file.title)} has no keywords.")
    limits.CLASSES.check(len(found), f"The keyword file {quoted(file.title)}")
    return {name: tuple(words) for name, words in found.items()}


def _rows(source: Source) -> dict[int, list[str]]:
    """By number, with the header. A list of keywords is ragged, as no table of data may be."""
    try:
        if format_of(source, DataOptions()) != "csv":
            table = read_table(source, DataOptions())
            # The reader of JSON calls the members of a class's list its texts.
            names = ["keywords" if name == "text" else name for name in table.columns]
            header = {0: names} if table.has_header else {}
            return header | {row: cells for row, *cells in table.cells.itertuples()}
        lines = list(source.lines())
        separator = regex.search(r"[,;\t|]", "".join(lines[:20]))
        rows = csv.reader(
            lines, delimiter=separator[0] if separator else ",", skipinitialspace=True
        )
        return {row: cells for row, cells in enumerate(rows, 1) if "".join(cells).strip()}
    except InputError as error:  # the options for reading data don't reach this file
        raise _refusal(error.message) from error
    except csv.Error as error:
        raise _refusal(f"{quoted(source.name)} can't be read as a table.") from error


def _refusal(fault: str) -> InputError:
    return InputError(
        f"{fault} A keyword file needs the columns label and keywords, with one keyword a row or "
        "several with commas between them.",
        Cure("keywords"),
    )


def for_classes(keywords: Keywords, classes: Collection[str]) -> Keywords:
    merged: dict[str, tuple[str, ...]] = {}
    for name, label in spelt_as(keywords, classes).items():
        merged[label] = tuple(dict.fromkeys((*merged.get(label, ()), *keywords[name])))
    return merged
