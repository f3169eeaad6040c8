"""A trained classifier, from raw columns to probabilities."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Mask, Objects
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import InputError, counted, listing, quoted, quoted_listing
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.config.wording import describe
from maxent_core.data.dataset import SPLITS, Dataset, Inputs, roles_table, take
from maxent_core.data.python_inputs import batches, conform, conformed_batches
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.terms import Scale
from maxent_core.model.decision import DecisionRule
from maxent_core.model.pins import Pins
from maxent_core.model.reasons import (
    Reason,
    is_one_term,
    narrowed,
    reasons_text,
    scores_by_term,
    strongest,
)
from maxent_core.model.row_hashes import RowHashes, seen_rows
from maxent_core.model.term_means import LACKING, TermMeans
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.options import Origin

_BATCH_ROWS = 5000
_LARGEST_EXPONENT = 700


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Displayed):
    """A model's answers for some rows. `Model.predict` returns them.

    Attributes
    ----------
    labels : ndarray of str
        The answer for every row, also for those on which the model abstains.
    probabilities : ndarray of shape (n_rows, n_classes)
        Each row's probability of each class, given that it is of one.
    on_topic : ndarray of float
        The probability that the row is of any class. It is 1 unless the model was trained on
        off-topic rows, or on text with the setting `keep`.
    classes : tuple of str
        The labels, in the order of those columns.
    confidence : ndarray of float
        The probability of the answer.
    runner_up : ndarray of str
        The likeliest class other than the answer.
    margin : ndarray of float
        The answer's probability less the runner-up's. A decision threshold can make it negative.
    abstain : ndarray of bool
        True where the model knows nothing in the row, is less sure than its abstain threshold, or
        has no threshold and takes the row for off topic.
    flags : list of list of str
        Warnings about each row, such as a number outside the range that training saw.
    reasons : list of list of dict, or None
        If they were asked for, the words or columns that speak most for each row's answer, the
        strongest first. Each has its `term`, and its `score`: what it adds to the log odds of the
        answer over the runner-up.

    Methods
    -------
    frame

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> made = train(load_dataset("reviews")).model.predict(["a wonderful film", "ЖЖЖ"])
    >>> made.frame()["abstain"].tolist()
    [False, True]
    """

    classes: Sequence[str]
    probabilities: Floats
    abstain: Mask
    flags: list[list[str]]
    # Each row's answer, as an index into `classes`: the likeliest, unless a threshold decides.
    chosen: Ints
    # The model knows nothing about the row.
    is_unknown: Mask
    # How sure each decision is; see `DecisionRule`.
    certainty: Floats
    on_topic: Floats
    reasons: list[list[Reason]] | None = None

    @property
    def labels(self) -> Objects:
        """The answer for every row, also for those on which the model abstains."""
        return np.array(self.classes, dtype=object)[self.chosen]

    @property
    def confidence(self) -> Floats:
        """The probability of the answer."""
        return self.probabilities[np.arange(len(self.chosen)), self.chosen]

    @property
    def runner_up(self) -> Objects:
        """The likeliest class but for the answer."""
        return np.array(self.classes, dtype=object)[
            _others(self.probabilities, self.chosen).argmax(axis=1)
        ]

    @property
    def margin(self) -> Floats:
        """The answer's probability less the runner-up's. A threshold can make it negative."""
        return self.confidence - _others(self.probabilities, self.chosen).max(axis=1)

    def frame(self) -> pd.DataFrame:
        """Give the answers as a table.

        Returns
        -------
        DataFrame
            The columns are label, confidence, runner_up, margin, abstain, flags, and any reasons.
        """
        return pd.DataFrame(
            {
                "label": self.labels,
                "confidence": self.confidence,
                "runner_up": self.runner_up,
                "margin": self.margin,
                "abstain": self.abstain,
                "flags": ["; ".join(own) for own in self.flags],
            }
            | ({} if self.reasons is None else {"reasons": list(map(reasons_text, self.reasons))})
        )

    def subset(self, rows: Ints) -> "Predictions":
        """Those of the rows at these positions."""
        return Predictions(
            self.classes,
            self.probabilities[rows],
            self.abstain[rows],
            [self.flags[row] for row in rows],
            self.chosen[rows],
            self.is_unknown[rows],
            self.certainty[rows],
            self.on_topic[rows],
            self.reasons and [self.reasons[row] for row in rows],
        )

    def _outline(self) -> str:
        labels = f" ({listing(self.labels, 3)})" if len(self.chosen) else ""
        abstentions = counted(int(self.abstain.sum()), "abstention")
        return f"{counted(len(self.chosen), 'row')}{labels}, {abstentions}"

    def _details(self) -> Iterator[Part]:
        yield self.frame()


def _others(probabilities: Floats, chosen: Ints) -> Floats:
    """Return the probabilities, with −1 for each row's answer."""
    return np.where(np.arange(probabilities.shape[1]) == chosen[:, None], -1, probabilities)


