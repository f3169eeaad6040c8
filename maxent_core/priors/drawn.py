"""Curves that the user draws, as the prior mean of their columns' terms.

The other terms are as they would be without, and are fitted around the drawn ones.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from maxent_core.model.off_topic import without_class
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
        if config.sigma2 == math.inf:
            raise InputError("Drawn curves are a prior, and need a finite σ².", Cure("sigma2"))
        if config.solver in ("sga", "gis"):
            raise InputError(
                f"The {config.solver} solver takes one σ², and a drawn curve has its own leeway.",
                Cure("solver", "auto"),
            )
        super().__init__(dataset, config)
        self._drawings = self._usable(dataset)
        # By the block that carries each drawing, and at the temperature 1.
        self._means: dict[Block, Floats] = {}
        self._scales: dict[Block, Scale] = {}

    def _left_out(self, dataset: Dataset) -> set[str]:
        """Return the columns that are known, and that the model won't have."""
        return set(dataset.columns("ignored"))

    def _usable(self, dataset: Dataset) -> dict[str, Drawing]:
        drawings = read_drawings(self.config.prior_curves, dataset.roles, dataset.readings)
        if unused := sorted(drawings.keys() & self._left_out(dataset)):
            left_out = f"Left out of the model, though drawn: {quoted_listing(unused)}."
            self.notices += (Notice("drawing-unused", left_out),)
        columns = [*dataset.columns("number"), *dataset.columns("category")]
        if stray := [column for column in drawings if column not in (*columns, *unused)]:
            raise refusal(
                f"A curve is drawn for {quoted(stray[0])}, which is no number or category column. "
                f"Those are {quoted_listing(columns, 20) or 'none'}."
            )
        return {column: own for column, own in drawings.items() if column not in unused}

    def _carry(
        self, blocks: Iterable[Block], train: Dataset, classes: tuple[str, ...]
    ) -> dict[Block, Block]:
        """Work out the drawn terms. Return the block that carries each, by the one it replaces."""
        config, carriers = self.config, dict[Block, Block]()
        answers = tuple(label for label in classes if label != train.off_topic_class)
        signs, is_named = monotone.directions(answers, config), config.target_class
        target = target_class(answers, config.target_class) if is_named or len(answers) == 2 else ""
        sizes = [len({point.value for point in own.points}) for own in self._drawings.values()]
        sharing = len(sizes) if sum(sizes) > _MOST_POINTS else 1
        most = max(_MOST_POINTS // sharing, _POINTS_A_CURVE)
        for block in blocks:
            if isinstance(block, ColumnBlock) and (drawing := self._drawings.get(block.column)):
                term = DrawnTerm(carrier(block, drawing, train, most), drawing, train)
                mean = np.zeros((term.block.width, len(classes)))
                own, is_ruled = term.mean(answers, target, signs.get(block.column, 0))
                mean[:, np.isin(classes, answers)] = own
                carriers[block] = term.block
                self._means[term.block], self._scales[term.block] = mean, term.scale(mean)
                undrawn = len(answers) - len(by_class(drawing, answers, target))
                self.notices += (*_notices(block, term, is_ruled, undrawn * (len(answers) > 2)),)
        return carriers

    def pose(self, prepared: Prepared) -> Posed:
        config, train, classes = self.config, prepared.train, prepared.classes

        def with_drawings(learned: TablePrior) -> TablePrior:
            assert learned.rows
            if not (carriers := self._carry(learned.groups, train, classes)):
                return learned
            given = {b: (Group(GIVEN, np.asarray(own), 1.0),) for b, own in self._scales.items()}
            blocks = (carriers.get(block, block) for block in learned.groups)
            groups = {block: given.get(block) or learned.groups[block] for block in blocks}
            # A column that repeats a drawn one may need more freedom now, to make up for it.
            rows = replace(learned.rows, held_scores=_scores(self._means, learned.rows.data.inputs))
            return update_variances(replace(learned, groups=groups), rows, _ROUNDS)

        if config.learns_variances:
            return pose(prepared, config, with_drawings)
        carriers = self._carry(prepared.features.blocks, train, classes)
        plain = replace(pose(prepared, config), features=_swapped(prepared.features, carriers))
        return self._with_leeways(prepared, plain, self.temperature)

    def _with_leeways(self, prepared: Prepared, posed: Posed, temperature: float) -> Posed:
        """Pose the problem again, with the drawn terms' own scales."""
        scaling = posed.scaling or Scaling.uniform(posed.features, math.sqrt(self.config.sigma2))

        def with_own(scales: Sequence[Scale]) -> tuple[Scale, ...]:
            return tuple(
                temperature * self._scales[term.block] if term.block in self._scales else scale
                for term, scale in zip(scaling.terms, scales, strict=True)
            )

        again = pose_scaled(
            prepared, self.config, replace(scaling, scales=with_own(scaling.scales))
        )
        return replace(
            again, learned=posed.learned, scales=with_own(posed.scales or scaling.scales)
        )

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        pull = super().pull(prepared, posed, with_curves)
        notices = (*pull.notices, *_remarks(self._drawings, posed.features, self.config))
        return self._with_means(replace(pull, notices=notices), self.temperature)

    def at_temperature(self, prepared: Prepared, pull: Pull, temperature: float) -> Pull | None:
        """A drawing speaks of the final probabilities, so its weights allow for the temperature."""
        if not self._means or temperature == self.temperature:
            return None
        posed = self._with_leeways(prepared, pull.posed, temperature)
        return self._with_means(replace(pull, posed=posed), temperature)

    def _with_means(self, pull: Pull, temperature: float) -> Pull:
        if not self._means:
            return pull
        posed = pull.posed
        drawn = np.zeros((posed.features.width, posed.problem.classes))
        weights = drawn.copy() if pull.weights is None else pull.weights.astype(float)
        for block, mean in self._means.items():
            span = posed.features.spans[block]
            weights[span] = drawn[span] = temperature * mean
        # A start that is not the mean, such as one that obeys the rules, must hold the curves too.
        if (warm := posed.problem.warm) or posed.signs:
            start = posed.for_solver(drawn)
            assert start is not None
            problem = replace(posed.problem, warm=(start + warm[0] if warm else start, None))
            posed = replace(posed, problem=problem)
        return replace(pull, posed=posed, weights=weights)


class DrawnUpdate(DrawnPrior, EarlierModelPrior):
    """An earlier model, with new drawings in the place of its curves for those columns.

    A drawing that it had already is in its weights, beside what its rows made of that. Such a term
    moves as any other does in an update, but never by more than its leeway.
    """

    def __init__(self, dataset: Dataset, config: Config) -> None:
        super().__init__(dataset, config)
        self._before = before = self.model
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
                "The new drawings take the place of the earlier model's, so "
                f"{quoted_listing(released)} may now move as any column does."
            )
            self.notices += (Notice("drawings-replaced", told, Cure("prior_curves")),)
        if self._new:
            self._whole = self._redrawn(self._whole, dataset.part("train"))
            apart = None if self._whole.classes == before.classes else dataset.off_topic_class
            self.model = without_class(self._whole, apart, self.lift or 0.0)
        key = self.additions.key, config.prior_curves, tuple(new.items()), config.target_class
        self.additions = replace(self.additions, key=key)

    @classmethod
    def seen_rows(cls, dataset: Dataset, config: Config) -> Mask:
        return EarlierModelPrior.seen_rows(dataset, config)

    def _left_out(self, dataset: Dataset) -> set[str]:
        carried = read_drawings(self.model.config.prior_curves, dataset.roles, dataset.readings)
        return {*dataset.roles, *carried} - self.roles.keys()

    def _redrawn(self, model: Model, train: Dataset) -> Model:
        """Return the earlier model with the new drawings, and the same mean score."""
        if not len(train):
            raise refusal("The other terms are fitted around a new drawing, and there are no rows.")
        blocks = [block for block in model.features.blocks if block.title in self._new]
        carriers = self._carry(blocks, train, model.classes)
        old = {block: model.weights[span] for block, span in model.features.spans.items()}
        new = {block: model.temperature * mean for block, mean in self._means.items()}
        shift = _scores({b: old[b] for b in carriers}, train.inputs) - _scores(new, train.inputs)
        shift = np.average(shift, axis=0, weights=train.row_weights) / model.features.bias
        features = _swapped(model.features, carriers)
        weights = [*map((old | new).__getitem__, features.blocks), model.weights[-1] + shift]
        return replace(model, features=features, weights=np.vstack(weights))

    def _learned_blocks(self, prepared: Prepared) -> list[Block]:
        """What is newly drawn or held stays put, so that the others are freed to make up for it."""
        still = self._new | {column for column, own in self._drawings.items() if not own.leeway}
        return [block for block in super()._learned_blocks(prepared) if block.title not in still]

    def pose(self, prepared: Prepared) -> Posed:
        posed = EarlierModelPrior.pose(self, prepared)
        self._means, self._scales = {}, {}  # the blocks have grown since
        if not len(prepared.train):
            return posed
        usual = posed.scaling or Scaling.uniform(posed.features, math.sqrt(self.config.sigma2))
        weights = self._weights(prepared) / self.temperature
        for term in usual.terms:
            if isinstance(block := term.block, ColumnBlock) and term.name in self._drawings:
                drawn = DrawnTerm(block, self._drawings[term.name], prepared.train)
                most = math.inf if term.name in self._new else _leeway_of(term.scale)
                self._means[block] = mean = weights[term.span]
                self._scales[block] = drawn.scale(mean, most)
        return self._with_leeways(prepared, posed, self.temperature)

    def _with_leeways(self, prepared: Prepared, posed: Posed, temperature: float) -> Posed:
        posed = super()._with_leeways(prepared, posed, temperature)
        return with_rehearsal(posed, self._whole, prepared, self.config.seed)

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
