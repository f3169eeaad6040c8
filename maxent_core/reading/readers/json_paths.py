"""Which list in a JSON document holds the rows. A path such as intents[].examples names one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from maxent_core.base import limits
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import EXAMPLE_LISTS, LABEL_NAMES, TEXT_NAMES

Record = dict[str, Any]
# An object with more keys is a collection, whose keys are no part of a path.
_MOST_KEYS = 100
_SAMPLE = 2000


@dataclass(eq=False)
class Lists:
    """All the lists at one path, as one. Each item has the records that enclose it."""

    path: str
    items: list[tuple[Any, tuple[Record, ...]]] = field(default_factory=list)
    # Also of those that were not kept.
    count: int = 0

    @property
    def key(self) -> str:
        return name_key(self.path.rpartition(".")[2])

    @property
    def has_records(self) -> bool:
        return isinstance(self.items[0][0], dict | list)

    def rows(self) -> tuple[list[Any], set[str]]:
        """The items with the fields of the records around them, and those that add nothing."""
        rows: list[Any] = []
        inherited: set[str] = set()
        for item, parents in self.items:
            if not parents or isinstance(item, list):
                rows.append(item)
                continue
            own = item if isinstance(item, dict) else {"text": item}
            around = {
                f"parent.{key}" if key in own else key: value
                for parent in parents
                for key, value in parent.items()
                if not isinstance(value, list)
            }
            # What describes a class would give its label away.
            inherited |= around.keys() if _has_text(own) else set()
            rows.append(own | around)
        return rows, inherited

    def are_examples(self) -> bool:
        """Whether they have a label that recurs, or stand in a class's list of examples."""
        sample = self.items[:: len(self.items) // _SAMPLE + 1]
        first, around = sample[0]
        if any(map(_has_text, around)):
            return False  # parts of an example, such as its entities
        if around:
            is_text = _has_text(first) if isinstance(first, dict) else _has_letters(first)
            if self.key in EXAMPLE_LISTS and (is_text or isinstance(first, dict)):
                return True
            if not is_text:
                return False  # parts of a row, such as the items of an order
        labels = [
            str(value)
            for item, parents in sample
            for record in (item, *parents)
            if isinstance(record, dict)
            for key, value in record.items()
            if name_key(key) in LABEL_NAMES
        ]
        return len(set(labels)) < len(labels)


def _has_text(record: Record) -> bool:
    return any(
        isinstance(value, str) and name_key(key) in TEXT_NAMES and name_key(key) != "description"
        for key, value in record.items()
    )


def _has_letters(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def path_key(path: str) -> str:
    """The same for a[].b, a.b and $.a[*].b[*]."""
    return re.sub(r"\[\*?\]|^\$", "", path.strip()).strip(".")


def levels(document: Any, subject: str, most: int) -> Iterator[list[Lists]]:
    """The document's lists, up to `most` items of each: the outermost, then those within them."""
    found: dict[str, Lists] = {}

    def collect(value: Any, path: str, parents: tuple[Record, ...]) -> None:
        limits.NESTING.check(path.count("."), subject)
        if isinstance(value, list) and value:
            name = path.removeprefix("[]").removeprefix(".")
            lists = found.setdefault(name, Lists(name))
            lists.items += [(item, parents) for item in value[: most - len(lists.items)]]
            lists.count += len(value)
        elif isinstance(value, dict) and len(value) <= _MOST_KEYS:
            for key, member in value.items():
                if isinstance(member, list | dict):
                    collect(member, f"{path}.{key}", parents)

    collect(document, "", ())
    while level := list(found.values()):
        yield level
        found.clear()
        for lists in level:
            for item, parents in lists.items:
                if isinstance(item, dict):
                    collect(item, f"{lists.path}[]", (*parents, item))


def examples_among(level: list[Lists]) -> Lists | None:
    likely = [lists for lists in level if lists.are_examples()]
    return max(likely, key=lambda x: (x.key in EXAMPLE_LISTS, x.count), default=None)
