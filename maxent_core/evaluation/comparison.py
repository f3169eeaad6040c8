"""Two models on the same rows: which answers changed, and whether that is more than noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import counted
from maxent_core.evaluation.scored import Scored
from maxent_core.stats.sampling import Sampling
from maxent_core.stats.significance import LEVEL, Difference, p_text


@dataclass(frozen=True)
class Comparison(Difference):
    """The later model against the earlier. The `value` is its gain in accuracy."""

    accuracy_before: float
    # The rows that came off worse, and better: their positions, unless they are `renumbered`.
    broke: list[int]
    mended: list[int]
    # Whether a right answer counted above an abstention, and that above a wrong answer.
    counts_abstentions: bool = False
    # Whether the changes are for the better on balance, by the rows' weights.
    is_better: bool = False

    @classmethod
    def of(
        cls,
        before: Scored,
        after: Scored,
        counts_abstentions: bool = False,
        rejected: tuple[Mask, Mask] | None = None,
    ) -> "Comparison":
        """Compare on the rows that both models were judged on.

        `rejected` says on which off-topic rows each abstains. Those are numbered after the others.
        """
        shared, *rows = np.intersect1d(before.positions, after.positions, return_indices=True)
        before, after = before.subset(rows[0]), after.subset(rows[1])
        sampling = after.sampling
        tested = gain = sampling.difference(after.correct.astype(int) - before.correct)
        changes = np.sign(_merits(after, counts_abstentions) - _merits(before, counts_abstentions))
        if rejected is not None:
            further = rejected[1].astype(int) - rejected[0]
            changes, sampling = np.append(changes, further), _extended(sampling, len(further))
            shared = np.append(shared, shared.max() + 1 + np.arange(len(further)))
        if counts_abstentions or rejected is not None:
            tested = sampling.difference(changes)
        return cls(
            gain.value,
            gain.low,
            gain.high,
            tested.p_value,
            before.accuracy,
            shared[changes < 0].tolist(),
            shared[changes > 0].tolist(),
            counts_abstentions or rejected is not None,
            tested.value > 0,
        )

    def renumbered(self, numbers: Ints) -> "Comparison":
        return replace(
            self, broke=numbers[self.broke].tolist(), mended=numbers[self.mended].tolist()
        )

    def to_dict(self) -> dict[str, Any]:
        """The difference, as the JSON of compared runs has it."""
        return {
            "value": self.value,
            "low": self.low,
            "high": self.high,
            "p_value": self.p_value,
            "wins": len(self.mended),
            "losses": len(self.broke),
        }

    def describe(self, other: str = "the other model") -> str:
        broke, mended = len(self.broke), len(self.mended)
        if not broke + mended:
            return f"Against {other}, the same rows are right."
        changes = (
            f"{counted(mended, 'wrong answer')} became right and "
            f"{counted(broke, 'right answer')} became wrong"
        )
        if self.counts_abstentions:
            changes = (
                f"{counted(mended, 'row')} came off better and {broke:,} worse, where an "
                "abstention ranks between a right answer and a wrong one"
            )
        better = "better" if self.is_better else "worse"
        verdict = f"This model is {better}" if self.p_value < LEVEL else "That is within noise"
        return f"Against {other}, {changes}. {verdict} (sign test, {p_text(self.p_value)})."


def _merits(scored: Scored, counts_abstentions: bool) -> Floats:
    return np.where(scored.abstains & counts_abstentions, 0.5, scored.correct)


def _extended(sampling: Sampling, rows: int) -> Sampling:
    """With further independent rows of the mean weight."""
    weights = np.append(sampling.weights, np.full(rows, sampling.weights.mean()))
    return Sampling(weights, np.append(sampling.units, len(sampling.weights) + np.arange(rows)))
