"""Curves that must rise or fall, as linear constraints on their weights."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import block_diag

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.terms import Scaling
from maxent_core.model import Model
from maxent_core.model.decision import target_class
from maxent_core.solvers.constraints import Constraints

# The least slope that a finished curve has, so that rounding can't turn a flat stretch downhill.
_MARGIN = 1e-9
# In log odds, from one end of a curve to the other.
_FLAT = 0.05


def directions(classes: tuple[str, ...], config: Config) -> dict[str, float]:
    """By column: 1 if the second class's chance must rise along it, and −1 if it must fall."""
    sign = 1.0 if target_class(classes, config.target_class) == classes[-1] else -1.0
    signs = dict.fromkeys(config.rising, sign) | dict.fromkeys(config.falling, -sign)
    if signs and len(classes) != 2:
        raise InputError(
            f"A curve can be made to rise or fall only with two classes, and this data has "
            f"{len(classes):,}. Merge the classes into two, or leave the curves free.",
            Cure("rising" if config.rising else "falling"),
        )
    return signs


def constraints(scaling: Scaling, signs: dict[str, float]) -> Constraints | None:
    """On the weights V of `scaling`."""
    rows, matrices = [], []
    for term, place in scaling.terms.items():
        if isinstance(term.block, NumberBlock) and term.name in signs:
            slopes = signs[term.name] * term.block.slopes()
            apart = term.block.width - term.block.size  # blanks and codes go their own way
            matrices.append(term.scaled(np.pad(slopes, ((0, 0), (0, apart)))))
            rows.append(np.arange(place.start, place.stop))
        elif term.block and (limited := signs.keys() & term.block.inputs_used):
            raise InputError(
                f"{quoted(min(limited))} must rise or fall, so it can't be in the pair "
                f"{quoted(term.name)}. Leave that pair out.",
                Cure("interaction"),
            )
    return Constraints(np.concatenate(rows), block_diag(*matrices)) if rows else None


def without_rounding_dips(features: FeatureMap, weights: Floats, signs: dict[str, float]) -> Floats:
    """A solver meets the constraints up to rounding. Equal weights add a line, which mends that."""
    weights = weights.astype(float)
    for column, sign in signs.items():
        block = features.numbers[column]
        own, slopes = weights[features.spans[block]][: block.size], block.slopes()
        dip = np.max(-sign * (slopes @ (own[:, 1] - own[:, 0])) / slopes.sum(axis=1))
        own[:, 1] += sign * max(dip + _MARGIN, 0)
    return weights


def notices(model: Model) -> Iterator[Notice]:
    config, label = model.config, model.target_class
    for way, columns in (("rise", config.rising), ("fall", config.falling)):
        for column in filter(model.features.numbers.__contains__, columns):
            block = model.features.numbers[column]
            own = model.weights[model.features.spans[block]][: block.size]
            ends = block.basis(np.array([1.0, 2.0])) @ (own[:, 1] - own[:, 0])
            message = f"The chance of {quoted(label)} is made to {way} with {quoted(column)}."
            if is_flat := bool(np.ptp(ends) < _FLAT):
                message += (
                    " The rows show the opposite, so its curve is flat. Check the direction and "
                    "the class."
                )
            cures = [] if config.target_class else [Cure("target_class")]
            message += " For the other class, make that the target class." if cures else ""
            yield Notice(
                "rule-contradicted" if is_flat else "rule", message, *cures, is_grave=is_flat
            )
