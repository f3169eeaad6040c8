"""From prepared data and settings to the problem that a solver is given."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from maxent_core.base import limits
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError
from maxent_core.config import Config
from maxent_core.data.dataset import take
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.terms import Scale, Scaling
from maxent_core.problem.prepared import Prepared
from maxent_core.smoothing import monotone
from maxent_core.smoothing.evidence import HESSIAN_ROWS, Rows, TablePrior
from maxent_core.smoothing.learning import learn
from maxent_core.solvers.curvature import Curvature
from maxent_core.solvers.objective import Problem

# A smaller problem begins at the start that is set, so that its training curve is worth watching.
_WORTH_A_WARM_START = 1_000_000
_WIDEST_FOR_CURVATURE = 4000


@dataclass(frozen=True, eq=False)
class Posed:
    """With learned variances, the solver's features are XL and its weights V: see `terms`."""

    features: FeatureMap
    # As yet without its prior mean.
    problem: Problem
    # In the solver's features, by split.
    designs: dict[str, Design]
    # By column, for curves that must rise or fall.
    signs: dict[str, float]
    scaling: Scaling | None = None
    learned: TablePrior | None = None
    # The terms' prior scales that the model keeps, for its bands.
    scales: tuple[Scale, ...] | None = None

    def for_solver(self, weights: Floats | None) -> Floats | None:
        return self.scaling.scaled(weights) if self.scaling and weights is not None else weights

    def for_model(self, solved: Floats) -> Floats:
        weights = self.scaling.weights(solved) if self.scaling else solved
        return (
            monotone.without_rounding_dips(self.features, weights, self.signs)
            if self.signs
            else weights
        )


Revise = Callable[[TablePrior], TablePrior]


def pose(prepared: Prepared, config: Config, revise: Revise = lambda learned: learned) -> Posed:
    """`config` is resolved for the data's columns. `revise` may change a table's learned terms."""
    if config.learns_variances and len(prepared.train):
        return _with_learned_variances(prepared, config, revise)
    signs = monotone.directions(prepared.classes, config)
    problem = Problem(
        prepared.designs["train"],
        prepared.labels["train"],
        prepared.row_weights(config.class_weight),
        len(prepared.classes),
        config.sigma2,
        constraints=monotone.constraints(Scaling.uniform(prepared.features, 1.0), signs),
    )
    return Posed(prepared.features, problem, prepared.designs, signs)


def pose_scaled(
    prepared: Prepared, config: Config, scaling: Scaling, dtype: DTypeLike = float
) -> Posed:
    """Return the problem in which each term has its own prior scale."""
    signs = monotone.directions(prepared.classes, config)
    designs = _scaled_designs(prepared, scaling, dtype)
    problem = Problem(
        designs["train"],
        prepared.labels["train"],
        prepared.effective_weights(config.class_weight),
        len(prepared.classes),
        1.0,
        constraints=monotone.constraints(scaling, signs),
    )
    return Posed(scaling.features, problem, designs, signs, scaling, scales=tuple(scaling.scales))


def evidence_rows(prepared: Prepared) -> Rows:
    """Class weights shift the bias and say nothing of a curve, so they are left out here."""
    labels, classes = prepared.labels["train"], len(prepared.classes)
    return Rows(prepared.train, labels, prepared.row_weights(), classes)


def _scaled_designs(prepared: Prepared, scaling: Scaling, dtype: DTypeLike) -> dict[str, Design]:
    features, designs = prepared.features, {}
    for split, plain in prepared.designs.items():
        inputs = take(prepared.dataset.inputs, prepared.dataset.rows(split))
        texts = (block for block in features.blocks if block.kind in ("text", "meanings"))
        known = {block: features.part(plain, block) for block in texts}
        designs[split] = scaling.design(inputs, known, dtype)
    return designs


def _with_learned_variances(prepared: Prepared, config: Config, revise: Revise) -> Posed:
    others, rows = prepared.features, evidence_rows(prepared)
    monotone.directions(prepared.classes, config)  # which refuses before the slow part
    if config.sigma2 == math.inf:
        raise InputError(
            "Beside learned variances, the text needs a finite σ².",
            Cure("sigma2"),
            Cure("variances", "single"),
        )
    learned = revise(learn(rows, config, prepared.derived.get))
    sigma, factor = math.sqrt(config.sigma2), math.sqrt(config.variance_factor)
    scaling = learned.scaling(others, own_factor=factor)
    if others.blocks:  # the bias then has the text's prior, as it does with no table
        factor *= _loosening(prepared, config.sigma2)
        scaling = learned.scaling(others, sigma, sigma, factor)
    width = scaling.features.width
    limits.WEIGHTS.check(width * rows.classes, f"{width:,} features × {rows.classes:,} classes")

    precision = rows.precision(scaling.width) if config.tol >= 1e-6 else float
    posed = pose_scaled(prepared, config, scaling, precision)
    problem, train = posed.problem, posed.problem.design
    if not others.blocks and train.dense.shape[1] <= _WIDEST_FOR_CURVATURE:
        problem = replace(problem, curvature=Curvature(train, problem.row_weights, HESSIAN_ROWS))
        if train.dense.size * rows.classes > _WORTH_A_WARM_START and not config.early_stopping:
            start = learned.last_fit(scaling, rows.classes)
            start[:-1] /= max(factor, 1)
            if problem.constraints:
                start[problem.constraints.rows] = 0
            problem = replace(problem, warm=(start, None))
    return replace(posed, problem=problem, learned=learned)


def _loosening(prepared: Prepared, sigma2: float) -> float:
    """What the table's scales, learned without the text, are multiplied by beside it.

    To the table, a text's own words are noise in the score, and noise of variance v flattens an
    effect by √(1 + πv/8). Half of a text's features are taken to be its own.
    """
    length = prepared.designs["train"].squared_lengths() - prepared.features.bias**2
    noise = sigma2 * np.average(length, weights=prepared.row_weights()) / 2
    return math.sqrt(1 + math.pi * noise / 8)
