"""A drawing as a plot shows it: points to drag, on the scale of the column's effect."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Dataset
from maxent_core.explain.effects import CategoryEffect, Effect
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import interpolate, present_values
from maxent_core.model import Model
from maxent_core.priors.drawn_file import Drawing, Point, Value
from maxent_core.priors.drawn_terms import by_class, curve_of, telling_points

# A fitted curve is traced by up to so many points, or fewer that come this close to it. Then no gap
# is left that is wider than a share of the axis. No two are nearer than the second share.
_FIRST_POINTS, _CLOSE_ENOUGH = 9, 0.015
_WIDEST_GAP, _LEAST_GAP = 0.2, 0.015


@dataclass(frozen=True, eq=False)
class Sketch:
    """`curve` and `levels` have a column for each class, as `ColumnEffect.contribution` does."""

    # The fitted effect, from which it has whatever is not drawn.
    effect: Effect | CategoryEffect
    # The points of a number column's curve.
    values: Floats
    curve: Floats
    # What has a score of its own: categories, or else codes and a blank.
    apart: list[Value]
    levels: Floats
    # Those of `apart` that the drawing leaves to the rows. They stand where the effect has them.
    undrawn: frozenset[Value] = frozenset()

    @classmethod
    def tracing(cls, effect: Effect | CategoryEffect) -> "Sketch":
        """Begin from a fitted effect."""
        if isinstance(effect, CategoryEffect):
            none = effect.contribution[:0]
            return cls(effect, np.zeros(0), none, [*effect.values], effect.contribution)
        values = _tracing_points(effect)
        curve = _along(values, effect.values, effect.contribution)
        levels = np.vstack([curve[:0], *(own.contribution for own in effect.apart)])
        return cls(effect, values, curve, [*effect.codes, *[None] * bool(effect.blank)], levels)

    @classmethod
    def of(cls, drawing: Drawing, model: Model, effect: Effect | CategoryEffect) -> "Sketch":
        """`effect` is the column's in `model`, which need not be trained with this drawing."""
        traced, classes = cls.tracing(effect), model.classes
        drawn = by_class(drawing, classes, model.target_class)
        codes = list(effect.codes) if isinstance(effect, Effect) else []
        values = np.unique(curve_of(drawing.points, codes)[0])
        curve: Floats = np.zeros((len(values), len(classes)))
        off_curve = [
            p for p in drawing.points if not isinstance(p.value, float) or p.value in codes
        ]
        named = [*traced.apart, *(point.value for point in off_curve)]
        keys = dict(zip(named, _keys(model, drawing.column, named), strict=True))
        apart: dict[Hashable, Value] = {}
        for value, key in keys.items():
            apart.setdefault(key, value)
        places = {key: place for place, key in enumerate(apart)}
        levels = np.pad(traced.levels, ((0, len(apart) - len(traced.apart)), (0, 0)))
        is_drawn = np.isin(range(len(apart)), [places[keys[point.value]] for point in off_curve])
        fitted, levels = levels, levels * ~is_drawn[:, None]
        for label, points in drawn.items():
            if (own := curve_of(points, codes)).size:
                curve[:, classes.index(label)] = interpolate(values, own[0], own[1])
            for point in (point for point in points if point.value in keys):
                levels[places[keys[point.value]], classes.index(label)] = point.score
        curve, levels = _centred(curve), _centred(levels)
        # The drawing may lie higher or lower than the effect, and what it lacks goes along.
        if isinstance(effect, CategoryEffect):
            lift = (levels - fitted)[is_drawn]
        else:
            values, curve = (values, curve) if len(values) else (traced.values, traced.curve)
            lift = (_along(effect.values, values, curve) - effect.contribution)[effect.is_seen]
        levels[~is_drawn] += lift.sum(axis=0) / max(len(lift), 1)
        undrawn = frozenset(compress(apart.values(), ~is_drawn))
        return cls(effect, values, curve, [*apart.values()], levels, undrawn)

    @property
    def _factor(self) -> int:
        return 2 if len(self.effect.classes) == 2 else 1

    def scores(self, label: str) -> tuple[Floats, Floats]:
        """Return a class's scores at `values` and for `apart`, as `ColumnEffect.score` does."""
        place = self.effect.classes.index(label)
        return self._factor * self.curve[:, place], self._factor * self.levels[:, place]

    def average(self, label: str, rows: Dataset) -> float:
        """Return the score of the average row, from which a fitted effect is measured."""
        (curve, levels), effect = self.scores(label), self.effect
        if isinstance(effect, CategoryEffect):
            return float(effect.rows @ levels[: len(effect.rows)] / max(effect.rows.sum(), 1))
        numbers, weights = present_values(rows, effect.column, list(effect.codes))
        return float(np.average(interpolate(numbers, self.values, curve), weights=weights))

    def thinned(self, most: int) -> "Sketch":
        if len(self.values) <= most:
            return self
        values = telling_points(self.values, self.curve, most, _CLOSE_ENOUGH / 10)
        return replace(self, values=values, curve=_along(values, self.values, self.curve))

    def moved(
        self, label: str, values: Sequence[float], curve: Sequence[float], levels: Sequence[float]
    ) -> "Sketch":
        """Give a class these scores: along the curve, and for the first of `apart`.

        The other classes keep their differences from each other.
        """
        place, count = self.effect.classes.index(label), len(self.effect.classes)
        direction = (np.eye(count)[place] - 1 / count) * count / (count - 1)

        def shifted(old: Floats, scores: Floats) -> Floats:
            return old + np.outer(scores / self._factor - old[:, place], direction)

        new_levels = self.levels.copy()
        new_levels[: len(levels)] = shifted(self.levels[: len(levels)], np.array(levels, float))
        is_moved = np.abs(new_levels - self.levels).max(axis=1) > _CLOSE_ENOUGH / 10
        undrawn = self.undrawn.difference(compress(self.apart, is_moved))
        if not len(values):
            return replace(self, levels=new_levels, undrawn=undrawn)
        at, first = np.unique([self._rounded(value) for value in values], return_index=True)
        new_curve = shifted(_along(at, self.values, self.curve), np.array(curve, float)[first])
        return replace(self, values=at, curve=new_curve, levels=new_levels, undrawn=undrawn)

    def _rounded(self, value: float) -> float:
        """A new point gets a value that people would write."""
        assert isinstance(self.effect, Effect)
        span = self.effect.values[-1] - self.effect.values[0]
        if value in self.values or self.effect.reading.is_timed or not 1e-100 < span < 1e100:
            return value
        return round(value, 2 - int(np.floor(np.log10(2 * span))))

    def drawing(self, label: str, leeway: float, note: str) -> Drawing:
        """With two classes it speaks of `label`, and says so: the target class may change."""
        classes, values = self.effect.classes, [*self.values.tolist(), *self.apart]
        points = (
            Point(value, round(score, 4) + 0.0, leeway, own)
            for own in ([label] if len(classes) == 2 else classes)
            for value, score in zip(values, np.concatenate(self.scores(own)).tolist(), strict=True)
            if value not in self.undrawn
        )
        return Drawing(self.effect.column, tuple(points), note)


