"""An oracle from any texts whose classes are given or guessed: each class's mean direction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap


@dataclass(frozen=True, eq=False)
class TextSpace:
    """The part of a model's features that a bare text has: its n-grams and an encoder's vector."""

    features: FeatureMap

    @classmethod
    def within(cls, features: FeatureMap) -> "TextSpace":
        kinds = "text", "encoder", "meanings"
        return cls(features.with_only(block for block in features.blocks if block.kind in kinds))

    @cached_property
    def _columns(self) -> list[str]:
        return list(self.features.blocks[0].inputs_used)

    def design(self, texts: list[str]) -> Design:
        first, *others = self._columns
        return self.features.transform(pd.DataFrame({first: texts} | dict.fromkeys(others, "")))

    def lifted(self, weights: Floats, whole: FeatureMap) -> Floats:
        """Weights on these features, in the shape of a model's that has other columns too."""
        lifted = np.zeros((whole.width, weights.shape[1]), weights.dtype)
        for block, span in self.features.spans.items():
            lifted[whole.spans[block]] = weights[span]
        return lifted

    def centroids(
        self,
        texts: Design,
        labels: Ints,
        classes: int,
        typical: Design,
        word_share: float = 1.0,
        are_many: bool = False,
    ) -> Floats:
        """Weights under which a row like those of `typical` scores its cosine with each class.

        Beside character n-grams, the words of `texts` count only `word_share`. If the typical rows
        `are_many`, a term that none of them has will seldom match, and adds nothing to a length.
        """
        rarity = self._rarity(typical)
        members = csr_array(
            (np.ones(len(labels), np.float32), (np.arange(len(labels)), labels)),
            (len(labels), classes),
        )
        sparse = (rarity @ (texts.sparse.T @ members)).toarray()
        sums = np.vstack([sparse, (members.T @ texts.dense).T], dtype=np.float32)
        sums[-1] = 0
        if (text := self.features.text) and text.char_ngrams:
            sums[: len(text.word_terms)] *= word_share
        lengths = np.sqrt(np.einsum("ij,ij->j", sums, sums))
        if are_many:
            is_met = np.ones(len(sums), np.float32)
            is_met[: typical.sparse_width] = (typical.sparse > 0).sum(axis=0) > 0
            met = np.sqrt(np.einsum("i,ij,ij->j", is_met, sums, sums))
            lengths = np.where(met > 0, met, lengths)
        rows = Design(typical.sparse @ rarity, typical.dense[:, :-1])
        usual = float(np.sqrt(rows.squared_lengths()).mean()) or 1.0
        sums /= np.where(lengths > 0, lengths, 1) * usual
        sums[: texts.sparse_width] *= rarity.diagonal()[:, None]
        return sums

    def _rarity(self, typical: Design) -> csr_array:
        """IDF for plain counts, among which common words would outweigh the rest."""
        factors = np.ones(typical.sparse_width)
        if (text := self.features.text) and text.idf is None:
            factors += np.log((1 + len(typical)) / (1 + (typical.sparse > 0).sum(axis=0)))
        return diags_array(factors.astype(np.float32), format="csr")
