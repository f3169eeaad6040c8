"""Features, computed once for a data set and its feature settings."""

import copy
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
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
from maxent_core.data.dataset import SPLITS, Dataset, Inputs, joined_text, take
from maxent_core.evaluation.scored import Scored, label_codes
from maxent_core.features.block import Block
from maxent_core.features.design import Design, side_by_side
from maxent_core.features.feature_map import FeatureMap, fit_features, require_columns
from maxent_core.features.text import TextBlock
from maxent_core.stats.sampling import Sampling

_LARGEST_VALUE = 1e15


@dataclass(frozen=True, eq=False)
class _Text:
    block: TextBlock | None
    # By split.
    features: dict[str, csr_array]

    @property
    def nbytes(self) -> int:
        return sum(part.data.nbytes + part.indices.nbytes for part in self.features.values())


@dataclass(frozen=True, eq=False)
class Additions:
    """What a prior adds to the classes and the features of the training rows."""

    # Equal for equal additions to the same rows.
    key: Hashable = None
    classes: Sequence[str] = ()
    # Further texts for the vocabulary, and phrases that join it whatever the minimum count.
    texts: Sequence[str] = ()
    phrases: Sequence[str] = ()
    # Gives the features for these training rows, if they are not to be fitted afresh.
    features: Callable[[Dataset], FeatureMap] | None = None


NO_ADDITIONS = Additions()


class Prepared:
    """A data set as feature matrices and label codes, for training and each split with rows."""

    def __init__(
        self,
        dataset: Dataset,
        config: Config,
        additions: Additions = NO_ADDITIONS,
        texts: LruCache | None = None,
    ) -> None:
        """`texts` keeps text features for settings that differ only in the other columns."""
        if not additions.classes:
            require_two_classes(dataset)
        self.dataset, self.train, self.additions = dataset, dataset.part("train"), additions
        self.classes = tuple(sorted({*self.train.labels, *additions.classes}))
        size, classes = len(self.train), len(self.classes)
        limits.CLASSES.check(classes, "The number of labels")
        size += len(additions.texts)
        limits.MATRIX_CELLS.check(size * classes, f"{size:,} rows × {classes:,} classes")
        codes = label_codes(dataset.labels, self.classes)
        rows = {s: dataset.rows(s) for s in SPLITS if s == "train" or len(dataset.rows(s))}
        self.labels: dict[str, Ints] = {split: codes[rows[split]] for split in rows}
        inputs = {split: take(dataset.inputs, rows[split]) for split in rows}

        if additions.features:
            text, self.features = _Text(None, {}), additions.features(self.train)
        else:
            key = texts and (dataset.fingerprint, additions.key, config.affecting("text"))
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
            split: self.features.transform(
                inputs[split], {text.block: text.features[split]} if text.block else None
            )
            for split in rows
        }
        if any(block.kind in ("matrix", "sparse") for block in self.features.blocks):
            _require_moderate_values(self.designs.values())
        self.derived = LruCache(9)

    def _fit_text(self, inputs: dict[str, Inputs], config: Config) -> _Text:
        is_encoder_alone = config.encoder and not (config.word_ngrams or config.char_ngrams)
        if not (columns := self.dataset.columns("text")) or is_encoder_alone:
            return _Text(None, {})
        classes, added = len(self.classes), self.additions
        most = limits.WEIGHTS.divided(classes, f"features, with {classes:,} classes")
        texts, weights = inputs["train"], self.row_weights()
        if further := [*added.texts, *added.phrases]:
            more = pd.DataFrame({columns[0]: further} | dict.fromkeys(columns[1:], ""))
            texts = pd.concat([texts[columns], more])
            counts = np.repeat([1, config.min_count], [len(added.texts), len(added.phrases)])
            weights = np.append(weights, counts)
        block, train = TextBlock.fit(texts, columns, self.labels["train"], weights, config, most)
        train = train[: len(self.train)] if further else train
        return _Text(
            block, {s: train if s == "train" else block.transform(inputs[s]) for s in inputs}
        )

    def with_block(self, block: Block, parts: dict[str, csr_array]) -> "Prepared":
        """Return a copy with one more sparse block. `parts` are its features, by split."""
        wider = copy.copy(self)
        wider.features = self.features.with_blocks([block])
        wider.designs = {
            split: Design(side_by_side([own.sparse, parts[split]], len(own)), own.dense)
            for split, own in self.designs.items()
        }
        return wider

    @property
    def nbytes(self) -> int:
        parts = ((d.sparse.data, d.sparse.indices, d.dense) for d in self.designs.values())
        return sum(array.nbytes for arrays in parts for array in arrays)

    @property
    def train_texts(self) -> list[str]:
        return joined_text(self.train.inputs, self.train.columns("text"))

    @property
    def has_every_class(self) -> bool:
        """Whether each class has a training row."""
        return len(np.unique(self.labels["train"])) == len(self.classes)

    def within(self, split: str, positions: Ints) -> Ints:
        """Turn positions in the data set into those among the rows of their split."""
        return np.searchsorted(self.dataset.rows(split), positions)

    def scored(self, split: str, scores: Floats) -> Scored:
        """Answer each row of a split with its likeliest class. Off topic is neither of those."""
        labels, classes, sampling = self.labels[split], self.classes, self._samplings[split]
        label = self.dataset.off_topic_class
        # An update may bring nothing but off-topic rows, and is then measured on those.
        if label is not None and (labels != (place := classes.index(label))).any():
            is_real, classes = labels != place, classes[:place] + classes[place + 1 :]
            labels, sampling = (labels - (labels > place))[is_real], sampling.subset(is_real)
            scores = np.delete(scores[is_real], place, axis=1)
        return Scored.of_scores(scores, labels, classes, sampling)

    @cached_property
    def _samplings(self) -> dict[str, Sampling]:
        return {s: self.dataset.sampling.subset(self.dataset.rows(s)) for s in self.labels}

    def row_weights(self, class_weight: str = "none") -> Floats:
        weights = self.train.row_weights
        if class_weight == "none" or not len(weights):
            return weights
        _, labels = np.unique(self.labels["train"], return_inverse=True)  # a class may have no rows
        sizes = np.bincount(labels, weights)
        totals = np.sqrt(sizes) if class_weight == "sqrt" else np.ones_like(sizes)
        # The sum of the weights stays the same, so that σ² means the same.
        return weights * (totals / totals.sum() * sizes.sum() / sizes)[labels]

    def effective_weights(self, class_weight: str) -> Floats:
        """Return the rows' weights, scaled so that class weights add no evidence."""
        plain, weights = self.row_weights(), self.row_weights(class_weight)
        return weights * (weights.sum() / (weights @ (weights / plain))) if len(plain) else plain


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

    def prepare(
        self, dataset: Dataset, config: Config, additions: Additions = NO_ADDITIONS
    ) -> Prepared:
        """Return the features of these rows under these settings, from the cache if it has them."""
        require_columns(dataset, config)
        # Learned terms are kept in `derived`, so such settings share the rest.
        roles = ["text"] if config.learns_variances else dataset.roles.values()
        rows = dataset.fingerprint, dataset.is_grouped, dataset.is_unseen.tobytes()
        key = *rows, additions.key, config.learns_variances, config.affecting(*roles)
        return self._recent.get(key, lambda: Prepared(dataset, config, additions, self._texts))
