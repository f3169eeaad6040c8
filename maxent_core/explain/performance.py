"""Where a model fails on labelled rows, and how far its probabilities can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import InputError, counted
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.scored import Scored
from maxent_core.model import Model, Predictions
from maxent_core.model.classifier import as_model

_BINS = 15


@dataclass(frozen=True, eq=False, repr=False)
class Performance(Displayed):
    """Where a model fails, and how far its probabilities can be trusted.

    An `Evaluation` has one as its `performance`.

    Attributes
    ----------
    predicted : ndarray of str
        The answer for each row.
    correct : ndarray of bool
        Whether each answer is right.
    confusion : DataFrame
        Counts, with a row for each true label and a column for each predicted one.
    calibration_error : float
        The expected calibration error: the mean gap between confidence and accuracy, over 15 bins.

    Methods
    -------
    of
    per_class
    confused_pairs
    most_confused
    surest_errors
    coverage

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> from maxent_core.explain import Performance
    >>> data = load_dataset("moons")
    >>> test = Performance.of(train(data).model, data)
    >>> test.per_class().columns.tolist()
    ['rows', 'precision', 'recall', 'F1']
    >>> test.coverage().columns.tolist()
    ['threshold', 'coverage', 'accuracy']
    >>> pairs, classes, errors = test.confused_pairs(), test.most_confused(2), test.surest_errors(5)
    """

    # The rows of one split.
    rows: Dataset
    made: Predictions
    scored: Scored

    @cached_property
    def predicted(self) -> Objects:
        return self.made.labels

    @cached_property
    def confidence(self) -> Floats:
        """The probability of each answer."""
        return self.made.confidence

    @classmethod
    def of(cls, model: Model | Any, dataset: Dataset, split: str = "test") -> "Performance":
        """Measure a model on one split.

        Parameters
        ----------
        model : Model, Fit or MaxEntClassifier
            The trained model.
        dataset : Dataset
            The rows.
        split : {"train", "dev", "test"}, default="test"
            Which of them to predict.

        Returns
        -------
        Performance
            How the model did on those rows.
        """
        rows = dataset.part(split)
        if not len(rows):
            raise InputError(f"The data has no {split} rows.")
        return cls.given(rows, as_model(model).predict(rows.inputs))

    @classmethod
    def given(cls, rows: Dataset, made: Predictions) -> "Performance":
        """Of a row's several labels, the one that was predicted becomes its label."""
        scored = Scored.of_predictions(rows, made)
        return cls(
            replace(rows, labels=np.where(scored.correct, made.labels, rows.labels)), made, scored
        )

    def answered(self, thresholds: float | Floats) -> Mask:
        """At an abstain threshold, or at each of a column of them."""
        made = self.made
        is_sure = np.where(thresholds, made.certainty >= thresholds, made.on_topic >= 0.5)
        return is_sure & ~made.is_unknown

    def shown(self, positions: Ints) -> pd.DataFrame:
        """The inputs of these rows, for people to read: the texts first."""
        cells = self.rows.frame(positions).iloc[:, 1:-1].set_axis(self.rows.inputs.columns, axis=1)
        return cells[list(dict.fromkeys([*self.rows.columns("text"), *cells]))]

    def surest_errors(self, count: int) -> pd.DataFrame:
        """Give the wrong answers of which the model is surest.

        Parameters
        ----------
        count : int
            How many to give, at most.

        Returns
        -------
        DataFrame
            Each row's number, label, answer and confidence, and then its inputs.
        """
        wrong = np.flatnonzero(~self.correct)
        rows = wrong[np.argsort(-self.confidence[wrong], kind="stable")[:count]]
        cells = self.shown(rows)
        ours = {
            "row": cells.index,
            "label": self.rows.labels[rows],
            "predicted": self.predicted[rows],
            "how sure": [f"{share:.1%}" for share in self.confidence[rows]],
        }
        return pd.concat([pd.DataFrame(ours), cells.reset_index(drop=True)], axis=1)

    @cached_property
    def correct(self) -> Mask:
        return self.scored.correct

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Counts, with a row per true label and a column per predicted one."""
        labels = sorted({*self.rows.labels, *self.predicted})
        counts = pd.crosstab(
            self.rows.labels, self.predicted, rownames=["label"], colnames=["predicted"]
        )
        return counts.reindex(index=labels, columns=labels, fill_value=0)

    def confused_pairs(self) -> pd.DataFrame:
        """Count each kind of error.

        Returns
        -------
        DataFrame
            The columns are label, predicted and rows. The commonest error comes first.
        """
        pairs = pd.DataFrame({"label": self.rows.labels, "predicted": self.predicted})
        counts = pairs[~self.correct].groupby(["label", "predicted"]).size().rename("rows")
        return counts.sort_values(ascending=False, kind="stable").reset_index()

    def most_confused(self, count: int) -> list[str]:
        """Name the classes that are confused most.

        Parameters
        ----------
        count : int
            How many to name, at most.

        Returns
        -------
        list of str
            Classes that are confused with each other stand side by side. Any others follow.
        """
        paired = self.confused_pairs()[["label", "predicted"]].to_numpy().ravel()
        return list(dict.fromkeys([*paired, *self.confusion.index]))[:count]

    def per_class(self) -> pd.DataFrame:
        """Give each class's figures.

        Returns
        -------
        DataFrame
            The rows, precision, recall and F1 of each class, the weakest first. Precision is blank
            for a class that is never predicted.
        """
        weights, rows = pd.Series(self.scored.sampling.weights), self.confusion.sum(axis=1)
        hits, true, said = (
            own.groupby(by).sum().reindex(rows.index, fill_value=0.0)
            for own, by in (
                (weights * self.correct, self.predicted),
                (weights, self.rows.labels),
                (weights, self.predicted),
            )
        )
        table = {
            "rows": rows,
            "precision": hits / said,
            "recall": hits / true,
            "F1": 2 * hits / (true + said),
        }
        return pd.DataFrame(table).sort_values("F1", kind="stable").rename_axis("class")

    def cell(self, label: str, predicted: str) -> Dataset:
        """The rows with this label and this prediction, the most confident first."""
        rows = np.flatnonzero((self.rows.labels == label) & (self.predicted == predicted))
        return self.rows.subset(rows[np.argsort(-self.confidence[rows], kind="stable")])

    @cached_property
    def _likeliest(self) -> tuple[Floats, Mask]:
        """The top class's probability, and whether it is right: no threshold has a part in that."""
        probabilities = self.made.probabilities
        return probabilities.max(axis=1), probabilities.argmax(axis=1) == self.scored.labels

    def reliability(self) -> pd.DataFrame:
        """For each of 15 bins of confidence that holds rows: two means, their number and weight."""
        confidence, correct = self._likeliest
        bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
        weights = pd.Series(self.scored.sampling.weights)
        totals = weights.groupby(bins).sum()
        sums = pd.DataFrame({"confidence": confidence * weights, "accuracy": correct * weights})
        means = sums.groupby(bins).sum().div(totals, axis=0)
        return means.assign(rows=weights.groupby(bins).size(), weight=totals)

    @property
    def calibration_error(self) -> float:
        bins = self.reliability()
        return float(
            np.average((bins["accuracy"] - bins["confidence"]).abs(), weights=bins["weight"])
        )

    def coverage(self) -> pd.DataFrame:
        """Show what abstaining would gain.

        Returns
        -------
        DataFrame
            For each abstain threshold from 0 to 0.99: the share of rows that are answered
            (coverage), and the accuracy on those.
        """
        thresholds = np.arange(100) / 100
        answered = self.answered(thresholds[:, None])
        weights = self.scored.sampling.weights
        counts, right = answered @ weights, (answered & self.correct) @ weights
        table = {
            "threshold": thresholds,
            "coverage": counts / weights.sum(),
            "accuracy": right / counts.clip(1e-300),
        }
        return pd.DataFrame(table)[counts > 0]

    def describe_errors(self) -> str:
        """How many answers are wrong, and the commonest error."""
        wrong, pairs = int((~self.correct).sum()), self.confused_pairs()
        if not wrong:
            return f"The model makes no error on {counted(len(self.rows), 'row')}."
        label, predicted, rows = pairs.iloc[0]
        if wrong == 1:
            return (
                f"The model gets 1 of {counted(len(self.rows), 'row')} wrong: it mistakes {label} "
                f"for {predicted}."
            )
        return (
            f"The model gets {wrong:,} of {len(self.rows):,} rows wrong. Most often it mistakes "
            f"{label} for {predicted} ({counted(rows, 'row')})."
        )

    def describe_calibration(self) -> str:
        """Whether the model is as sure as it is accurate."""
        confidence, correct = self._likeliest
        sampling = self.scored.sampling
        sure, right = sampling.average(confidence), sampling.average(correct)
        noise = np.sqrt(
            sampling.average(confidence * (1 - confidence)) / sampling.effective_rows(correct)
        )
        subject = "the model" if (confidence == self.confidence).all() else "its likeliest class"
        leaning = "too sure of itself" if sure > right else "too modest"
        judgement = "a gap within noise" if abs(sure - right) < 2 * noise else f"so it is {leaning}"
        return (
            f"On average {subject} is {sure:.1%} sure, and it is right {right:.1%} of the time, "
            f"{judgement}. The expected calibration error is {self.calibration_error:.3f}."
        )

    def describe_abstaining(self, threshold: float) -> str:
        """What the model does at this abstain threshold, as the end of a sentence."""
        answered = self.answered(threshold)
        if not (right := self.scored.share(self.correct, answered)):
            return "it answers no row"
        return (
            f"it answers {self.scored.sampling.average(answered):.1%} of the rows and gets "
            f"{right.value:.1%} of those right"
        )

    def _outline(self) -> str:
        return f"accuracy {self.scored.accuracy:.1%} on {counted(len(self.rows), 'row')}"

    def _details(self) -> Iterator[Part]:
        yield f"{self.describe_errors()} {self.describe_calibration()}"
        yield self.per_class().reset_index()
