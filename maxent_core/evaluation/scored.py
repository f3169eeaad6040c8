"""A model's results on labelled rows, from which every figure, interval and test derives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.base.errors import counted
from maxent_core.data.dataset import Dataset
from maxent_core.model import Predictions
from maxent_core.model.decision import DecisionRule
from maxent_core.solvers.objective import softmax_and_loss
from maxent_core.stats.intervals import Estimate
from maxent_core.stats.sampling import Sampling


@dataclass(frozen=True)
class Metrics:
    """The main figures of a `Scored`, which a run keeps for every split."""

    rows: int
    accuracy: float
    macro_f1: float
    # The mean over the `log_loss_rows`, whose label the model knows; None if there are none.
    log_loss: float | None
    log_loss_rows: int
    # The accuracy's, at 95%.
    interval: tuple[float, float]

    def log_loss_text(self, digits: int = 3) -> str:
        """Say which rows it covers, if those are not all."""
        if self.log_loss is None:
            return "–"
        covered = f" (of {self.log_loss_rows:,} rows)" if self.log_loss_rows < self.rows else ""
        return f"{self.log_loss:.{digits}f}{covered}"


@dataclass(frozen=True, eq=False)
class Scored:
    """The arrays have an entry for each row, and name a class by its index."""

    classes: tuple[str, ...]
    # Each label that the model doesn't know has a negative number of its own.
    labels: Ints
    decisions: Ints
    # −log p(label); NaN where the label is unknown.
    losses: Floats
    sampling: Sampling
    # Where each row stands among those that were offered, some of which may not have been judged.
    positions: Ints
    abstains: Mask
    # Log probabilities, up to a constant in each row. A stored run has none.
    scores: Floats | None = None

    @classmethod
    def of_scores(
        cls,
        scores: Floats,
        labels: Ints,
        classes: Sequence[str] = (),
        sampling: Sampling | None = None,
    ) -> "Scored":
        """Answer each row with its likeliest class."""
        rows = np.arange(len(labels))
        _, losses = softmax_and_loss(scores, labels.clip(0))
        return cls(
            tuple(classes),
            labels,
            scores.argmax(axis=1),
            np.where(labels >= 0, losses, np.nan),
            sampling or Sampling.plain(len(rows)),
            rows,
            np.zeros(len(rows), bool),
            scores,
        )

    @classmethod
    def of_rows(
        cls, rows: Dataset, scores: Floats, classes: Sequence[str], rule: DecisionRule
    ) -> "Scored":
        """Answer by a model's rule. `scores` are already divided by its temperature."""
        scored = cls.of_scores(scores, label_codes(rows.labels, classes), classes, rows.sampling)
        if rule.threshold is not None:
            probabilities = np.exp(scores - logsumexp(scores, axis=1, keepdims=True))
            scored = replace(scored, decisions=rule.decide(probabilities))
        return scored._with_label_sets(rows.label_sets)

    @classmethod
    def of_predictions(cls, rows: Dataset, made: Predictions) -> "Scored":
        scores = np.log(np.maximum(made.probabilities, 1e-300))
        labels = label_codes(rows.labels, made.classes)
        scored = cls.of_scores(scores, labels, made.classes, rows.sampling)
        scored = replace(scored, decisions=made.chosen, abstains=made.abstain)
        return scored._with_label_sets(rows.label_sets)

    def _with_label_sets(self, label_sets: Objects | None) -> "Scored":
        """Of a row's several labels, any is right, and the loss is that of them all together."""
        if label_sets is None or self.scores is None:
            return self
        codes = {label: code for code, label in enumerate(self.classes)}
        is_right = np.zeros(self.scores.shape, bool)
        for row, labels in enumerate(label_sets):
            is_right[row, [codes[label] for label in labels if label in codes]] = True
        is_known, is_hit = is_right.any(axis=1), is_right[np.arange(len(self)), self.decisions]
        right = logsumexp(np.where(is_right, self.scores, -np.inf), axis=1)
        return replace(
            self,
            labels=np.select(
                [is_hit, is_known], [self.decisions, is_right.argmax(axis=1)], self.labels
            ),
            losses=np.where(is_known, logsumexp(self.scores, axis=1) - right, np.nan),
        )

    @classmethod
    def joined(cls, parts: Sequence["Scored"]) -> "Scored":
        """Put the rows of several models together. A fold's model may lack a class."""
        if len({part.classes for part in parts}) > 1:
            classes = tuple(sorted({label for part in parts for label in part.classes}))
            parts = [part._recoded(classes) for part in parts]

        def stacked(arrays: list[Any]) -> Any:
            return None if any(array is None for array in arrays) else np.concatenate(arrays)

        sampling = Sampling(
            stacked([part.sampling.weights for part in parts]),
            stacked([part.sampling.groups for part in parts]),
        )
        arrays = {name: stacked([getattr(part, name) for part in parts]) for name in _BY_ROW}
        return cls(parts[0].classes, sampling=sampling, **arrays)

    def _recoded(self, classes: tuple[str, ...]) -> "Scored":
        codes, scores = label_codes(np.array(self.classes, object), classes), None
        if self.scores is not None:
            scores = np.full((len(self), len(classes)), -np.inf)
            scores[:, codes] = self.scores
        labels = np.where(self.labels >= 0, codes[self.labels.clip(0)], self.labels)
        return replace(
            self, classes=classes, labels=labels, decisions=codes[self.decisions], scores=scores
        )

    def __len__(self) -> int:
        return len(self.labels)

    def subset(self, rows: Ints | Mask | slice) -> "Scored":
        arrays: dict[str, Any] = {
            name: own[rows] for name in _BY_ROW if (own := getattr(self, name)) is not None
        }
        return replace(self, sampling=self.sampling.subset(rows), **arrays)

    @property
    def known(self) -> "Scored":
        """The rows whose label is one of the classes."""
        return self.subset(self.labels >= 0) if (self.labels < 0).any() else self

    @property
    def answers(self) -> Objects:
        return np.array(self.classes, object)[self.decisions]

    @property
    def correct(self) -> Mask:
        return self.decisions == self.labels

    @property
    def accuracy(self) -> float:
        return self.sampling.average(self.correct)

    @property
    def log_loss(self) -> float | None:
        known = self.known
        return known.sampling.average(known.losses) if len(known) else None

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur or are answered. Unknown ones score 0."""
        weights, first = self.sampling.weights, min(self.labels.min(), 0)
        size = max(self.labels.max(), self.decisions.max()) - first + 1
        hits = np.bincount(self.labels - first, weights * self.correct, size)
        mentions = np.bincount(self.labels - first, weights, size)
        mentions += np.bincount(self.decisions - first, weights, size)
        return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))

    @property
    def log_odds(self) -> Floats:
        """The log odds of the second of two classes, which the losses of known rows give back."""
        losses = np.maximum(self.losses, 1e-300)
        for_label = -losses - np.log(-np.expm1(-losses))
        # Rounded, so that equal scores tie whichever class their rows are of.
        return np.where(self.labels == 1, for_label, -for_label).round(9)

    @property
    def auc(self) -> Estimate | None:
        """None unless there are two classes, and both have rows."""
        known = self.known
        if len(self.classes) != 2:
            return None
        return known.sampling.auc(known.labels == 1, known.log_odds)

    def describe(self, rows_title: str) -> str:
        """Say how many rows are right, without a full stop. `rows_title` is like "9 test rows"."""
        if self.sampling.is_weighted:
            return f"By weight, the model gets {self.accuracy:.1%} of the {rows_title} right"
        return f"The model gets {self.correct.sum():,} of {rows_title} right"

    def describe_interval(self) -> str:
        """Say what to expect on new rows, without a full stop."""
        (low, high), units = self.metrics.interval, self.sampling.units.max() + 1
        basis = f", from {counted(units, 'group')}" if units < len(self) else ""
        return f"On new rows like them, expect {low:.1%} to {high:.1%} (95% interval{basis})"

    def share(self, marked: Mask, among: Mask | slice = slice(None)) -> Estimate | None:
        return self.sampling.subset(among).share(marked[among])

    @property
    def metrics(self) -> Metrics:
        if not (accuracy := self.share(self.correct)):
            return Metrics(0, 0.0, 0.0, None, 0, (0.0, 1.0))
        known = int((self.labels >= 0).sum())
        return Metrics(
            len(self), accuracy.value, self.macro_f1, self.log_loss, known, accuracy.interval
        )


_BY_ROW = ("labels", "decisions", "losses", "positions", "abstains", "scores")


def label_codes(labels: Objects, classes: Sequence[str]) -> Ints:
    codes = pd.Index(classes, dtype=object).get_indexer(labels).astype(np.int64)
    codes[codes < 0] = -1 - pd.factorize(labels[codes < 0])[0]
    return codes
