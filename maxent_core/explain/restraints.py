"""Settings that limit a column's effect, so that their doing is not told as the rows'."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maxent_core.base.errors import counted
from maxent_core.explain.uncertainty import NOISE_LEVEL, Posterior
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.model import Model

_MANY_OUTSIDE = 0.1
# With no more knots or buckets than this, a curve can hardly turn.
_FEW_PIECES = 3


@dataclass(frozen=True)
class Restraint:
    # What the settings do, as a sentence without its full stop.
    doing: str
    # Whether the rows show more than the settings let through. None if their labels are unknown.
    hides: bool | None
    # Whether the prior bends the curve, so that a turn may be its doing.
    is_shrunk: bool = False
    is_drawn: bool = False

    def describe(self) -> str:
        if self.is_drawn:
            return f"{self.doing}{', and the rows disagree with it' * bool(self.hides)}."
        if self.hides is None:
            return f"{self.doing}, which may hide an effect."
        return f"{self.doing}{', and that hides an effect which the rows show' * self.hides}."


def restraint_on(model: Model, block: Block, posterior: Posterior) -> Restraint | None:
    """Return what the settings do to a term, if they limit it."""

    def hides(block: NumberBlock | CategoryBlock) -> bool | None:
        p_value = posterior.p_value_of_rest(block)
        return None if p_value is None else p_value < NOISE_LEVEL

    drawing = posterior.drawings.get(block.title)
    if drawing and isinstance(block, NumberBlock | CategoryBlock):
        doing = f"This effect is the user's own drawing, {drawing.firmness()}"
        return Restraint(doing, hides(block), is_drawn=True)
    if isinstance(block, NumberBlock) and (limits := list(_limits(model, block, posterior))):
        return Restraint(". ".join(limits), hides(block), posterior.is_held_back(block))
    if posterior.is_held_back(block) and posterior.p_value(block) < NOISE_LEVEL:
        config = model.config
        prior = (
            f"The variance factor {config.variance_factor:g}"
            if model.scales
            else f"σ² = {config.sigma2:g}"
        )
        return Restraint(
            f"{prior} keeps this effect smaller than the rows would have it", False, True
        )
    return None


def _limits(model: Model, block: NumberBlock, posterior: Posterior) -> Iterator[str]:
    config, column, rows = model.config, block.column, posterior.rows
    for way, columns in (("rise", config.rising), ("fall", config.falling)):
        if column in columns:
            yield f"The settings let the chance of {model.target_class} only {way} with {column}"
    numbers, own = rows.inputs[column], next((s for s in config.column if s.name == column), None)
    if own and own.at:
        is_outside = (numbers < own.at[0]) | (numbers > own.at[-1])
        if (outside := np.average(is_outside, weights=rows.row_weights)) > _MANY_OUTSIDE:
            yield f"The curve is flat outside its typed knots, where {outside:.0%} of the rows lie"
            return
    if block.size > _FEW_PIECES or numbers.nunique() <= max(block.size, 2):
        return
    if block.treatment != "moment":
        piece = "bucket" if block.treatment == "bucket" else "knot"
        yield f"The curve has only {counted(block.size, piece)}"
    elif len(block.values) == 2:
        yield "A moment keeps this curve straight"
    elif own and own.at:
        yield "A moment keeps this curve straight from each typed knot to the next"
    else:
        yield f"A moment keeps this curve straight in the ranks of {column}, not in its own units"
