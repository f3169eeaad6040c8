"""Data on its way in: files that were given, and what the user has said about them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count
from typing import Any, TypeVar

import pandas as pd

from maxent_core.base.errors import InputError
from maxent_core.data.building import build_dataset
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import named_table
from maxent_core.data.roles import assign_roles
from maxent_core.data.samples import SAMPLES
from maxent_core.data.selection import selected_rows
from maxent_core.labelling import Pool
from maxent_core.reading.options import READING, DataOptions
from maxent_core.reading.readers import preview_rows, read_held_out, read_table
from maxent_core.reading.table import Table
from maxent_core.store.bookmarks import Upload
from pages.ui.runtime.jobs import as_fault

T = TypeVar("T")
_OPTION_OF_ROLE = {"text": "text", "number": "number", "category": "category", "ignored": "ignore"}
# Samples are the same for every visitor, and each new one begins with a sample.
_sample_table = cache(named_table)


@cache
def _plain_sample(name: str) -> Dataset:
    return build_dataset(_sample_table(name), DataOptions())


def _tried(read: Callable[[], T]) -> T | InputError:
    """However a file fails, the page must still be drawn, or the file could not be discarded."""
    try:
        return read()
    except Exception as error:
        return as_fault(error)


@dataclass(frozen=True, eq=False)
class Draft:
    # An upload, or the name of a sample or public set.
    file: Upload | str
    options: DataOptions = field(default_factory=DataOptions)
    # Separate "dev" and "test" files, and further training files as "train 2" and so on.
    held_out: dict[str, Upload] = field(default_factory=dict)
    # Shared with the drafts that follow from this one, so that a new role reads nothing again.
    _read: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.file if isinstance(self.file, str) else self.file.name

    @property
    def parts(self) -> list[str]:
        """Of `held_out`, in an order that no bookmark changes."""
        return sorted(self.held_out, key=lambda part: (len(part), part))

    def _once(self, what: str, key: object, read: Callable[[], T]) -> T:
        if (found := self._read.get(what)) is None or found[0] != key:
            found = self._read[what] = key, _tried(read)
        if isinstance(found[1], InputError):
            raise found[1].with_traceback(None)
        return found[1]

    def table(self, part: str = "train") -> Table:
        file, options = self.file if part == "train" else self.held_out[part], self.options
        if isinstance(file, str):
            named = _sample_table if file in SAMPLES else named_table
            return self._once(part, file, lambda: named(file))
        read = read_table if part == "train" else read_held_out
        return self._once(part, (file, self._reading), lambda: read(file, options))

    @property
    def _reading(self) -> tuple[Any, ...]:
        return tuple(getattr(self.options, name) for name in READING)

    def raw_rows(self) -> pd.DataFrame | None:
        """The first rows as they stand in the file, if it is of a kind that has any."""
        if isinstance(file := self.file, str):
            return None
        with suppress(InputError):
            rows = self._once("raw", self._reading, lambda: preview_rows(file, self.options))
            return rows if len(rows) else None
        return None

    @cached_property
    def sheets(self) -> tuple[str, ...]:
        """Also when the chosen sheet can't be read, so that another can be chosen."""
        unchosen = Draft(self.file, replace(self.options, sheet=None))
        for draft in (self, unchosen) if self.options.sheet else (self,):
            with suppress(InputError):
                return draft.table().sheets
        return ()

    @cached_property
    def roles(self) -> dict[str, str]:
        """Each column's role. None is the label while it is not known which one is."""
        if isinstance(self.outcome, Dataset):
            return self.outcome.roles

        def assigned(options: DataOptions) -> dict[str, str]:
            table = self.table()
            if added := options.new_label:
                table = replace(table, cells=table.cells.assign(**{added: ""}))
                options = replace(options, label=added)
            roles = assign_roles(selected_rows(table, options), options).by_column
            return {column: role for column, role in roles.items() if column != added}

        roles = _tried(lambda: assigned(self.options))
        if isinstance(roles, InputError):
            roles = _tried(lambda: assigned(self.with_empty_labels().options))
        return {} if isinstance(roles, InputError) else roles

    @property
    def lacks_label_column(self) -> bool:
        """Whether the file reads well, and all that is missing is which column is the label."""
        is_asked = isinstance(self.outcome, InputError) and not self.options.new_label
        return is_asked and bool(self.roles) and "label" not in self.roles.values()

    @cached_property
    def outcome(self) -> Dataset | InputError:
        """The data set, or why there is none."""

        def build() -> Dataset:
            if self.file in SAMPLES and self.options == DataOptions() and not self.held_out:
                return _plain_sample(self.name)
            held_out = {part: self.table(part) for part in self.parts}
            return build_dataset(self.table(), self.options, held_out)

        return _tried(build)

    @cached_property
    def pool(self) -> Pool:
        """All its rows, with and without labels."""
        return Pool(self.table(), self.options, {part: self.table(part) for part in self.parts})

    def with_options(self, **changes: Any) -> "Draft":
        return replace(self, options=replace(self.options, **changes))

    def with_empty_labels(self) -> "Draft":
        names = (f"label {number}" if number > 1 else "label" for number in count(1))
        name = next(name for name in names if not self.table().find(name))
        return self.with_options(label=None, new_label=name, labels_optional=True)

    def with_role(self, column: str, role: str) -> "Draft":
        lists = {
            option: [other for other in getattr(self.options, option) if other != column]
            for option in _OPTION_OF_ROLE.values()
        }
        if role in _OPTION_OF_ROLE:
            lists[_OPTION_OF_ROLE[role]].append(column)
        label = None if self.options.label == column else self.options.label
        if role == "label":
            return self.with_options(**lists, label=column, new_label=None)
        return self.with_options(**lists, label=label)

    def with_training_file(self, file: Upload) -> "Draft":
        numbers = (int(part.split()[1]) for part in self.held_out if part.startswith("train"))
        return self.with_held_out(f"train {max(numbers, default=1) + 1}", file)

    def with_held_out(self, part: str, file: Upload | None) -> "Draft":
        others = {other: its_file for other, its_file in self.held_out.items() if other != part}
        return replace(self, held_out=others | ({part: file} if file else {}))
