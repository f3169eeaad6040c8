"""A trained classifier, from raw columns to probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import softmax

from maxent_core.base.arrays import Floats, Mask, Objects
from maxent_core.config import Config
from maxent_core.data.cells.reading import Reading
from maxent_core.data.dataset import Inputs, take
from maxent_core.data.options import Origin
from maxent_core.data.python_inputs import conform
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.terms import Scale

_BATCH_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: Sequence[str]
    probabilities: Floats
    # The model knows nothing about the row, or is less sure than its threshold.
    abstain: Mask
    flags: list[list[str]]

    @property
    def labels(self) -> Objects:
        """The likeliest class of every row, also of those on which the model abstains."""
        return np.array(self.classes, dtype=object)[self.probabilities.argmax(axis=1)]

    @property
    def confidence(self) -> Floats:
        return self.probabilities.max(axis=1)


@dataclass(frozen=True, eq=False)
class Model:
    """`weights` and `prior_mean` have a row per feature, the bias last, and a column per class."""

    features: FeatureMap
    classes: tuple[str, ...]
    weights: Floats
    config: Config
    # None stands for zeros.
    prior_mean: Floats | None = None
    # Scores are divided by this before the softmax.
    temperature: float = 1.0
    # How its data was loaded, if from files.
    origin: Origin | None = None
    # How each number column was read in training, and so is read in prediction.
    readings: dict[str, Reading] = field(default_factory=dict)
    # The prior scale of each term, if they were learned; else the settings' σ serves all.
    scales: tuple[Scale, ...] | None = None
    # How many rows it was trained on, each counted by its weight; None if that is not known.
    training_rows: float | None = None

    def inputs(self, rows: Any) -> Inputs:
        """The model's columns of `rows`, read as those of its training rows were."""
        return conform(rows, self.features.roles, self.readings)

    def predict(self, rows: Any) -> Predictions:
        """`rows`: texts, an array, or any DataFrame with the columns that the model needs."""
        inputs = self.inputs(rows)
        size = inputs.shape[0]
        probabilities = np.empty((size, len(self.classes)))
        unknown = np.empty(size, dtype=bool)
        for n, design in enumerate(self.designs(inputs)):
            batch = slice(n * _BATCH_ROWS, (n + 1) * _BATCH_ROWS)
            probabilities[batch] = self.probabilities(design)
            unknown[batch] = self.features.knows_nothing(design)
        unsure = probabilities.max(axis=1) < self.config.abstain_below
        flags = self._flags(inputs, unknown, unsure)
        return Predictions(self.classes, probabilities, unknown | unsure, flags)

    def designs(self, inputs: Inputs) -> Iterator[Design]:
        """X, some rows at a time, so that a long table never takes much memory."""
        size = inputs.shape[0]
        for start in range(0, size, _BATCH_ROWS):
            yield self.features.transform(
                take(inputs, np.arange(start, min(start + _BATCH_ROWS, size)))
            )

    def scores(self, design: Design) -> Floats:
        """XW in double precision, converting only the rows of W that are used."""
        sparse = design.sparse
        columns, used = pd.factorize(sparse.indices)
        narrow = csr_array((sparse.data, columns, sparse.indptr), (len(design), len(used)))
        rows = np.concatenate([used, np.arange(design.sparse_width, design.width)])
        return Design(narrow, design.dense).scores(self.weights[rows])

    def probabilities(self, design: Design) -> Floats:
        return softmax(self.scores(design) / self.temperature, axis=1)

    def _flags(self, inputs: Inputs, unknown: Mask, unsure: Mask) -> list[list[str]]:
        nothing = "words" if self.features.text else "values"
        raised = [
            (f"the model knows none of these {nothing}", unknown),
            ("less sure than the abstain threshold", unsure),
            *(flag for block in self.features.blocks for flag in block.flags(inputs)),
        ]
        flags: list[list[str]] = [[] for _ in unknown]
        for message, marked in raised:
            for row in np.flatnonzero(marked):
                flags[row].append(message)
        return flags
