"""With two classes: how well a model ranks the rows, and what its threshold catches and costs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import counted, quoted
from maxent_core.evaluation.scored import Scored
from maxent_core.model.decision import DecisionRule
from maxent_core.stats.intervals import Estimate


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """The rows whose label is one of the model's two classes, seen from the target class."""

    scored: Scored
    target: str
    is_target: Mask
    # The probability of the target class, and whether the model answers it.
    chance: Floats
    is_alarm: Mask
    threshold: float
    # Of a miss and of a false alarm, if the settings give them.
    costs: tuple[float, float] | None

    @classmethod
    def of(cls, scored: Scored, rule: DecisionRule) -> "TwoClasses | None":
        if len(scored.classes) != 2 or not len(known := scored.known):
            return None
        return cls(
            known,
            known.classes[rule.target],
            known.labels == rule.target,
            expit(known.log_odds if rule.target else -known.log_odds),
            known.decisions == rule.target,
            0.5 if rule.threshold is None else rule.threshold,
            rule.costs,
        )

    def at(self, threshold: float) -> "TwoClasses":
        return replace(self, threshold=threshold, is_alarm=self.chance >= threshold)

    @property
    def auc(self) -> Estimate | None:
        return self.scored.auc

    @property
    def precision(self) -> Estimate | None:
        return self.scored.share(self.is_target, self.is_alarm)

    @property
    def recall(self) -> Estimate | None:
        return self.scored.share(self.is_alarm, self.is_target)

    @property
    def false_alarm_rate(self) -> Estimate | None:
        return self.scored.share(self.is_alarm, ~self.is_target)

    @property
    def target_share(self) -> float:
        return self.scored.sampling.average(self.is_target)

    @property
    def cost(self) -> Estimate:
        """The mean cost of a row. Without costs, every error costs 1."""
        miss, false_alarm = self.costs or (1.0, 1.0)
        costs = np.where(self.is_target, miss, false_alarm) * (self.is_target != self.is_alarm)
        estimate = self.scored.sampling.mean(costs)
        assert estimate
        return estimate

    def _ranked(self, metric: str) -> Any:
        from sklearn import metrics

        weights = self.scored.sampling.weights
        return getattr(metrics, metric)(self.is_target, self.chance, sample_weight=weights)

    @property
    def average_precision(self) -> float:
        return float(self._ranked("average_precision_score"))

    def roc(self) -> pd.DataFrame:
        false_alarms, recall, thresholds = self._ranked("roc_curve")
        table = {"threshold": thresholds.clip(0, 1), "false_alarms": false_alarms, "recall": recall}
        return pd.DataFrame(table)

    def precision_recall(self) -> pd.DataFrame:
        precision, recall, thresholds = self._ranked("precision_recall_curve")
        table = {"threshold": thresholds, "precision": precision[:-1], "recall": recall[:-1]}
        return pd.DataFrame(table)

    def cost_curve(self) -> pd.DataFrame:
        thresholds = np.union1d(np.arange(101) / 100, self.threshold)
        costs = [self.at(threshold).cost.value for threshold in thresholds]
        return pd.DataFrame({"threshold": thresholds, "cost": costs})

    def describe(self) -> str:
        targets, target = int(self.is_target.sum()), quoted(self.target)
        sentence = (
            f"At the threshold {self.threshold:.3g} the model finds "
            f"{(self.is_target & self.is_alarm).sum():,} of {counted(targets, 'row')} of "
            f"{target}. It raises a false alarm on {(~self.is_target & self.is_alarm).sum():,} of "
            f"{counted(len(self.chance) - targets, 'other row')}."
        )
        if self.scored.sampling.is_weighted and self.recall and self.false_alarm_rate:
            sentence += (
                f" By weight, that is {self.recall.value:.1%} and "
                f"{self.false_alarm_rate.value:.1%}."
            )
        if self.costs is None:
            return sentence
        miss, false_alarm = self.costs
        share = self.target_share
        return (
            f"{sentence} The mean cost of a row is {self.cost.value:,.3f}. With a threshold "
            f"of 0.5 it would be {self.at(0.5).cost.value:,.3f}, and with the same answer "
            f"for every row it would be {min(miss * share, false_alarm * (1 - share)):,.3f}."
        )

    def describe_ranking(self) -> str:
        if (area := self.auc) is None:
            return "The rows are all of one class, so there is no AUC."
        chance = " These rows don't show that it is better than chance." if area.low <= 0.5 else ""
        return (
            f"The AUC is {area.value:.3f} ({area.low:.3f} to {area.high:.3f}). That is how often a "
            f"row of {quoted(self.target)} is ranked above a row of the other class.{chance}"
        )
