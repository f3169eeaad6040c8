"""Keywords as the prior mean: a text scores its cosine with each class's keywords."""

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset
from maxent_core.model import Model
from maxent_core.priors import keyword_review
from maxent_core.priors.base import KeywordNote, Prior, Pull
from maxent_core.priors.centroids import TextSpace
from maxent_core.priors.keyword_file import Keywords, for_classes, from_names, read_keywords
from maxent_core.priors.self_training import unlabelled_texts
from maxent_core.priors.strength import Strength, brought, chosen_strength, judging_folds
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Additions, Prepared
from maxent_core.stats.scale import ScaleProblem

# Scores for a cosine of 1 with a class's keywords, and the one for when no row can choose.
_STRENGTHS, USUAL_STRENGTH = (0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0), 8.0
# A keyword's letters find its other forms too, and a match of a whole word like "my" says little.
_WORD_SHARE = 0.25
# A cosine that chance letters reach.
_FAINT = 0.1
_TYPICAL_ROWS = 5000
# So many unlabelled rows show which terms are in use.
_MANY_ROWS = 1000
# What the usual strength has on top while some class has no rows. A row a class halves it.
_HEAD_START = 24.0


class KeywordPrior(Prior):
    def __init__(self, dataset: Dataset, config: Config) -> None:
        super().__init__(dataset, config)
        self.keywords, self.notices = _keywords(dataset, config.keywords)
        pool: list[str] = []
        # With hardly any labelled row, the pool is all that can tell a common word from a rare one.
        if dataset.lacks_labels:
            pool, notices = unlabelled_texts(dataset, config.unlabelled)
            self.notices += notices
        phrases = [phrase for own in self.keywords.values() for phrase in own]
        self.additions = Additions((config.keywords, len(pool)), [*self.keywords], pool, phrases)

    def oracle(self, prepared: Prepared) -> Floats:
        """Return the keywords' weights at strength 1, in the features of the text alone."""
        space = TextSpace.within(prepared.features)
        texts = [*prepared.train_texts, *prepared.additions.texts][:_TYPICAL_ROWS]
        classes, keywords = prepared.classes, self.keywords
        owners = np.array([classes.index(label) for label, own in keywords.items() for _ in own])
        phrases = space.design([phrase for own in keywords.values() for phrase in own])
        typical = space.design(texts) if texts else phrases
        are_many = len(self.additions.texts) >= _MANY_ROWS
        return space.centroids(phrases, owners, len(classes), typical, _WORD_SHARE, are_many)

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        oracle = TextSpace.within(prepared.features).lifted(self.oracle(prepared), posed.features)
        # A class without rows has only its keywords, of which held-out rows may say nothing.
        has_rows, usual = prepared.has_every_class, _usual_strength(prepared)
        values = sorted({usual, *(k for k in _STRENGTHS if has_rows or k > usual)})
        # With no training rows, every strength gives the same answers.
        folds = judging_folds(prepared, self.config.seed) if len(prepared.train) else []
        strength = chosen_strength(
            self.config.scale,
            values,
            usual,
            lambda k: k * oracle,
            (prepared, posed, folds),
        )
        if strength.source == "usual" and has_rows and not _point_the_right_way(oracle, posed):
            strength = Strength(0.0, "heldout")
        unused = "The keywords did not help on held-out rows, so their strength is 0."
        notices = [Notice("prior-unused", unused)] if strength.is_refused else []
        return brought(prepared, posed, strength.k * oracle, strength, *notices)

    def review(self, prepared: Prepared, model: Model) -> tuple[KeywordNote, ...]:
        return keyword_review.review(self.keywords, prepared, model)


def _usual_strength(prepared: Prepared) -> float:
    """Keywords start strong, or the few classes that have rows would take the others' texts."""
    if prepared.has_every_class or not len(prepared.train):
        return USUAL_STRENGTH
    return USUAL_STRENGTH + round(_HEAD_START / (1 + len(prepared.train) / len(prepared.classes)))


def _keywords(
    dataset: Dataset, given: GivenFile | str | None
) -> tuple[Keywords, tuple[Notice, ...]]:
    if not dataset.columns("text"):
        raise InputError(
            "Keywords are looked for in text, and this data has no text column. "
            "Give a column the role of text, or leave the keywords out.",
            Cure("text"),
        )
    classes = set(dataset.labels[dataset.rows("train")])
    notices: list[Notice] = []
    if isinstance(given, GivenFile):
        keywords = for_classes(read_keywords(given), classes or set(dataset.labels), notices)
        if len(classes) > 1 and not classes & keywords.keys():
            raise InputError(
                f"No label in {quoted(given.title)} is a class of this data: it has "
                f"{quoted_listing(keywords, 3)}, and the classes are "
                f"{quoted_listing(sorted(classes), 8)}. Spell them alike.",
                Cure("keywords"),
            )
        if classes and (added := sorted(keywords.keys() - classes)):
            named = f"{counted(len(added), 'class', 'classes')} ({quoted_listing(added)})"
            notices.append(Notice("classes-added", f"With keywords and no training rows: {named}."))
    else:
        # The list of classes is the task itself. No held-out row's text or label is looked at.
        keywords = from_names(sorted(classes if len(classes) > 1 else set(dataset.labels)))
    if len(classes := classes | keywords.keys()) < 2:
        raise InputError(
            "A classifier needs at least two classes, and the labels and keywords name "
            f"{quoted_listing(classes) or 'none'}. Give keywords for each class.",
            Cure("keywords"),
        )
    return keywords, tuple(notices)


def _point_the_right_way(oracle: Floats, posed: Posed) -> bool:
    """No row can be spared, but keywords never saw the training rows, which so can judge them."""
    problem, scaled = posed.problem, posed.for_solver(oracle)
    assert scaled is not None
    scores = problem.design.scores(scaled).astype(float)
    alone = ScaleProblem(scores, problem.labels, problem.row_weights).best()
    # Rows in which no keyword shows say nothing against them.
    return alone is None or alone >= USUAL_STRENGTH / 2 or np.ptp(scores) < _FAINT
