"""Put tables, roles and splits together into a `Dataset`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.arrays import Ints
from maxent_core.base.errors import InputError, counted, quoted
from maxent_core.data.columns import aligned, file_decimal, typed
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.data.health import check_health, text_keys
from maxent_core.data.labels import clean_labels
from maxent_core.data.options import DataOptions, Origin
from maxent_core.data.roles import Roles, assign_roles, split_words
from maxent_core.data.splits import make_split, with_shots
from maxent_core.data.table import Table


def build_dataset(
    table: Table, options: DataOptions, held_out: Mapping[str, Table] | None = None
) -> Dataset:
    """`held_out` maps "dev" and "test" to the tables of separate files."""
    held_out = held_out or {}
    roles = assign_roles(table, options)
    notices = [*table.notices, *(n for t in held_out.values() for n in t.notices), *roles.notices]
    if not set(roles.by_column.values()) & set(FEATURE_ROLES):
        raise InputError(
            f"{quoted(table.name)} has no column to learn from: beside the label, any that it has "
            "are empty, constant or ignored. Add one, or give one a role (--text, --number)."
        )
    inputs, raw_labels, split = _join(table, held_out, roles, options, notices)
    labels = clean_labels(raw_labels, options, notices).to_numpy(dtype=object)
    dataset = Dataset(table.name, inputs, labels, split, roles.by_column)
    dataset = replace(dataset, groups=_groups(dataset, table, options))
    dataset = dataset.subset(np.flatnonzero((labels != "") & (split != "")))
    label = roles.column("label")
    limits.CLASSES.check(len(set(dataset.labels)), f"The label column {quoted(label)}")

    if not held_out and roles.column("split") is None and len(dataset):
        dataset = replace(dataset, split=make_split(dataset.labels, dataset.groups, options.seed))
    require_two_classes(dataset)
    notices += [finding.message for finding in check_health(dataset)]
    if options.shots:
        dataset = with_shots(dataset, options.shots, options.seed)
    files = {part: other.name for part, other in held_out.items()}
    return replace(dataset, notices=tuple(notices), origin=Origin(table.name, options, **files))


def require_two_classes(dataset: Dataset) -> None:
    classes = set(dataset.labels[dataset.rows("train")])
    if not classes:
        raise InputError(
            f"{quoted(dataset.name)} has no labelled training rows. "
            "Check the label column, and the split column if there is one."
        )
    if len(classes) == 1:
        raise InputError(
            f"The training rows have only one class, {quoted(classes.pop())}. A classifier needs "
            "at least two: add rows of another class, or choose another label column (--label)."
        )


def _join(
    table: Table,
    held_out: Mapping[str, Table],
    roles: Roles,
    options: DataOptions,
    notices: list[str],
) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    """Typed inputs, labels and splits of all files. The split is "" where a file replaces it."""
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

    inputs = []
    for file, cells in files:
        decimal = options.decimal or file_decimal(cells, roles.by_column, file.decimal)
        # Rows without a label, such as totals and footnotes, need not hold proper numbers.
        labelled = cells[roles.column("label")].str.strip() != ""
        inputs.append(typed(cells.where(labelled, "", axis=0), roles.by_column, decimal))
    return pd.concat(inputs), pd.concat([c[roles.column("label")] for _, c in files]), split


def _marked_split(table: Table, roles: Roles) -> np.ndarray:
    if (column := roles.column("split")) is None:
        return np.full(len(table.cells), "train", dtype=object)
    words = split_words(table.cells[column])
    unknown = words.isna() & (table.cells[roles.column("label")].str.strip() != "")
    if unknown.any():
        row = unknown.idxmax()
        raise InputError(
            f"Column {quoted(column)} has {quoted(table.cells[column][row])} in row {row}. "
            "Write train, dev or test, or ignore the column (--ignore)."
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
