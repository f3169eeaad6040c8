"""Rows that are probably mislabelled: models that never saw them prefer another class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Objects
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.store.runs import Draw
from maxent_core.training import train
from maxent_core.training.solving import Watch

_FOLDS = 5
# A freer model learns the other folds' wrong labels by heart, and then vouches for their like.
_LOOSEST_PRIOR = 10.0


@dataclass(frozen=True, eq=False)
class Doubts:
    """The most suspect first."""

    # Positions in the data set.
    rows: Ints
    suggested: Objects
    # How many times likelier the suggested class is than the label.
    odds: Floats


def suspect_rows(
    dataset: Dataset,
    config: Config | None = None,
    watch: Watch | None = None,
    *,
    held_out: bool = False,
) -> pd.DataFrame:
    """Find the rows whose label is probably wrong.

    Each row is predicted by a model that has not seen it. It is suspect if that model prefers
    another class.

    Parameters
    ----------
    dataset : Dataset
        The rows.
    config : Config, default=None
        The settings of those models. None means `Config()`.
    watch : callable, default=None
        As for `train`.
    held_out : bool, default=False
        Whether to check the dev and test rows too, and to add the column `split`. Changing their
        labels changes the yardstick: accuracies from before and after can't be compared.

    Returns
    -------
    DataFrame
        The most suspect first, by row number, with the `label` and the `suggested` class. `odds`
        says how many times likelier that class is.

    Examples
    --------
    >>> from maxent_core import load_dataset, suspect_rows
    >>> suspect_rows(load_dataset("moons")).columns[:3].tolist()
    ['odds', 'suggested', 'label']
    """
    dataset = dataset if held_out else dataset.subset(np.flatnonzero(dataset.split != "test"))
    doubts = doubted_labels(dataset, config or Config(), watch)
    table = dataset.frame(doubts.rows, odds=doubts.odds, suggested=doubts.suggested)
    return table if held_out else table[table["split"] == "train"].drop(columns="split")


def doubted_labels(dataset: Dataset, config: Config, watch: Watch | None = None) -> Doubts:
    """A training row is judged by the fold that lacks it, and any other by all folds' mean."""
    config = config.replace(calibrate=False, sigma2=min(config.sigma2, _LOOSEST_PRIOR))
    others, judged = np.flatnonzero(dataset.split != "train"), []
    for fold in range(_FOLDS):
        draw = Draw(config.seed, fold=fold, folds=_FOLDS)
        rows, rest = draw.held_out(dataset), draw.of(dataset)
        if not len(rows) or len(set(rest.labels[rest.rows("train")])) < 2:
            continue
        model = train(
            rest.subset(np.flatnonzero(rest.split != "test")), config, watch=watch, curves=False
        ).model
        rows = np.append(rows, others)
        probabilities = model.predict(dataset.subset(rows).inputs).probabilities
        judged.append(pd.DataFrame(probabilities, rows, pd.Index(model.classes, dtype=object)))
    if not judged:
        return Doubts(np.zeros(0, int), np.zeros(0, object), np.zeros(0))
    return _doubts(dataset, pd.concat(judged).groupby(level=0).mean())


def _doubts(dataset: Dataset, judged: pd.DataFrame) -> Doubts:
    """`judged` has probabilities by row and class: NaN where the other folds lack the class."""
    rows, probabilities = judged.index.to_numpy(), judged.to_numpy()
    codes = judged.columns.get_indexer(dataset.labels[rows])
    own = np.where(codes >= 0, probabilities[np.arange(len(rows)), codes], np.nan)
    odds = np.nanmax(probabilities, axis=1) / own.clip(1e-30)
    suggested = judged.columns.to_numpy(object)[np.nanargmax(probabilities, axis=1)]
    is_doubted = odds > 1
    if dataset.label_sets is not None:
        pairs = zip(suggested, dataset.label_sets[rows], strict=True)
        is_doubted &= np.array([label not in labels for label, labels in pairs])
    order = np.flatnonzero(is_doubted)[np.argsort(-odds[is_doubted], kind="stable")]
    return Doubts(rows[order], suggested[order], odds[order])
