"""Put tables, roles and splits together into a `Dataset`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints, Objects
from maxent_core.base.errors import (
    Cure,
    InputError,
    counted,
    listing,
    quoted,
    quoted_listing,
)
from maxent_core.base.notices import Notice
from maxent_core.data import off_topic
from maxent_core.data.columns import aligned, feature_cells, holds_fractions, typed
from maxent_core.data.counted import expanded
from maxent_core.data.dataset import FEATURE_ROLES, SPLITS, Dataset, joined_text, text_keys
from maxent_core.data.health import check_health
from maxent_core.data.label_column import with_blank_labels, with_label_columns
from maxent_core.data.label_matching import match_labels, require_common_label, spelt_as
from maxent_core.data.labels import ask_about_minus_one, clean_labels, without_missing_mark
from maxent_core.data.readings import (
    Readings,
    describe_readings,
    doubtful_marks,
    for_held_out,
    mark_evidence,
    settle_readings,
)
from maxent_core.data.roles import NoLabelsError, Roles, assign_roles, split_words
from maxent_core.data.row_columns import (
    by_time,
    dates_at_random,
    describe_weights,
    quantities,
    require_amounts,
    row_amounts,
)
from maxent_core.data.selection import selected_rows
from maxent_core.data.splits import group_numbers, make_split, with_shots
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.downloaded import was_asked_for
from maxent_core.reading.joining import joined, with_names_of
from maxent_core.reading.options import DataOptions, Origin
from maxent_core.reading.table import Table, cells_in, explained_by

# A file, and its cells under the training file's column names.
_File = tuple[Table, pd.DataFrame]
# A split keeps a text's copies together. Past this share of the rows, the figures allow for it.
_FEW_COPIES = 0.05


@dataclass(frozen=True, eq=False)
class Gathered:
    """The selected rows of each file, by its part, and what their columns are for."""

    # The training files come first. If they had no label column, they have a blank one here.
    tables: dict[str, Table]
    roles: Roles


def build_dataset(
    table: Table, options: DataOptions, others: Mapping[str, Table] | None = None
) -> Dataset:
    """`others` has the tables of separate files: "dev", "test", and under any other name, train."""
    return gather_and_build(table, options, others or {})[1]


def gather_and_build(
    table: Table, options: DataOptions, others: Mapping[str, Table]
) -> tuple[Gathered, Dataset]:
    with explained_by([doubt for file in (table, *others.values()) for doubt in file.doubts]):
        chosen = {part: selected_rows(t, options, is_held_out=True) for part, t in others.items()}
        held_out = {part: chosen.pop(part) for part in others if part in SPLITS}
        training = {"train": selected_rows(table, options), **chosen}
        training = with_label_columns(training, held_out.values(), options)
        first = training.pop("train")
        more = {part: with_names_of(first, own) for part, own in training.items()}
        tables, whole, roles = _with_roles([first, *more.values()], options, held_out)
        dataset = _build(tables, whole, roles, replace(options, group=roles.group), held_out)
    # A model must know a guessed group too, to judge new rows by it.
    options = replace(options, group=options.group or roles.group)
    names = {part: other.name for part, other in others.items()}
    by_part = dict(zip(["train", *more], tables, strict=True)) | held_out
    gathered = Gathered({p: _unmarked(own, roles, options) for p, own in by_part.items()}, roles)
    return gathered, replace(dataset, origin=Origin.of(table.name, options, names))


def _unmarked(table: Table, roles: Roles, options: DataOptions) -> Table:
    if options.missing_label is None or not (column := table.find(roles.column("label") or "")):
        return table
    labels = without_missing_mark(table.cells[column], options)
    return replace(table, cells=table.cells.assign(**{column: labels}))


def _with_roles(
    tables: list[Table], options: DataOptions, held_out: Mapping[str, Table]
) -> tuple[list[Table], Table, Roles]:
    """The training files, the same as one table, and its roles."""
    if options.new_label is not None:
        options = replace(options, label=options.new_label)
    whole = joined(tables[0], tables[1:])
    try:
        return tables, whole, assign_roles(whole, options, held_out.values())
    except NoLabelsError:
        if not options.labels_optional:
            raise
        tables = [with_blank_labels(table, held_out.values()) for table in tables]
        return _with_roles(tables, options, held_out)


def _build(
    tables: list[Table],
    table: Table,
    roles: Roles,
    options: DataOptions,
    held_out: Mapping[str, Table],
) -> Dataset:
    notices = [*(n for t in (*tables, *held_out.values()) for n in t.notices), *roles.notices]
    label = roles.column("label")
    if not set(roles.by_column.values()) & set(FEATURE_ROLES):
        raise InputError(
            f"{quoted(table.name)} has no column to learn from: beside the label, {quoted(label)}, "
            "any that it has are empty, constant or ignored. Add one, or give one a role.",
            Cure("text"),
            Cure("number"),
        )
    for own in tables:
        require_amounts(own, options)
    files, split = _files(tables, held_out, roles, notices)
    for _, cells in files:
        cells[label] = without_missing_mark(cells[label], options)
    inputs, readings = _inputs(files, roles, options, notices)
    labels, label_sets = clean_labels(
        pd.concat([cells[label] for _, cells in files]), options, notices, table.labels_are_numbers
    )
    ask_about_minus_one(labels, split, options)
    dataset = Dataset(table.name, inputs, labels, split, roles.by_column, readings=readings)
    labelled = [_labelled(file, label) for file in files]
    dataset = replace(
        dataset,
        groups=_groups(dataset, files, options),
        weights=_amounts(files, labelled, options, "weight", notices),
        counts=_amounts(files, labelled, options, "frequency", notices),
        label_sets=label_sets,
        ignored=_ignored(files, dataset.columns("ignored")),
        places=np.arange(len(labels)),
    )
    dataset = _spelt_alike(dataset, files, len(tables), options, notices)
    labels = dataset.labels
    off_topic_label = _off_topic_label(labels, options)
    is_used = (labels != "") & (split != "") & (dataset.row_weights > 0)
    is_chosen = np.concatenate([was_asked_for(own) for own, _ in files]) & (split == "train")
    dataset = replace(dataset.subset(np.flatnonzero(is_used)), chosen=int(is_chosen[is_used].sum()))
    limits.CLASSES.check(len(set(dataset.labels)), f"The label column {quoted(label)}")
    dataset = replace(expanded(dataset, options.seed), is_grouped=options.group is not None)

    if options.split_by_time is not None:
        if held_out:
            raise InputError(
                "A split by time makes its own dev and test rows, so it can't go with a dev or "
                "test file. Give that file as a further training file, or don't split by time.",
                Cure("split_by_time"),
            )
        times, reading = _times(files, labelled, table, options, notices)
        dataset = by_time(dataset, times[dataset.places], reading, options, notices)
    elif not held_out and roles.column("split") is None and len(dataset):
        dataset = replace(dataset, split=make_split(dataset.labels, dataset.groups, options.seed))
        if (
            dataset.groups is not None
            and pd.Index(dataset.groups).duplicated().mean() > _FEW_COPIES
        ):
            dataset = replace(dataset, is_grouped=True)
        notices += dates_at_random(readings)
        if dataset.chosen:
            too_low = (
                f"{counted(dataset.chosen, 'row was', 'rows were')} suggested for being hard, so "
                "an accuracy measured on them is lower than on ordinary rows. For a fair one, "
                "label some rows at random, and give them as the test file."
            )
            notices.append(Notice("hard-rows", too_low, Cure("test"), is_grave=True))
    dataset = off_topic.set_apart(dataset, off_topic_label, options.seed)
    if dataset.labelled_off_topic:
        notices.append(off_topic.describe(dataset.labelled_off_topic))
    if not options.labels_optional:
        require_two_classes(dataset)
    dataset = _with_unlabelled(dataset, files[: len(tables)], roles, options, notices)
    if options.weight is not None and len(dataset.rows("train")):
        notices.append(describe_weights(dataset, options.weight))
    notices += [finding.notice for finding in check_health(dataset)]
    if options.shots is not None:
        dataset = with_shots(dataset, options.shots, options.seed)
    return replace(dataset, notices=(*notices, *dataset.notices))


def _spelt_alike(
    dataset: Dataset, files: list[_File], training: int, options: DataOptions, notices: list[Notice]
) -> Dataset:
    """Spell each file's labels as the training files before it do. `training` counts those."""
    if len(files) == 1 or not options.merge_labels:
        return dataset
    owners = np.repeat(range(len(files)), [len(cells) for _, cells in files])
    for number, (table, _) in enumerate(files[1:], 1):
        classes, source = dataset.labels_in(owners < min(number, training)), quoted(table.name)
        own = owners == number
        dataset = dataset.relabelled(match_labels(dataset.labels_in(own), classes, source, notices))
        if number >= training and options.off_topic_label is None:
            require_common_label(dataset.labels_in(own), classes, source)
    return dataset


