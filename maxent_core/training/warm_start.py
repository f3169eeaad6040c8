"""Begin a fit where one with a smaller σ² ended. The path is shorter, the optimum the same."""

import math

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.config import Config
from maxent_core.model.off_topic import with_class
from maxent_core.problem.prepared import Prepared
from maxent_core.training.results import Fit


def warm_start(
    earlier: Fit | None, prepared: Prepared, config: Config
) -> tuple[Floats, Floats | None] | None:
    if earlier is None or earlier.model.features is not prepared.features:
        return None
    before = earlier.report.config
    is_same_path = before.replace(sigma2=config.sigma2) == config and not config.early_stopping
    # These choose their strength anew for each σ², so the mean moves too.
    is_same_path &= not (config.brings_prior or config.scale == "joint")
    if not (is_same_path and before.sigma2 < config.sigma2 < math.inf):
        return None
    weights = (
        with_class(earlier.model) if earlier.model.off_topic_label else earlier.model
    ).weights
    if earlier.duals is None:
        return weights, None
    # W − M is σ² Xᵀ(Y − A). Moving A towards Y keeps that true, and keeps each row a distribution.
    share = before.sigma2 / config.sigma2
    duals = share * earlier.duals
    duals[np.arange(len(duals)), prepared.labels["train"]] += 1 - share
    return weights, duals