@dataclass(frozen=True, eq=False)
class OffTopic:
    """A class that is never an answer: "none of these"."""

    # Of the off-topic rows from which it was learned. Empty if it is only a bar: see `with_bar`.
    label: str
    # One for each row of the model's weights.
    weights: Floats
    # Added to its log odds, since training rows are seldom off topic as often as new rows are.
    lift: float = 0.0


@dataclass(frozen=True)
class TrainedOn:
    """What a model knows of its data set, to say so in a report and to know it again."""

    label: str | None
    # Rows by split.
    sizes: dict[str, int]
    fingerprint: str
    # Whether it was then trained again, on the rows of all splits.
    is_refitted: bool = False
    # The data's `row_options`, by which new rows are grouped and weighed too.
    row_options: dict[str, str] = field(default_factory=dict)
    # The input columns that the model does without. In new rows, none of them is the label.
    left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Model(Displayed):
    """A trained classifier. It comes from `train`, `refit` or `load_model`.

    Attributes
    ----------
    classes : tuple of str
        The labels, sorted.
    weights : ndarray of shape (n_features + 1, n_classes)
        A row for each feature, and a last one for the bias.
    features : FeatureMap
        How columns become features. `features.names()` names the rows of `weights`.
    prior_mean : ndarray or None
        What the prior pulled the weights towards, in their shape. None stands for zeros.
    temperature : float
        Scores are divided by this before the softmax. It is 1 unless the model was calibrated.
    target_class : str
        The positive class, of which curves, costs and thresholds speak.
    config : Config
        The settings that it was trained with.
    pinned : DataFrame or None
        Its pinned rows and their labels, in a form that the setting `pinned` takes.

    Methods
    -------
    predict

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> model = train(load_dataset("reviews")).model
    >>> model.predict(["a wonderful film", "dull"]).probabilities.shape
    (2, 2)
    """

    features: FeatureMap
    classes: tuple[str, ...]
    weights: Floats
    config: Config
    prior_mean: Floats | None = None
    temperature: float = 1.0
    # How its data was loaded, if from files.
    origin: Origin | None = None
    # How each number column was read in training, and so is read in prediction.
    readings: dict[str, Reading] = field(default_factory=dict)
    # The prior scale of each term, if they were learned; else the settings' σ serves all.
    scales: tuple[Scale, ...] | None = None
    # How many rows it was trained on, each counted by its weight; None if that is not known.
    training_rows: float | None = None
    trained_on: TrainedOn | None = None
    # Of the rows that it was trained on, after those of any model that was its prior.
    row_hashes: tuple[RowHashes, ...] = ()
    # Files of the first two versions abstain near even chances, wherever their threshold lies.
    doubts_even_chances: bool = False
    # None if it had no training rows, or its file is of the first two versions.
    term_means: TermMeans | None = None
    off_topic: OffTopic | None = None
    # The pinned rows, with only the model's columns. No prediction looks at them.
    pin_file: GivenFile | None = None

    @cached_property
    def rule(self) -> DecisionRule:
        """How its probabilities become answers."""
        rule = DecisionRule.of(self.classes, self.config)
        rule = replace(rule, knows_off_topic=self.off_topic is not None)
        return replace(rule, doubt_at=None) if self.doubts_even_chances else rule

    @property
    def target_class(self) -> str:
        """The positive class."""
        return self.classes[self.rule.target]

    @property
    def off_topic_label(self) -> str | None:
        """The label of any off-topic rows that it has learned from."""
        return (self.off_topic and self.off_topic.label) or None

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, and that label."""
        return tuple(sorted((*self.classes, *filter(None, [self.off_topic_label]))))

    @property
    def pinned(self) -> pd.DataFrame | None:
        """Its pinned rows, with their labels."""
        if self.pin_file is None:
            return None
        return pd.DataFrame(map(json.loads, self.pin_file.read().splitlines()))

    @property
    def has_reasons(self) -> bool:
        """Whether it holds the averages that its reasons need. Words need none."""
        return self.term_means is not None or not any(map(is_one_term, self.features.blocks))

    @property
    def is_refitted(self) -> bool:
        """Whether it was trained again on the rows of all splits."""
        return bool(self.trained_on and self.trained_on.is_refitted)

    def has_seen(self, dataset: Dataset, roles: dict[str, str] | None = None) -> Mask:
        """Mark the rows that it may have been trained on. `roles` may rename its columns."""
        seen, roles = np.zeros(len(dataset), bool), roles or self.features.roles
        tables, own = self.row_hashes, self.trained_on
        if own and own.fingerprint == dataset.fingerprint:  # which tells exactly
            seen = (dataset.split == "train") | own.is_refitted
            tables = tables[:-1] if seen.any() else tables
        for rows in map(dataset.rows, SPLITS):
            seen[rows] |= seen_rows(tables, take(dataset.inputs, rows), roles)
        if seen.any() and dataset.is_grouped:
            # A group goes with most of its rows, since a few match by chance in any group.
            seen |= pd.Series(seen).groupby(dataset.groups).transform("mean").to_numpy() > 0.5
        if self.pin_file:
            pins = Pins.read(self.pin_file, self.features.roles, self.readings)
            seen |= pins.matches(dataset.inputs, roles)
        return seen

    def inputs(self, rows: Any) -> Inputs:
        """The model's columns of `rows`, read as those of its training rows were."""
        return conform(rows, self.features.roles, self.readings)

    def predict(self, rows: Any, reasons: int = 0) -> Predictions:
        """Classify rows.

        Parameters
        ----------
        rows : str, list of str, dict, DataFrame or array
            One text or several, one row as a dict, or a table with the columns that the model
            needs. Other columns are ignored.
        reasons : int, default=0
            Give up to so many reasons for each answer.

        Returns
        -------
        Predictions
            The answers and their probabilities.
        """
        if not isinstance(reasons, Integral) or reasons < 0:
            raise InputError(f"The number of reasons must be 0 or more, not {quoted(reasons)}.")
        if reasons and not self.has_reasons:
            raise InputError(LACKING)
        size, parts = conformed_batches(rows, self.features.roles, self.readings, _BATCH_ROWS)
        probabilities, unknown = np.empty((size, len(self.classes))), np.empty(size, dtype=bool)
        certainty, on_topic, unsure = np.empty(size), np.empty(size), np.empty(size, dtype=bool)
        flags: list[list[str]] = []
        why: list[list[Reason]] | None = [] if reasons else None
        for n, inputs in enumerate(parts):
            batch = slice(n * _BATCH_ROWS, (n + 1) * _BATCH_ROWS)
            design = self.features.transform(inputs)
            probabilities[batch], on_topic[batch] = self._chances(design)
            unknown[batch] = self.features.knows_nothing(inputs, design)
            certainty[batch] = self.rule.certainty(probabilities[batch], on_topic[batch])
            unsure[batch] = self.rule.is_unsure(certainty[batch], on_topic[batch])
            flags += self._flags(inputs, unknown[batch], unsure[batch], on_topic[batch])
            if why is not None:
                why += self._reasons(inputs, design, probabilities[batch], reasons)
        abstain, chosen = unknown | unsure, self.rule.decide(probabilities)
        return Predictions(
            self.classes, probabilities, abstain, flags, chosen, unknown, certainty, on_topic, why
        )

    def designs(self, inputs: Inputs) -> Iterator[Design]:
        """X, some rows at a time, so that a long table never takes much memory."""
        return map(self.features.transform, batches(inputs, _BATCH_ROWS))

    def scores(self, design: Design) -> Floats:
        """XW, in double precision."""
        return _scores(design, self.weights)

    def probabilities(self, design: Design) -> Floats:
        """Of rows whose features are already computed."""
        return self._chances(design)[0]

    def _chances(self, design: Design) -> tuple[Floats, Floats]:
        """Return each class's probability among the classes, and that of them all together."""
        # SciPy's softmax would be the only use of a package that is slow to import.
        scores = self.scores(design) / self.temperature
        top = scores.max(axis=1)
        powers = np.exp(scores - top[:, None])
        totals, on_topic = powers.sum(axis=1), np.ones(len(top))
        if self.off_topic:
            lead = _scores(design, self.off_topic.weights[:, None])[:, 0] / self.temperature - top
            lead += self.off_topic.lift
            on_topic = totals / (totals + np.exp(np.minimum(lead, _LARGEST_EXPONENT)))
        return powers / totals[:, None], on_topic

    def _reasons(
        self, inputs: Inputs, design: Design, probabilities: Floats, count: int
    ) -> list[list[Reason]]:
        means = self.term_means.scores if self.term_means else None
        terms = scores_by_term(self.features, inputs, design, self.weights, means, as_exported=True)
        chosen = self.rule.decide(probabilities)
        against = _others(probabilities, chosen).argmax(axis=1)
        return strongest(terms, chosen, against, self.temperature, count)

    def _flags(
        self, inputs: Inputs, unknown: Mask, unsure: Mask, on_topic: Floats
    ) -> list[list[str]]:
        nothing = "words" if self.features.text else "values"
        raised = [
            (f"the model knows none of these {nothing}", unknown),
            ("likely off topic", on_topic < 0.5),
            ("less sure than the abstain threshold", unsure & (self.rule.abstain_below > 0)),
            *(flag for block in self.features.blocks for flag in block.flags(inputs)),
        ]
        flags: list[list[str]] = [[] for _ in unknown]
        for message, marked in raised:
            for row in marked.nonzero()[0]:
                flags[row].append(message)
        return flags

    def _outline(self) -> str:
        features = counted(self.features.width - 1, "feature")
        return f"{len(self.classes):,} classes ({listing(self.classes, 3)}), {features}"

    def _details(self) -> Iterator[Part]:
        yield roles_table(self.features.roles)
        yield f"Settings: preset {describe(self.config)}."


def _scores(design: Design, weights: Floats) -> Floats:
    """Only the rows of the weights that are used are converted."""
    narrow, used = narrowed(design.sparse)
    rows = np.concatenate([used, np.arange(design.sparse_width, design.width)])
    return Design(narrow, design.dense).scores(weights[rows])


def as_model(given: Any) -> Model:
    """Users may give a `Fit` or a fitted estimator for its model."""
    for model in (given, getattr(given, "model_", None), getattr(given, "model", None)):
        if isinstance(model, Model):
            return model
    raise InputError(
        f"This needs a trained model, and the {type(given).__name__} that was given is none. "
        "Give a Model, a Fit or a fitted MaxEntClassifier."
    )


def place_of(label: object, classes: Sequence[str]) -> int:
    """A model's classes are strings, though an estimator's may be numbers."""
    if str(label) not in classes:
        known = quoted_listing(classes, 20)
        raise InputError(f"The model has no class {quoted(label)}. It has {known}.")
    return classes.index(str(label))
