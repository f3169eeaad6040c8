"""The answers that broke, and those that were mended, between two models."""

from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Ints, Mask
from maxent_core.base.errors import counted
from maxent_core.stats.significance import LEVEL, sign_test


@dataclass(frozen=True, eq=False)
class Changes:
    # Positions of the rows that were right and now are wrong, and the other way round.
    broke: Ints
    mended: Ints

    @property
    def p_value(self) -> float:
        return sign_test(len(self.mended), len(self.broke))

    def describe(self, other: str = "the other model") -> str:
        broke, mended = len(self.broke), len(self.mended)
        if not broke + mended:
            return f"Against {other}, the same rows are right."
        better = "better" if mended > broke else "worse"
        verdict = f"This model is {better}" if self.p_value < LEVEL else "That is within noise"
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        return (
            f"Against {other}, {counted(mended, 'wrong answer')} became right and "
            f"{counted(broke, 'right answer')} became wrong. {verdict} (sign test, {p})."
        )


def changed_answers(was_right: Mask, is_right: Mask) -> Changes:
    """Each says, for the same rows, whether a model is right: the earlier, then the later."""
    return Changes(np.flatnonzero(was_right & ~is_right), np.flatnonzero(is_right & ~was_right))
