"""Which list in a JSON document holds the rows. A path such as intents[].examples names one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from maxent_core.base import limits
from maxent_core.data.cells.spelling import name_key
from maxent_core.data.names import EXAMPLE_LISTS, LABEL_NAMES, TEXT_NAMES

Record = dict[str, Any]
# An object with more keys is a collection, whose keys are no part of a path.
_MOST_KEYS = 100
_SAMPLE = 2000


@dataclass(eq=False)
class Lists:
    """All the lists at one path, as one. Each item has the records that enclose it."""

    path: str
    items: list[tuple[Any, tuple[Record, ...]]] = field(default_factory=list)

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
        if any(_has_text(parent) for parent in sample[0][1]):
            return False  # parts of an example, such as its entities
        if self.key in EXAMPLE_LISTS and sample[0][1]:
            return True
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


def path_key(path: str) -> str:
    """The same for a[].b, a.b and $.a[*].b[*]."""
    return re.sub(r"\[\*?\]|^\$", "", path.strip()).strip(".")


def levels(document: Any, subject: str) -> Iterator[list[Lists]]:
    """The document's lists: the outermost first, then those within their items, and so on."""
    found: dict[str, Lists] = {}
    _collect(document, "", (), found, subject, 1)
    while found:
        yield list(found.values())
        outer, found = found, {}
        for lists in outer.values():
            depth = lists.path.count(".") + 2
            for item, parents in lists.items:
                if isinstance(item, dict):
                    _collect(item, f"{lists.path}[]", (*parents, item), found, subject, depth)


def _collect(
    value: Any,
    path: str,
    parents: tuple[Record, ...],
    found: dict[str, Lists],
    subject: str,
    depth: int,
) -> None:
    limits.NESTING.check(depth, subject)
    if isinstance(value, list) and value:
        name = path.removeprefix("[]").removeprefix(".")
        found.setdefault(name, Lists(name)).items.extend((item, parents) for item in value)
    elif isinstance(value, dict) and len(value) <= _MOST_KEYS:
        for key, member in value.items():
            if isinstance(member, list | dict):
                _collect(member, f"{path}.{key}", parents, found, subject, depth + 1)


def examples_among(level: list[Lists]) -> Lists | None:
    likely = [lists for lists in level if lists.are_examples()]
    return max(likely, key=lambda x: (x.key in EXAMPLE_LISTS, len(x.items)), default=None)
