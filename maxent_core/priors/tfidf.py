"""The TF*IDF oracle: it ranks classes as the cosine between query and class does.

O[t, c] = tf_t(c) · idf_t² / ‖tf(c) · idf‖
"""

import numpy as np
from scipy.sparse import diags_array

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.priors.corpus import Corpus, OracleWeights


def build(corpus: Corpus, config: Config) -> OracleWeights:
    totals = corpus.class_totals()
    if corpus.block.idf is not None:
        # Weighted features carry their IDF already.
        idf = np.ones(totals.shape[0])
    elif config.idf_over == "classes":
        idf = _idf(corpus.classes, np.diff(totals.indptr))
    else:
        idf = _idf(corpus.weights.sum(), (corpus.features > 0).T @ corpus.weights)
    # Dividing the totals by the class's size, to make them shares, would cancel against the length.
    vectors = diags_array(idf) @ totals
    lengths = np.sqrt(vectors.power(2).sum(axis=0))
    inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    return OracleWeights(
        diags_array(idf) @ vectors @ diags_array(inverse), np.zeros(corpus.classes)
    )


def _idf(documents: float, with_term: Floats) -> Floats:
    return np.log(documents / np.where(with_term > 0, with_term, documents))
