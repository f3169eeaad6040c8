"""Training rows that are probably mislabelled: models that never saw them prefer another class."""

import numpy as np
import pandas as pd

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.store.runs import Draw
from maxent_core.training import train
from maxent_core.training.solving import Watch

_FOLDS = 5
# A freer model learns the other folds' wrong labels by heart, and then vouches for their like.
_LOOSEST_PRIOR = 10.0


def suspect_rows(
    dataset: Dataset, config: Config | None = None, watch: Watch | None = None
) -> pd.DataFrame:
    """The most suspect first. `odds` says how many times likelier the suggested class is."""
    config = config or Config()
    config = config.replace(calibrate=False, sigma2=min(config.sigma2, _LOOSEST_PRIOR))
    found = []
    for fold in range(_FOLDS):
        draw = Draw(config.seed, fold=fold, folds=_FOLDS)
        rows, rest = draw.held_out(dataset), draw.of(dataset)
        if not len(rows) or len(set(rest.labels[rest.rows("train")])) < 2:
            continue
        model = train(
            rest.subset(np.flatnonzero(rest.split != "test")), config, watch=watch, curves=False
        ).model
        made = model.predict(dataset.subset(rows).inputs)
        codes = pd.Index(model.classes, dtype=object).get_indexer(dataset.labels[rows])
        odds = made.confidence / made.probabilities[np.arange(len(rows)), codes].clip(1e-30)
        # A class that the other folds lack can't be judged.
        keep = (codes >= 0) & (odds > 1)
        found.append(dataset.frame(rows[keep], odds=odds[keep], suggested=made.labels[keep]))
    table = pd.concat(found or [dataset.frame(slice(0), odds=[], suggested=[])])
    return table.drop(columns="split").sort_values("odds", ascending=False, kind="stable")