def _keys(model: Model, column: str, values: list[Value]) -> list[Hashable]:
    """Return the same key for each spelling of one category."""
    for block in model.features.blocks:
        if isinstance(block, CategoryBlock) and block.column == column:
            levels = block.codes(pd.DataFrame({column: values}, dtype="str")).tolist()
            return [value if n < 0 else n for value, n in zip(values, levels, strict=True)]
    return [*values]


def _tracing_points(effect: Effect) -> Floats:
    """Choose them among the values that rows have."""
    seen = effect.values[effect.is_seen] if effect.is_seen.any() else effect.values
    along = (seen / 2 - seen[0] / 2) / (seen[-1] / 2 - seen[0] / 2 or 1)
    spaced = np.unique(np.round(along / _LEAST_GAP), return_index=True)[1]
    spaced[-1] = len(seen) - 1
    seen, along = seen[spaced], along[spaced]
    scores = _along(seen, effect.values, effect.contribution)
    kept = np.flatnonzero(np.isin(seen, telling_points(seen, scores, _FIRST_POINTS, _CLOSE_ENOUGH)))
    between = [
        int(np.abs(along - place).argmin())
        for low, high in zip(along[kept[:-1]], along[kept[1:]], strict=True)
        for place in np.linspace(low, high, int((high - low) / _WIDEST_GAP) + 2)
    ]
    return seen[sorted({*kept, *between})]


def _along(at: Floats, values: Floats, scores: Floats) -> Floats:
    return np.column_stack([interpolate(at, values, own) for own in scores.T])


def _centred(scores: Floats) -> Floats:
    return scores - scores.mean(axis=1, keepdims=True)
