"""Data on its way in: files that were given, and what the user has said about them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from maxent_core.base.errors import InputError
from maxent_core.data.building import build_dataset
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import named_table
from maxent_core.data.options import READING, DataOptions
from maxent_core.data.readers import read_table
from maxent_core.data.roles import assign_roles
from maxent_core.data.source import Source
from maxent_core.data.table import Table

_OPTION_OF_ROLE = {"text": "text", "number": "number", "category": "category", "ignored": "ignore"}


@dataclass(frozen=True, eq=False)
class Draft:
    """`files` maps "train", and perhaps "dev" and "test", to an upload or the name of a set."""

    files: dict[str, Source | str]
    options: DataOptions = field(default_factory=DataOptions)
    # Shared with the drafts that follow from this one, so that a new role reads nothing again.
    _read: dict[Any, Table] = field(default_factory=dict)

    def table(self, part: str = "train") -> Table:
        file = self.files[part]
        key = (part, file, *(getattr(self.options, name) for name in READING))
        if key not in self._read:
            for stale in [other for other in self._read if other[0] == part]:
                del self._read[stale]
            self._read[key] = (
                named_table(file) if isinstance(file, str) else read_table(file, self.options)
            )
        return self._read[key]

    @property
    def sheets(self) -> tuple[str, ...]:
        """Also when the chosen sheet can't be read, so that another can be chosen."""
        for draft in (self, self.with_options(sheet=None)):
            with suppress(InputError):
                return draft.table().sheets
        return ()

    @cached_property
    def roles(self) -> dict[str, str]:
        """Empty while it is not known which column is the label."""
        try:
            return assign_roles(self.table(), self.options).by_column
        except InputError:
            return {}

    @cached_property
    def outcome(self) -> Dataset | str:
        """The data set, or why there is none."""
        try:
            held_out = {part: self.table(part) for part in self.files if part != "train"}
            return build_dataset(self.table(), self.options, held_out)
        except InputError as error:
            return str(error)

    def with_options(self, **changes: Any) -> "Draft":
        return replace(self, options=replace(self.options, **changes))

    def with_role(self, column: str, role: str) -> "Draft":
        lists = {
            option: tuple(c for c in getattr(self.options, option) if c != column)
            + (column,) * (its_role == role)
            for its_role, option in _OPTION_OF_ROLE.items()
        }
        label = None if self.options.label == column else self.options.label
        return self.with_options(**lists, label=column if role == "label" else label)

    def with_file(self, part: str, file: Source | None) -> "Draft":
        others = {p: f for p, f in self.files.items() if p != part}
        return replace(self, files=others | ({part: file} if file else {}))
