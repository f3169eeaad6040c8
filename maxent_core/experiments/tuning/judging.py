"""Score settings on held-out rows, and tell a gain from noise."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.config import Config
from maxent_core.config.choosing import without_thresholds
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import (
    USUAL_FOLDS,
    Fold,
    dev_fold,
    first_folds,
    make_folds,
    out_of_fold,
)
from maxent_core.evaluation.scored import Scored
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.feature_map import require_columns
from maxent_core.priors import with_seen_rows
from maxent_core.training import FeatureCache, Fit, train
from maxent_core.training.driver import trial
from maxent_core.training.rows import NoUnseenRowsError

METRICS = ("accuracy", "macro_f1", "log_loss", "auc")
# Every setting is tried on at least so many held-out rows, and a close call on the larger number.
_FIRST_ROWS = 4000
_ALL_ROWS = 6000
_RESAMPLES = 200
# This near the optimum, a text's last passes change a few answers in a thousand, either way.
_TEXT_TOLERANCE = 0.03


def score(scored: Scored, metric: str) -> float:
    """Higher is better, so the log loss is negated."""
    if metric == "auc":
        return area.value if (area := scored.auc) else 0.5
    return -(scored.log_loss or 0.0) if metric == "log_loss" else getattr(scored, metric)


def gain(old: Scored, new: Scored, metric: str) -> tuple[float, float]:
    """Return the gain, and its standard error with the rows taken in pairs."""
    gained, sampling = score(new, metric) - score(old, metric), new.sampling
    if metric == "accuracy":
        return gained, math.sqrt(min(sampling.variance(new.correct.astype(float) - old.correct), 1))
    rng, units = np.random.default_rng(0), sampling.units.max() + 1

    def resampled() -> float:
        times = np.bincount(rng.integers(0, units, units), minlength=units)[sampling.units]
        rows = np.repeat(np.arange(len(new)), times)
        return score(new.subset(rows), metric) - score(old.subset(rows), metric)

    return gained, float(np.std([resampled() for _ in range(_RESAMPLES)]))


@dataclass(eq=False)
class _Part:
    data: Dataset
    # The split whose rows are judged. In a fold, the held-out training rows are called test.
    split: str
    cache: FeatureCache = field(default_factory=lambda: FeatureCache(2))
    latest: Fit | None = None


class Judge:
    """Dev rows are used if there are any, and folds of the training rows until there are enough."""

    def __init__(
        self, dataset: Dataset, config: Config, metric: str, folds: int | None, workers: int | None
    ) -> None:
        data = with_seen_rows(dataset, config).subset(np.flatnonzero(dataset.split != "test"))
        if len(data) and not data.is_unseen.any():
            raise NoUnseenRowsError(len(data), "row")
        dev, parts = dev_fold(data), make_folds(data, folds or USUAL_FOLDS, config.seed)
        every = [*dev, *(fold for fold in parts if len(set(data.labels[fold.train])) > 1)]
        if not every:
            raise InputError(
                "There are too few rows to tune on. Add rows, or give dev rows.", Cure("dev")
            )
        self._first = first_folds(every, math.inf if folds else _FIRST_ROWS)
        further = max(len(first_folds(every, _ALL_ROWS)) - len(self._first), 0)
        # Further folds come in pairs, which on two cores take as long as one.
        self._further = every[len(self._first) :][: further + further % 2]
        self._parts = {
            fold: _Part(data, "dev") if fold in dev else _Part(fold.of(data), "test")
            for fold in (*self._first, *self._further)
        }
        self._data, self._metric = data, metric
        self._tolerance = _TEXT_TOLERANCE if data.columns("text") else 0.0
        self._workers = workers or os.cpu_count() or 1

    @property
    def description(self) -> str:
        def rows(folds: list[Fold], split: str) -> int:
            return sum(len(fold.held) for fold in folds if self._parts[fold].split == split)

        counts = {
            "dev row": rows(self._first, "dev"),
            "held-out training row": rows(self._first, "test"),
        }
        sources = " and ".join(counted(count, name) for name, count in counts.items() if count)
        further = rows(self._further, "test")
        sources += f" (close calls on {further:,} more)" if further else ""
        return sources + ("" if self._data.is_unseen.all() else " that the earlier model never saw")

    @property
    def further_cost(self) -> float:
        """The time that the further rows take, as a multiple of the first rows'. 0 for none."""
        first, further = (math.ceil(len(p) / self._workers) for p in (self._first, self._further))
        return further / first

    def encode(self, config: Config) -> None:
        """Fill the cache of vectors, or else each fold would encode the same texts at once."""
        if config.encoder and config.uses_sentences and not config.prior_model:
            require_columns(self._data, config)
            block = EncoderBlock.fit(
                self._data.columns("text"), config.encoder, config.encoder_weights
            )
            block.transform(self._data.inputs)

    def scored(
        self, config: Config, look_up: Callable[[], object], further: bool = False
    ) -> Scored:
        """Score the first rows, or the further. Each fit starts from the one before, if it can."""
        # Calibrating on dev rows would fit to the very rows that judge, and only the log loss
        # feels it. A threshold trades accuracy away on purpose: the search must not win it back.
        calibrate = "auto" if config.calibrate == "auto" and self._metric == "log_loss" else False
        config = without_thresholds(config).replace(
            calibrate=calibrate, keep=0, pinned=None, tol=max(config.tol, self._tolerance)
        )

        def watch(progress: object) -> None:
            look_up()

        def judged(fold: Fold) -> Scored:
            part = self._parts[fold]
            part.latest = trial(part.data, config, part.cache, watch, part.latest)
            return part.latest.report.scored[part.split]

        folds = self._further if further else self._first
        return out_of_fold(self._data, folds, judged, self._workers)

    def residuals(self, config: Config) -> tuple[Dataset, Floats]:
        """Training rows, and onehot(y) − p for each: what these settings leave unexplained."""
        part = self._parts[self._first[0]]
        model = train(part.data, config, cache=part.cache, curves=False).model
        rows = part.data.subset(part.data.rows("train")[:20_000])
        is_label = rows.labels[:, None] == np.array(model.classes, dtype=object)
        return rows, is_label - model.predict(rows.inputs).probabilities
