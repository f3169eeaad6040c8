"""The one rule by which a second source's labels are matched to the classes that are known."""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import replace

from maxent_core.base.errors import Cure, InputError, listing, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset
from maxent_core.reading.cells.spelling import fold_case, value_key, visible

# Signs, and marks beside digits, do tell classes apart: C and C#, 1 and -1.
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])")


def _word(label: str) -> str:
    return fold_case(unicodedata.normalize("NFKC", label).strip())


def _value(label: str) -> Hashable:
    word = _word(label)
    return word if (key := value_key(word)) == "" else key  # as labels, NA and None are two words


def look(label: str) -> Hashable:
    """Return a key that ignores case, a number's spelling, and marks around or between words."""
    bare = visible(_word(label)).strip("\"'").rstrip(".,;:!?\0") or label
    return _BETWEEN_LETTERS.sub("", key) if isinstance(key := _value(bare), str) else key


def _closest(
    labels: Iterable[str], classes: Collection[str], *keys: Callable[[str], Hashable]
) -> dict[str, list[str]]:
    """Return each label's classes under the first of the keys that gives it any."""
    found = {label: [label] if label in classes else [] for label in labels}
    for key in keys:
        by_key: dict[Hashable, list[str]] = {}
        for name in sorted(classes):
            by_key.setdefault(key(name), []).append(name)
        found = {label: own or by_key.get(key(label), []) for label, own in found.items()}
    return found


def spelt_as(labels: Iterable[str], classes: Collection[str]) -> dict[str, str]:
    """Return for each name that a user typed the class that it spells, or else the name."""
    found = _closest(labels, classes, _word, _value)
    return {label: own[0] if len(own) == 1 else label for label, own in found.items()}


def match_labels(
    labels: Iterable[str], classes: Collection[str], source: str, notices: list[Notice]
) -> dict[str, str]:
    """Return the labels of `source` that spell a class in another way, each with that class."""
    found = _closest(filter(None, labels), classes, _word, _value, look)
    for label, own in found.items():
        if len(own) > 1:
            raise InputError(
                f"The label {quoted(label)} in {source} could be the class "
                f"{' or '.join(map(quoted, own))}. Spell it as one of them, or keep it apart.",
                Cure("no_merge_labels"),
            )
    matches = {label: own[0] for label, own in sorted(found.items()) if own and own != [label]}
    if matches:
        pairs = listing(f"{quoted(label)} as {quoted(name)}" for label, name in matches.items())
        notices.append(
            Notice("labels-matched", f"Read labels in {source} as known classes: {pairs}.")
        )
    return matches


def with_classes(dataset: Dataset, classes: Collection[str]) -> Dataset:
    """Return the data set with its labels spelt as a model spells its classes."""
    notices = list(dataset.notices)
    matches = match_labels(dataset.labels_in(), classes, quoted(dataset.name), notices)
    return replace(dataset.relabelled(matches), notices=tuple(notices)) if matches else dataset


def require_common_label(labels: Collection[str], classes: Collection[str], source: str) -> None:
    """Refuse as many labels as there are classes, all unknown: they are likely other names."""
    if len(labels) == len(classes) > 1 and set(labels).isdisjoint(classes):
        raise InputError(
            f"The labels in {source} are {quoted_listing(sorted(labels))}, and the classes are "
            f"{quoted_listing(sorted(classes))}. If they are the same classes, spell them alike. "
            "If they are others, keep them apart.",
            Cure("no_merge_labels"),
        )
