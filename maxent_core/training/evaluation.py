"""Metrics, and their intervals. A label unknown to the model has the code −1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.model import Model
from maxent_core.solvers.objective import softmax_and_loss
from maxent_core.stats.intervals import wilson_interval
from maxent_core.stats.ranking import Auc, auc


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

    @classmethod
    def of_model(
        cls, model: Model, scores: Floats, labels: Ints, label_sets: Objects | None = None
    ) -> "Outcomes":
        """As the model answers, from its scores before the temperature."""
        scores = scores / model.temperature
        has_threshold = model.config.decision_threshold is not None
        predicted = model.decide(softmax(scores, axis=1) if has_threshold else scores)
        return cls.of_answers(scores, labels, predicted, model.classes, label_sets)

    @classmethod
    def of_answers(
        cls,
        scores: Floats,
        labels: Ints,
        predicted: Ints,
        classes: Sequence[str],
        label_sets: Objects | None = None,
    ) -> "Outcomes":
        """Of a row's several labels, any is right, and the loss is that of them all together."""
        if label_sets is None:
            return cls(labels, predicted, cls.of(scores, labels).losses)
        is_right = _right_classes(label_sets, classes)
        is_known, is_hit = is_right.any(axis=1), is_right[np.arange(len(scores)), predicted]
        labels = np.select([is_hit, is_known], [predicted, is_right.argmax(axis=1)], -1)
        losses = logsumexp(scores, axis=1) - logsumexp(np.where(is_right, scores, -np.inf), axis=1)
        return cls(labels, predicted, np.where(is_known, losses, np.nan))

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        columns = ((part.labels, part.predicted, part.losses) for part in parts)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def subset(self, rows: Ints | Mask | slice) -> "Outcomes":
        return Outcomes(self.labels[rows], self.predicted[rows], self.losses[rows])

    def recoded(self, own: Sequence[str], classes: Sequence[str]) -> "Outcomes":
        """From codes for the `own` classes to codes for the sorted `classes`; −1 stays −1."""
        codes = np.append(np.searchsorted(np.array(classes, object), own), -1)
        return Outcomes(codes[self.labels], codes[self.predicted], self.losses)

    def auc(self) -> Auc | None:
        """Of two classes, whose log odds the losses give back."""
        known = self.subset(self.labels >= 0)
        losses = np.maximum(known.losses, 1e-300)
        for_label = -losses - np.log(-np.expm1(-losses))
        # Rounded, so that equal scores tie whichever class their rows are of.
        return auc(known.labels == 1, np.where(known.labels == 1, for_label, -for_label).round(9))

    @property
    def correct(self) -> Mask:
        return self.predicted == self.labels

    @property
    def log_loss(self) -> float | None:
        known = self.losses[self.labels >= 0]
        return float(known.mean()) if len(known) else None

    def metrics(self, unknown_classes: int = 0) -> Metrics:
        """Macro F1 averages over the classes that occur or are predicted; unknown ones score 0."""
        if not len(self.labels):
            return Metrics(0, 0.0, 0.0, None)
        size = max(self.labels.max(), self.predicted.max()) + 1
        hits = np.bincount(self.labels[self.correct], minlength=size)
        mentions = np.bincount(np.append(self.labels[self.labels >= 0], self.predicted))
        f1 = 2 * hits[mentions > 0] / mentions[mentions > 0]
        macro_f1 = float(f1.sum() / (len(f1) + unknown_classes))
        return Metrics(len(self.labels), float(self.correct.mean()), macro_f1, self.log_loss)


def _right_classes(label_sets: Objects, classes: Sequence[str]) -> Mask:
    """A row per set of labels and a column per class."""
    codes = {label: code for code, label in enumerate(classes)}
    is_right = np.zeros((len(label_sets), len(classes)), bool)
    for row, labels in enumerate(label_sets):
        is_right[row, [codes[label] for label in labels if label in codes]] = True
    return is_right
