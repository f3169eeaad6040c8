"""Features and oracles, computed once for a data set and its feature settings."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.cache import LruCache
from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.data.building import require_two_classes
from maxent_core.data.cells.reading import Reading
from maxent_core.data.dataset import SPLITS, Dataset, Inputs, take
from maxent_core.data.splits import with_dev_rows
from maxent_core.features.design import Design
from maxent_core.features.feature_map import fit_features, require_columns
from maxent_core.features.text import TextBlock
from maxent_core.model.marks import lowest, marks_of, overlap_notice
from maxent_core.priors import SOURCES, Oracle, TrainingRows
from maxent_core.training.knowledge import knowledge_of

_LARGEST_VALUE = 1e15


@dataclass(frozen=True, eq=False)
class _Text:
    block: TextBlock | None
    # By split.
    features: dict[str, csr_array]

    @property
    def nbytes(self) -> int:
        return sum(part.data.nbytes + part.indices.nbytes for part in self.features.values())


class Prepared:
    """A data set as feature matrices and label codes, for training and each split with rows."""

    def __init__(self, dataset: Dataset, config: Config, texts: LruCache | None = None) -> None:
        """`texts` keeps text features for settings that differ only in the other columns."""
        if not (config.keywords or config.prior_model):
            require_two_classes(dataset)
        self.dataset = dataset
        self.train = dataset.subset(dataset.rows("train"))
        self.knowledge = knowledge_of(dataset, self.train, config)
        self.classes = self.knowledge.classes
        size, classes = len(self.train), len(self.classes)
        limits.CLASSES.check(classes, "The number of labels")
        size += len(self.knowledge.pool)
        limits.MATRIX_CELLS.check(size * classes, f"{size:,} rows × {classes:,} classes")
        codes = pd.Index(self.classes, dtype=object).get_indexer(dataset.labels).astype(np.int64)
        rows = {s: dataset.rows(s) for s in SPLITS if s == "train" or len(dataset.rows(s))}
        self.labels: dict[str, Ints] = {split: codes[rows[split]] for split in rows}
        inputs = {split: take(dataset.inputs, rows[split]) for split in rows}

        if inherited := self.knowledge.inherited:
            text, self.features = _Text(None, {}), inherited.features
        else:
            key = texts and (*_rows_key(dataset, config), config.affecting("text"))
            fit_text = partial(self._fit_text, inputs, config)
            text = texts.get(key, fit_text) if texts else fit_text()
            # With no rows to fit them on, other columns than the text have no features.
            only_text = replace(self.train, roles=dict.fromkeys(dataset.columns("text"), "text"))
            self.features = fit_features(
                self.train if len(self.train) else only_text, config, text.block
            )
        width = self.features.width
        limits.WEIGHTS.check(width * classes, f"{width:,} features × {classes:,} classes")
        self.designs: dict[str, Design] = {
            split: self.features.transform(inputs[split], text.features.get(split))
            for split in rows
        }
        if any(block.kind in ("matrix", "sparse") for block in self.features.blocks):
            _require_moderate_values(self.designs.values())
        self.derived = LruCache(8)

    def _fit_text(self, inputs: dict[str, Inputs], config: Config) -> _Text:
        is_encoder_alone = config.encoder and not (config.word_ngrams or config.char_ngrams)
        if not (columns := self.dataset.columns("text")) or is_encoder_alone:
            return _Text(None, {})
        classes, known = len(self.classes), self.knowledge
        most = limits.WEIGHTS.divided(classes, f"features, with {classes:,} classes")
        texts, weights = inputs["train"], self.row_weights()
        if further := [*known.pool, *known.phrases]:
            more = pd.DataFrame({columns[0]: further} | dict.fromkeys(columns[1:], ""))
            texts = pd.concat([texts[columns], more])
            # A keyword joins the vocabulary whatever the minimum count.
            counts = np.repeat([1, config.min_count], [len(known.pool), len(known.phrases)])
            weights = np.append(weights, counts)
        block, train = TextBlock.fit(texts, columns, self.labels["train"], weights, config, most)
        train = train[: len(self.train)] if further else train
        return _Text(
            block, {s: train if s == "train" else block.transform(inputs[s]) for s in inputs}
        )

    @property
    def nbytes(self) -> int:
        parts = ((d.sparse.data, d.sparse.indices, d.dense) for d in self.designs.values())
        return sum(array.nbytes for arrays in parts for array in arrays)

    @property
    def readings(self) -> dict[str, Reading]:
        """Without new rows to show how numbers are written, an earlier model's way stays."""
        inherited = self.knowledge.inherited
        return (
            inherited.model.readings if inherited and not len(self.train) else self.dataset.readings
        )

    @cached_property
    def row_marks(self) -> Floats:
        inherited = self.knowledge.inherited
        own = marks_of(self.train.inputs, list(self.features.roles))
        return lowest(own, inherited.model.row_marks) if inherited else lowest(own)

    def overlap_notices(self) -> list[str]:
        """An earlier model brings along whatever test rows it was trained on."""
        if not (inherited := self.knowledge.inherited):
            return []
        test = take(self.dataset.inputs, self.dataset.rows("test"))
        marks = marks_of(test, list(self.features.roles))
        notice = overlap_notice("The earlier model", inherited.model.row_marks, marks, "test rows")
        return [f"{notice} Give only the rows that are new since."] if notice else []

    def unknown_classes(self, split: str) -> int:
        return len(set(self.dataset.labels[self.dataset.rows(split)][self.labels[split] < 0]))

    def row_weights(self, class_weight: str = "none") -> Floats:
        weights = self.train.row_weights
        if class_weight == "none" or not len(weights):
            return weights
        _, labels = np.unique(self.labels["train"], return_inverse=True)  # a class may have no rows
        sizes = np.bincount(labels, weights)
        totals = np.sqrt(sizes) if class_weight == "sqrt" else np.ones_like(sizes)
        # The sum of the weights stays the same, so that σ² means the same.
        return weights * (totals / totals.sum() * sizes.sum() / sizes)[labels]

    def oracle(self, config: Config) -> Oracle:
        """Of settings that use one."""
        source = SOURCES[config.oracle or ""](config)

        def build() -> Oracle:
            design, labels = self.designs["train"], self.labels["train"]
            rows = TrainingRows(self.features, self.classes, design, labels, self.row_weights())
            return Oracle(source, rows, self.train.groups, config.seed)

        return self.derived.get((source.digest, config.seed), build)


