"""Rows whose label says that they belong to no class. Training takes them as "none of these"."""

from dataclasses import replace

import numpy as np

from maxent_core.base.errors import counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset
from maxent_core.data.splits import TEST_SHARE, fold_numbers


def set_apart(dataset: Dataset, label: str | None, seed: int) -> Dataset:
    """Return the data set with the rows of this label as its off-topic rows."""
    if not (is_marked := dataset.labels == label).any():
        return dataset
    real, marked = (dataset.subset(np.flatnonzero(own)) for own in (~is_marked, is_marked))
    return with_labelled(real, marked, seed)


def with_labelled(dataset: Dataset, more: Dataset, seed: int) -> Dataset:
    """Add off-topic rows that have a split. If none is held out, a share of them becomes so."""
    rows = Dataset(
        dataset.name,
        more.inputs,
        more.labels,
        more.split,
        dataset.roles,
        groups=more.groups,
        weights=more.weights,
        counts=more.counts,
    )
    if earlier := dataset.labelled_off_topic:
        rows = earlier.followed_by(replace(rows, labels=earlier.labels[:1].repeat(len(rows))))
    if (rows.split == "train").all():
        folds = fold_numbers(rows.labels, rows.groups, round(1 / TEST_SHARE), seed)
        is_held = (folds == folds.max()) & (folds > folds.min())
        rows = replace(rows, split=np.where(is_held, "test", "train").astype(object))
    return replace(dataset, labelled_off_topic=rows, off_topic=rows.inputs[rows.split != "train"])


def describe(rows: Dataset) -> Notice:
    trained = len(rows.rows("train"))
    return Notice(
        "off-topic-rows",
        f"The label {quoted(rows.labels[0])} marks off-topic rows, and is not a class. Of its "
        f"{counted(len(rows), 'row')}, {trained:,} can teach the model when to abstain, and "
        f"{len(rows) - trained:,} are held out to judge that.",
    )


def as_a_class(dataset: Dataset, inherited: str | None) -> Dataset:
    """Return the rows to fit: the off-topic training rows follow the others, as one more class.

    `inherited` is the label of such a class in the prior.
    """
    rows = dataset.labelled_off_topic and dataset.labelled_off_topic.part("train")
    if not rows:
        return replace(dataset, off_topic_class=inherited) if inherited else dataset
    return replace(dataset.followed_by(rows), off_topic_class=rows.labels[0])
