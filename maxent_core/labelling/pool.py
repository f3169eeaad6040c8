"""Every row of the user's files, labelled or not, each with an identity and a split that last."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.base.errors import counted, listing
from maxent_core.base.notices import Notice
from maxent_core.data.building import gather_and_build
from maxent_core.data.dataset import SPLITS, Dataset, joined_text
from maxent_core.data.health import CHECKS
from maxent_core.data.roles import split_words
from maxent_core.data.splits import TEST_SHARE, group_numbers
from maxent_core.labelling.reading import quantities_of, typed_rows, with_training_names
from maxent_core.reading.cells.spelling import text_key
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import Table, cells_in

# With fewer letters and digits of ASCII than this, a row is known by those of any script.
_TELLING_LETTERS = 8
_ROUGH_STEPS = 20


@dataclass(frozen=True, eq=False)
class Row:
    place: int
    key: str
    # As a spreadsheet numbers it.
    number: int
    file: str
    # Its text columns as one. It is empty for a table that has none.
    text: str
    cells: dict[str, str]
    split: str


class Pool:
    """Its arrays have an entry for each selected row of all files. A row's *place* is its index.

    A labelled row has the split that loading gives it. A blank one has the split that its file,
    its time or its group says. Any other is for training, unless it falls into the *reserve*: a
    fifth of them, by a hash of each row alone, which measure the accuracy if no test rows can.
    """

    def __init__(
        self,
        table: Table,
        options: DataOptions,
        others: Mapping[str, Table] | None = None,
        is_measured: bool = True,
    ) -> None:
        """Unless it `is_measured`, the pool holds out only the rows that the user does."""
        self.files = {"train": table, **(others or {})}
        gathered, base = gather_and_build(
            table, replace(options, labels_optional=True), others or {}
        )
        assert base.origin and base.places is not None
        self.options = replace(options, group=gathered.roles.group)
        options = replace(options, group=base.options.group)
        # The data set that the files give by themselves.
        self.base = replace(base, origin=replace(base.origin, options=options))
        # The place of each of its rows. A row that stands for several is there several times.
        self.base_places: Ints = base.places
        self.selected, self.label_column = gathered.tables, base.columns("label")[0]
        self._tables = with_training_names(self.selected, base.roles)
        sizes = [len(own.cells) for own in self._tables.values()]
        self.parts = np.repeat(np.array([*self._tables], object), sizes)
        self.inputs, self.readings, is_faulty = typed_rows(self._tables, base.roles, options)
        self.numbers: Ints = self.inputs.index.to_numpy()
        for column in base.columns("number") if is_faulty[base.places].any() else ():
            self.inputs.iloc[base.places, self.inputs.columns.get_loc(column)] = base.inputs[column]
        self.labels: Objects = np.full(len(self), "", object)
        self.labels[base.places] = base.labels
        self.classes = frozenset(base.labels.tolist())
        self.weights, self.counts = self._weights(base.places), self._counts()
        self.split, self.is_fixed = self._splits(base.places)

        if not is_measured:
            self.split[~self.is_fixed & (self.split != "")] = "train"
            self.base = replace(self.base, split=self.split[base.places])

        is_blank = (cells_in(self._tables.values(), self.label_column) == "") & (self.split != "")
        is_filled = (self.inputs.notna() & (self.inputs != "")).any(axis=1).to_numpy()
        # The rows that wait for a label.
        self.is_open: Mask = is_blank & is_filled & ~is_faulty
        self.is_open &= self.amounts > 0
        self.notices = _unreadable_notices(self.numbers[is_blank & is_faulty])
        self.has_own_test_rows = bool(
            (self.is_fixed & (self.split == "test") & (self.is_open | (self.labels != ""))).any()
        )
        self._draw_reserve(is_measured)
        self._places_by_key: dict[str, int | None] = {}

    def __len__(self) -> int:
        return len(self.parts)

    @cached_property
    def loading_notices(self) -> list[Notice]:
        """Those about the files, without those about the labels, which edits outdate."""
        outdated = {"blank-labels", "unlabelled-texts", *CHECKS}
        return [notice for notice in self.base.notices if notice.code not in outdated]

    # Splits

    def _splits(self, labelled: Ints) -> tuple[Objects, Mask]:
        """Return each row's split, or "" if a file replaces it; and which the user decided."""
        is_held_out = np.isin(self.parts, SPLITS[1:])
        split, is_fixed = np.where(is_held_out, self.parts, "train").astype(object), is_held_out
        if self.options.split_by_time is not None:
            times = quantities_of(self._tables, self.options.split_by_time, self.options)
            for part in SPLITS[1:]:
                own = times[labelled[self.base.split == part]]
                split[times >= np.nanmin(own, initial=np.inf)] = part
            is_fixed = np.ones(len(self), bool)
        elif columns := self.base.columns("split"):
            words = split_words(pd.Series(cells_in(self._tables.values(), columns[0]), dtype="str"))
            is_marked = words.notna().to_numpy() & ~is_held_out
            split[is_marked] = words[is_marked]
            split[is_marked & np.isin(split, [*self._tables.keys() - {"train"}])] = ""
            # A column that marks no test row leaves the reserve free to be drawn.
            is_fixed = is_fixed | (is_marked & (split != "train"))
            is_fixed = is_fixed | (is_marked & (split == "test").any())
        split[labelled] = self.base.split
        # A row whose copies are in several splits is trained on.
        split[labelled[self.base.split == "train"]] = "train"
        return split, is_fixed

    def _draw_reserve(self, is_measured: bool) -> None:
        """Blank rows follow the labelled rows of their group, and a group is drawn as one."""
        is_labelled, groups = self.labels != "", self.groups
        is_free = self.is_open & ~self.is_fixed
        has_side = is_labelled | (self.is_fixed & (self.split != ""))
        sides = pd.Series(self.split[has_side]).groupby(groups[has_side]).last()
        follows = is_free & np.isin(groups, sides.index)
        self.split[follows] = sides[groups[follows]].to_numpy()
        is_free &= ~follows
        # A seeded test set stands for the file only if most of the file is labelled.
        is_mostly_labelled = len(self.base.rows("test")) and is_labelled.sum() >= self.is_open.sum()
        self.measures_on_file = bool(self.has_own_test_rows or is_mostly_labelled)
        is_reserved = self.is_open & self.is_fixed & (self.split == "test")
        if is_measured and not self.measures_on_file:
            keys = np.where(self.group_keys == "", self._names, self.group_keys)
            is_reserved[is_free] = _lots(keys[is_free], b"reserve") < TEST_SHARE
            self.split[is_reserved] = "test"
        # In the order in which they are asked for.
        self.reserve: Ints = self.shuffled[is_reserved[self.shuffled]]

    @cached_property
    def _names(self) -> Objects:
        pairs = zip(self.parts, self.numbers.tolist(), strict=True)
        return np.array([f"{part.replace(' ', '')}:{number}" for part, number in pairs], object)

    @cached_property
    def shuffled(self) -> Ints:
        """All places in a random order, which no label, setting or other row changes."""
        return np.argsort(_lots(self._names, b"order"), kind="stable")

    @cached_property
    def texts(self) -> Objects:
        columns = self.base.columns("text")
        texts = joined_text(self.inputs, columns) if columns else [""] * len(self)
        return np.array(texts, object)

    @cached_property
    def text_keys(self) -> Objects:
        return np.array([*map(text_key, self.texts)], object)

    @cached_property
    def unlabelled_keys(self) -> list[str]:
        """The key of each of the `base.unlabelled`."""
        return [*map(text_key, self.base.unlabelled)]

    @cached_property
    def group_keys(self) -> Objects:
        """The user's groups, or else the copies of each text."""
        if self.options.group is None:
            return self.text_keys
        return cells_in(self._tables.values(), self.options.group)

    @cached_property
    def groups(self) -> Ints:
        return group_numbers(self.group_keys)

    @cached_property
    def copies(self) -> Ints:
        """A number for each row, which is equal for rows that no model can tell apart."""
        if set(self.base.columns("text")) == set(self.inputs):
            return group_numbers(self.text_keys)
        return pd.factorize(pd.util.hash_pandas_object(self.inputs, index=False))[0]

    @cached_property
    def rough_values(self) -> Ints:
        """A code for each cell, which is equal for equal categories and for close numbers."""
        columns = [
            (cells.rank(pct=True) * _ROUGH_STEPS).round() if name in self.readings else cells
            for name, cells in self.inputs.items()
        ]
        return np.column_stack([pd.factorize(cells)[0] for cells in columns])

    # Other columns

    def _weights(self, labelled: Ints) -> Floats | None:
        if self.options.weight is None and self.base.weights is None:
            return None
        weights = np.ones(len(self))
        if self.options.weight is not None:
            read = quantities_of(self.selected, self.options.weight, self.options)
            # Weights are relative, so a row without one counts as much as the usual row.
            usual = read[read > 0].mean() if (read > 0).any() else 1.0
            weights = np.where(read >= 0, read, usual)
        if self.base.weights is not None:
            weights[labelled] = self.base.weights
        return weights

    def _counts(self) -> Floats | None:
        if self.options.frequency is None:
            return None
        read = quantities_of(self.selected, self.options.frequency, self.options)
        return np.where(read >= 0, read.round(), 1.0)

    @cached_property
    def amounts(self) -> Floats:
        """Each row's weight times its count."""
        given = (own for own in (self.weights, self.counts) if own is not None)
        return np.prod([np.ones(len(self)), *given], axis=0)

    @cached_property
    def ignored(self) -> pd.DataFrame | None:
        cells = {
            column: cells_in(self.selected.values(), column)
            for column in self.base.columns("ignored")
        }
        return pd.DataFrame(cells, self.inputs.index, dtype="str") if cells else None

    # Identity

    @cached_property
    def _places_by_name(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._names)}

    @cached_property
    def _grids(self) -> dict[str, tuple[int, Objects]]:
        """For each file, the place of its first row and its cells."""
        return {
            part: (int(np.argmax(self.parts == part)), table.cells.to_numpy(object))
            for part, table in self.selected.items()
        }

    def _cells(self, place: int) -> Objects:
        first, cells = self._grids[self.parts[place]]
        return cells[place - first]

    def key(self, place: int) -> str:
        """Return the row's file and number, and a mark of its content.

        The mark leaves out what a separator, a quotation mark or an encoding changes. Read from
        another sheet, or with other row numbers, a row has another key, and so takes no label.
        """
        content = "".join(self._cells(place))
        letters = re.sub("[^0-9A-Za-z]", "", content)
        if len(letters) < _TELLING_LETTERS:
            letters = re.sub(r"[\W_]", "", content)
        return f"{self._names[place]}:{zlib.crc32(letters.encode()):08x}"

    def place(self, key: str) -> int | None:
        """Return the place of the row with this key, if it is here and has or can take a label."""
        if key not in self._places_by_key:
            self._places_by_key[key] = self._find(key)
        return self._places_by_key[key]

    def _find(self, key: str) -> int | None:
        place = self._places_by_name.get(key.rpartition(":")[0])
        if place is None or self.key(place) != key:
            return None
        return place if self.is_open[place] or self.labels[place] else None

    def row(self, key: str) -> Row:
        if (place := self.place(key)) is None:
            raise KeyError(key)
        return self.row_at(place)

    def row_at(self, place: int, split: str | None = None) -> Row:
        table = self.selected[self.parts[place]]
        cells = dict(zip(table.columns, self._cells(place), strict=True))
        number, split = int(self.numbers[place]), split or self.split[place]
        return Row(place, self.key(place), number, table.name, self.texts[place], cells, split)

    def key_of(self, dataset: Dataset, position: int) -> str | None:
        """Return the key of a row of any data set that these files gave, with whatever labels."""
        row = dataset.inputs.iloc[position]
        shared = [column for column in self.inputs if column in row.index]
        found = [
            place
            for place in np.flatnonzero(self.numbers == row.name).tolist()
            if shared and self.inputs.iloc[place][shared].equals(row[shared])
        ]
        found.sort(key=lambda place: self.split[place] != dataset.split[position])
        keys = (self.key(place) for place in found)
        return next((key for key in keys if self.place(key) is not None), None)


def _lots(names: Iterable[str], purpose: bytes) -> Floats:
    """Return a number in [0, 1) for each name: as if at random, and the same on any machine."""
    digests = (hashlib.blake2b(n.encode(), digest_size=4, person=purpose).digest() for n in names)
    return np.frombuffer(b"".join(digests), "<u4") / 2**32


def _unreadable_notices(rows: Ints) -> tuple[Notice, ...]:
    notice = Notice(
        "unreadable-rows",
        f"Not offered for labelling, since a number or date can't be read: "
        f"{counted(len(rows), 'row')} ({listing(rows)}).",
    )
    return (notice,) if len(rows) else ()