def _with_unlabelled(
    dataset: Dataset, files: list[_File], roles: Roles, options: DataOptions, notices: list[Notice]
) -> Dataset:
    """Not those that are marked dev or test, or that share a group with a row that is."""
    if not (columns := dataset.columns("text")):
        return dataset
    texts: list[str] = []
    set_aside = 0
    held_out = dataset.inputs.index[dataset.split != "train"]
    for table, cells in files:
        is_marked = np.isin(_marked_split(table, roles), ("dev", "test"))
        is_blank = cells[roles.column("label")].str.strip() == ""
        is_pooled = is_blank & ~is_marked
        if options.group is not None and (column := table.find(options.group)):
            groups = table.cells[column].str.strip()
            is_pooled &= ~groups.isin(set(groups[is_marked | groups.index.isin(held_out)]) - {""})
        set_aside += int((is_blank & ~is_pooled).sum())
        texts += filter(None, map(str.strip, joined_text(cells[is_pooled], columns)))
    if texts:
        others = f", and set aside {set_aside:,} more for dev or test" if set_aside else ""
        kept = f"Kept {counted(len(texts), 'unlabelled text')} for self-training{others}."
        notices.append(Notice("unlabelled-texts", kept, Cure("self_train")))
    return replace(dataset, unlabelled=tuple(texts))


