"""Pinned rows, each with the answer that a model must give: their file, read and written."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.arrays import Ints, Mask, Objects
from maxent_core.base.errors import Cure, InputError, listing, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.config.given import GivenFile, pin_file
from maxent_core.data.columns import aligned, feature_cells, typed
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.data.label_matching import match_labels
from maxent_core.data.labels import clean_labels
from maxent_core.data.loading import load_table
from maxent_core.data.readings import Readings, for_prediction
from maxent_core.model.row_hashes import hashes_of
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import LABEL_NAMES, TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table, explained_by

CURE = Cure("pinned")
_LONGEST_TITLE = 80


@dataclass(frozen=True, eq=False)
class Pins:
    # Of their file.
    name: str
    roles: dict[str, str]
    readings: Readings
    inputs: pd.DataFrame
    labels: Objects

    @classmethod
    def read(
        cls, file: GivenFile, roles: dict[str, str], readings: Readings, label: str | None = None
    ) -> "Pins":
        """Read the columns of `roles`. `label` is what the data calls its label column."""
        return cls._of(_table(file), roles, readings, label)

    @classmethod
    def among(cls, file: GivenFile, dataset: Dataset) -> "Pins":
        """Read those of the data's columns that the file has, since a model may use only some."""
        table, label = _table(file), next(iter(dataset.columns("label")), None)
        roles = {name: role for name, role in dataset.roles.items() if role in FEATURE_ROLES}
        found = {name: role for name, role in roles.items() if table.find(name)}
        if len(table.columns) > len(found) + 1:  # a text may be there by another name
            found |= dict.fromkeys(dataset.columns("text"), "text")
        return cls._of(table, found or roles, dataset.readings, label)

    @classmethod
    def _of(
        cls, table: Table, roles: dict[str, str], readings: Readings, label: str | None
    ) -> "Pins":
        if not roles:
            raise InputError("Rows of a sparse matrix can't be pinned. Give named columns.", CURE)
        options = DataOptions(merge_labels=False, multi_label="whole")
        label = _label_column(table, roles, label)
        with explained_by(table.doubts):
            found = aligned(table, _input_columns(table, roles, label), "to pin rows by", CURE)
            cells = feature_cells(found.set_axis(list(roles), axis=1), roles, table)
            numbers = cells[[name for name in roles if roles[name] == "number"]]
            inputs = typed(cells, for_prediction(readings, numbers, options, table.decimal), table)
        pins = cls(table.name, roles, readings, inputs, table.cells[label].to_numpy(object))
        if len(blank := np.flatnonzero(table.cells[label].str.strip() == "")):
            raise InputError(
                f"In {quoted(table.name)}, no answer is given for {pins.titles(blank)}. Give each "
                "pinned row a label.",
                CURE,
            )
        return replace(pins, labels=clean_labels(table.cells[label], options, [])[0])

    def __len__(self) -> int:
        return len(self.labels)

    def subset(self, rows: Ints | Mask) -> "Pins":
        return replace(self, inputs=self.inputs.iloc[rows], labels=self.labels[rows])

    def matches(self, inputs: pd.DataFrame, roles: dict[str, str] | None = None) -> Mask:
        """Mark the rows that are pinned, in any case or spacing. `roles` may rename the columns."""
        own = hashes_of(self.inputs, self.roles)
        return np.isin(hashes_of(inputs, roles or self.roles), own)

    def for_classes(self, classes: Collection[str], notices: list[Notice]) -> "Pins":
        """Return each pin once, its label spelt as a class. Refuse those that can't be answered."""
        spelt = match_labels(set(self.labels), classes, quoted(self.name), notices)
        pins = replace(self, labels=np.array([spelt.get(own, own) for own in self.labels], object))
        if len(unknown := np.flatnonzero(~np.isin(pins.labels, list(classes)))):
            raise InputError(
                f"The model has no class for {pins.titles(unknown, True)}. Its labels are "
                f"{quoted_listing(sorted(classes), 20)}. Pin one of those, or add training rows.",
                CURE,
            )
        rows = pd.DataFrame({"row": hashes_of(self.inputs, self.roles, False), "is": pins.labels})
        pins, rows = pins.subset(~rows.duplicated().to_numpy()), rows.drop_duplicates()
        if len(twins := np.flatnonzero(rows["row"].duplicated(keep=False))):
            raise InputError(
                f"These pins contradict each other: {pins.titles(twins, True)}. Keep one answer "
                "for each row.",
                CURE,
            )
        return pins

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Each pin's cells as JSON values, which read back the same under any decimal mark."""
        cells = self.inputs.astype(object).where(self.inputs.notna(), "")
        for name in self.roles:
            if (reading := self.readings.get(name)) and reading.is_timed:
                cells[name] = self.inputs[name].map(reading.show)
        return cells.to_dict("records")

    def titles(self, rows: Ints, with_labels: bool = False) -> str:
        """Name some pins in a sentence: by their texts, or else by their cells."""
        named = []
        for row, label in zip(self.subset(rows).rows, self.labels[rows], strict=True):
            texts = [row[name] for name, role in self.roles.items() if role == "text"]
            cells = (f"{n} {v:g}" if isinstance(v, float) else f"{n} {v}" for n, v in row.items())
            title = quoted(" ".join(texts) if texts else ", ".join(cells), _LONGEST_TITLE)
            named.append(f"{title} as {quoted(label)}" if with_labels else title)
        return listing(named, 10)

    def as_file(self) -> GivenFile:
        """Return a file of just their columns and labels."""
        return pin_file(zip(self.rows, self.labels, strict=True), self.name)


def _table(file: GivenFile) -> Table:
    table = load_table(Source(file.title, file.read()), DataOptions(), "test")
    table = replace(table, cells=table.cells[(table.cells != "").any(axis=1)])
    limits.PINS.check(len(table.cells), f"The file {quoted(file.title)}")
    return table


def _label_column(table: Table, roles: dict[str, str], label: str | None) -> str:
    """As the data names it, or as labels usually are, or else the only other column."""
    used = set(map(table.find, roles))
    free = [column for column in table.columns if column not in used]
    if (own := table.find(label or "")) in free:
        return str(own)
    named = [c for c in free if c == table.usual_label or name_key(c) in LABEL_NAMES]
    if not table.has_header and table.usual_label is None:
        named = free[-1:]
    if len(found := named or free) != 1:
        raise InputError(
            f"Which column of {quoted(table.name)} has the answers to pin? Call it "
            f"{quoted(label or 'label')}.",
            CURE,
        )
    return found[0]


def _input_columns(table: Table, roles: dict[str, str], label: str) -> list[str]:
    """A lone text column may have another name, as it may for an update."""
    texts = [name for name in roles if roles[name] == "text"]
    used = {label, *map(table.find, roles)}
    free = [column for column in table.columns if column not in used]
    free = [column for column in free if name_key(column) in TEXT_NAMES] or free
    is_renamed = len(texts) == len(free) == 1 and not table.find(texts[0])
    return [free[0] if is_renamed and name in texts else name for name in roles]
