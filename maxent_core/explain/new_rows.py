"""Rows for a saved model: read as its own were, and known again if they are its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.data.columns import aligned, feature_cells, typed
from maxent_core.data.counted import expanded
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.data.grouping import NO_GROUP
from maxent_core.data.label_matching import look, require_common_label, spelt_as, with_classes
from maxent_core.data.labels import clean_labels, without_missing_mark
from maxent_core.data.loading import Data, load_dataset, load_table
from maxent_core.data.readings import doubtful_marks, for_prediction
from maxent_core.data.roles import split_words
from maxent_core.data.row_columns import require_amounts, row_amounts
from maxent_core.data.selection import selected_rows
from maxent_core.data.splits import group_numbers
from maxent_core.data.unlabelled import as_lines, read_unlabelled
from maxent_core.explain.groups import all_columns
from maxent_core.model import Model
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import LABEL_NAMES, SPLIT_NAME
from maxent_core.reading.options import DataOptions, Origin
from maxent_core.reading.table import SEVERAL, Table, explained_by


def read_rows(model: Model, files: Sequence[Data | Any], options: DataOptions) -> Dataset:
    """The model's own data set is split as it was. Other rows are test rows, unless marked.

    Rows without a label stay, with a blank one.
    """
    if not model.features.roles:
        raise InputError("This model was trained on a sparse matrix, and can't read a file.")
    if own := _own_data(model, files, options):
        return own
    earlier = (model.origin or Origin("")).options
    # The sheet or list that was trained on is the likeliest, if this file has it.
    reading = replace(
        options, sheet=options.sheet or earlier.sheet, records=options.records or earlier.records
    )
    recalled = earlier.row_options() | (model.trained_on.row_options if model.trained_on else {})
    settled: dict[str, Any] = {"multi_label": "each"} | recalled | options.row_options()
    options = replace(
        options, **settled, merge_labels=options.merge_labels and earlier.merge_labels
    )
    parts = []
    for file in files:
        table = _table_of(file, model, reading)
        require_amounts(table, reading)
        if reading.group not in (None, NO_GROUP):
            table.require(reading.group, "to group by", Cure("group"))
        with explained_by(table.doubts):
            parts.append(_rows_of(selected_rows(table, options), model, options))
    rows = _with_groups(_joined(parts), options.group)
    rows = rows.subset(np.flatnonzero(rows.row_weights > 0))
    rows = replace(rows, own_options=options)
    return without_off_topic(expanded(rows, options.seed), options.off_topic_label)


def for_model(dataset: Dataset, model: Model) -> Dataset:
    """A data set that was loaded for another model, with this one's columns and classes."""
    if dataset.options.merge_labels:
        dataset = with_classes(dataset, model.labels)
    roles = model.features.roles
    if not roles or roles == {name: dataset.roles[name] for name in dataset.inputs}:
        return dataset
    cells = all_columns(dataset)
    table, texts = Table(dataset.name, cells), dataset.columns("text")
    # One text is the text, whatever each model calls it.
    is_one_text = list(roles.values()) == ["text"] and len(texts) == 1
    found = [
        table.find(name)
        or (texts[0] if is_one_text else table.require(name, "that the model needs"))
        for name in roles
    ]
    others = cells.drop(columns=found)
    has_them = dataset.off_topic is not None and set(roles) <= set(dataset.off_topic)
    return replace(
        dataset,
        inputs=model.inputs(cells[found].set_axis(list(roles), axis=1)).set_axis(cells.index),
        roles=dataset.roles | dict.fromkeys(cells, "ignored") | roles,
        readings=model.readings,
        ignored=others,
        off_topic=model.inputs(dataset.off_topic) if has_them else None,
    )


def is_own_data(model: Model, dataset: Dataset) -> bool:
    return bool(model.trained_on and model.trained_on.fingerprint == dataset.fingerprint)


def has_training_name(model: Model, dataset: Dataset) -> bool:
    """Whether one of the data's files is called as one that the model was trained on."""
    origin = model.origin or Origin("")
    given = [dataset.origin.data, *dataset.origin.more] if dataset.origin else [dataset.name]
    return bool(origin.data) and PurePath(origin.data).name in (PurePath(n).name for n in given)


def with_off_topic(dataset: Dataset, file: Data) -> Dataset:
    """With the rows of a file as further off-topic rows. It needs no labels."""
    roles = {name: role for name, role in dataset.roles.items() if role in FEATURE_ROLES}
    chunks = read_unlabelled(file, roles, dataset.readings, DataOptions())
    found = [chunk.inputs[(chunk.table.cells != "").any(axis=1).to_numpy()] for chunk in chunks]
    return replace(dataset, off_topic=pd.concat([dataset.off_topic, *found]))


def _own_data(model: Model, files: Sequence[Data | Any], options: DataOptions) -> Dataset | None:
    origin = model.origin or Origin("")
    if model.trained_on is None or origin.dev or origin.test:
        return None
    with suppress(InputError):  # then it is another file, whose faults are named when it is read
        dataset = load_dataset(list(files), replace(origin.options, **options.changes()))
        if is_own_data(model, dataset):
            return dataset
    return None


def _table_of(file: Data | Any, model: Model, options: DataOptions) -> Table:
    """A .txt file in which no label is found holds a text a line, as it does for predicting."""
    roles = model.features.roles
    is_one_text = list(roles.values()) == ["text"] and options.label is None
    if not (is_one_text and (lines := as_lines(file, next(iter(roles)), options))):
        return load_table(file, options, "test")
    with suppress(InputError):
        table = load_table(file, options, "test")
        if _label_column(table, model, options, list(roles), []):
            return table
    return lines