def require_two_classes(dataset: Dataset) -> None:
    classes = set(dataset.labels[dataset.rows("train")])
    if not classes:
        raise NoLabelsError(
            f"{quoted(dataset.name)} has no labelled training rows. Check the label column, and "
            "the split column if there is one; or give keywords instead.",
            Cure("keywords"),
        )
    if len(classes) == 1:
        where = "".join(f", in column {quoted(name)}" for name in dataset.columns("label"))
        raise NoLabelsError(
            f"The training rows have only one class, {quoted(classes.pop())}{where}. A classifier "
            "needs at least two: add rows of another class, or choose another label column.",
            Cure("label"),
        )


def _files(
    tables: list[Table], held_out: Mapping[str, Table], roles: Roles, notices: list[Notice]
) -> tuple[list[_File], np.ndarray]:
    """The training files and any others, and the split of their rows: "" for those replaced."""
    used = [c for c, role in roles.by_column.items() if role in (*FEATURE_ROLES, "label")]
    table, needed = tables[0], "as the other training files have"
    files = [(own, aligned(own, used, needed, Cure("ignore"))) for own in tables]
    split = np.concatenate([_marked_split(own, roles) for own in tables])
    if len(tables) > 1:
        sizes = (f"{quoted(own.name)} ({counted(len(own.cells), 'row')})" for own in tables)
        notices.append(
            Notice(
                "files-joined",
                f"Read as one: {listing(sizes, 12)}. Each keeps its own row numbers.",
            )
        )
    for part, other in held_out.items():
        if replaced := int((split == part).sum()):
            notices.append(
                Notice(
                    "split-replaced",
                    f"{quoted(other.name)} replaces the {counted(replaced, 'row')} marked {part}.",
                )
            )
        split[split == part] = ""
    for part, other in held_out.items():
        same_layout = not other.has_header and len(other.columns) == len(table.columns)
        names = table.columns if same_layout else used
        files.append((other, aligned(other, names, "as the training file has")))
        split = np.append(split, np.full(len(other.cells), part, dtype=object))
    return files, split


