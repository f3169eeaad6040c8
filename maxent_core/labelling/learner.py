"""The model that learns while the user labels. It is the one that `train` gives for the labels."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import numpy as np

from maxent_core.base import progress
from maxent_core.base.arrays import Ints
from maxent_core.base.cache import LruCache
from maxent_core.base.errors import InputError
from maxent_core.base.notices import Notice, grave
from maxent_core.base.threads import one_blas_thread
from maxent_core.config import Config
from maxent_core.config.choosing import without_thresholds
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.scored import Scored
from maxent_core.labelling.curve import Curve, curve_of, measuring_rows, sizes_on_curve
from maxent_core.labelling.guide import Guide
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool
from maxent_core.labelling.scoring import ScoredSample
from maxent_core.model import Predictions
from maxent_core.priors import with_seen_rows
from maxent_core.priors.keyword_file import read_keywords
from maxent_core.training import Fit, Progress, Watch, train

_POINTS_KEPT = 16
# Each point of the curve answers the reserve so many rows ahead, and so is seldom fitted again.
_RESERVE_AHEAD = 500


class Learner:
    """Keep one for as long as the pool and the settings stay, so that no work is done twice."""

    def __init__(self, pool: Pool, config: Config) -> None:
        # A pin may be of a class that has no label yet.
        self._pool, self._config = pool, config.replace(pinned=None)
        self._sample = ScoredSample(pool)
        self._latest, self._answers = LruCache(1), LruCache(_POINTS_KEPT)
        self._lock = threading.Lock()

    def fit(self, labels: Labels, watch: Watch | None = None) -> Guide:
        """Learn from all the labels, and score the blank rows."""
        with self._working(watch):
            fit = self._fit(labels, len(labels.training_places), watch)
            if isinstance(fit, InputError):
                message = f"The rows come at random, for now: {fit.message}"
                return Guide(labels, notices=(Notice("no-model", message, *fit.cures),), fault=fit)
            if fit is None:
                return Guide(labels)
            places, probabilities = self._sample.scored(labels, fit.model)
        notices = [own for own in grave(fit.report.notices) if own not in labels.dataset.notices]
        if unscored := int(labels.remaining - labels.is_waiting[places].sum()):
            message = (
                "Rows are chosen from a random sample of the blank ones, which leaves out "
                f"{unscored:,} for now."
            )
            notices.append(Notice("pool-sampled", message))
        return Guide(labels, fit.model, places, probabilities, tuple(notices))

    def curve(self, guide: Guide, watch: Watch | None = None) -> Curve:
        """Measure the guide's model, and fits to fewer of its labels, on its measuring rows."""
        labels, scored = guide.labels, {}
        rows, seen = self._judges(labels)
        if guide.model and len(rows):
            judges = labels.dataset.subset(rows)
            *earlier, size = sizes_on_curve(len(labels.training_places))
            scored = {n: own for n in earlier if (own := self._scored(labels, n, judges, watch))}
            scored[size] = Scored.of_predictions(judges, guide.model.predict(judges.inputs))
        return curve_of(labels, rows, scored, seen)

    def scored(self, labels: Labels, watch: Watch | None = None) -> Scored | None:
        """Return the model's results on the measuring rows, or None while either is lacking."""
        judges, size = labels.dataset.subset(self._judges(labels)[0]), len(labels.training_places)
        return self._scored(labels, size, judges, watch) if len(judges) else None

    @contextmanager
    def _working(self, watch: Watch | None) -> Iterator[None]:
        listening = progress.listening(lambda doing: watch and watch(Progress(doing)))
        with listening, progress.holding(self._lock, "Waiting for the last fit"), one_blas_thread():
            yield

    def _judges(self, labels: Labels) -> tuple[Ints, int]:
        """Return the measuring rows that the prior has not seen, and how many others there are."""
        rows = measuring_rows(labels)
        is_unseen = with_seen_rows(labels.dataset, self._config).is_unseen[rows]
        return rows[is_unseen], int((~is_unseen).sum())

    def _scored(
        self, labels: Labels, size: int, judges: Dataset, watch: Watch | None
    ) -> Scored | None:
        """Judge a fit to the first `size` training rows."""
        pool = self._pool
        assert judges.places is not None
        ahead = pool.reserve[: _RESERVE_AHEAD * (1 + len(labels.states) // _RESERVE_AHEAD)]
        places = np.union1d(judges.places, ahead)

        def predict() -> Predictions | None:
            fit = self._fit(labels, size, watch)
            return fit.model.predict(pool.inputs.iloc[places]) if isinstance(fit, Fit) else None

        # A fit for the queue gets its turn between two points.
        with self._working(watch):
            made = self._answers.get((self._key(labels, size), places.tobytes()), predict)
        if made is None:
            return None
        return Scored.of_predictions(judges, made.subset(np.searchsorted(places, judges.places)))

    def _key(self, labels: Labels, size: int) -> Hashable:
        """Return what a fit to the first `size` training rows depends on."""
        dev = np.flatnonzero(labels.is_labelled & (labels.split == "dev"))
        places = np.append(labels.training_places[:size], dev)
        is_latest = size == len(labels.training_places)
        guessed = len(labels.dataset.unlabelled) if is_latest and self._config.self_train else None
        return (
            places.tobytes(),
            tuple(labels.current[places]),
            labels.settings(self._config),
            guessed,
        )

    def _fit(self, labels: Labels, size: int, watch: Watch | None) -> Fit | InputError | None:
        """Train on the first `size` training rows. None stands for fewer than two classes."""
        config, later = labels.settings(self._config), labels.training_places[size:]
        classes = set(labels.current[labels.training_places[:size]])
        if config.keywords:
            is_file = isinstance(config.keywords, GivenFile)
            classes.update(read_keywords(config.keywords) if is_file else labels.classes)
        if len(classes) < 2 and not config.prior_model:
            return None

        def fit() -> Fit | InputError:
            dataset = labels.dataset
            if len(later) and dataset.places is not None:
                dataset = dataset.subset(np.flatnonzero(~np.isin(dataset.places, later)))
            try:
                own = for_answers_alone(config) if len(later) else config
                return train(dataset, own, watch=watch, curves=False)
            except InputError as error:
                return error

        return fit() if len(later) else self._latest.get(self._key(labels, size), fit)


def for_answers_alone(config: Config) -> Config:
    """Return the settings without a calibration that takes time and can change no answer."""
    is_idle = config.calibrate == "auto" and config == without_thresholds(config)
    return config.replace(calibrate=False) if is_idle else config
