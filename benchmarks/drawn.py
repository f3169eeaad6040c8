"""What a drawing is worth with few rows: roughly right, or upside down, at each leeway."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.common import arguments, publish
from maxent_core import Config, Dataset, FeatureCache, Model, train
from maxent_core.base.arrays import Floats

SEEDS, ROWS, NEW_ROWS = 100, 100, 5000
# Log odds, along columns that run evenly from −1 to 1. The first two are drawn.
CURVES: dict[str, Callable[[Floats], Floats]] = {
    "wave": lambda x: 1.2 * np.sin(3 * x),
    "bowl": lambda x: 2 * x**2,
    "line": lambda x: x,
    "noise": lambda x: 0 * x,
}
# A rough drawing has these points, and each is off by this standard deviation.
POINTS, ERROR = np.linspace(-1, 1, 5), 0.3
LEEWAYS = (0.0, 0.25, 1.0)


def _rows(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
    inputs = pd.DataFrame({name: rng.uniform(-1, 1, count) for name in CURVES})
    return inputs, expit(
        sum(curve(inputs[name].to_numpy()) for name, curve in CURVES.items()) - 0.7
    )


def simulate(seed: int) -> list[float]:
    """Return the log loss of the truth, of no drawing, and of each drawing at each leeway."""
    rng, cache = np.random.default_rng(seed), FeatureCache()
    (inputs, chances), (new, true) = _rows(ROWS, rng), _rows(NEW_ROWS, rng)
    labels = np.where(rng.random(ROWS) < chances, "yes", "no").astype(object)
    split, roles = np.full(ROWS, "train", object), dict.fromkeys(CURVES, "number")
    data = Dataset("simulated", inputs, labels, split, roles)
    rough = pd.concat(
        pd.DataFrame({"column": name, "value": POINTS}).assign(
            score=CURVES[name](POINTS) + rng.normal(0, ERROR, len(POINTS))
        )
        for name in ("wave", "bowl")
    )

    def fitted(curves: pd.DataFrame | None) -> Model:
        return train(data, Config(prior_curves=curves), cache=cache, curves=False).model

    drawings = (
        rough.assign(score=sign * rough["score"], leeway=leeway)
        for sign in (1, -1)
        for leeway in LEEWAYS
    )
    answers = [true, *(fitted(own).predict(new).probabilities[:, 1] for own in (None, *drawings))]
    return [float(-np.mean(true * np.log(p) + (1 - true) * np.log1p(-p))) for p in answers]


def main() -> None:
    options = arguments(__doc__)
    truth, none, *drawn = np.array([simulate(seed) for seed in range(SEEDS)]).T
    table = [["The true curves", "", f"{truth.mean():.3f}", "", ""]]
    table.append(["No drawing", "", f"{none.mean():.3f}", "", ""])
    cases = [(name, leeway) for name in ("Roughly right", "Upside down") for leeway in LEEWAYS]
    for (name, leeway), losses in zip(cases, drawn, strict=True):
        change = losses - none
        error = change.std(ddof=1) / np.sqrt(SEEDS)
        figures = f"{losses.mean():.3f}", f"{change.mean():+.3f} ± {error:.3f}"
        table.append([name, f"{leeway:g}", *figures, f"{np.mean(change < 0):.0%}"])
    header = ["Drawing", "Leeway", "Log loss", "Against no drawing", "Samples in which it helps"]
    publish("drawn", header, table, options.write)


if __name__ == "__main__":
    main()
