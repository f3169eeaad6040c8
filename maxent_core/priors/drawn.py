"""Curves that the user draws, as the prior mean of their columns' terms.

The other terms are as they would be without, and are fitted around the drawn ones.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock, present_values
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.terms import Scale, Scaling
from maxent_core.model import Model
from maxent_core.model.decision import target_class
from maxent_core.priors.base import Prior, Pull
from maxent_core.priors.drawn_file import Drawing, drawings_of, read_drawings, refusal
from maxent_core.priors.drawn_terms import ColumnBlock, DrawnTerm, by_class, carrier, curve_of
from maxent_core.priors.earlier import EarlierModelPrior
from maxent_core.priors.rehearsal import with_rehearsal
from maxent_core.problem.posed import Posed, pose, pose_scaled
from maxent_core.problem.prepared import Prepared
from maxent_core.smoothing import monotone
from maxent_core.smoothing.evidence import TablePrior, update_variances
from maxent_core.smoothing.smoothness import GIVEN, Group

# The drawn curves share so many points, but each may have the second number.
_MOST_POINTS, _POINTS_A_CURVE = 4000, 64
_ROUNDS = 2
_MANY_OUTSIDE = 0.1


class DrawnPrior(Prior):
    def __init__(self, dataset: Dataset, config: Config) -> None:
        super().__init__(dataset, config)
        self._drawings = self._usable(dataset)
        # By the block that carries each drawing: its mean weights at the temperature 1.
        self._means: dict[Block, Floats] = {}

    def _usable(self, dataset: Dataset) -> dict[str, Drawing]:
        config, roles = self.config, dataset.roles
        if config.sigma2 == math.inf:
            raise InputError("Drawn curves are a prior, and need a finite σ².", Cure("sigma2"))
        if config.solver in ("sga", "gis"):
            raise InputError(
                f"The {config.solver} solver takes one σ², and a drawn curve has its own leeway.",
                Cure("solver", "auto"),
            )
        drawings = read_drawings(config.prior_curves, roles, dataset.readings)
        columns = [*dataset.columns("number"), *dataset.columns("category")]
        if stray := [c for c in drawings if c not in columns and roles.get(c) != "ignored"]:
            raise refusal(
                f"A curve is drawn for {quoted(stray[0])}, which is no number or category column. "
                f"Those are {quoted_listing(columns, 20) or 'none'}."
            )
        if unused := [column for column in drawings if column not in columns]:
            left_out = f"Left out of the model, though drawn: {quoted_listing(unused)}."
            self.notices += (Notice("drawing-unused", left_out),)
        return {column: own for column, own in drawings.items() if column in columns}

    def _carried(
        self, blocks: Iterable[Block], train: Dataset, classes: tuple[str, ...]
    ) -> dict[Block, tuple[DrawnTerm, Floats]]:
        """Return, for each of the blocks whose column is drawn, its term and its mean weights."""
        config, found = self.config, {}
        signs = monotone.directions(classes, config)
        is_named = len(classes) == 2 or config.target_class
        target = target_class(classes, config.target_class) if is_named else ""
        most = max(_MOST_POINTS // max(len(self._drawings), 1), _POINTS_A_CURVE)
        for block in blocks:
            if isinstance(block, ColumnBlock) and (drawing := self._drawings.get(block.column)):
                term = DrawnTerm(carrier(block, drawing, train, most), drawing, train)
                mean, is_ruled = term.mean(classes, target, signs.get(block.column, 0))
                found[block] = term, mean
                undrawn = len(classes) - len(by_class(drawing, classes, target))
                self.notices += (*_notices(block, term, is_ruled, undrawn * (len(classes) > 2)),)
        return found

    def pose(self, prepared: Prepared) -> Posed:
        config, train, classes = self.config, prepared.train, prepared.classes

        def with_drawings(learned: TablePrior) -> TablePrior:
            assert learned.rows
            carried, groups = self._carried(learned.groups, train, classes), {}
            for block, own in learned.groups.items():
                if block in carried:
                    term, mean = carried[block]
                    block, own = term.block, (Group(GIVEN, np.asarray(term.scale(mean)), 1.0),)
                    self._means[block] = mean
                groups[block] = own
            if not carried:
                return learned
            # A column that repeats a drawn one may need more freedom now, to make up for it.
            rows = replace(learned.rows, held_scores=_scores(self._means, learned.rows.data.inputs))
            return update_variances(replace(learned, groups=groups), rows, _ROUNDS)

        if config.learns_variances:
            return pose(prepared, config, with_drawings)
        carried = self._carried(prepared.features.blocks, train, classes)
        self._means = {term.block: mean for term, mean in carried.values()}
        features = _swapped(prepared.features, {old: own[0].block for old, own in carried.items()})
        scales = {term.block: term.scale(mean) for term, mean in carried.values()}
        uniform = Scaling.uniform(features, math.sqrt(config.sigma2))
        return pose_scaled(prepared, config, _rescaled(uniform, scales))

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        pull = super().pull(prepared, posed, with_curves)
        notices = (*pull.notices, *_remarks(self._drawings, posed.features, self.config))
        self._undrawn = replace(pull, notices=notices)
        return self.at_temperature(self.temperature) or self._undrawn

    def at_temperature(self, temperature: float) -> Pull | None:
        if not self._means:
            return None
        posed, others = self._undrawn.posed, self._undrawn.weights
        drawn = np.zeros((posed.features.width, posed.problem.classes))
        weights = drawn.copy() if others is None else others.astype(float)
        for block, mean in self._means.items():
            span = posed.features.spans[block]
            weights[span] = drawn[span] = temperature * mean
        # A start that is not the mean, such as one that obeys the rules, must hold the curves too.
        if (warm := posed.problem.warm) or posed.signs:
            start = posed.for_solver(drawn)
            assert start is not None
            problem = replace(posed.problem, warm=(start + warm[0] if warm else start, None))
            posed = replace(posed, problem=problem)
        return replace(self._undrawn, posed=posed, weights=weights)


class DrawnUpdate(DrawnPrior, EarlierModelPrior):
    """An earlier model, with new drawings in the place of its curves for those columns.

    A drawing that it had already is in its weights, beside what its rows made of that. Such a term
    moves as any other does in an update, but never by more than its leeway.
    """

    def __init__(self, dataset: Dataset, config: Config) -> None:
        super().__init__(dataset, config)
        self._before = before = self.model
        if absent := [column for column in self._drawings if column not in self.roles]:
            raise refusal(f"The earlier model has no column {quoted(absent[0])} to draw for.")
        had = drawings_of(before)
        old, new = (monotone.directions(before.classes, own) for own in (before.config, config))
        self._new = {
            column
            for column, drawing in self._drawings.items()
            if column not in had
            or (had[column].points, old.get(column)) != (drawing.points, new.get(column))
        }
        if released := [column for column in had if column not in self._drawings]:
            told = (
                f"The new drawings take the place of the earlier model's, so "
                f"{quoted_listing(released)} may now move as any column does."
            )
            self.notices += (Notice("drawings-replaced", told, Cure("prior_curves")),)
        if self._new:
            self.model = self._redrawn(dataset.part("train"))
        key = self.additions.key, config.prior_curves, tuple(new.items()), config.target_class
        self.additions = replace(self.additions, key=key)

    @classmethod
    def seen_rows(cls, dataset: Dataset, config: Config) -> Mask:
        return EarlierModelPrior.seen_rows(dataset, config)

    def _redrawn(self, train: Dataset) -> Model:
        """Return the earlier model with the new drawings, and the same mean score."""
        model = self._before
        if not len(train):
            raise refusal("The other terms are fitted around a new drawing, and there are no rows.")
        blocks = [block for block in model.features.blocks if block.title in self._new]
        carried = self._carried(blocks, train, model.classes)
        old = {block: model.weights[span] for block, span in model.features.spans.items()}
        new = {term.block: model.temperature * mean for term, mean in carried.values()}
        shift = _scores({b: old[b] for b in carried}, train.inputs) - _scores(new, train.inputs)
        shift = np.average(shift, axis=0, weights=train.row_weights) / model.features.bias
        features = _swapped(model.features, {b: own[0].block for b, own in carried.items()})
        weights = np.vstack([*map((old | new).__getitem__, features.blocks), model.weights[-1]])
        weights[-1] += shift
        return replace(model, features=features, weights=weights)

    def _learned_blocks(self, prepared: Prepared) -> list[Block]:
        """What is newly drawn or held stays put, so that the others are freed to make up for it."""
        still = self._new | {column for column, own in self._drawings.items() if not own.leeway}
        return [block for block in super()._learned_blocks(prepared) if block.title not in still]

    def pose(self, prepared: Prepared) -> Posed:
        posed, config = EarlierModelPrior.pose(self, prepared), self.config
        if not len(prepared.train):
            return posed
        scaling = posed.scaling or Scaling.uniform(prepared.features, math.sqrt(config.sigma2))
        weights, scales = self._weights(prepared) / self.temperature, {}
        for term in scaling.terms:
            if isinstance(block := term.block, ColumnBlock) and term.name in self._drawings:
                drawn = DrawnTerm(block, self._drawings[term.name], prepared.train)
                self._means[block] = mean = weights[term.span]
                most = {} if term.name in self._new else {"most_leeway": _leeway_of(term.scale)}
                scales[block] = drawn.scale(mean, **most)
        redone = pose_scaled(prepared, config, _rescaled(scaling, scales))
        of_bands = _rescaled(replace(scaling, scales=posed.scales or scaling.scales), scales)
        redone = replace(redone, scales=tuple(of_bands.scales))
        return with_rehearsal(redone, self.model, prepared, config.seed)

    def baselines(self, rows: Dataset) -> dict[str, tuple[Model, Dataset]]:
        return {name: (self._before, own) for name, (_, own) in super().baselines(rows).items()}


def _leeway_of(scale: Scale) -> float:
    """Return about how far a scale lets the log odds move."""
    squares = np.square(scale)
    return float(np.sqrt(2 * np.mean(squares.sum(axis=1) if squares.ndim == 2 else squares)))


def _scores(weights: Mapping[Block, Floats], inputs: Inputs) -> Floats:
    parts = (
        block.along(inputs, own)
        if isinstance(block, NumberBlock)
        else block.transform(inputs) @ own
        for block, own in weights.items()
    )
    return np.sum(list(parts), axis=0)


def _swapped(features: FeatureMap, new: Mapping[Block, Block]) -> FeatureMap:
    return features.with_only(()).with_blocks(new.get(block, block) for block in features.blocks)


def _rescaled(scaling: Scaling, scales: Mapping[ColumnBlock, Scale]) -> Scaling:
    by_block: dict[Block | None, Scale] = {**scales}
    return replace(scaling, scales=[by_block.get(t.block, t.scale) for t in scaling.terms])


def _notices(plain: Block, term: DrawnTerm, is_ruled: bool, undrawn: int) -> Iterator[Notice]:
    """`plain` is the block before the drawing, and `undrawn` counts the classes without a curve."""
    block, drawing, name = term.block, term.drawing, quoted(term.block.column)
    if is_ruled:
        yield Notice(
            "drawing-ruled",
            f"The drawing of {name} goes against the rule that its curve must only rise or only "
            "fall. The rule wins, so those stretches count as level.",
            Cure("prior_curves"),
            is_grave=True,
        )
    if undrawn:
        yield Notice(
            "classes-undrawn",
            f"The drawing of {name} leaves out {counted(undrawn, 'class', 'classes')}, for which "
            "it counts as level.",
        )
    if isinstance(block, CategoryBlock):
        if added := block.levels[plain.width :]:
            unseen = f"Drawn for {name}, though no training row has it: {quoted_listing(added)}."
            yield Notice("drawn-values-unseen", unseen)
        return
    values = curve_of(drawing.points, block.codes)[0]
    numbers, weights = present_values(term.train, block.column, block.codes)
    outside = np.average((numbers < values[0]) | (numbers > values[-1]), weights=weights)
    if outside > _MANY_OUTSIDE and len(values) > 1:
        yield Notice(
            "outside-drawing",
            f"{outside:.0%} of the values of {name} lie beyond the ends of its drawing, where that "
            "counts as level.",
            Cure("prior_curves"),
        )
    if not np.isin(values, block.values).all():
        many = f"So many points are drawn that only the most telling of those of {name} are kept."
        yield Notice("drawing-thinned", many)


def _remarks(
    drawings: Mapping[str, Drawing], features: FeatureMap, config: Config
) -> Iterator[Notice]:
    """Yield what other terms and settings mean for the drawings."""
    pairs = [
        block.title
        for block in features.table_blocks
        if len(block.inputs_used) > 1 and drawings.keys() & block.inputs_used
    ]
    if pairs:
        yield Notice(
            "drawn-in-pair",
            f"A drawing shapes only its column's own curve, and drawn columns also act through "
            f"{counted(len(pairs), 'pair')}: {quoted_listing(pairs)}.",
        )
    if typed := [own.name for own in config.column if own.name in drawings]:
        yield Notice(
            "ignored-setting",
            f"--column has no effect on {quoted_listing(typed)}: a drawing brings its own knots.",
        )