def _inputs(
    files: list[_File], roles: Roles, options: DataOptions, notices: list[Notice]
) -> tuple[pd.DataFrame, Readings]:
    """The typed columns of all files, and how those of the training file were read."""
    inputs: list[pd.DataFrame] = []
    for table, all_cells in files:
        # Rows without a label, such as footnotes, need not hold proper numbers.
        labelled = all_cells[roles.column("label")].str.strip() != ""
        used = all_cells if labelled.all() else all_cells.where(labelled, "", axis=0)
        cells = feature_cells(used, roles.by_column, table)
        numbers = cells[[name for name in cells if roles.by_column[name] == "number"]]
        evidence = mark_evidence(numbers)
        if not inputs:
            settled = settle_readings(numbers, options, table.decimal, table.date_orders, evidence)
            readings = own = {
                name: settled[name]._replace(has_fractions=holds_fractions(column, table))
                for name, column in numbers.items()
            }
        else:
            own = for_held_out(readings, numbers, options, table.decimal)
        inputs.append(typed(cells, own, table))
        if len(inputs) == 1:
            notices += describe_readings(numbers, inputs[0], readings)
        notices += doubtful_marks(numbers, own, options, evidence)
    return pd.concat(inputs), readings


def _labelled(file: _File, label: str | None) -> Table:
    """Rows without a label, such as footnotes, need no proper weight or time."""
    table, cells = file
    return replace(table, cells=table.cells[cells[label].str.strip() != ""])


def _amounts(
    files: list[_File],
    labelled: list[Table],
    options: DataOptions,
    option: str,
    notices: list[Notice],
) -> Floats | None:
    found = [row_amounts(table, options, option, notices) for table in labelled]
    if all(weights is None for weights in found):
        return None
    return np.concatenate(
        [
            np.ones(len(cells)) if weights is None else weights.reindex(cells.index, fill_value=1)
            for weights, (_, cells) in zip(found, files, strict=True)
        ]
    )


def _ignored(files: list[_File], columns: list[str]) -> pd.DataFrame | None:
    def own(table: Table) -> pd.DataFrame:
        cells = {c: table.cells[name] if (name := table.find(c)) else "" for c in columns}
        return pd.DataFrame(cells, table.cells.index, dtype="str")

    return pd.concat([own(table) for table, _ in files]) if columns else None


def _off_topic_label(labels: Objects, options: DataOptions) -> str | None:
    """As the rows spell it."""
    if (named := options.off_topic_label) is None:
        return None
    classes = set(labels) - {""}
    if (label := spelt_as([named], classes)[named]) not in classes:
        raise InputError(
            f"No row has the label {quoted(named)}. "
            f"The labels are {quoted_listing(sorted(classes), 20)}.",
            Cure("off_topic_label"),
        )
    return label


def _times(
    files: list[_File],
    labelled: list[Table],
    whole: Table,
    options: DataOptions,
    notices: list[Notice],
) -> tuple[Floats, Reading]:
    """The files are read together, since one month's dates may not show their order."""
    cure = Cure("split_by_time")
    column = whole.require(options.split_by_time or "", "to split by", cure)
    parts = [
        aligned(table, [column], "to split by", cure).reindex(cells.index, fill_value="")
        for table, (_, cells) in zip(labelled, files, strict=True)
    ]
    return quantities(replace(whole, cells=pd.concat(parts)), column, options, notices, cure)


def _marked_split(table: Table, roles: Roles) -> np.ndarray:
    if (column := roles.column("split")) not in table.columns:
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


def _groups(dataset: Dataset, files: list[_File], options: DataOptions) -> Ints | None:
    """The user's groups, or else the copies of each text. A blank joins no group."""
    if options.group is not None:
        keys = cells_in((table for table, _ in files), options.group)
    elif dataset.columns("text"):
        keys = text_keys(dataset.inputs, dataset.columns("text"))
    else:
        return None
    return group_numbers(keys)
