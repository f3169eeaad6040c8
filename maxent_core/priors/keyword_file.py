"""Reading keywords: words or phrases for each class, from a file or from the classes' names."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

import regex

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.base.spreadsheet import as_typed
from maxent_core.config.given import GivenFile
from maxent_core.data.label_matching import match_labels, spelt_as
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import LABEL_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import format_of, read_table
from maxent_core.reading.readers.delimited import ragged_rows
from maxent_core.reading.readers.headers import TITLE_ROWS, Header, Row, find_header
from maxent_core.reading.readers.splitting import filled_width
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
    label, others = 0, {0}
    if header := _header(file.title, rows):
        names = header.names or []
        rows = [(row, cells) for row, cells in rows if row > header.last_row]
        named = [place for place, name in enumerate(names) if name.strip() and not _is_words(name)]
        keys = [name_key(name) for name in names]
        labels = [keys.index(name) for name in LABEL_NAMES if name in keys][:1] or named
        if len(labels) != 1 or not any(map(_is_words, names)):
            raise _refusal(f"{quoted(file.title)} has the columns {quoted_listing(names)}.")
        label, others = labels[0], set(named)
    found: dict[str, dict[str, None]] = {}
    for row, cells in rows:
        if _is_header(cells):  # again, or in a second row
            continue
        name = as_typed("".join(cells[label:][:1]))
        # Commas that are not quoted spill into columns without a name.
        own = (as_typed(cell) for place, cell in enumerate(cells) if place not in others)
        words = split_keywords(",".join(own))
        if words and not name.strip():
            raise _refusal(f"Row {row} of {quoted(file.title)} has keywords, but no label.")
        if words:
            found.setdefault(name.strip(), {}).update(dict.fromkeys(words))
    if not found:
        raise _refusal(f"{quoted(file.title)} has no keywords.")
    limits.CLASSES.check(len(found), f"The keyword file {quoted(file.title)}")
    return {name: tuple(words) for name, words in found.items()}


def _is_words(name: str) -> bool:
    return name_key(name).rstrip("0123456789") in _COLUMN_NAMES


def _is_header(cells: list[str]) -> bool:
    return any(map(_is_words, cells)) and any(name_key(cell) in LABEL_NAMES for cell in cells)


def _header(name: str, rows: list[Row]) -> Header | None:
    """Find the row that names both columns, or else a first row that names one."""
    top = next((n for n, (_, cells) in enumerate(rows[:TITLE_ROWS]) if _is_header(cells)), None)
    if top is None:
        top = next((n for n, (_, cells) in enumerate(rows) if filled_width(cells) > 1), 0)
        cells = rows[top][1] if rows else []
        if not any(_is_words(cell) or name_key(cell) in LABEL_NAMES for cell in cells):
            return None
    return find_header(name, rows[top:], DataOptions(skip_rows=0, header=True), ())


def _rows(source: Source) -> list[Row]:
    """With any header. A list of keywords is ragged, as no table of data may be."""
    try:
        if format_of(source, DataOptions()) == "csv":
            return list(ragged_rows(source))
        table = read_table(source, DataOptions())
    except InputError as error:  # the options for reading data don't reach this file
        raise _refusal(error.message) from error
    # The reader of JSON calls the members of a class's list its texts.
    names = ["keywords" if name == "text" else name for name in table.columns]
    rows = [(row, cells) for row, *cells in table.cells.itertuples()]
    return [(0, names), *rows] if table.has_header else rows


def _refusal(fault: str) -> InputError:
    return InputError(
        f"{fault} A keyword file needs the columns label and keywords, with one keyword a row or "
        "several with commas between them.",
        Cure("keywords"),
    )


def for_classes(
    keywords: Keywords, classes: Collection[str], notices: list[Notice] | None = None
) -> Keywords:
    """Return the keywords under the classes' own spellings, and any other label under one."""
    matches = match_labels(keywords, classes, "the keywords", [] if notices is None else notices)
    merged: dict[str, tuple[str, ...]] = {}
    for name, own in keywords.items():
        label = matches.get(name, name)
        if label not in classes:
            label = unicodedata.normalize("NFC", spelt_as([name], merged)[name])
        merged[label] = tuple(dict.fromkeys((*merged.get(label, ()), *own)))
    return merged
