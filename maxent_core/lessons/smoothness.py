"""How smooth should a curve be? One σ² is too tight or too loose; the rows can tell."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.loading import load_dataset
from maxent_core.data.samples import true_curve
from maxent_core.explain.effects import Effect, curve_effect
from maxent_core.explain.uncertainty import Posterior
from maxent_core.lessons.curves import LABEL, SAMPLE
from maxent_core.reading.options import DataOptions
from maxent_core.training import train

SIGMA2S = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)
OPTIONS = DataOptions(shots=400)
_GENEROUS_KNOTS = 20


@cache
def _data() -> Dataset:
    return load_dataset(SAMPLE, OPTIONS)


@dataclass(frozen=True, eq=False)
class Smoothed:
    config: Config
    effects: list[Effect]
    # By column: the true log odds at each of its effect's values.
    truths: dict[str, pd.Series]
    log_loss: float

    @property
    def miss(self) -> float:
        """The root mean square distance from the true curves, in log odds."""
        misses = [np.var(e.score(LABEL) - self.truths[e.column].to_numpy()) for e in self.effects]
        return float(np.sqrt(np.mean(misses)))

    def describe(self) -> str:
        freedoms = ", ".join(f"{e.column} {e.freedom:.1f}" for e in self.effects)
        sentence = (
            f"The curves miss the truth by {self.miss:.2f} in log odds, and the test log loss is "
            f"{self.log_loss:.3f}. Degrees of freedom: {freedoms}."
        )
        if self.config.learns_variances:
            best = min(fit(sigma2).miss for sigma2 in SIGMA2S)
            return f"{sentence} The best single σ² misses by {best:.2f}."
        return f"{sentence} Learned variances miss by {fit(None).miss:.2f}."


@cache
def fit(sigma2: float | None) -> Smoothed:
    """With None, the variances are learned."""
    data = _data()
    config = (
        Config.preset("auto") if sigma2 is None else Config(sigma2=sigma2, knots=_GENEROUS_KNOTS)
    )
    made, rows = train(data, config, curves=False), data.inputs.iloc[data.rows("train")]
    posterior, effects, truths = Posterior(made.model, rows), [], {}
    for column in data.columns("number"):
        effects.append(effect := curve_effect(made.model, column, rows, posterior))
        truth = true_curve(data, column)
        assert truth is not None
        log_odds = 2 * truth[LABEL]
        centre = np.interp(rows[column], truth.index, log_odds).mean()
        truths[column] = pd.Series(
            np.interp(effect.values, truth.index, log_odds) - centre, effect.values
        )
    return Smoothed(config, effects, truths, made.report.metrics["test"].log_loss or 0.0)
