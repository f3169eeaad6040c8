"""Score settings on held-out rows, and tell a gain from noise."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.config import Config
from maxent_core.data.dataset import SPLITS, Dataset
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.feature_map import require_columns
from maxent_core.store.runs import Draw
from maxent_core.training import FeatureCache, Fit, train
from maxent_core.training.evaluation import Outcomes

METRICS = ("accuracy", "macro_f1", "log_loss", "auc")
# Every setting is tried on at least so many held-out rows, and a close call on the larger number.
_FIRST_ROWS = 4000
_ALL_ROWS = 6000
_FOLDS = 5
_RESAMPLES = 200
# This near the optimum, a text's last passes change a few answers in a thousand, either way.
_TEXT_TOLERANCE = 0.03


def score(outcomes: Outcomes, metric: str, rows: Ints | slice = slice(None)) -> float:
    """Higher is better, so the log loss is negated."""
    own = outcomes.subset(rows)
    if metric == "auc":
        return area.value if (area := own.auc()) else 0.5
    return -(own.log_loss or 0.0) if metric == "log_loss" else getattr(own.metrics(), metric)


def gain(old: Outcomes, new: Outcomes, metric: str) -> tuple[float, float]:
    """The gain, and its standard error with the rows taken in pairs."""
    rng, size = np.random.default_rng(0), len(old.labels)
    if metric == "accuracy":
        changes = new.correct.astype(int) - old.correct
        return float(changes.mean()), float(changes.std() / math.sqrt(size))
    samples = (rng.integers(0, size, size) for _ in range(_RESAMPLES))
    spread = np.std([score(new, metric, rows) - score(old, metric, rows) for rows in samples])
    return score(new, metric) - score(old, metric), float(spread)


@dataclass(eq=False)
class _Part:
    data: Dataset
    # The split whose rows are judged. In a fold, the held-out training rows are called test.
    split: str
    cache: FeatureCache = field(default_factory=lambda: FeatureCache(2))
    latest: Fit | None = None

    @property
    def size(self) -> int:
        return len(self.data.rows(self.split))


def _parts(data: Dataset, seed: int, folds: int) -> Iterator[_Part]:
    if len(data.rows("dev")):
        yield _Part(data, "dev")
    for fold in range(folds):
        drawn = Draw(seed, fold=fold, folds=folds).of(data)
        if len(drawn.rows("test")) and len(set(drawn.labels[drawn.rows("train")])) > 1:
            yield _Part(drawn, "test")


class Judge:
    """Dev rows are used if there are any, and folds of the training rows until there are enough."""

    def __init__(self, dataset: Dataset, seed: int, folds: int | None, workers: int | None) -> None:
        data = dataset.subset(np.flatnonzero(dataset.split != "test"))
        self._first: list[_Part] = []
        self._further: list[_Part] = []
        rows = 0
        for part in _parts(data, seed, folds or _FOLDS):
            (self._first if folds or rows < _FIRST_ROWS else self._further).append(part)
            rows += part.size
            # Further folds come in pairs, which on two cores take as long as one.
            if rows >= _ALL_ROWS and len(self._further) % 2 == 0 and not folds:
                break
        if not self._first:
            raise InputError(
                "There are too few rows to tune on. Add rows, or give dev rows.", Cure("dev")
            )
        self._classes = sorted(set(data.a_row_per_label(SPLITS).labels))
        self._data = data
        self._tolerance = _TEXT_TOLERANCE if data.columns("text") else 0.0
        self._workers = workers or os.cpu_count() or 1

    @property
    def description(self) -> str:
        dev, held_out, further = (
            sum(part.size for part in parts if part.split == split)
            for parts, split in (
                (self._first, "dev"),
                (self._first, "test"),
                (self._further, "test"),
            )
        )
        counts = {"dev row": dev, "held-out training row": held_out}
        sources = " and ".join(counted(count, name) for name, count in counts.items() if count)
        return f"{sources} (close calls on {further:,} more)" if further else sources

    @property
    def further_cost(self) -> float:
        """The time that the further rows take, as a multiple of the first rows'. 0 for none."""
        first, further = (math.ceil(len(p) / self._workers) for p in (self._first, self._further))
        return further / first

    def encode(self, config: Config) -> None:
        """Fill the cache of vectors, or else each fold would encode the same texts at once."""
        if config.encoder and not config.prior_model:
            require_columns(self._data, config)
            block = EncoderBlock.fit(
                self._data.columns("text"), config.encoder, config.encoder_weights
            )
            block.transform(self._data.inputs)

    def outcomes(
        self, config: Config, look_up: Callable[[], object], further: bool = False
    ) -> Outcomes:
        """Of the first rows, or the further. Each fit starts from the one before, where it can."""
        # Calibrating would fit to the very rows that judge. A threshold trades accuracy away on
        # purpose, and the search must not win it back.
        config = config.without_thresholds().replace(calibrate=False, keep=0)
        config = config.replace(tol=max(config.tol, self._tolerance))

        def watch(progress: object) -> None:
            look_up()

        def judged(part: _Part) -> Outcomes:
            part.latest = train(
                part.data, config, cache=part.cache, watch=watch, curves=False, after=part.latest
            )
            report = part.latest.report
            # A fold may lack a class, so its codes are put on one footing.
            return report.outcomes[part.split].recoded(report.classes, self._classes)

        with ThreadPoolExecutor(self._workers) as pool:
            return Outcomes.joined(
                list(pool.map(judged, self._further if further else self._first))
            )

    def residuals(self, config: Config) -> tuple[Dataset, Floats]:
        """Training rows, and onehot(y) − p for each: what these settings leave unexplained."""
        part = self._first[0]
        model = train(part.data, config, cache=part.cache, curves=False).model
        rows = part.data.subset(part.data.rows("train")[:20_000])
        is_label = rows.labels[:, None] == np.array(model.classes, dtype=object)
        return rows, is_label - model.predict(rows.inputs).probabilities