def _rows_of(table: Table, model: Model, options: DataOptions) -> Dataset:
    roles, notices = model.features.roles, list(table.notices)
    names, cures = list(roles), []
    if len(texts := [name for name in roles if roles[name] == "text"]) == 1:
        names = [options.text[0] if options.text and name in texts else name for name in names]
        cures = [Cure("text")]
    label = _label_column(table, model, options, names, notices)
    labels, label_sets = np.full(len(table.cells), "", object), None
    if label is not None:
        labels, label_sets = clean_labels(
            without_missing_mark(table.cells[label], options),
            replace(options, merge_labels=False),
            notices,
            classes=model.classes,
        )
    rows = (table.cells != "").any(axis=1).to_numpy()
    table = replace(table, cells=table.cells[rows])
    found = aligned(table, names, "that the model needs", *cures).set_axis(list(roles), axis=1)
    cells = feature_cells(found, roles, table)
    numbers = cells[[name for name in roles if roles[name] == "number"]]
    readings = for_prediction(model.readings, numbers, options, table.decimal)
    notices += doubtful_marks(numbers, readings, options)

    split = np.full(len(cells), "test", dtype=object)
    column = table.find(SPLIT_NAME)
    if column and column not in (*names, label) and split_words(table.cells[column]).notna().all():
        split = split_words(table.cells[column]).to_numpy(dtype=object)
    others = [c for c in table.columns if c not in (label, *map(table.find, names))]
    weights, counts = (row_amounts(table, options, kind, []) for kind in ("weight", "frequency"))
    dataset = Dataset(
        table.name,
        typed(cells, readings, table),
        labels[rows],
        split,
        roles
        | ({} if label is None else {label: "label"})
        | {name: "ignored" for name in others if name not in roles},
        tuple(notices),
        weights=None if weights is None else weights.loc[cells.index].to_numpy(),
        counts=None if counts is None else counts.loc[cells.index].to_numpy(),
        readings=readings,
        label_sets=None if label_sets is None else label_sets[rows],
        ignored=table.cells[[name for name in others if name not in roles]],
    )
    if options.merge_labels:
        dataset = with_classes(dataset, model.classes)
        if options.off_topic_label is None and dataset.labels_in():
            require_common_label(dataset.labels_in(), model.classes, quoted(table.name))
    return dataset


def _label_column(
    table: Table, model: Model, options: DataOptions, features: list[str], notices: list[Notice]
) -> str | None:
    """As named, or as in training, or else the column that holds the model's classes, if any."""
    if options.label is not None:
        return table.require(options.label, "to use as label", Cure("label"))
    usual = model.trained_on and model.trained_on.label
    if column := table.find(usual or (model.origin and model.origin.options.label) or ""):
        return column
    used = set(
        map(table.find, [*features, *(model.trained_on.left_out if model.trained_on else ())])
    )
    free = [c for c in table.columns if c not in used and _holds_classes(table.cells[c], model)]
    named = [c for c in free if c == table.usual_label or name_key(c) in LABEL_NAMES]
    if not (found := named or free):
        return None
    if len(found) > 1:
        rivals = f"It could be {quoted_listing(found)}"
        raise InputError(
            f"Which column of {quoted(table.name)} is the label? {rivals}. Name it.", Cure("label")
        )
    if not named:
        notices.append(
            Notice(
                "label-guessed", f"Column {quoted(found[0])} is taken as the label.", Cure("label")
            )
        )
    return found[0]


def _holds_classes(cells: pd.Series, model: Model) -> bool:
    values = cells.iloc[:2000].str.split(SEVERAL).str[0].str.strip()
    counts, classes = values[values != ""].value_counts(), set(map(look, model.classes))
    return bool(counts[[look(value) in classes for value in counts.index]].sum() > counts.sum() / 2)


def _joined(parts: list[Dataset]) -> Dataset:
    if len(parts) == 1:
        return parts[0]
    sets = (zip(p.labels, strict=True) if p.label_sets is None else p.label_sets for p in parts)

    def stacked(name: str) -> Floats | None:
        found = [(getattr(part, name), len(part)) for part in parts]
        if all(own is None for own, _ in found):
            return None
        return np.concatenate([np.ones(rows) if own is None else own for own, rows in found])

    return replace(
        parts[0],
        name=", ".join(part.name for part in parts),
        inputs=pd.concat([part.inputs for part in parts]),
        labels=np.concatenate([part.labels for part in parts]),
        split=np.concatenate([part.split for part in parts]),
        notices=tuple(notice for part in parts for notice in part.notices),
        weights=stacked("weights"),
        counts=stacked("counts"),
        label_sets=np.fromiter((own for part in sets for own in part), object),
        ignored=pd.concat([part.ignored for part in parts]).fillna(""),
    )


def _with_groups(rows: Dataset, name: str | None) -> Dataset:
    cells = all_columns(rows)
    if name is None or (column := Table(rows.name, cells).find(name)) is None:
        return rows
    keys = cells[column].astype("str").fillna("").str.strip().to_numpy(object)
    return replace(rows, groups=group_numbers(keys), is_grouped=True)


def without_off_topic(dataset: Dataset, label: str | None) -> Dataset:
    """With the rows of this label as off-topic rows to judge by."""
    if label is None:
        return dataset
    marked = dataset.labels == spelt_as([label], set(dataset.labels))[label]
    if not marked.any():
        return dataset
    off_topic = pd.concat([dataset.off_topic, dataset.inputs[marked]])
    return replace(dataset.subset(np.flatnonzero(~marked)), off_topic=off_topic)
