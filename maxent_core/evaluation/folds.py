"""Held-out rows: the one place that cuts folds, and the one loop that scores them.

A fold never parts a group, and never judges by a row that an earlier model has seen.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from maxent_core.base.arrays import Ints
from maxent_core.data.dataset import Dataset
from maxent_core.data.splits import fold_numbers, with_dev_rows, with_shots
from maxent_core.evaluation.scored import Scored

USUAL_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions in a data set: the rows to train on, and those that then judge."""

    train: Ints
    held: Ints

    def of(self, dataset: Dataset) -> Dataset:
        """Return the fold's rows with the held-out ones as test rows. Any dev rows stay."""
        split = np.where(dataset.split == "dev", "dev", "").astype(object)
        split[self.train], split[self.held] = "train", "test"
        return replace(dataset, split=split).subset(np.flatnonzero(split != ""))


def make_folds(dataset: Dataset, count: int, seed: int, strict: bool = False) -> list[Fold]:
    """Cut the training rows into folds. Those with nothing to judge are left out.

    If `strict`, a row is not judged whose class the other folds lack: it would speak for any prior.
    """
    rows = dataset.rows("train")
    labels, is_unseen = dataset.labels[rows], dataset.is_unseen[rows]
    groups = rows if dataset.groups is None else dataset.groups[rows]
    # Seen rows are trained on in every fold, unless their group is held out.
    is_cut, numbers, folds = np.isin(groups, groups[is_unseen]), np.full(len(rows), -1), []
    numbers[is_cut] = fold_numbers(labels[is_cut], groups[is_cut], count, seed)
    codes = np.unique(labels, return_inverse=True)[1] if strict else None
    for number in range(count):
        is_held = (numbers == number) & is_unseen
        if codes is not None:
            is_held &= np.isin(codes, codes[numbers != number])
        if is_held.any():
            folds.append(Fold(rows[numbers != number], rows[is_held]))
    return folds


def dev_fold(dataset: Dataset) -> list[Fold]:
    """Return the dev rows as a fold, if there are any."""
    held = np.flatnonzero((dataset.split == "dev") & dataset.is_unseen)
    return [Fold(dataset.rows("train"), held)] if len(held) else []


def first_folds(folds: Sequence[Fold], enough_rows: float) -> list[Fold]:
    """Take folds in turn until they hold out enough rows."""
    before = np.cumsum([0, *(len(fold.held) for fold in folds)])
    return [fold for fold, rows in zip(folds, before, strict=False) if rows < enough_rows]


def out_of_fold(
    dataset: Dataset, folds: Sequence[Fold], score: Callable[[Fold], Scored], workers: int = 1
) -> Scored:
    """Score each fold's held-out rows with a model of the rest. They keep the folds' order."""
    if workers == 1:  # in this thread, whose listener then hears of the progress
        parts = list(map(score, folds))
    else:
        with ThreadPoolExecutor(workers) as pool:
            parts = list(pool.map(score, folds))
    held = np.concatenate([fold.held for fold in folds])
    # A fold's own weights are scaled for its rows alone.
    return replace(Scored.joined(parts), positions=held, sampling=dataset.sampling.subset(held))


@dataclass(frozen=True)
class Draw:
    """Which of a data set's rows a grid's cell uses: all, a few per class, or one fold held out."""

    seed: int = 0
    shots: int | None = None
    fold: int | None = None
    folds: int | None = None
    needs_dev: bool = False

    def of(self, dataset: Dataset) -> Dataset:
        if self.folds:
            # The same whatever has been seen, so that a stored run finds its rows again.
            whole = make_folds(replace(dataset, seen=None), self.folds, self.seed)
            dataset = whole[self.fold or 0].of(dataset)
        if self.shots:
            dataset = with_shots(dataset, self.shots, self.seed)
        return with_dev_rows(dataset, self.seed) if self.needs_dev else dataset
