"""Turn unlabelled texts into a prior. Guessed labels shape the prior mean, and nothing else.

The model guesses the pool's labels; the surest guesses of each class give its centroid; the model
is fitted again to the labelled rows, pulled towards those; and so on, with more of the guesses.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import Cure, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset, text_keys
from maxent_core.data.unlabelled import read_texts
from maxent_core.features import counting
from maxent_core.features.design import Design
from maxent_core.priors.centroids import TextSpace
from maxent_core.reading.cells.spelling import text_key
from maxent_core.reading.source import Source
from maxent_core.solvers.objective import Problem
from maxent_core.solvers.quick import quick_fit

USUAL_STRENGTH = 18.0
_SUREST_SHARES = (0.5, 0.8, 1.0)
_BALANCING_ROUNDS = 20
# A class is overgrown if its odds in the pool are so many times those among the labelled rows,
# and its share is larger by so much, and by more than chance would make it.
_MOST_ODDS, _MOST_EXCESS, _MOST_ERRORS = 3.0, 0.08, 3.0
# The pool must know at least this share of the words that one more labelled row would.
_LEAST_FAMILIAR = 0.6
DOING = "Guessing the labels of the unlabelled rows"


def declined(reason: str, *cures: Cure) -> Notice:
    return Notice(
        "self-training-declined", f"Self-training was declined: {reason}", *cures, is_grave=True
    )


def unlabelled_texts(
    dataset: Dataset, file: GivenFile | None
) -> tuple[list[str], tuple[Notice, ...]]:
    """Return the pool, without the copies of labelled rows.

    A dev or test row must not enter a prior. A training row's copy would be guessed right, and
    would then carry its label into the folds that hold it out.
    """
    if not (columns := dataset.columns("text")):
        return [], ()
    texts = list(dataset.unlabelled)
    if file:
        texts += read_texts(Source(file.title, file.read()), columns)
    labelled = set(text_keys(dataset.inputs, columns))
    keyed = [(text, key) for text in texts if (key := text_key(text))]
    pool = [text for text, key in keyed if key not in labelled]
    copies = counted(len(keyed) - len(pool), "unlabelled row")
    notice = Notice("pool-copies", f"Left out {copies} whose text a labelled row has.")
    return pool, (notice,) if len(pool) < len(keyed) else ()


def _shares(problem: Problem) -> Floats:
    """Of the labelled rows. A class that has only keywords counts as one row."""
    sizes = np.bincount(problem.labels, problem.row_weights, problem.classes)
    sizes = np.where(sizes > 0, sizes, 1)
    return sizes / sizes.sum()


def why_other_words(labelled: list[str], pool: list[str]) -> str | None:
    """The share of a new row's words that are known is estimated by leaving each row out."""
    words = counting.word_ngrams(counting.chunk_texts([*labelled, *pool], "fold"), (1, 1))
    is_word = np.array([term[0].isalnum() for term in words.distinct], bool)
    present = words.matrix()[:, is_word] > 0
    ours, theirs = present[: len(labelled)].sum(axis=0), present[len(labelled) :].sum(axis=0)
    expected = ours[ours > 1].sum() / max(ours.sum(), 1)
    found = theirs[ours > 0].sum() / max(theirs.sum(), 1)
    if found >= _LEAST_FAMILIAR * expected:
        return None
    return (
        f"only {found:.0%} of their words occur in the labelled rows, where rows of the same kind "
        f"would have {expected:.0%}"
    )


def why_other_shares(problem: Problem, pool: Design, classes: tuple[str, ...]) -> str | None:
    guesses = pool.scores(quick_fit(problem, DOING)).argmax(axis=1)
    found, expected = np.bincount(guesses, minlength=len(classes)) / len(pool), _shares(problem)
    noise = _MOST_ERRORS * np.sqrt(expected * (1 - expected) / len(pool))
    is_overgrown = found * (1 - expected) > _MOST_ODDS * expected * (1 - found)
    excess = np.where(is_overgrown, found - expected - np.maximum(noise, _MOST_EXCESS), 0)
    if excess[worst := int(excess.argmax())] <= 0:
        return None
    return (
        f"about {found[worst]:.0%} of them seem to be {quoted(classes[worst])}, against "
        f"{expected[worst]:.0%} of the labelled rows"
    )


def _surest(scores: Floats, shares: Floats, kept: float) -> tuple[Ints, Ints]:
    """Rows and their guessed labels, once the guesses are rescaled to the classes' `shares`."""
    probabilities = softmax(scores, axis=1) + 1e-30
    # In a small pool the shares vary by chance, and must not be forced.
    for _ in range(_BALANCING_ROUNDS if len(scores) >= 5 * len(shares) else 0):
        probabilities *= shares / probabilities.mean(axis=0)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    guesses = probabilities.argmax(axis=1)
    sureness = pd.Series(-probabilities.max(axis=1)).groupby(guesses)
    rows = np.flatnonzero(
        sureness.rank(method="first") <= np.ceil(kept * sureness.transform("size"))
    )
    return rows, guesses[rows]


@dataclass(frozen=True, eq=False)
class Guesses:
    space: TextSpace
    pool: Design
    # The rows of the pool that are used, and their guessed labels.
    rows: Ints
    labels: Ints

    def oracle(self, labelled: Problem) -> Floats:
        """The labelled rows join in, so that a class which the pool lacks has a centroid too."""
        texts = self.pool.rows(self.rows).above(labelled.design)
        labels = np.append(self.labels, labelled.labels)
        return self.space.centroids(texts, labels, labelled.classes, self.pool)


def guess_labels(space: TextSpace, problem: Problem, pool: Design) -> Guesses:
    """`problem` is in the features of `space`. Its mean, if it has one, is the keywords'."""
    guesses, base = None, 0 if problem.mean is None else problem.mean
    for share in _SUREST_SHARES:
        mean = base + USUAL_STRENGTH * guesses.oracle(problem) if guesses else problem.mean
        scores = pool.scores(quick_fit(replace(problem, mean=mean), DOING))
        guesses = Guesses(space, pool, *_surest(scores, _shares(problem), share))
    assert guesses
    return guesses
