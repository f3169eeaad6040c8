"""The model that learns while the user labels."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from maxent_core.base import progress
from maxent_core.base.arrays import Floats, Ints, Objects
from maxent_core.base.cache import LruCache
from maxent_core.base.errors import InputError
from maxent_core.base.threads import one_blas_thread
from maxent_core.config import Config
from maxent_core.config.choosing import without_thresholds
from maxent_core.config.resolving import resolve
from maxent_core.labelling import text_fits
from maxent_core.labelling.curve import Curve, curve_of, measuring_rows, sizes_on_curve
from maxent_core.labelling.guide import Guide, Parts, explained
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool
from maxent_core.model import Model
from maxent_core.training import Progress, Watch, train

# Of a larger pool, this many blank rows are scored: a random draw, renewed as it is used up.
MOST_SCORED = 30_000
_POINTS_KEPT = 40


@dataclass(frozen=True, eq=False)
class _Fitted:
    model: Model | None
    # Of the rows at some places.
    probabilities: Callable[[Ints], Floats]
    parts: Callable[[int], Parts] | None = None
    notices: tuple[str, ...] = ()
    fault: InputError | None = None


class Learner:
    """Keep one for as long as the pool and the settings stay: each fit starts from the last."""

    def __init__(self, pool: Pool, config: Config) -> None:
        # What only shapes the path to the optimum, or the answers, has no say in the next row.
        plain = ("solver", "early_stopping", "max_passes", "calibrate", "keep")
        config = config.replace(**{name: getattr(Config, name) for name in plain})
        self._pool = pool
        self._config = resolve(without_thresholds(config), pool.base.roles.values())
        self._rows = np.zeros(0, int)
        self._text_fits: text_fits.TextFits | None = None
        self._latest: tuple[object, _Fitted] | None = None
        self._answers = LruCache(_POINTS_KEPT)
        self._lock = threading.Lock()
        # Of the caller that holds the lock.
        self._watch: Watch | None = None

    def fit(self, labels: Labels, watch: Watch | None = None) -> Guide:
        with self._working(labels, watch):
            size = len(labels.training_rows)
            fitted = self._fitted(labels, size)
            guide = Guide(
                self._pool, labels.version, size, notices=fitted.notices, fault=fitted.fault
            )
            if fitted.model is None:
                return guide
            rows = self._rows[self._pool.is_open[self._rows]]
            probabilities = fitted.probabilities(rows)
            if unscored := int(labels.remaining - labels.is_waiting[rows].sum()):
                cut = (
                    "Rows are chosen from a random sample of the blank ones, which leaves out "
                    f"{unscored:,} for now."
                )
                guide = replace(guide, notices=(*guide.notices, cut))
            return replace(
                guide,
                model=fitted.model,
                rows=rows,
                probabilities=probabilities,
                parts=fitted.parts,
            )

    def curve(self, labels: Labels, watch: Watch | None = None) -> Curve:
        """Each point is a fit to the labels up to then, measured on the rows that there are now."""
        rows, answers = measuring_rows(labels), {}
        for size in sizes_on_curve(len(labels.training_rows)) if len(rows) else ():
            # A fit for the queue gets its turn between two points.
            with self._working(labels, watch):
                if (found := self._answers_of(labels, size)) is not None:
                    answers[size] = found[rows]
        return curve_of(labels, answers)

    def answers(self, labels: Labels, watch: Watch | None = None) -> Objects | None:
        """By place, the likeliest class of each test row; None while there is no model."""
        with self._working(labels, watch):
            return self._answers_of(labels, len(labels.training_rows))

    @contextmanager
    def _working(self, labels: Labels, watch: Watch | None) -> Iterator[None]:
        listening = progress.listening(lambda doing: watch and watch(Progress(doing)))
        with listening, progress.holding(self._lock, "Waiting for the last fit"), one_blas_thread():
            self._watch = watch
            progress.report("features")
            self._cover(labels)
            yield

    def _cover(self, labels: Labels) -> None:
        """See that the rows in play include the labelled ones, and enough of the others."""
        pool = self._pool
        is_needed = labels.current != ""
        waiting = pool.shuffled[labels.is_waiting[pool.shuffled]][:MOST_SCORED]
        is_needed[waiting[: MOST_SCORED // 2]] = True
        if is_needed.sum() == is_needed[self._rows].sum():
            return
        is_needed |= pool.labels != ""
        is_needed[[*waiting, *labels.states]] = True
        self._rows, self._text_fits, self._latest = np.flatnonzero(is_needed), None, None
        self._answers = LruCache(_POINTS_KEPT)

    def _key(self, labels: Labels, size: int) -> tuple[object, ...]:
        rows, keywords = labels.training_rows[:size], labels.keywords(self._config.keywords)
        return rows.tobytes(), tuple(labels.current[rows]), tuple(keywords.items())

    def _answers_of(self, labels: Labels, size: int) -> Objects | None:
        rows = self._rows[labels.split[self._rows] == "test"]

        def predict() -> Objects | None:
            if (fitted := self._fitted(labels, size)).model is None:
                return None
            answers = np.full(len(self._pool), "", object)
            classes = np.array(fitted.model.classes, object)
            answers[rows] = classes[fitted.probabilities(rows).argmax(axis=1)]
            return answers

        return self._answers.get((*self._key(labels, size), rows.tobytes()), predict)

    def _fitted(self, labels: Labels, size: int) -> _Fitted:
        """To the first `size` training rows."""
        key = self._key(labels, size)
        if self._latest and self._latest[0] == key:
            return self._latest[1]
        rows, keywords = labels.training_rows[:size], labels.keywords(self._config.keywords)
        fitted = _Fitted(None, np.empty_like)
        if self._config.prior_model or len({*labels.current[rows], *keywords}) > 1:
            fit = self._fit_texts if text_fits.takes(self._pool, self._config) else self._train
            try:
                fitted = fit(labels, rows)
            except InputError as error:
                notices = (f"The rows come at random, for now: {error}",)
                fitted = replace(fitted, notices=notices, fault=error)
        if size == len(labels.training_rows):
            self._latest = key, fitted
        return fitted

    def _fit_texts(self, labels: Labels, rows: Ints) -> _Fitted:
        fits = self._text_fits or text_fits.TextFits(self._pool, self._config, self._rows)
        self._text_fits = fits
        model, notices = fits.fit(
            rows, labels.current[rows], labels.keywords(self._config.keywords)
        )

        def probabilities(at: Ints) -> Floats:
            return softmax(fits.design(at).scores(model.weights), axis=1)

        return _Fitted(model, probabilities, partial(fits.parts, model), notices)

    def _train(self, labels: Labels, rows: Ints) -> _Fitted:
        """A table's terms are learned from its labels, so nothing can be computed ahead."""
        dataset = labels.dataset
        assert dataset.places is not None
        dataset = dataset.subset(np.flatnonzero(np.isin(dataset.places, rows)))
        dataset = replace(dataset, split=np.full(len(dataset), "train", object))
        model = train(dataset, labels.settings(self._config), watch=self._watch, curves=False).model

        def probabilities(at: Ints) -> Floats:
            parts = map(model.probabilities, model.designs(self._pool.inputs.iloc[at]))
            return np.vstack([np.zeros((0, len(model.classes))), *parts])

        return _Fitted(model, probabilities, partial(explained, self._pool, model))
