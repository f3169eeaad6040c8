"""Why a number needs more than one weight."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import load_dataset
from maxent_core.data.samples import true_curve
from maxent_core.explain.effects import Effect, curve_effect
from maxent_core.features.continuous import NumberBlock
from maxent_core.training import train

SAMPLE, COLUMN, LABEL = "known_curves", "wave", "yes"


@cache
def _data() -> Dataset:
    return load_dataset(SAMPLE)


@dataclass(frozen=True, eq=False)
class Fitted:
    config: Config
    effect: Effect
    numbers: pd.Series
    truth: pd.DataFrame
    accuracy: float
    block: NumberBlock

    @property
    def miss(self) -> float:
        """The root mean square distance from the true curve, in log odds."""
        truth = np.interp(self.effect.values, self.truth.index, self.truth[LABEL])
        return float(np.std(self.effect.score(LABEL) - 2 * truth))

    def describe(self) -> str:
        config = self.config
        weights = "one weight" if config.continuous == "moment" else f"{config.knots} weights"
        return (
            f"With {weights} per class, the {config.continuous} misses the true curve by "
            f"{self.miss:.2f} in log odds, and {self.accuracy:.1%} of the test rows are right."
        )


def fit(treatment: str, knots: int) -> Fitted:
    data, config = _data(), Config(continuous=treatment, knots=knots)
    made, rows = train(data, config, curves=False), data.inputs.iloc[data.rows("train")]
    effect, truth = curve_effect(made.model, COLUMN, rows), true_curve(data, COLUMN)
    block = made.model.features.numbers[COLUMN]
    return Fitted(config, effect, rows[COLUMN], truth, made.report.accuracy or 0.0, block)
