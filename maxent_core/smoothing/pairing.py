"""Choose the pairs of columns that get a surface: those named, and those that earn one."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from maxent_core.base.errors import counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.interaction import named_pairs
from maxent_core.features.surface import (
    FULL_ORDER,
    CategoryShapes,
    NumberShapes,
    Shapes,
    SurfaceBlock,
)
from maxent_core.smoothing.evidence import TablePrior
from maxent_core.smoothing.smoothness import Group

# A surface starts at this variance, or at a multiple of what the score tests suggest, if less. They
# understate it, since the terms that are already there have taken up part of its effect.
_FIRST_VARIANCE = 0.1
_UNDERSTATED = 4
# Surfaces may have so many columns, times the square root of the number of rows.
_COLUMNS_PER_ROOT = 10
# These keep the time and the memory of a large table within bounds.
_MOST_COLUMNS = 1500
_MOST_WEIGHTS = 15_000
_MOST_SCREENED = 50
# Past the limits, many simple surfaces do better than a few detailed ones.
_LEAST_EARNED_ORDER = 4


def with_surfaces(
    prior: TablePrior, train: Dataset, config: Config, most_columns: int
) -> TablePrior:
    """`most_columns` is the limit for X as a whole."""
    assert prior.rows
    rows, notices = prior.rows, list(prior.notices)
    blocks = {block.title: block for block in prior.groups}
    columns = _columns_to_screen(train, config)
    if len(columns) > _MOST_SCREENED:
        strongest = sorted(columns, key=lambda c: -prior.rounds[-1][c])[:_MOST_SCREENED]
        columns = [column for column in columns if column in strongest]
        sought = f"Pairs were sought among the {len(columns)} strongest columns only."
        notices.append(Notice("pairs-limited", sought))
    named = named_pairs(train, config)
    shapes = {c: _shapes(train, blocks[c]) for c in {*columns, *(c for p in named for c in p)}}
    dense_width = sum(block.width for block in prior.groups if not block.is_sparse) + 1
    room = min(_MOST_COLUMNS, _MOST_WEIGHTS // rows.classes, most_columns - dense_width)

    surfaces = _most_detailed([(shapes[a], shapes[b]) for a, b in named], room, 2)
    variance = _FIRST_VARIANCE
    if len(columns) > 1:
        found = prior.residuals().screened_pairs(
            [shapes[c].transform(rows.data.inputs) for c in columns]
        )
        pairs = [(columns[a], columns[b]) for a, b in found]
        if found:
            variance = min(variance, _UNDERSTATED * median(found.values()))
        room -= sum(surface.width for surface in surfaces)
        supported = _COLUMNS_PER_ROOT * np.sqrt(rows.weights.sum())
        sides = [(shapes[a], shapes[b]) for a, b in pairs if (a, b) not in named]
        earned = _most_detailed(sides, min(room, supported), _LEAST_EARNED_ORDER)
        ends = np.cumsum([surface.width for surface in earned])
        deserved, kept = (int((ends <= most).sum()) for most in (supported, min(room, supported)))
        if kept < deserved:
            cut = (
                f"{counted(deserved, 'pair')} of columns seemed to act together. To keep the "
                f"model small, it has only the best {kept}."
            )
            notices.append(Notice("pairs-limited", cut))
        surfaces += earned[:kept]
    added = {s: (Group("surface", None, variance),) for s in surfaces if s.width}
    return replace(prior, groups=prior.groups | added, notices=tuple(notices))


def _columns_to_screen(train: Dataset, config: Config) -> list[str]:
    if "auto" not in config.interaction or config.continuous != "spline":
        return []
    limited = {*config.rising, *config.falling}
    return [
        c for c, role in train.roles.items() if role in ("number", "category") and c not in limited
    ]


def _shapes(train: Dataset, block: Block) -> Shapes:
    if isinstance(block, CategoryBlock):
        return CategoryShapes.fit(train, block)
    assert isinstance(block, NumberBlock)
    return NumberShapes.fit(train, block.column, block.codes)


def _most_detailed(
    pairs: Sequence[tuple[Shapes, Shapes]], room: float, least_order: int
) -> list[SurfaceBlock]:
    """Of the highest order at which they all fit in so many columns, or else of the least."""
    for order in range(FULL_ORDER, least_order - 1, -1):
        surfaces = [SurfaceBlock(first, second, order) for first, second in pairs]
        if sum(surface.width for surface in surfaces) <= room:
            break
    return surfaces
