"""Seeded, stratified splits that keep groups together and cope with tiny classes.

scikit-learn's splitters refuse a class with one row, and can't promise it to the training side.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset, joined_text

DEV_SHARE = 0.1
TEST_SHARE = 0.2


def group_numbers(keys: Objects) -> Ints:
    """Equal for equal keys. A blank one joins no group."""
    return np.where(keys == "", len(keys) + np.arange(len(keys)), pd.factorize(keys)[0])


def _positions(labels: Objects | Ints, groups: Ints | None, seed: int) -> Floats:
    """A place in [0, 1) for each row: spread evenly within each class, shared within a group."""
    rng = np.random.default_rng(seed)
    groups = np.arange(len(labels)) if groups is None else groups
    _, first, group_of, sizes = np.unique(groups, True, True, True)
    group_class = pd.factorize(labels)[0][first]
    shuffled = rng.permutation(len(first))
    order = shuffled[np.argsort(group_class[shuffled], kind="stable")]
    class_sizes = np.bincount(group_class, sizes)
    owner = group_class[order]
    before = np.cumsum(sizes[order]) - sizes[order] - (np.cumsum(class_sizes) - class_sizes)[owner]
    # One offset per class rounds its shares up or down without favouring any part.
    offset = rng.random(len(class_sizes))[owner]
    places = np.empty(len(first))
    places[order] = (before + offset * sizes[order]) / class_sizes[owner]
    return places[group_of]


def _with_every_class(train: Mask, labels: Objects, groups: Ints | None) -> Mask:
    train = train.copy()
    for label in sorted(set(labels) - set(labels[train])):
        if not (train & (labels == label)).any():
            row = int(np.argmax(labels == label))
            train[row if groups is None else groups == groups[row]] = True
    return train


def make_split(labels: Objects, groups: Ints | None, seed: int) -> Objects:
    places = _positions(labels, groups, seed)
    train = _with_every_class(places < 1 - DEV_SHARE - TEST_SHARE, labels, groups)
    return np.where(train, "train", np.where(places < 1 - TEST_SHARE, "dev", "test")).astype(object)


def split_in_time(times: Floats, groups: Ints | None) -> Objects:
    """The earliest rows train and the latest test. Rows of one time stay together.

    A group goes by its latest row, so that no late row is trained on.
    """
    latest = pd.Series(times)
    if groups is not None:
        latest = latest.groupby(groups).transform("max")
    # The middle of a run of equal times decides its side; the first and the last time never meet.
    places = ((latest.rank() - 0.5) / latest.count()).to_numpy(copy=True)
    places[latest == latest.max()] = 1
    places[(latest == latest.min()) | latest.isna()] = 0
    is_train = places < 1 - DEV_SHARE - TEST_SHARE
    return np.select([is_train, places < 1 - TEST_SHARE], ["train", "dev"], "test").astype(object)


def fold_numbers(labels: Objects | Ints, groups: Ints | None, count: int, seed: int) -> Ints:
    """Return each row's fold. No fold is empty while there is a group to spare."""
    if not len(labels):
        return np.zeros(0, np.int64)
    folds = (_positions(labels, groups, seed) * count).astype(np.int64)
    groups = np.arange(len(labels)) if groups is None else groups
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(np.unique(folds)) >= min(count, len(sizes)):
        return folds
    # The groups are few and uneven. Each, from the largest down, joins the smallest fold.
    fold_of, loads = np.empty(len(sizes), np.int64), np.zeros(count)
    for group in np.argsort(-sizes, kind="stable"):
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return fold_of[group_of]


def with_dev_rows(dataset: Dataset, seed: int) -> Dataset:
    """The data set itself if it has dev rows; else with a tenth of its training rows as such."""
    if len(dataset.rows("dev")):
        return dataset
    rows = dataset.rows("train")
    train = dataset.subset(rows)
    places = _positions(train.labels, train.groups, seed) if len(rows) else np.zeros(0)
    stays = (places < 1 - DEV_SHARE) | ~train.is_unseen
    aside = rows[~_with_every_class(stays, train.labels, train.groups)]
    if not len(aside):
        raise InputError(
            "There are no dev rows, and too few training rows to set some aside. "
            "Add data, give dev rows, or do without what needs them: early stopping, calibration "
            "and a share of rows to keep.",
            Cure("dev"),
        )
    split = dataset.split.copy()
    split[aside] = "dev"
    moved = counted(len(aside), "training row was", "training rows were")
    notice = Notice("dev-set-aside", f"There are no dev rows, so {moved} set aside.")
    return replace(dataset, split=split, notices=(*dataset.notices, notice))


def with_shots(dataset: Dataset, shots: int, seed: int) -> Dataset:
    """Keep `shots` training rows per class. With one seed, more shots include the fewer.

    The others lose their labels, and so are there for self-training.
    """
    rows = np.random.default_rng(seed).permutation(dataset.rows("train"))
    rank = pd.Series(rows).groupby(dataset.labels[rows]).cumcount().to_numpy()
    left_out, columns = np.sort(rows[rank >= shots]), dataset.columns("text")
    texts = joined_text(dataset.inputs.iloc[left_out], columns) if columns else ()
    kept = dataset.subset(np.setdiff1d(np.arange(len(dataset)), left_out))
    return replace(kept, unlabelled=(*dataset.unlabelled, *texts))
