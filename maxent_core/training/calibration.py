"""Temperature scaling: one number, fitted on dev, that makes the probabilities honest."""

from dataclasses import replace

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import counted
from maxent_core.model import Model
from maxent_core.priors.scale import SMOOTHING, ScaleProblem

_LEAST_SCALE = 0.01


def calibrated(model: Model, scores: Floats, labels: Ints, weights: Floats) -> tuple[Model, str]:
    """It is the oracle's scale problem again, with k = 1 / temperature."""
    known = labels >= 0
    problem = ScaleProblem(scores[known], labels[known], weights[known])
    smoothed = ""
    if (k := problem.best()) is None:
        k = replace(problem, smoothing=SMOOTHING).best()
        smoothed = " The model makes no error on them, so the targets were smoothed."
    temperature = 1 / max(k or 0.0, _LEAST_SCALE)
    notice = (
        f"Calibrated on {counted(known.sum(), 'dev row')}: the temperature is "
        f"{temperature:.3g}.{smoothed}"
    )
    return replace(model, temperature=temperature), notice
