"""Keywords belong to a class, and follow it when it is renamed or merged."""

import csv
import io
from collections.abc import Collection, Iterable

from maxent_core.config.given import GivenFile
from maxent_core.labelling.class_names import ClassNames
from maxent_core.priors.keyword_file import Keywords, for_classes, read_keywords

# A keyword file may have any further columns, so this one serves without the label edits too.
_PINNED_HEADER = ["label", "keywords", "class identity"]


def followed(file: GivenFile, names: ClassNames, classes: Collection[str]) -> Keywords:
    """Return the file's keywords by the names that their classes have now."""
    merged: dict[str, dict[str, None]] = {}
    for identity, phrase in _by_identity(file, {*classes, *names.used}):
        merged.setdefault(names.name(identity), {})[phrase] = None
    return {name: tuple(phrases) for name, phrases in merged.items()}


def pinned(keywords: Keywords, names: ClassNames, title: str = "keywords.csv") -> GivenFile:
    """Return a file of keywords that are given by today's names, with each class's identity."""
    rows = [(name, word, names.identity(name)) for name, own in keywords.items() for word in own]
    return GivenFile.of_rows(title, [_PINNED_HEADER, *rows])


def _by_identity(file: GivenFile, known: Collection[str]) -> Iterable[tuple[str, str]]:
    """In a file that is not pinned, a label is a class's first name, and so its identity."""
    keywords = read_keywords(file)  # which refuses a faulty file
    lines = io.StringIO(file.read().decode(errors="replace"), newline="")
    if lines.readline().replace('"', "").strip().split(",") == _PINNED_HEADER:
        return [(row[2], row[1]) for row in csv.reader(lines) if len(row) == len(_PINNED_HEADER)]
    return [(label, word) for label, own in for_classes(keywords, known).items() for word in own]