def _rows_key(dataset: Dataset, config: Config) -> tuple[object, ...]:
    """The rows, and what else adds to the classes and the vocabulary."""
    pool = dataset.pool_digest if config.self_train else ""
    return dataset.fingerprint, pool, config.affecting("classes")


def _require_moderate_values(designs: Iterable[Design]) -> None:
    """Ready-made features are used as they are, and the solvers square them."""
    arrays = (array for design in designs for array in (design.sparse.data, design.dense))
    if not (largest := max(np.abs(array).max(initial=0) for array in arrays)) <= _LARGEST_VALUE:
        raise InputError(
            f"A feature's value is {largest:.3g}, and values past {_LARGEST_VALUE:g} can't be "
            "trained on as they are. Divide the features by a constant, or take logarithms."
        )


class FeatureCache:
    """Lets fits on the same data share their features and oracles.

    Parameters
    ----------
    size : int, default=4
        How many sets of features to keep.
    most_bytes : float, default=inf
        About how much memory they may take.

    Examples
    --------
    >>> from maxent_core import Config, FeatureCache, load_dataset, train
    >>> data, cache = load_dataset("moons"), FeatureCache()
    >>> fits = [train(data, Config(sigma2=value), cache=cache) for value in (1, 100)]
    """

    def __init__(self, size: int = 4, most_bytes: float = math.inf) -> None:
        self._recent, self._texts = LruCache(size, most_bytes / 2), LruCache(size, most_bytes / 2)

    def prepare(self, dataset: Dataset, config: Config) -> Prepared:
        """The features of these rows under these settings, from the cache if it has them."""
        require_columns(dataset, config)
        # Learned terms are kept in `derived`, so such settings share the rest.
        roles = ["text"] if config.learns_variances else dataset.roles.values()
        key = *_rows_key(dataset, config), config.learns_variances, config.affecting(*roles)
        return self._recent.get(key, lambda: Prepared(dataset, config, self._texts))


def training_data(dataset: Dataset, config: Config) -> Dataset:
    """The data set as these settings use it: they may need dev rows to be set aside."""
    return with_dev_rows(dataset, config.seed) if config.needs_dev else dataset
