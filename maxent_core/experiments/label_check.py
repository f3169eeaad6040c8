"""Rows that are probably mislabelled: models that never saw them prefer another class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Objects
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import USUAL_FOLDS, Fold, make_folds, out_of_fold
from maxent_core.evaluation.scored import Scored
from maxent_core.priors import with_seen_rows
from maxent_core.training import Watch, train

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
    another class. An earlier model that has seen some of the rows is left out of the settings.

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


def checking_settings(dataset: Dataset, config: Config) -> tuple[Config, dict[str, str]]:
    """Return the settings of the models that check labels, and why any given one is not used."""
    unused = {"calibrate": "the odds only rank the labels, and are not calibrated."}
    config = config.replace(pinned=None)
    if not with_seen_rows(dataset, config).is_unseen.all():
        unused["prior_model"] = "it has learned some of these labels, and would vouch for them."
        config = without_prior(config)
    if config.sigma2 > _LOOSEST_PRIOR:
        unused["sigma2"] = f"past {_LOOSEST_PRIOR:g}, a model learns the wrong labels by heart."
    sigma2 = min(config.sigma2, _LOOSEST_PRIOR)
    return config.replace(calibrate=False, keep=0, sigma2=sigma2), unused


def doubted_labels(dataset: Dataset, config: Config, watch: Watch | None = None) -> Doubts:
    """A training row is judged by the fold that lacks it, and any other by all folds' mean."""
    config = checking_settings(dataset, config)[0]
    dataset = with_seen_rows(dataset, config)
    others = np.flatnonzero(dataset.split != "train")
    folds = [
        Fold(fold.train, np.append(fold.held, others))
        for fold in make_folds(dataset, USUAL_FOLDS, config.seed)
        if len(set(dataset.labels[fold.train])) > 1
    ]

    def score(fold: Fold) -> Scored:
        rest = dataset.subset(np.union1d(fold.train, dataset.rows("dev")))
        model, rows = (
            train(rest, config, watch=watch, curves=False).model,
            dataset.subset(fold.held),
        )
        return Scored.of_predictions(rows, model.predict(rows.inputs))

    if not folds:
        return Doubts(np.zeros(0, int), np.zeros(0, object), np.zeros(0))
    scored = out_of_fold(dataset, folds, score)
    assert scored.scores is not None
    probabilities = np.where(np.isfinite(scored.scores), np.exp(scored.scores), np.nan)
    judged = pd.DataFrame(probabilities, scored.positions, pd.Index(scored.classes, dtype=object))
    return _doubts(dataset, judged.groupby(level=0).mean())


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
