"""The one rule by which probabilities become an answer or an abstention."""

from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.config import Config


def target_class(classes: tuple[str, ...], named: str) -> str:
    if named and named not in classes:
        raise InputError(
            f"There is no class {quoted(named)}. They are {quoted_listing(classes, 20)}.",
            Cure("target_class"),
        )
    return named or classes[-1]


@dataclass(frozen=True)
class DecisionRule:
    # The index of the target class.
    target: int
    # The target class is answered from this probability up. None answers the likeliest class.
    threshold: float | None
    # Of a miss and of a false alarm, if they set the threshold.
    costs: tuple[float, float] | None
    abstain_below: float
    # The target class's probability at which the model is least sure, if that is not an even one.
    doubt_at: float | None
    # Whether the model also says how likely a row is to be of any class at all.
    knows_off_topic: bool = False

    @classmethod
    def of(cls, classes: tuple[str, ...], config: Config) -> "DecisionRule":
        costs = None
        threshold = None if config.threshold == Config.threshold else config.threshold
        if config.costs:
            miss, false_alarm = map(float, config.costs.split(":"))
            costs, threshold = (miss, false_alarm), false_alarm / (miss + false_alarm)
        if threshold is not None and len(classes) != 2:
            raise InputError(
                f"A decision threshold is for two classes, and this data has {len(classes):,}. "
                "Merge the classes into two, or do without it.",
                Cure("costs" if config.costs else "threshold"),
            )
        named = config.target_class
        target = classes.index(named) if named in classes else len(classes) - 1
        return cls(target, threshold, costs, config.abstain_below, threshold)

    @property
    def abstains(self) -> bool:
        """Whether it may abstain on a row that the model knows something about."""
        return self.knows_off_topic or self.abstain_below > 0

    def decide(self, probabilities: Floats) -> Ints:
        """Return each row's answer, as the index of a class."""
        if self.threshold is None:
            return probabilities.argmax(axis=1)
        is_target = probabilities[:, self.target] >= self.threshold
        return np.where(is_target, self.target, 1 - self.target)

    def certainty(self, probabilities: Floats, on_topic: Floats) -> Floats:
        """Return how sure each decision is. The model abstains where this is low.

        Without a threshold it is the probability of the answer. With one, each class's probability
        is first weighted by the cost of missing it, so the certainty is 0.5 at the threshold.
        Either is multiplied by the probability that the row is on topic.
        """
        if self.doubt_at is None:
            return on_topic * probabilities.max(axis=1)
        target = probabilities[:, self.target] * (1 - self.doubt_at)
        other = probabilities[:, 1 - self.target] * self.doubt_at
        return on_topic * np.maximum(target, other) / np.maximum(target + other, 1e-300)

    def is_unsure(self, certainty: Floats, on_topic: Floats) -> Mask:
        """Without an abstain threshold, only rows that are more likely off topic than not are."""
        return certainty < self.abstain_below if self.abstain_below else on_topic < 0.5
