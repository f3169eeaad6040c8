"""Labelled rows, typed and split: what training starts from."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.cells.spelling import text_key
from maxent_core.reading.options import DataOptions, Origin
from maxent_core.stats.sampling import Sampling

SPLITS = ("train", "dev", "test")
FEATURE_ROLES = ("text", "number", "category", "sparse")
_BY_ROW = ("labels", "split", "groups", "weights", "counts", "seen", "label_sets", "places")

# Number columns hold floats, blank as NaN; all others hold strings, blank as "".
# A sparse matrix is a ready-made feature matrix.
Inputs: TypeAlias = pd.DataFrame | sparse.csr_array


def take(inputs: Inputs, rows: Ints) -> Inputs:
    return inputs.iloc[rows] if isinstance(inputs, pd.DataFrame) else inputs[rows]


def joined_text(inputs: pd.DataFrame, columns: list[str]) -> list[str]:
    """Several text columns are read as one text."""
    return [" ".join(cells) for cells in zip(*(inputs[c].tolist() for c in columns), strict=True)]


def text_keys(inputs: pd.DataFrame, columns: list[str]) -> Objects:
    """Return a key for each row, which is equal for rows that have the same text."""
    return np.array([*map(text_key, joined_text(inputs, columns))], object)


@dataclass(frozen=True)
class Edited:
    """The label edits that a data set has, beyond what its files say."""

    # Under which the store keeps them.
    book: str
    # How many rows they label, relabel or drop.
    rows: int


def roles_table(roles: dict[str, str]) -> pd.DataFrame:
    named = [
        (role, listing(name for name in roles if roles[name] == role))
        for role in dict.fromkeys(roles.values())
    ]
    return pd.DataFrame(named, columns=["role", "columns"])


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayed):
    """Labelled rows, typed and split. `load_dataset` makes one.

    Attributes
    ----------
    name : str
        The name of the file or the set.
    inputs : DataFrame
        The columns that a model reads. The index holds the rows' numbers: as a spreadsheet shows
        them for a file, and from 0 for a DataFrame.
    labels : ndarray of str
        Each row's label.
    split : ndarray of str
        Each row's split: "train", "dev" or "test".
    roles : dict
        Each column's role, such as "text", "number", "category", "label" or "ignored".
    notices : tuple of str
        What was guessed, mended or left out in reading.

    Methods
    -------
    rows
    subset
    columns
    sizes
    class_counts

    Examples
    --------
    >>> from maxent_core import load_dataset
    >>> data = load_dataset("tickets")
    >>> len(data.subset(data.rows("test"))) == data.sizes()["test"]
    True
    >>> data.columns("text"), sorted(data.class_counts().index)
    (['text'], ['routine', 'urgent'])
    """

    name: str
    inputs: Inputs
    labels: Objects
    split: Objects
    roles: dict[str, str] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    # Rows with the same number stay on one side of any split made later.
    groups: Ints | None = None
    # Relative weights, whose scale means nothing; and how many rows each row stands for.
    weights: Floats | None = None
    counts: Floats | None = None
    # Whether the figures must allow for the groups. A few copies of texts would only blur them.
    is_grouped: bool = False
    # The rows that an earlier model may have been trained on, once that is worked out. Not stored.
    seen: Mask | None = None
    origin: Origin | None = None
    # The options of rows that have no origin, such as a DataFrame's. Not stored.
    own_options: DataOptions = field(default_factory=DataOptions)
    # How each number column was read. It is no part of the fingerprint, which is of the values.
    readings: dict[str, Reading] = field(default_factory=dict)
    # If some rows have several labels: a tuple of them for each row. `labels` has the first.
    label_sets: Objects | None = None
    # The cells of the ignored columns, by which results can be grouped. They are not stored.
    ignored: pd.DataFrame | None = None
    # The rows of the off-topic label, each in a split of its own.
    labelled_off_topic: "Dataset | None" = None
    # Inputs on which a model should abstain, to judge it by: the held-out ones among those rows,
    # and any that were given apart, which are not stored.
    off_topic: pd.DataFrame | None = None
    # Only within a fit, where off-topic rows are among the others: their label.
    off_topic_class: str | None = None
    # The texts of the rows that have no label, and are neither dev nor test rows.
    unlabelled: tuple[str, ...] = ()
    # Each row's place among the selected rows of all its files, labelled or not. Not stored.
    places: Ints | None = None
    edited: Edited | None = None
    # How many rows were picked for labelling because they are hard. Not stored.
    chosen: int = 0

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self, split: str) -> Ints:
        """Find the rows of a split.

        Parameters
        ----------
        split : {"train", "dev", "test"}
            The split.

        Returns
        -------
        ndarray of int
            Their positions, for `subset` or `inputs.iloc`.
        """
        return np.flatnonzero(self.split == split)

    @property
    def row_weights(self) -> Floats:
        """How many rows each row counts as in training.

        Relative weights are scaled to sum to the effective number of rows, (Σw)²/Σw².
        """
        counts = np.ones(len(self)) if self.counts is None else self.counts
        if self.weights is None or not self.weights.any():
            return counts
        weights = self.weights / self.weights.max()
        return counts * weights * (counts @ weights / (counts @ np.square(weights)))

    @property
    def sampling(self) -> Sampling:
        """How the rows count in a figure."""
        return Sampling(self.row_weights, self.groups if self.is_grouped else None)

    @property
    def is_unseen(self) -> Mask:
        """The rows that may judge a model."""
        return np.ones(len(self), bool) if self.seen is None else ~self.seen

    def part(self, split: str) -> "Dataset":
        """The rows of one split."""
        return self.subset(self.rows(split))

    def columns(self, role: str) -> list[str]:
        """Find the columns that have a role.

        Parameters
        ----------
        role : str
            Such as "text", "number" or "category".

        Returns
        -------
        list of str
            Their names.
        """
        return [name for name, its_role in self.roles.items() if its_role == role]

    def sizes(self) -> dict[str, int]:
        """Count the rows of each split.

        Returns
        -------
        dict
            The counts of "train", "dev" and "test".
        """
        return {split: len(self.rows(split)) for split in SPLITS}

    def class_counts(self) -> pd.DataFrame:
        """Count the rows of each class.

        Returns
        -------
        DataFrame
            A row for each class, the largest first, and a column for each split.
        """
        rows = self.a_row_per_label(SPLITS)
        codes, classes = pd.factorize(rows.labels, sort=True)
        counts = pd.DataFrame(
            {split: np.bincount(codes[rows.rows(split)], None, len(classes)) for split in SPLITS},
            classes,
        )
        return counts.iloc[np.argsort(-counts.sum(axis=1).to_numpy(), kind="stable")]

    def frame(self, rows: Ints | slice, **more: Any) -> pd.DataFrame:
        """Rows to show: `more` columns and the label first, then the inputs and the split."""
        inputs = self.inputs.iloc[rows].copy()
        for name, reading in self.readings.items():
            if reading.is_timed:
                inputs[name] = inputs[name].map(reading.show)
        ours = {**more, "label": self.labels[rows], "split": self.split[rows]}
        theirs = inputs.rename(columns=lambda name: f"{name} (input)" if name in ours else name)
        return theirs.assign(**ours)[[*more, "label", *theirs.columns, "split"]]

    def subset(self, rows: Ints) -> "Dataset":
        """Take some of the rows.

        Parameters
        ----------
        rows : ndarray of int
            Their positions.

        Returns
        -------
        Dataset
            Those rows, each in the split that it had.
        """
        by_row: dict[str, Any] = {
            name: own[rows] for name in _BY_ROW if (own := getattr(self, name)) is not None
        }
        return replace(
            self,
            inputs=take(self.inputs, rows),
            ignored=None if self.ignored is None else self.ignored.iloc[rows],
            **by_row,
        )

    def followed_by(self, other: "Dataset") -> "Dataset":
        """With further rows of the same columns and groups, which have one label each."""
        parts = self, other

        def stacked(name: str, missing: Callable[["Dataset"], Any]) -> Any:
            found = [getattr(part, name) for part in parts]
            if all(own is None for own in found):
                return None
            pairs = zip(parts, found, strict=True)
            return np.concatenate([missing(part) if own is None else own for part, own in pairs])

        return replace(
            self,
            inputs=pd.concat([self.inputs, other.inputs]),
            labels=np.append(self.labels, other.labels),
            split=np.append(self.split, other.split),
            groups=stacked("groups", lambda part: -1 - np.arange(len(part))),
            weights=stacked("weights", lambda part: np.ones(len(part))),
            counts=stacked("counts", lambda part: np.ones(len(part))),
            seen=stacked("seen", lambda part: np.zeros(len(part), bool)),
            label_sets=stacked("label_sets", lambda part: np.fromiter(zip(part.labels), object)),
            ignored=None,
            places=None,
        )

    def a_row_per_label(self, splits: Collection[str] = ("train",)) -> "Dataset":
        """In these splits, a row is there once for each of its labels. The copies form a group."""
        if self.label_sets is None:
            return self
        pairs = zip(self.label_sets, self.split, strict=True)
        labels = [own if split in splits else own[:1] for own, split in pairs]
        rows = np.repeat(np.arange(len(self)), list(map(len, labels)))
        copied = self.subset(rows)
        groups = rows if copied.groups is None else copied.groups
        return replace(copied, labels=np.array([*chain(*labels)], object), groups=groups)

    def labels_in(self, rows: Mask | slice = slice(None)) -> set[str]:
        """Return the labels of some rows, counting each of a row's several."""
        several = () if self.label_sets is None else chain(*self.label_sets[rows])
        return {*self.labels[rows], *several} - {""}

    def relabelled(self, names: Mapping[str, str]) -> "Dataset":
        """Return the data set with these labels renamed."""
        if not names:
            return self
        labels = np.array([names.get(label, label) for label in self.labels], object)
        if self.label_sets is None:
            return replace(self, labels=labels)
        sets = (tuple(dict.fromkeys(names.get(one, one) for one in own)) for own in self.label_sets)
        return replace(self, labels=labels, label_sets=np.fromiter(sets, object))

    @property
    def options(self) -> DataOptions:
        """How its rows were read."""
        return self.origin.options if self.origin else self.own_options

    @property
    def lacks_labels(self) -> bool:
        """Whether its training rows alone make no classifier."""
        return len(set(self.labels[self.split == "train"])) < 2

    def tally(self, column: str) -> tuple[Floats, Floats]:
        """A number column's distinct values in order, any blank last, and their rows' weights."""
        if column not in self._tallies:
            values, places = np.unique(self.inputs[column].to_numpy(), return_inverse=True)
            self._tallies[column] = values, np.bincount(places, self.row_weights).astype(float)
        return self._tallies[column]

    @cached_property
    def _tallies(self) -> dict[str, tuple[Floats, Floats]]:
        return {}

    @cached_property
    def pool_digest(self) -> str:
        """Of the unlabelled rows. The fingerprint leaves them out, unless they are all there is."""
        return hashlib.sha256(json.dumps(self.unlabelled).encode()).hexdigest()[:20]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal rows, roles and splits, whatever file they came from."""
        digest = hashlib.sha256()
        parts: list[Any] = [self.labels, self.split, self.groups, self.counts]
        if isinstance(self.inputs, pd.DataFrame):
            parts += [[(name, self.roles[name]) for name in self.inputs]]
            parts += [self.inputs[name].to_numpy() for name in self.inputs]
        else:
            parts += [self.inputs.shape, self.inputs.data, self.inputs.indices, self.inputs.indptr]
        if self.label_sets is not None:
            parts.append(self.label_sets)
        if self.weights is not None:
            parts.append(self.weights)
        if self.lacks_labels:
            parts.append(self.unlabelled)
        if off_topic := self.labelled_off_topic:
            parts.append([off_topic.fingerprint, self.off_topic_class])
        for part in parts:
            if isinstance(part, np.ndarray) and part.dtype.kind in "if":
                digest.update(part.astype("<f8").tobytes())
            else:
                digest.update(json.dumps(part if part is None else list(part)).encode())
        return digest.hexdigest()[:20]

    def _outline(self) -> str:
        sizes = ", ".join(f"{size:,} {split}" for split, size in self.sizes().items() if size)
        rows = f"{counted(len(self), 'row')} ({sizes})" if sizes else "no labelled rows"
        return f"{quoted(self.name)}, {rows}, {counted(len(set(self.labels)), 'class', 'classes')}"

    def _details(self) -> Iterator[Part]:
        yield roles_table(self.roles)
        if len(self):
            counts = self.class_counts()
            yield counts.loc[:, counts.any()].rename_axis("class").reset_index()
        yield from self.notices
