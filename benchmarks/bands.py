"""How often the 95% bands hold a known curve, and how often pure noise is called real."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.common import arguments, publish
from maxent_core import Config, Dataset, train
from maxent_core.base.arrays import Floats
from maxent_core.explain.effects import curve_effect
from maxent_core.explain.uncertainty import Posterior

SEEDS = 100
# Log odds. The last column is drawn from a normal distribution, and the others evenly.
CURVES: dict[str, Callable[[Floats], Floats]] = {
    "wave": lambda x: 1.2 * np.sin(3 * x),
    "bowl": lambda x: 2 * x**2,
    "line": lambda x: x,
    "noise": lambda x: 0 * x,
    "normal": np.tanh,
}


def bump(x: Floats) -> Floats:
    """Log odds over 0 to 1, with a peak that only the finer frequencies can follow."""
    return 2 * np.exp(-np.square((x - 0.3) / 0.12)) - 1.5 * x


def simulate(rows: int, seed: int) -> list[float]:
    """Return how much of each curve its band holds; then how often noise is called real."""
    rng = np.random.default_rng(seed)
    inputs = pd.DataFrame({name: rng.uniform(-1, 1, rows) for name in CURVES})
    inputs["normal"] = rng.normal(size=rows)
    held, is_real = _held(CURVES, inputs, rng)
    inputs = pd.DataFrame({name: rng.random(rows) for name in ("bump", "noise")})
    (of_bump, _), is_real_beside = _held({"bump": bump, "noise": CURVES["noise"]}, inputs, rng)
    return [*held, of_bump, (is_real + is_real_beside) / 2]


def _held(
    curves: dict[str, Callable[[Floats], Floats]], inputs: pd.DataFrame, rng: np.random.Generator
) -> tuple[list[float], bool]:
    rows = len(inputs)
    scores = {name: curve(inputs[name].to_numpy()) for name, curve in curves.items()}
    labels = np.where(rng.random(rows) < expit(sum(scores.values())), "yes", "no").astype(object)
    split, roles = np.full(rows, "train", object), dict.fromkeys(curves, "number")
    data = Dataset("simulated", inputs, labels, split, roles)
    model = train(data, Config.preset("auto"), curves=False).model
    posterior, held = Posterior(model, data), []
    effects = {name: curve_effect(model, name, data, posterior) for name in curves}
    for name, effect in effects.items():
        truth, (low, high) = curves[name](effect.values) - scores[name].mean(), effect.band("yes")
        held.append(float(np.mean((low <= truth) & (truth <= high))))
    return held, effects["noise"].beyond_noise


def main() -> None:
    options, table = arguments(__doc__), []
    for rows in (200, 400, 1500, 6000):
        means = np.mean([simulate(rows, seed) for seed in range(SEEDS)], axis=0)
        table.append([f"{rows:,}", *(f"{mean:.1%}" for mean in means)])
    publish("bands", ["Rows", *CURVES, "bump", "Noise called real"], table, options.write)


if __name__ == "__main__":
    main()
