"""Score settings on held-out rows, and tell a gain from noise."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from maxent_core.arrays import Floats, Ints
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.errors import InputError, counted
from maxent_core.evaluation import Outcomes
from maxent_core.experiments.runs import Draw
from maxent_core.training import FeatureCache, Fit, train

METRICS = ("accuracy", "macro_f1", "log_loss")
# Folds are added until about this many rows are held out in all.
_ENOUGH_ROWS = 4000
_RESAMPLES = 200


def score(outcomes: Outcomes, metric: str, rows: Ints | slice = slice(None)) -> float:
    """Higher is better, so the log loss is negated."""
    own = Outcomes(outcomes.labels[rows], outcomes.predicted[rows], outcomes.losses[rows])
    return -(own.log_loss or 0.0) if metric == "log_loss" else getattr(own.metrics(), metric)


def gain(old: Outcomes, new: Outcomes, metric: str) -> tuple[float, float]:
    """The gain, and its standard error from resampling the rows in pairs."""
    rng, size = np.random.default_rng(0), len(old.labels)
    samples = (rng.integers(0, size, size) for _ in range(_RESAMPLES))
    spread = np.std([score(new, metric, rows) - score(old, metric, rows) for rows in samples])
    return score(new, metric) - score(old, metric), float(spread)


@dataclass(frozen=True, eq=False)
class _Part:
    data: Dataset
    # The split whose rows are judged. In a fold, the held-out training rows are called test.
    split: str
    cache: FeatureCache


class Judge:
    """Dev rows are used if there are any, and folds of the training rows until there are enough."""

    def __init__(self, dataset: Dataset, seed: int, folds: int | None, workers: int | None) -> None:
        data = dataset.subset(np.flatnonzero(dataset.split != "test"))
        dev, training = len(data.rows("dev")), len(data.rows("train"))
        count = folds or (5 if dev or training < 2 * _ENOUGH_ROWS else 10)
        wanted = count if folds else math.ceil(max(_ENOUGH_ROWS - dev, 0) * count / training)
        if dev >= _ENOUGH_ROWS / 2 and not folds:
            wanted = 0
        drawn = (Draw(seed, fold=fold, folds=count).of(data) for fold in range(min(wanted, count)))
        usable = [
            d for d in drawn if len(d.rows("test")) and len(set(d.labels[d.rows("train")])) > 1
        ]
        self._parts = [_Part(data, "dev", FeatureCache(2))] * bool(dev)
        self._parts += [_Part(fold, "test", FeatureCache(2)) for fold in usable]
        if not self._parts:
            raise InputError(
                "There are too few rows to tune on. Add rows, or give dev rows (--dev)."
            )
        self._classes = sorted(set(data.labels))
        self._workers = min(workers or os.cpu_count() or 1, len(self._parts))
        self._latest: list[Fit | None] = [None] * len(self._parts)
        held_out = sum(len(fold.rows("test")) for fold in usable)
        sources = [counted(dev, "dev row")] * bool(dev)
        sources += [
            f"{held_out:,} training rows, set aside in {len(usable)} of {count} folds"
        ] * bool(usable)
        self.description = " and ".join(sources)

    def outcomes(self, config: Config, look_up: Callable[[], object]) -> Outcomes:
        """Of all the held-out rows together. Each fit starts from the one before, where it can."""

        def watch(progress: object) -> None:
            look_up()

        def fit(part: _Part, earlier: Fit | None) -> Fit:
            return train(
                part.data, config, cache=part.cache, watch=watch, curves=False, after=earlier
            )

        with ThreadPoolExecutor(self._workers) as pool:
            fits = list(pool.map(fit, self._parts, self._latest))
        self._latest = list(fits)
        labels, predicted, losses = [], [], []
        for part, made in zip(self._parts, fits, strict=True):
            own = made.report.outcomes[part.split]
            # A fold may lack a class, so its codes are put on one footing; −1 stays −1.
            codes = np.append(
                np.searchsorted(np.array(self._classes, object), made.report.classes), -1
            )
            labels.append(codes[own.labels])
            predicted.append(codes[own.predicted])
            losses.append(own.losses)
        return Outcomes(np.concatenate(labels), np.concatenate(predicted), np.concatenate(losses))

    def residuals(self, config: Config) -> tuple[Dataset, Floats]:
        """Training rows, and onehot(y) − p for each: what these settings leave unexplained."""
        part = self._parts[0]
        model = train(part.data, config, cache=part.cache, curves=False).model
        rows = part.data.subset(part.data.rows("train")[:20_000])
        is_label = rows.labels[:, None] == np.array(model.classes, dtype=object)
        return rows, is_label - model.predict(rows.inputs).probabilities
