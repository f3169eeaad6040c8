"""Unlabelled texts as the prior mean, on top of any keywords. `self_training` has the method."""

from dataclasses import replace

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.data.dataset import Dataset
from maxent_core.data.labels import ask_about_minus_one
from maxent_core.evaluation.folds import Fold
from maxent_core.model import Model
from maxent_core.priors import keywords, self_training
from maxent_core.priors.base import KeywordNote, Prior, Pull
from maxent_core.priors.centroids import TextSpace
from maxent_core.priors.keywords import KeywordPrior
from maxent_core.priors.strength import brought, chosen_strength, judging_folds
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import FeatureCache, Prepared
from maxent_core.solvers.objective import Problem

_STRENGTHS = tuple(self_training.USUAL_STRENGTH * times for times in (0, 0.125, 0.25, 0.5, 1, 2))


class UnlabelledPrior(Prior):
    def __init__(self, dataset: Dataset, config: Config) -> None:
        super().__init__(dataset, config)
        if dataset.origin:  # the estimator has its own rule
            ask_about_minus_one(
                dataset.labels, dataset.split, dataset.options, seeks_unlabelled=True
            )
        self.base = _without_pool(dataset, config.replace(scale="heldout"))
        self.pool, notices = self_training.unlabelled_texts(dataset, config.unlabelled)
        self.notices = tuple(dict.fromkeys((*self.base.notices, *notices)))
        key = config.keywords, config.unlabelled, dataset.pool_digest
        self.additions = replace(self.base.additions, key=key, texts=self.pool)

    @classmethod
    def for_rows(cls, dataset: Dataset, config: Config, cache: FeatureCache) -> Prior:
        """Self-training that declines leaves no trace in the model."""
        prior = cls(dataset, config)
        if not (declined := prior._why_not(dataset, cache)):
            return prior
        other = _without_pool(dataset, config)
        other.notices += (declined,)
        return other

    def _why_not(self, dataset: Dataset, cache: FeatureCache) -> Notice | None:
        if not dataset.columns("text"):
            return self_training.declined("it reads text, and this data has no text column.")
        if not self.pool:
            return self_training.declined(
                "there are no unlabelled rows. Leave some labels blank, or give a file of texts.",
                Cure("unlabelled"),
            )
        pilot = cache.prepare(dataset, self.config, self.base.additions)
        reason = self_training.why_other_words(pilot.train_texts, self.pool)
        reason = reason or self_training.why_other_shares(
            self._text_problem(pilot, keywords.USUAL_STRENGTH),
            TextSpace.within(pilot.features).design(self.pool),
            pilot.classes,
        )
        if reason is None:
            return None
        return self_training.declined(
            f"the {counted(len(self.pool), 'unlabelled row')} don't look like the labelled ones: "
            f"{reason}. Label a random sample of them."
        )

    def _text_problem(self, prepared: Prepared, keyword_strength: float) -> Problem:
        """The pool has only texts, so its labels are guessed by a model of the text alone."""
        design = TextSpace.within(prepared.features).design(prepared.train_texts)
        weights, mean = prepared.row_weights(self.config.class_weight), None
        if isinstance(self.base, KeywordPrior):
            mean = keyword_strength * self.base.oracle(prepared)
        labels, classes = prepared.labels["train"], len(prepared.classes)
        return Problem(design, labels, weights, classes, self.config.sigma2, mean)

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        space, below = TextSpace.within(prepared.features), self.base.pull(prepared, posed, False)
        base = 0.0 if below.weights is None else below.weights
        problem = self._text_problem(prepared, below.report.k if below.report else 0.0)
        guesses = self_training.guess_labels(space, problem, space.design(self.pool))
        oracle = space.lifted(guesses.oracle(problem), posed.features)
        # The oracle has seen every training row's label, so only dev rows can judge it.
        folds = judging_folds(prepared, self.config.seed)
        dev = [fold for fold in folds if len(fold.train) == len(prepared.train)]
        strength = chosen_strength(
            self.config.scale,
            _STRENGTHS,
            self_training.USUAL_STRENGTH,
            lambda k: base + k * oracle,
            (prepared, posed, dev),
        )

        def weights_in(fold: Fold) -> Floats:
            own = guesses.oracle(problem.rows(prepared.within("train", fold.train)))
            return base + strength.k * space.lifted(own, posed.features)

        rows = counted(len(self.pool), "unlabelled row")
        used = f"Self-training guessed the labels of {rows}, and the guesses shape the prior."
        unused = f"The guesses for {rows} did not help on the dev rows, so their strength is 0."
        notice = Notice("self-trained", used) if strength.k else Notice("prior-unused", unused)
        pull = brought(
            prepared, posed, base + strength.k * oracle, strength, *below.notices, notice
        )
        return replace(pull, weights_in=weights_in)

    def review(self, prepared: Prepared, model: Model) -> tuple[KeywordNote, ...]:
        return self.base.review(prepared, model)


def _without_pool(dataset: Dataset, config: Config) -> Prior:
    own = without_prior(config).replace(keywords=config.keywords)
    return KeywordPrior(dataset, own) if config.keywords else Prior(dataset, own)
