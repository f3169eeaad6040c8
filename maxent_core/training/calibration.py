"""Temperature scaling: one number, fitted on held-out scores, that makes the probabilities true."""

from dataclasses import dataclass, replace

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import counted
from maxent_core.base.notices import Notice
from maxent_core.evaluation.folds import Fold
from maxent_core.evaluation.scored import Scored
from maxent_core.priors.base import Prior, Pull
from maxent_core.problem.prepared import Prepared
from maxent_core.problem.trials import training_folds, tried
from maxent_core.solvers.quick import LOOSEST
from maxent_core.stats.scale import SMOOTHING, ScaleProblem
from maxent_core.training.solving import Solution

_LEAST_SCALE = 0.01


@dataclass(frozen=True)
class Calibration:
    temperature: float
    notices: tuple[Notice, ...] = ()


def calibrate(
    prior: Prior, prepared: Prepared, pull: Pull, solution: Solution, flat: Scored | None = None
) -> Calibration:
    """Find the temperature. It is the oracle's scale problem again, with k = 1 / temperature.

    `flat` has the scores of the `training_folds` under the flat prior, if they are known already.
    """
    config = prior.config
    if config.calibrate is True or (config.calibrate and config.early_stopping):
        scores = pull.posed.designs["dev"].scores(solution.weights).astype(float)
        return _on_dev_rows(prepared.scored("dev", scores).known)
    # The folds' fits go to their optimum, so they can stand only for a fit that did.
    if not (config.calibrate and solution.stop.is_optimum and config.sigma2 <= LOOSEST):
        return Calibration(prior.temperature)
    folds = training_folds(prepared, config.seed)
    if not folds:
        return Calibration(prior.temperature)

    def mean_in(fold: Fold) -> Floats | None:
        if solution.mean is not None and pull.weights_in:
            return pull.weights_in(fold)
        return solution.mean

    held = None if config.prior else flat
    held = held or tried(prepared, pull.posed, folds, mean_in, "Calibrating")
    k = _scale_problem(held).best(expected=1 / prior.temperature)
    assert k
    message = (
        f"Calibrated on {counted(len(held), 'training row')}, each scored by a fit without it: "
        f"the temperature is {1 / k:.3g}."
    )
    return Calibration(1 / k, (Notice("calibrated", message),))


def _on_dev_rows(dev: Scored) -> Calibration:
    problem, smoothed = _scale_problem(dev), ""
    if (k := problem.best()) is None:
        k = replace(problem, smoothing=SMOOTHING).best()
        smoothed = " The model makes no error on them, so the targets were smoothed."
    temperature = 1 / max(k or 0.0, _LEAST_SCALE)
    message = (
        f"Calibrated on {counted(len(dev), 'dev row')}: the temperature is "
        f"{temperature:.3g}.{smoothed}"
    )
    return Calibration(temperature, (Notice("calibrated", message),))


def _scale_problem(held: Scored) -> ScaleProblem:
    assert held.scores is not None
    return ScaleProblem(held.scores, held.labels, held.sampling.weights)
