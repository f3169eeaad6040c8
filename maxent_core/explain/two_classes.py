"""With two classes: how well a model ranks the rows, and what its threshold catches and costs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Mask, Objects
from maxent_core.base.errors import counted, quoted
from maxent_core.model import Model, Predictions
from maxent_core.stats.ranking import Auc, auc


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """Of the rows whose label is one of the model's two classes."""

    target: str
    is_target: Mask
    # The probability of the target class, and whether the model answers it.
    chance: Floats
    is_alarm: Mask
    threshold: float
    # Of a miss and of a false alarm, if the settings give them.
    costs: tuple[float, float] | None

    @classmethod
    def of(cls, model: Model, labels: Objects, made: Predictions) -> "TwoClasses | None":
        known = np.isin(labels, model.classes)
        if len(model.classes) != 2 or not known.any():
            return None
        config, target = model.config, model.target_class
        return cls(
            target,
            labels[known] == target,
            made.probabilities[known, model.classes.index(target)],
            made.labels[known] == target,
            0.5 if config.decision_threshold is None else config.decision_threshold,
            config.error_costs if config.costs else None,
        )

    def at(self, threshold: float) -> "TwoClasses":
        return replace(self, threshold=threshold, is_alarm=self.chance >= threshold)

    @property
    def auc(self) -> Auc | None:
        return auc(self.is_target, self.chance)

    @property
    def average_precision(self) -> float:
        from sklearn.metrics import average_precision_score

        return float(average_precision_score(self.is_target, self.chance))

    @property
    def row_costs(self) -> Floats:
        miss, false_alarm = self.costs or (1.0, 1.0)
        return np.where(self.is_target, miss, false_alarm) * (self.is_target != self.is_alarm)

    def roc(self) -> pd.DataFrame:
        from sklearn.metrics import roc_curve

        false_alarms, recall, thresholds = roc_curve(self.is_target, self.chance)
        table = {"threshold": thresholds.clip(0, 1), "false_alarms": false_alarms, "recall": recall}
        return pd.DataFrame(table)

    def precision_recall(self) -> pd.DataFrame:
        from sklearn.metrics import precision_recall_curve

        precision, recall, thresholds = precision_recall_curve(self.is_target, self.chance)
        table = {"threshold": thresholds, "precision": precision[:-1], "recall": recall[:-1]}
        return pd.DataFrame(table)

    def cost_curve(self) -> pd.DataFrame:
        thresholds = np.union1d(np.arange(101) / 100, self.threshold)
        costs = [self.at(threshold).row_costs.mean() for threshold in thresholds]
        return pd.DataFrame({"threshold": thresholds, "cost": costs})

    def describe(self) -> str:
        targets, target = int(self.is_target.sum()), quoted(self.target)
        sentence = (
            f"At the threshold {self.threshold:.3g} the model finds "
            f"{(self.is_target & self.is_alarm).sum():,} of {counted(targets, 'row')} of "
            f"{target}. It raises a false alarm on {(~self.is_target & self.is_alarm).sum():,} of "
            f"{counted(len(self.chance) - targets, 'other row')}."
        )
        if self.costs is None:
            return sentence
        miss, false_alarm = self.costs
        share = self.is_target.mean()
        return (
            f"{sentence} The mean cost of a row is {self.row_costs.mean():,.3f}. With a threshold "
            f"of 0.5 it would be {self.at(0.5).row_costs.mean():,.3f}, and with the same answer "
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
