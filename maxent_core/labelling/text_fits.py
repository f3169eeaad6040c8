"""Quick fits to ever more labels of one pool of texts.

The vocabulary and the IDF come from all texts that may be trained on, labelled or not. No label
has a part in them, so the features are computed once. A fit then sees only the columns that its
rows use, since W − M is zero in the others, and goes on from the last fit's duals.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import softmax

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints, Objects
from maxent_core.base.cache import LruCache
from maxent_core.config import Config
from maxent_core.data.unlabelled import read_texts
from maxent_core.features.design import Design
from maxent_core.features.feature_map import fit_features
from maxent_core.features.text import TextBlock
from maxent_core.labelling.guide import Parts
from maxent_core.labelling.pool import Pool
from maxent_core.model import Model
from maxent_core.model.reasons import shares_of_words
from maxent_core.priors import self_training
from maxent_core.priors.centroids import TextSpace
from maxent_core.priors.keyword_file import Keywords
from maxent_core.priors.keywords import TYPICAL_ROWS, USUAL_STRENGTH, keyword_oracle
from maxent_core.reading.cells.spelling import text_key
from maxent_core.reading.source import Source
from maxent_core.solvers.objective import Problem
from maxent_core.solvers.quick import LOOSEST, quick_step

_ROWS_EXPLAINED = 1000
# The guesses for the unlabelled rows are made anew when the labels have grown by this factor.
_GROWTH = 1.25
# What the keywords' strength has on top while there is no label. One label a class halves it.
_HEAD_START = 24.0


def takes(pool: Pool, config: Config) -> bool:
    """Whether these fits are sound for the data and the settings."""
    is_text = set(pool.base.columns("text")) == set(pool.inputs)
    is_plain = not config.contrast and config.class_weight == "none"
    return is_text and is_plain and config.prior in (None, "keywords", "unlabelled")


@dataclass(frozen=True, eq=False)
class _Last:
    rows: Ints
    labels: Objects
    classes: tuple[str, ...]
    duals: Floats | None
    weights: Floats


class TextFits:
    def __init__(self, pool: Pool, config: Config, rows: Ints) -> None:
        """`rows` are the places, in order, of all the rows that will be fitted or scored."""
        self._pool, self._config, self._rows = pool, config, rows
        self._trainable = rows[pool.split[rows] == "train"]
        columns, block = pool.base.columns("text"), None
        if config.word_ngrams or config.char_ngrams or not config.encoder:
            texts = pool.inputs.iloc[self._trainable]
            block, _ = TextBlock.fit(texts, columns, np.zeros(0, int), np.ones(len(texts)), config)
        self._features = fit_features(pool.base, config, block)
        self._design = self._features.transform(pool.inputs.iloc[rows]).astype(np.float32)
        self._space, self._priors = TextSpace.within(self._features), LruCache(3)
        self._words = LruCache(_ROWS_EXPLAINED)
        self._last: _Last | None = None

    def design(self, rows: Ints) -> Design:
        return self._design.rows(np.searchsorted(self._rows, rows))

    def parts(self, model: Model, place: int) -> Parts:
        """Which word owns which features does not depend on the model, and is kept."""
        words, used, values, credited = self._words.get(place, partial(self._credit, place))
        weights = model.weights[used]
        return words, credited @ weights, softmax((values @ weights).astype(float))

    def _credit(self, place: int) -> tuple[list[str], Ints, Floats, csr_array]:
        if place in self._rows:
            row = self.design(np.array([place]))
        else:
            row = self._features.transform(self._pool.inputs.iloc[[place]])
        used = np.append(row.sparse.indices, np.arange(row.sparse_width, row.width))
        values = np.append(row.sparse.data, row.dense)
        if (block := self._features.text) is None:
            return [], used, values, csr_array((0, len(used)))
        words, shares = shares_of_words(block, self._pool.texts[place])
        shares.resize((len(words), row.width))
        return words, used, values, shares[:, used].multiply(values).tocsr()

    def fit(self, rows: Ints, labels: Objects, keywords: Keywords) -> tuple[Model, tuple[str, ...]]:
        """Of at least two classes, among the labels and the keywords. And any notices."""
        classes, width = tuple(sorted({*labels, *keywords})), self._features.width
        limits.WEIGHTS.check(width * len(classes), f"{width:,} features × {len(classes):,} classes")
        problem = self._problem(rows, labels, classes)
        notices: tuple[str, ...] = ()
        if self._config.self_train:
            mean, notices = self._pool_mean(rows, labels, classes, keywords)
        else:
            mean = self._keyword_mean(len(rows), classes, keywords) if keywords else None
        weights = np.zeros(problem.shape, np.float32) if mean is None else mean.copy()
        if len(rows):
            used, design = _narrowed(problem.design)
            problem = replace(problem, design=design, mean=None if mean is None else mean[used])
            warm = self._warm(problem, rows, labels, classes, used)
            step = quick_step(replace(problem, warm=warm), "Learning from the labels")
            weights[used] = step.weights
            self._last = _Last(rows, labels, classes, step.duals, weights)
        return Model(self._features, classes, weights, self._config), notices

    def _problem(self, rows: Ints, labels: Objects, classes: tuple[str, ...]) -> Problem:
        codes = pd.Index(classes, dtype=object).get_indexer(labels).astype(np.int64)
        weights = np.ones(len(rows)) if self._pool.weights is None else self._pool.weights[rows]
        sigma2 = min(self._config.sigma2, LOOSEST)
        return Problem(self.design(rows), codes, weights, len(classes), sigma2)

    def _warm(
        self, problem: Problem, rows: Ints, labels: Objects, classes: tuple[str, ...], used: Ints
    ) -> tuple[Floats, Floats | None] | None:
        """Rows that were there keep their duals, and W = M + σ² Xᵀ diag(s) (Y − A) follows."""
        if (last := self._last) is None or last.classes != classes:
            return None
        if last.duals is None:
            return last.weights[used], None
        before = pd.Index(last.rows).get_indexer(rows)
        is_kept = (before >= 0) & (last.labels[before] == labels)
        targets = np.eye(len(classes), dtype=np.float32)[problem.labels]
        duals = np.where(is_kept[:, None], last.duals[before], targets)
        pulls = (targets - duals) * (problem.sigma2 * problem.row_weights)[:, None]
        weights = problem.design.totals(pulls.astype(np.float32))
        return weights if problem.mean is None else weights + problem.mean, duals

    def _keyword_mean(self, size: int, classes: tuple[str, ...], keywords: Keywords) -> Floats:
        """Strong at first, or the few classes that have a label would take the others' rows.

        The strength then fades to the usual one. Chosen rows are no fair judges of it.
        """

        def build() -> Floats:
            typical = self.design(self._trainable[:TYPICAL_ROWS])
            return keyword_oracle(self._space, keywords, classes, typical)

        strength = USUAL_STRENGTH + _HEAD_START / (1 + size / len(classes))
        strength = strength if self._config.self_train else self._unless_typed(strength)
        return strength * self._priors.get((classes, *keywords.items()), build)

    def _unless_typed(self, strength: float) -> float:
        scale = 1.0 if self._config.scale == "none" else self._config.scale
        return scale if isinstance(scale, float) else strength

    def _pool_mean(
        self, rows: Ints, labels: Objects, classes: tuple[str, ...], keywords: Keywords
    ) -> tuple[Floats | None, tuple[str, ...]]:
        size = int(_GROWTH ** int(np.log(len(rows)) / np.log(_GROWTH))) if len(rows) else 0
        # Every class that has a row must have one among those that guess.
        size = max(size, np.unique(labels, return_index=True)[1].max(initial=-1) + 1)
        rows, labels = rows[:size], labels[:size]

        def build() -> tuple[Floats | None, tuple[str, ...]]:
            mean = self._keyword_mean(len(rows), classes, keywords) if keywords else None
            problem = replace(self._problem(rows, labels, classes), mean=mean)
            others = self.design(np.setdiff1d(self._trainable, rows))
            if file := self._config.unlabelled:
                texts = read_texts(Source(file.title, file.read()), self._pool.base.columns("text"))
                others = others.above(self._space.design(self._unseen(texts)).astype(np.float32))
            if not len(others):
                return mean, ()
            if reason := self_training.why_other_shares(problem, others, classes):
                return mean, (self_training.declined(f"among the unlabelled rows, {reason}."),)
            oracle = self_training.guess_labels(self._space, problem, others).oracle(problem)
            pulled = self._unless_typed(self_training.USUAL_STRENGTH) * oracle
            return pulled if mean is None else mean + pulled, ()

        return self._priors.get((classes, *keywords.items(), rows.tobytes(), *labels), build)

    def _unseen(self, texts: list[str]) -> list[str]:
        """Without the copies of dev and test rows."""
        held_out = set(map(text_key, self._pool.texts[self._pool.split != "train"]))
        return [text for text in texts if text_key(text) not in held_out]


def _narrowed(design: Design) -> tuple[Ints, Design]:
    """The columns that the rows use, and the rows in those alone."""
    old = design.sparse
    is_used = np.bincount(old.indices, minlength=design.sparse_width) > 0
    columns = (np.cumsum(is_used) - 1).astype(old.indices.dtype)[old.indices]
    sparse = csr_array((old.data, columns, old.indptr), (len(design), int(is_used.sum())))
    used = np.append(np.flatnonzero(is_used), np.arange(design.sparse_width, design.width))
    return used, Design(sparse, design.dense)
