"""The TF*IDF oracle: it ranks classes as the cosine between query and class does.

O[t, c] = tf_t(c) · idf_t² / ‖tf(c) · idf‖
"""

import numpy as np
from scipy.sparse import diags_array

from maxent_core.base.arrays import Floats
from maxent_core.priors.counted import CountedPrior
from maxent_core.priors.oracle_weights import OracleWeights, TrainingRows


class TfidfPrior(CountedPrior):
    @property
    def key(self) -> str:
        return self.config.idf_over

    def count(self, rows: TrainingRows) -> OracleWeights:
        totals = rows.ngram_totals()
        if rows.text.idf is not None:
            # Weighted features carry their IDF already.
            idf = np.ones(totals.shape[0])
        elif self.config.idf_over == "classes":
            idf = _idf(len(rows.classes), np.diff(totals.indptr))
        else:
            idf = _idf(rows.weights.sum(), (rows.ngrams > 0).T @ rows.weights)
        # Dividing by the class's size, to make shares, would cancel against the length.
        vectors = diags_array(idf) @ totals
        lengths = np.sqrt(vectors.power(2).sum(axis=0))
        inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        return OracleWeights(
            diags_array(idf) @ vectors @ diags_array(inverse), np.zeros(len(rows.classes))
        )


def _idf(documents: float, with_term: Floats) -> Floats:
    return np.log(documents / np.where(with_term > 0, with_term, documents))
