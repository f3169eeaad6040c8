"""The n-gram oracle: a language model per class, δ·P(t|c) + (1 − δ)·P(t|h,c), as linear weights.

bias      log P(c)
word t    log(δ · P(t|c))
pair h t  log(1 + (1 − δ)·P(t|h,c) / (δ·P(t|c)))
"""

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.errors import Cure, InputError
from maxent_core.priors.counted import CountedPrior
from maxent_core.priors.oracle_weights import OracleWeights, TrainingRows


class NgramPrior(CountedPrior):
    @property
    def key(self) -> tuple[float, float]:
        return self.config.delta, self.config.alpha

    def count(self, rows: TrainingRows) -> OracleWeights:
        block, delta = rows.text, self.config.delta
        if block.idf is not None:
            raise InputError(
                "The n-gram oracle is defined for counts only. Take the TF*IDF oracle, "
                "or use counts, as the paper preset does.",
                Cure("weighting", "counts"),
                Cure("preset", "paper"),
            )
        spaces = np.array([term.count(" ") for term in block.word_terms])
        words, bigrams = np.flatnonzero(spaces == 0), np.flatnonzero(spaces == 1)
        if not len(words):
            raise InputError(
                "The n-gram oracle needs single words among the features.",
                Cure("word_ngrams", "1-2"),
            )
        totals = rows.ngram_totals()
        smoothed = totals[words].toarray() + self.config.alpha
        word_probability = smoothed / smoothed.sum(axis=0)

        # A pair occurs no more often than its words, so the minimum count has kept them too.
        place = {block.word_terms[term]: n for n, term in enumerate(words.tolist())}
        halves = [
            place[word] for term in bigrams.tolist() for word in block.word_terms[term].split(" ")
        ]
        seen = totals[bigrams].tocoo()
        head, tail = np.array(halves, dtype=int).reshape(-1, 2)[seen.row].T
        followed = np.zeros_like(smoothed)
        np.add.at(followed, (head, seen.col), seen.data)
        after_head = seen.data / followed[head, seen.col]
        bigram_weights = np.log1p(
            (1 - delta) * after_head / (delta * word_probability[tail, seen.col])
        )

        values = np.concatenate([np.log(delta * word_probability).ravel(), bigram_weights])
        places = np.concatenate([np.repeat(words, len(rows.classes)), bigrams[seen.row]])
        columns = np.concatenate([np.tile(np.arange(len(rows.classes)), len(words)), seen.col])
        sizes = np.bincount(rows.labels, rows.weights, len(rows.classes))
        # A fold may lack a class altogether.
        prior = np.maximum(sizes / sizes.sum(), 1e-12)
        return OracleWeights(csr_array((values, (places, columns)), totals.shape), np.log(prior))
