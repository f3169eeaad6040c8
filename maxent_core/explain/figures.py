"""The figures by which a model is judged on some rows, each with its 95% interval."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.explain.two_classes import TwoClasses
from maxent_core.stats.intervals import Z_95, wilson_interval
from maxent_core.training.evaluation import Outcomes


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None = None

    @classmethod
    def share(cls, marked: Mask) -> "Estimate | None":
        if not len(marked):
            return None
        return cls(float(marked.mean()), wilson_interval(float(marked.mean()), len(marked)))

    @classmethod
    def mean(cls, values: Floats) -> "Estimate | None":
        """Of values that are never negative."""
        if len(values) < 2 or not values.std():
            return cls(float(values[0])) if len(values) else None
        mean, half = values.mean(), Z_95 * values.std(ddof=1) / np.sqrt(len(values))
        return cls(float(mean), (float(max(mean - half, 0)), float(mean + half)))


@dataclass(frozen=True)
class Figures:
    rows: int
    # By name. None stands for a figure that these rows don't have, such as one class's AUC.
    estimates: dict[str, Estimate | None]

    @classmethod
    def of(
        cls,
        outcomes: Outcomes,
        unknown_classes: int,
        two: TwoClasses | None,
        weights: Floats | None,
    ) -> "Figures":
        area = two and two.auc
        found = {
            "accuracy": Estimate.share(outcomes.correct),
            "macro_f1": Estimate(outcomes.metrics(unknown_classes).macro_f1),
            "log_loss": Estimate.mean(outcomes.losses[outcomes.labels >= 0]),
            "auc": Estimate(area.value, (area.low, area.high)) if area else None,
        }
        if weights is not None and weights.any():
            weighted = float(np.average(outcomes.correct, weights=weights))
            effective_rows = max(round(weights.sum() ** 2 / np.square(weights).sum()), 1)
            found["weighted_accuracy"] = Estimate(
                weighted, wilson_interval(weighted, effective_rows)
            )
        if two:
            found |= {
                "precision": Estimate.share(two.is_target[two.is_alarm]),
                "recall": Estimate.share(two.is_alarm[two.is_target]),
                "false_alarm_rate": Estimate.share(two.is_alarm[~two.is_target]),
            }
            found |= {"cost": Estimate.mean(two.row_costs)} if two.costs else {}
        return cls(len(outcomes.labels), found)

    @property
    def accuracy(self) -> float:
        return self.to_dict()["accuracy"]

    @property
    def interval(self) -> tuple[float, float]:
        """Of the accuracy."""
        return self.to_dict()["accuracy_interval"]

    def to_dict(self) -> dict[str, Any]:
        values: dict[str, Any] = {"rows": self.rows}
        for name, estimate in self.estimates.items():
            values[name] = estimate and estimate.value
            if name != "macro_f1":
                values[f"{name}_interval"] = estimate and estimate.interval
        return values
