"""How far each term of an earlier model may move, learned from the new rows.

The terms first get the variances that the new rows alone would give them. Then the same evidence is
taken for the *change* from the earlier model's scores, so that a term which has moved is free and
the others stay put. Nothing of the last update's variances is used, so nothing compounds.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Dataset
from maxent_core.features.block import Block
from maxent_core.features.continuous import NumberBlock, present_values
from maxent_core.features.terms import Scale
from maxent_core.smoothing.evidence import Rows, TablePrior, update_variances
from maxent_core.smoothing.smoothness import BANDS, Group, curve_directions, scale_of

_OWN_ROUNDS, _CHANGE_ROUNDS = 3, 5
_MOST_ROWS = 20_000
# An effect that was fitted to n rows is off by a variance of about this over n.
_ERROR_VARIANCE = 10.0
# Every direction has at least this scale, so that the earlier weights can be expressed.
_LEAST_SCALE = 1e-3

Scales = dict[Block | None, Scale]


def update_scales(
    blocks: Iterable[Block], rows: Rows, earlier_scores: Floats, earlier_rows: float
) -> tuple[Scales, Scales]:
    """Return the blocks' prior scales without the earlier model, and those of a change from it."""
    rows = replace(rows, held_scores=earlier_scores).sample(_MOST_ROWS)
    start = TablePrior({block: _groups(block, rows.data) for block in blocks})
    own = update_variances(start, replace(rows, held_scores=None), _OWN_ROUNDS)
    error = _ERROR_VARIANCE / earlier_rows
    narrowed = {
        block: tuple(Group(g.kind, g.directions, min(g.variance, error)) for g in groups)
        for block, groups in own.groups.items()
    }
    change = update_variances(TablePrior(narrowed, typical_variance=error), rows, _CHANGE_ROUNDS)
    return _scales(own), _scales(change)


def _groups(block: Block, rows: Dataset) -> tuple[Group, ...]:
    if isinstance(block, NumberBlock):
        numbers, _ = present_values(rows, block.column, block.codes)
        if numbers.min() < numbers.max():
            directions = curve_directions(block, rows, ("line", *BANDS))
            return tuple(Group(kind, own, 1.0) for kind, own in directions.items())
    return (Group(block.kind, None, 1.0),)


def _scales(prior: TablePrior) -> Scales:
    def whole(block: Block, scale: Scale) -> Scale:
        if isinstance(scale, np.ndarray):
            return np.hstack([scale, _LEAST_SCALE * np.eye(block.width)])
        return max(scale, _LEAST_SCALE)

    return {block: whole(block, scale_of(groups)) for block, groups in prior.groups.items()}
