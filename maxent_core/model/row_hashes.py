"""Coarse hashes of a model's training rows, by which it knows them among rows that would judge it.

Each training row sets one bit of a table, which is so small that about one stranger in eight finds
its bit set too. So no row can be singled out, an overlap shows as the excess over that share, and
leaving out every match biases nothing.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from maxent_core.base.arrays import Floats, Mask
from maxent_core.data.dataset import Inputs, text_keys

# 1 − exp(−1 / 7.5) of the bits are then set, which is an eighth.
_BITS_A_ROW = 7.5
# How often fresh rows are taken for seen ones. That costs only the rows that match by chance.
_FALSE_ALARMS = 0.005


@dataclass(frozen=True, eq=False)
class RowHashes:
    bits: Mask
    # The share of the training rows that had a twin. As many fresh rows will equal one of them.
    repeat_share: float
    # Rows whose hash lies above this were not recorded.
    coverage: float = 1.0
    # Whether copies of a text in another case or spacing have its hash.
    folds_text: bool = True

    @classmethod
    def of(cls, inputs: Inputs, roles: dict[str, str]) -> tuple["RowHashes", ...]:
        """Return a table for these rows, or none if they are a sparse matrix or there are none."""
        if not (roles and inputs.shape[0]):
            return ()
        distinct, counts = np.unique(hashes_of(inputs, roles), return_counts=True)
        return (cls(bits_of(distinct), float(counts[counts > 1].sum() / counts.sum())),)

    def seen(self, inputs: Inputs, roles: dict[str, str], level: float) -> Mask:
        """Mark the rows that match, if more do than chance explains; else none."""
        hashes = hashes_of(inputs, roles, self.folds_text) / self.coverage
        is_recorded = hashes < 1
        matches = self.bits[(hashes * is_recorded * len(self.bits)).astype(int)] | ~is_recorded
        tested = matches[is_recorded][np.unique(hashes[is_recorded], return_index=True)[1]]
        usual = self.repeat_share + (1 - self.repeat_share) * self.bits.mean()
        chance = scipy.special.bdtrc(tested.sum() - 1, len(tested), min(usual, 1.0))
        return matches & bool(tested.any() and chance < level)

    def to_dict(self) -> dict[str, Any]:
        return {
            "bits": base64.b64encode(np.packbits(self.bits).tobytes()).decode(),
            "repeat_share": self.repeat_share,
            "coverage": self.coverage,
            "folds_text": self.folds_text,
        }

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "RowHashes":
        bits = np.unpackbits(np.frombuffer(base64.b64decode(values["bits"]), np.uint8))
        if not (len(bits) and 0 < values["coverage"] <= 1 and 0 <= values["repeat_share"] <= 1):
            raise ValueError("no table of row hashes")
        return cls(
            bits.astype(bool), values["repeat_share"], values["coverage"], values["folds_text"]
        )


def bits_of(hashes: Floats) -> Mask:
    """Return the table of distinct hashes from 0 to 1, in whole bytes."""
    bits = np.zeros(8 * max(round(_BITS_A_ROW * len(hashes) / 8), 1), bool)
    bits[(hashes * len(bits)).astype(int).clip(0, len(bits) - 1)] = True
    return bits


def seen_rows(tables: Sequence[RowHashes], inputs: Inputs, roles: dict[str, str]) -> Mask:
    """Mark the rows that a model may have been trained on. It has a table for each update."""
    seen = np.zeros(inputs.shape[0], bool)
    for table in tables if len(seen) else ():
        seen |= table.seen(inputs, roles, _FALSE_ALARMS / len(tables))
    return seen


def hashes_of(inputs: pd.DataFrame, roles: dict[str, str], folds_text: bool = True) -> Floats:
    """Return a number from 0 to 1 for each row, which is equal for equal rows."""
    cells = inputs[list(roles)]
    if folds_text:
        texts = [column for column, role in roles.items() if role == "text"]
        cells = cells.assign(**{column: text_keys(inputs, [column]) for column in texts})
    return pd.util.hash_pandas_object(cells, index=False).to_numpy() / 2.0**64
