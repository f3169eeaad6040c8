"""Metrics, and their intervals. A label unknown to the model has the code −1."""

from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.solvers.objective import softmax_and_loss
from maxent_core.stats.intervals import wilson_interval


@dataclass(frozen=True)
class Metrics:
    rows: int
    accuracy: float
    macro_f1: float
    # The mean over the rows whose label the model knows; None if there are none.
    log_loss: float | None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.accuracy, self.rows)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How a model did on each row of a split."""

    labels: Ints
    predicted: Ints
    # −log p(label); NaN where the label is unknown.
    losses: Floats

    @classmethod
    def of(cls, scores: Floats, labels: Ints) -> "Outcomes":
        _, losses = softmax_and_loss(scores, labels)
        return cls(labels, scores.argmax(axis=1), np.where(labels >= 0, losses, np.nan))

    @property
    def correct(self) -> Mask:
        return self.predicted == self.labels

    @property
    def log_loss(self) -> float | None:
        known = self.losses[self.labels >= 0]
        return float(known.mean()) if len(known) else None

    def metrics(self, unknown_classes: int = 0) -> Metrics:
        """Macro F1 averages over the classes that occur or are predicted; unknown ones score 0."""
        size = max(self.labels.max(), self.predicted.max()) + 1
        hits = np.bincount(self.labels[self.correct], minlength=size)
        mentions = np.bincount(np.append(self.labels[self.labels >= 0], self.predicted))
        f1 = 2 * hits[mentions > 0] / mentions[mentions > 0]
        macro_f1 = float(f1.sum() / (len(f1) + unknown_classes))
        return Metrics(len(self.labels), float(self.correct.mean()), macro_f1, self.log_loss)
