"""From a drawing to a term: a block that carries it exactly, its mean weights, and its scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.data.dataset import Dataset
from maxent_core.data.label_matching import spelt_as
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import (
    NumberBlock,
    interpolate,
    present_values,
    roomy_rank_table,
)
from maxent_core.features.terms import Scale
from maxent_core.priors.drawn_file import Drawing, Point, refusal
from maxent_core.reading.cells.spelling import normalise
from maxent_core.smoothing.smoothness import line_at

ColumnBlock = NumberBlock | CategoryBlock

# The scale of what is held: so small, and so with so large a mean, that no step moves it.
_HELD = 2.0**-20
# The leeway of a category, a blank or a code that is not drawn; and one that is as good as any.
_UNDRAWN, _WIDEST = 1.5, 30.0
# A curve with leeway gets so many further knots, and may bend at so many frequencies.
_FURTHER_KNOTS, _FREQUENCIES = 33, 16
# A rule leaves each piece at least this steep, so that rounding can't break it.
_LEAST_RISE = 1e-9
# In log odds: less is rounding.
VISIBLE = 0.005


def curve_of(points: Sequence[Point], codes: Sequence[float]) -> Floats:
    """Return three rows, in the order of the values: those on the curve, scores and leeways."""
    on_curve = [p[:3] for p in points if isinstance(p.value, float) and p.value not in codes]
    return np.array(sorted(on_curve), float).reshape(-1, 3).T


def telling_points(values: Floats, scores: Floats, most: int, tolerance: float = 0) -> Floats:
    """Choose up to `most` values, so that straight lines between them stay close to the scores."""
    kept = sorted({0, len(values) - 1})
    while len(kept) < most:
        lines = np.column_stack([interpolate(values, values[kept], s[kept]) for s in scores.T])
        errors = np.abs(scores - lines).max(axis=1)
        errors[kept] = 0
        if errors.max() <= tolerance:
            break
        kept = sorted([*kept, int(errors.argmax())])
    return values[kept]


def by_class(drawing: Drawing, classes: Sequence[str], target: str) -> dict[str, list[Point]]:
    """`target` is the class of the points that name none. It may be empty if all do."""
    labels = {point.label or target for point in drawing.points}
    if "" in labels:
        raise InputError(
            f"With {len(classes):,} classes, the drawing of {quoted(drawing.column)} must say "
            "whose score it is. Give the file a column named class, or name the target class.",
            Cure("prior_curves"),
            Cure("target_class"),
        )
    spelt, found = spelt_as(labels, classes), dict[str, list[Point]]()
    for point in drawing.points:
        if (label := spelt[point.label or target]) not in classes:
            raise refusal(
                f"The curve of {quoted(drawing.column)} is drawn for the class {quoted(label)}, "
                f"and the classes are {quoted_listing(classes, 20)}."
            )
        found.setdefault(label, []).append(point)
    return found


def carrier(block: ColumnBlock, drawing: Drawing, train: Dataset, most_points: int) -> ColumnBlock:
    """Return a block for the same column, with a weight for each drawn value."""
    if isinstance(block, CategoryBlock):
        values = [str(point.value) for point in drawing.points]
        unknown = [v for v, n in zip(values, _levels(block, values), strict=True) if n < 0]
        if len(unknown) == len(values):
            raise refusal(
                f"The drawing of {quoted(block.column)} has none of its values, such as "
                f"{quoted_listing(block.levels, 3)}."
            )
        added = CategoryBlock.fit(
            pd.DataFrame({block.column: unknown}, dtype="str"), block.column, block.case != "keep"
        )
        spellings = sorted({*block.spellings, *added.spellings})
        levels = [*block.levels, *dict.fromkeys(normalise(v, block.case) for v in unknown)]
        return replace(block, levels=levels, spellings=spellings)
    knots = _drawn_values(drawing, block.codes, most_points)
    lowest, highest = min(block.lowest, knots[0]), max(block.highest, knots[-1])
    if drawing.leeway:
        ranked = roomy_rank_table(*present_values(train, block.column, block.codes), _FURTHER_KNOTS)
        knots = np.union1d(knots, ranked[0])
    if len(knots) == 1:
        knots = np.union1d(knots, [0.0, 1.0])
    return replace(
        block,
        treatment="lines",
        size=len(knots),
        values=knots,
        positions=np.linspace(1, 2, len(knots)),
        lowest=float(lowest),
        highest=float(highest),
        has_blanks=block.has_blanks or any(point.value is None for point in drawing.points),
    )


def _drawn_values(drawing: Drawing, codes: Sequence[float], most: int) -> Floats:
    labels = dict.fromkeys(point.label for point in drawing.points)
    curves = [curve_of([p for p in drawing.points if p.label == own], codes) for own in labels]
    if not all(curve.size for curve in curves):
        raise refusal(
            f"The drawing of {quoted(drawing.column)} has only blanks and codes. Their scores "
            "count against the curve's, so give that too."
        )
    values = np.unique(np.concatenate([curve[0] for curve in curves]))
    if len(values) <= most:
        return values
    scores = np.column_stack([interpolate(values, own[0], own[1]) for own in curves])
    return telling_points(values, scores, most)


def _levels(block: CategoryBlock, values: Sequence[Any]) -> list[int]:
    return block.codes(pd.DataFrame({block.column: values}, dtype="str")).tolist()


def tabulated(block: ColumnBlock, points: Sequence[Point]) -> Floats:
    """Return one class's score and leeway for each of a block's weights. NaN if not drawn."""
    table = np.full((block.width, 2), np.nan)
    if isinstance(block, NumberBlock):
        values, *curve = curve_of(points, block.codes)
        table[: block.size] = np.column_stack([interpolate(block.values, values, y) for y in curve])
        apart = {v: n for n, v in enumerate(apart_values(block), block.size)}
        places = [apart.get(point.value, -1) for point in points]
    else:
        places = _levels(block, [point.value for point in points])
    for place, point in zip(places, points, strict=True):
        if place >= 0:
            if not np.isnan(table[place, 0]) and table[place, 0] != point.score:
                raise refusal(f"{quoted(point.value)} of {quoted(block.column)} has two scores.")
            table[place] = point.score, point.leeway
    return table


def apart_values(block: NumberBlock) -> list[Any]:
    """Return the blank, as None, and the codes, in the order of their weights."""
    return [*[None] * block.has_blanks, *block.codes]


@dataclass(frozen=True, eq=False)
class DrawnTerm:
    """A drawing on a block that carries it. Arrays have a row for each of the block's weights."""

    block: ColumnBlock
    drawing: Drawing
    train: Dataset

    @cached_property
    def _size(self) -> int:
        """Its number of weights, less those of a blank and of codes."""
        return self.block.size if isinstance(self.block, NumberBlock) else self.block.width

    @cached_property
    def _shares(self) -> Floats:
        """Of the rows, for each category, or for each knot of those on the curve."""
        block, train = self.block, self.train
        if isinstance(block, CategoryBlock):
            codes = block.codes(train.inputs)
            totals = np.bincount(codes[codes >= 0], train.row_weights[codes >= 0], block.width)
        else:
            numbers, weights = present_values(train, block.column, block.codes)
            places = (block.to_unit(numbers) - 1) * (block.size - 1)
            below = np.minimum(places.astype(int), block.size - 2)
            totals = np.bincount(below, weights * (below + 1 - places), block.size)
            totals += np.bincount(below + 1, weights * (places - below), block.size)
        return (totals + 1e-12) / (totals + 1e-12).sum()

    @cached_property
    def _units(self) -> Floats:
        """What each weight is multiplied by to give its score: a knot's by its u."""
        units = np.ones((self.block.width, 1))
        if isinstance(self.block, NumberBlock):
            units[: self._size, 0] = self.block.positions
        return units

    @cached_property
    def _leeways(self) -> Floats:
        """The classes share a scale, so each value has the least leeway that any gives it."""
        points, labels = self.drawing.points, {point.label for point in self.drawing.points}
        tables = [tabulated(self.block, [p for p in points if p.label == own]) for own in labels]
        return np.fmin.reduce(tables)[:, 1]

    def mean(self, classes: Sequence[str], target: str, sign: float = 0) -> tuple[Floats, bool]:
        """Return the weights that give the drawn scores, and whether a rule has changed those.

        With a `sign`, the second class's score must rise (1) or fall (−1) along the curve.
        """
        scores = np.zeros((self.block.width, len(classes)))
        for label, points in by_class(self.drawing, classes, target).items():
            own = tabulated(self.block, points)[:, 0]
            is_drawn = ~np.isnan(own[: self._size])
            if is_drawn.sum() == 1 < np.count_nonzero(self._shares > 1e-9):
                raise refusal(
                    f"The drawing of {quoted(self.block.column)} has one value. Scores count "
                    "against each other, so give at least two."
                )
            average = np.average(own[: self._size][is_drawn], weights=self._shares[is_drawn])
            scores[:, classes.index(label)] = np.nan_to_num(own - average)
        is_changed = False
        if sign:
            upward = sign * (scores[: self._size, 1] - scores[: self._size, 0])
            change = self._made_rising(upward, sign) - upward
            scores[: self._size, 1] += sign * change
            is_changed = bool(np.abs(change).max() > VISIBLE)
        return (scores - scores.mean(axis=1, keepdims=True)) / self._units, is_changed

    def _made_rising(self, scores: Floats, sign: float) -> Floats:
        """Return the nearest scores that never fall. Those that are held must be so already."""
        is_held = self._leeways[: self._size] == 0
        held = scores[is_held]
        if (np.maximum.accumulate(held) - held > VISIBLE).any():
            raise InputError(
                f"The curve of {quoted(self.block.column)} is held to a drawing that goes against "
                "the rule that it must only rise or only fall. Redraw it, give it some leeway, or "
                "drop the rule.",
                Cure("prior_curves"),
            )
        weights = np.where(is_held, 1e6, self._shares + 1e-6)
        rising = scipy.optimize.isotonic_regression(scores, weights=weights).x
        return rising + _LEAST_RISE * np.arange(len(scores))

    def scale(self, mean: Floats, most_leeway: float = math.inf) -> Scale:
        """Return L, such that the log odds have the drawing's leeway around the `mean`."""
        leeways = np.minimum(np.nan_to_num(self._leeways, nan=_UNDRAWN), min(most_leeway, _WIDEST))
        # Log odds are the difference between two classes' scores.
        spreads = leeways / np.sqrt(2)
        if isinstance(self.block, CategoryBlock):
            return np.maximum(spreads, _HELD)
        directions = np.eye(self.block.width)[:, self._size :]
        if spreads[: self._size].any():
            bends = self._bends((mean * self._units)[: self._size])
            # Where some points are held more firmly than others, those others can move as one.
            if np.ptp(spreads[: self._size]):
                bends = np.column_stack([bends, np.ones(self._size)])
            directions = np.hstack(
                [np.pad(bends, ((0, len(mean) - len(bends)), (0, 0))), directions]
            )
        loose = spreads[:, None] * directions / self._units
        return np.hstack([loose[:, loose.any(axis=0)], _HELD * np.linalg.qr(mean)[0]])

    def _bends(self, drawn: Floats) -> Floats:
        """Return the ways in which a curve may leave its drawing. Their variances sum to 1.

        It can tilt, bend smoothly, and have more or less of the drawn shape, however sharp that is.
        """
        assert isinstance(self.block, NumberBlock)
        knots, shares = self.block.values, self._shares
        numbers, weights = present_values(self.train, self.block.column, self.block.codes)
        ranks = interpolate(knots, *roomy_rank_table(numbers, weights, 8 * _FURTHER_KNOTS))
        frequencies = np.arange(1, min(_FREQUENCIES, len(knots) - 1) + 1)
        waves = np.sqrt(2) * np.cos(np.pi * np.outer(ranks, frequencies)) / frequencies**1.5

        def spread(columns: Floats) -> float:
            return float(np.sqrt((shares @ np.square(columns - shares @ columns)).sum()))

        own = drawn[:, :1] if drawn.shape[1] == 2 else drawn
        own = own / spread(own) if spread(own) > VISIBLE else own[:, :0]
        bends = np.hstack([line_at(knots, numbers, weights) / 2, waves, own / 2])
        return (bends - shares @ bends) / max(spread(bends), 0.1)
