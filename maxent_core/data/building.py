"""Put tables, roles and splits together into a `Dataset`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import Cure, InputError, counted, quoted
from maxent_core.data.columns import aligned, feature_cells, typed
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.data.health import check_health, text_keys
from maxent_core.data.labels import clean_labels, one_spelling_a_number
from maxent_core.data.options import DataOptions, Origin
from maxent_core.data.readings import (
    Readings,
    describe_readings,
    doubtful_marks,
    for_held_out,
    settle_readings,
)
from maxent_core.data.roles import Roles, assign_roles, split_words
from maxent_core.data.selection import selected_rows
from maxent_core.data.splits import make_split, with_shots
from maxent_core.data.table import Table, explained_by

# A file, and its cells under the training file's column names.
_File = tuple[Table, pd.DataFrame]


def build_dataset(
    table: Table, options: DataOptions, held_out: Mapping[str, Table] | None = None
) -> Dataset:
    """`held_out` maps "dev" and "test" to the tables of separate files."""
    held_out = held_out or {}
    with explained_by([doubt for file in (table, *held_out.values()) for doubt in file.doubts]):
        others = {part: selected_rows(t, options, is_held_out=True) for part, t in held_out.items()}
        return _build(selected_rows(table, options), options, others)


def _build(table: Table, options: DataOptions, held_out: Mapping[str, Table]) -> Dataset:
    roles = assign_roles(table, options)
    notices = [*table.notices, *(n for t in held_out.values() for n in t.notices), *roles.notices]
    label = roles.column("label")
    if not set(roles.by_column.values()) & set(FEATURE_ROLES):
        raise InputError(
            f"{quoted(table.name)} has no column to learn from: beside the label, {quoted(label)}, "
            "any that it has are empty, constant or ignored. Add one, or give one a role.",
            Cure("text"),
            Cure("number"),
        )
    files, split = _files(table, held_out, roles, notices)
    inputs, readings = _inputs(files, roles, options, notices)
    cleaned = clean_labels(pd.concat([cells[label] for _, cells in files]), options, notices)
    cleaned = one_spelling_a_number(cleaned) if table.labels_are_numbers else cleaned
    labels = cleaned.to_numpy(dtype=object)
    dataset = Dataset(table.name, inputs, labels, split, roles.by_column, readings=readings)
    dataset = replace(dataset, groups=_groups(dataset, table, options), weights=_weights(files))
    is_used = (labels != "") & (split != "")
    is_used &= True if dataset.weights is None else dataset.weights > 0
    dataset = dataset.subset(np.flatnonzero(is_used))
    limits.CLASSES.check(len(set(dataset.labels)), f"The label column {quoted(label)}")

    if not held_out and roles.column("split") is None and len(dataset):
        dataset = replace(dataset, split=make_split(dataset.labels, dataset.groups, options.seed))
    require_two_classes(dataset)
    notices += [finding.message for finding in check_health(dataset)]
    if options.shots:
        dataset = with_shots(dataset, options.shots, options.seed)
    names = {part: other.name for part, other in held_out.items()}
    return replace(dataset, notices=tuple(notices), origin=Origin(table.name, options, **names))


def require_two_classes(dataset: Dataset) -> None:
    classes = set(dataset.labels[dataset.rows("train")])
    if not classes:
        raise InputError(
            f"{quoted(dataset.name)} has no labelled training rows. "
            "Check the label column, and the split column if there is one."
        )
    if len(classes) == 1:
        where = "".join(f", in column {quoted(name)}" for name in dataset.columns("label"))
        raise InputError(
            f"The training rows have only one class, {quoted(classes.pop())}{where}. A classifier "
            "needs at least two: add rows of another class, or choose another label column.",
            Cure("label"),
        )


def _files(
    table: Table, held_out: Mapping[str, Table], roles: Roles, notices: list[str]
) -> tuple[list[_File], np.ndarray]:
    """The training file and any others, and the split of their rows: "" for those replaced."""
    used = [c for c, role in roles.by_column.items() if role in (*FEATURE_ROLES, "label")]
    split = _marked_split(table, roles)
    for part, other in held_out.items():
        if replaced := int((split == part).sum()):
            notices.append(
                f"{quoted(other.name)} replaces the {counted(replaced, 'row')} marked {part}."
            )
        split[split == part] = ""
    files = [(table, table.cells)]
    for part, other in held_out.items():
        same_layout = not other.has_header and len(other.columns) == len(table.columns)
        names = table.columns if same_layout else used
        files.append((other, aligned(other, names, "as the training file has")))
        split = np.append(split, np.full(len(other.cells), part, dtype=object))
    return files, split


def _inputs(
    files: list[_File], roles: Roles, options: DataOptions, notices: list[str]
) -> tuple[pd.DataFrame, Readings]:
    """The typed columns of all files, and how those of the training file were read."""
    inputs: list[pd.DataFrame] = []
    for table, all_cells in files:
        # Rows without a label, such as footnotes, need not hold proper numbers.
        labelled = all_cells[roles.column("label")].str.strip() != ""
        cells = feature_cells(all_cells.where(labelled, "", axis=0), roles.by_column, table)
        numbers = cells[[name for name in cells if roles.by_column[name] == "number"]]
        if not inputs:
            readings = own = settle_readings(numbers, options, table.decimal, table.date_orders)
        else:
            own = for_held_out(readings, numbers, options, table.decimal)
        inputs.append(typed(cells, own))
        if len(inputs) == 1:
            notices += describe_readings(numbers, inputs[0], readings)
        notices += doubtful_marks(numbers, own, options)
    return pd.concat(inputs), readings


def _weights(files: list[_File]) -> Floats | None:
    if all(table.weights is None for table, _ in files):
        return None
    return np.concatenate(
        [np.ones(len(c)) if t.weights is None else t.weights.loc[c.index] for t, c in files]
    )


def _marked_split(table: Table, roles: Roles) -> np.ndarray:
    if (column := roles.column("split")) is None:
        return np.full(len(table.cells), "train", dtype=object)
    words = split_words(table.cells[column])
    unknown = words.isna() & (table.cells[roles.column("label")].str.strip() != "")
    if unknown.any():
        row = unknown.idxmax()
        raise InputError(
            f"Column {quoted(column)} has {quoted(table.cells[column][row])} in row {row}. "
            "Write train, dev or test, or ignore the column.",
            Cure("ignore"),
        )
    return words.fillna("").to_numpy(dtype=object, copy=True)


def _groups(dataset: Dataset, table: Table, options: DataOptions) -> Ints | None:
    """The user's groups, or else the copies of each text. A blank joins no group."""
    if options.group is not None:
        column = table.cells[table.require(options.group, "to group by")].str.strip()
        keys = np.full(len(dataset), "", dtype=object)
        keys[: len(column)] = column
    elif dataset.columns("text"):
        keys = text_keys(dataset).to_numpy(dtype=object)
    else:
        return None
    codes = pd.factorize(keys)[0]
    return np.where(keys == "", len(keys) + np.arange(len(keys)), codes)
