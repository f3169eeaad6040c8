"""What the training rows say of each keyword, and which words would make further ones."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtrc

from maxent_core.base.arrays import Floats, Ints
from maxent_core.config.given import NAMES
from maxent_core.features import counting, tokens
from maxent_core.features.english import FUNCTION_WORDS
from maxent_core.model import Model
from maxent_core.model.meant_words import meant_words
from maxent_core.priors.base import KeywordNote
from maxent_core.priors.centroids import TextSpace
from maxent_core.priors.keyword_file import Keywords
from maxent_core.problem.prepared import Prepared
from maxent_core.reading.cells.spelling import normalise

_MOST_ROWS = 20_000
_LONGEST_PHRASE = 8
# Of words in the rows, and of words that are known by their meaning alone.
_SUGGESTIONS_A_CLASS, _MEANT_A_CLASS = 3, 2
# A suggestion is in so many of its class's rows, and they are this share of the rows that have it.
_LEAST_ROWS, _LEAST_SHARE = 3, 0.75
# How many words a class may expect to get by chance.
_FALSE_FINDS = 0.05
# A keyword of so many letters also finds the words that begin with it.
_STEM = 4


def review(keywords: Keywords, prepared: Prepared, model: Model) -> tuple[KeywordNote, ...]:
    """A keyword is confirmed if no class has it in more rows than its own has.

    With no labelled rows nothing can be confirmed, and suggestions go by the pool's guessed labels.
    """
    pool, classes = list(prepared.additions.texts), prepared.classes
    if model.config.keywords == NAMES:  # a name is hardly ever said whole
        keywords = {label: tuple(dict.fromkeys(own[0].split())) for label, own in keywords.items()}
    terms = {phrase: _term(phrase) for own in keywords.values() for phrase in own}
    texts, labels = _thinned(prepared.train_texts, prepared.labels["train"])
    longest = min(max(term.count(" ") for term in terms.values()) + 1, _LONGEST_PHRASE)
    index = {term: n for n, term in enumerate(dict.fromkeys(terms.values()))}
    found = counting.word_ngrams(counting.chunk_texts(texts, "fold"), (1, longest)).matrix(index)
    counts = _rows_by_class(found, labels, len(classes)).toarray()
    notes = []
    for label, phrases in keywords.items():
        for phrase in phrases:
            own = counts[index[terms[phrase]]]
            rows, total, most = int(own[classes.index(label)]), int(own.sum()), int(own.argmax())
            verdict = "unseen" if not total else "confirmed" if rows == own[most] else "overruled"
            rival = classes[most] if verdict == "overruled" else None
            notes.append(KeywordNote(label, phrase, verdict, rows, total, rival))
    if not texts and pool:
        texts, space = pool[:_MOST_ROWS], TextSpace.within(model.features)
        spans = [model.features.spans[block] for block in space.features.blocks]
        scores = space.design(texts).scores(model.weights[np.r_[*spans, -1]])
        # A text that is like no keyword gets a class only by chance.
        lead = np.diff(np.partition(scores, -2, axis=1)[:, -2:])[:, 0]
        labels = np.where(lead > np.median(lead), scores.argmax(axis=1), len(classes))
    if block := model.features.text:
        texts = list(map(block.masked, texts))
    is_offered = _offers(set(terms.values()))
    notes += _suggestions(texts, labels, classes, is_offered)
    for label, meant in zip(classes, meant_words(model, 5 * _MEANT_A_CLASS), strict=True):
        # Other forms of one word would take all the places.
        stems = {word[:_STEM]: word for word in reversed(meant) if is_offered(word)}
        words = [word for word in meant if word in stems.values()][:_MEANT_A_CLASS]
        notes += (KeywordNote(label, word, "suggested", 0, 0) for word in words)
    return tuple(notes)


def _thinned(texts: list[str], labels: Ints) -> tuple[list[str], Ints]:
    rows = slice(None, None, len(texts) // _MOST_ROWS + 1)
    return texts[rows], labels[rows]


def _term(phrase: str) -> str:
    """As the word n-grams spell it."""
    return " ".join(w for chunk in normalise(phrase, "fold").split() for w in tokens.words(chunk))


def _rows_by_class(counts: csr_array, labels: Ints, classes: int) -> csr_array:
    """A row per term. One more column counts the rows of no class."""
    places = (np.arange(len(labels)), labels)
    members = csr_array((np.ones(len(labels)), places), (len(labels), classes + 1))
    return csr_array((counts > 0).T @ members)


def _offers(taken: set[str]) -> Callable[[str], bool]:
    """Return the test of whether a word would add to these keywords."""
    used = {word for term in taken for word in term.split()}
    stems = tuple(word for word in used if len(word) >= _STEM)

    def is_offered(word: str) -> bool:
        is_a_word = word[0].isalpha() and (len(word) > 2 or not word.isascii())  # unlike "ll"
        is_new = word not in used and not word.startswith(stems)
        return is_a_word and is_new and word not in FUNCTION_WORDS

    return is_offered


def _suggestions(
    texts: list[str], labels: Ints, classes: tuple[str, ...], is_offered: Callable[[str], bool]
) -> list[KeywordNote]:
    words = counting.word_ngrams(counting.chunk_texts(texts, "fold"), (1, 1))
    by_class = _rows_by_class(words.matrix(), labels, len(classes))
    totals: Floats = by_class.sum(axis=1)
    classed, sizes = by_class[:, :-1].sum(axis=1), np.bincount(labels, minlength=len(classes))
    entries = by_class[:, :-1].tocoo()
    # A large class has most of the rows of any common word, so the bar rises with its size.
    usual = (sizes[: len(classes)] / max(sizes[: len(classes)].sum(), 1))[entries.col]
    is_telling = entries.data >= (usual + _LEAST_SHARE * (1 - usual)) * classed[entries.row]
    is_telling &= (entries.data >= _LEAST_ROWS) & (
        entries.data >= _LEAST_SHARE * totals[entries.row]
    )
    # Among many words, some fall into one class by chance.
    chance = bdtrc(entries.data - 1, classed[entries.row].astype(int), usual)
    is_telling &= chance * np.count_nonzero(classed >= _LEAST_ROWS) < _FALSE_FINDS
    notes: dict[int, list[KeywordNote]] = {n: [] for n in range(len(classes))}
    for n in sorted(np.flatnonzero(is_telling), key=lambda n: -entries.data[n]):
        word, own = words.distinct[entries.row[n]], notes[entries.col[n]]
        if len(own) < _SUGGESTIONS_A_CLASS and is_offered(word):
            counts = int(entries.data[n]), int(totals[entries.row[n]])
            own.append(KeywordNote(classes[entries.col[n]], word, "suggested", *counts))
    return [note for own in notes.values() for note in own]
