"""Forward selection of a table's columns, by the gain in J that a Newton step promises.

With the chosen terms S at their optimum, a further term c promises gᵀ(H_cc − H_cS H_SS⁻¹ H_Sc)⁻¹g,
halved. The subtraction lets S be refitted, so a column that only repeats them promises nothing. A
column brings its own term, and its pairs with the columns that are chosen already.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from statistics import fmean

import numpy as np
from scipy.linalg import lapack

from maxent_core import solvers
from maxent_core.base import progress
from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.config import Config
from maxent_core.features.design import Design
from maxent_core.features.terms import Scaling
from maxent_core.smoothing.evidence import Rows, TablePrior
from maxent_core.solvers.curvature import Curvature, row_draws
from maxent_core.solvers.objective import Problem, softmax_and_loss

CHOOSING = "Choosing the columns"
# The chosen terms are fitted after each of the first columns, and then whenever they have grown by
# half. Between fits the Newton step stands in, and past so many columns not even that is renewed.
_ONE_BY_ONE, _GROWTH, _MOST_STEPS = 10, 1.5, 40
_MOST_ROWS, _HESSIAN_ROWS = 50_000, 1000
# A Hessian serves until the rows' curvature has fallen to this share.
_STALE = 0.9
# Where only the order is wanted, the Newton step stands in for any gain under this share.
_WORTH_A_FIT = 0.03
# A fit ends when a pass gains less than this share of J.
_SMALL_GAIN, _MOST_PASSES = 3e-3, 30
# A ridge of this share of a Hessian's diagonal outweighs the rounding of single precision.
_SAFETY = 1e-5
_PLAIN = Config()


@dataclass(frozen=True, eq=False)
class Stage:
    """The columns so far, in the order of their choice, and their fit. Other weights are 0."""

    columns: tuple[str, ...]
    weights: Floats


def with_pooled_variances(prior: TablePrior) -> TablePrior:
    """Give each group the mean variance of its kind.

    Its own is small if other columns repeat it. And it knows the labels of the rows that a fold
    holds out, which would make pure noise look useful there.
    """
    by_kind: dict[str, list[float]] = {}
    for group in chain(*prior.groups.values()):
        by_kind.setdefault(group.kind, []).append(group.variance)
    means = {kind: fmean(own) for kind, own in by_kind.items()}
    groups = {
        block: tuple(replace(group, variance=means[group.kind]) for group in own)
        for block, own in prior.groups.items()
    }
    return replace(prior, groups=groups)


class Selection:
    """A table's terms on its rows. A term's columns of XL are its *places*."""

    def __init__(self, scaling: Scaling, rows: Rows) -> None:
        self._rows, self._design = rows, scaling.design(rows.data.inputs, dtype=np.float32)
        terms = {term.block: place for term, place in scaling.terms.items() if term.block}
        self._places = [np.arange(place.start, place.stop) for place in terms.values()]
        self._columns = [block.title for block in terms if len(block.inputs_used) == 1]
        number = {column: n for n, column in enumerate(self._columns)}
        # Two rows: each term's two columns, which are the same unless it is a pair.
        self._ends = np.array([[number[b.inputs_used[end]] for b in terms] for end in (0, -1)])

    def order(self, train: Ints) -> Iterator[str]:
        """Yield the columns as these rows choose them."""
        return (own for own in self._walk(train, _WORTH_A_FIT) if isinstance(own, str))

    def stages(self, train: Ints) -> Iterator[Stage]:
        """Choose by these rows alone, and yield each fit, from that of no column to that of all."""
        return (own for own in self._walk(train, 0) if isinstance(own, Stage))

    def _walk(self, train: Ints, least_gain: float) -> Iterator[str | Stage]:
        """No fit is made until the new columns promise this share of the loss."""
        train = train[row_draws(len(train)) < _MOST_ROWS / max(len(train), 1)]
        rows, whole = self._rows, self._design
        design = Design(whole.sparse[train], np.take(whole.dense.T, train, axis=1).T)
        held = None if rows.held_scores is None else rows.held_scores[train]
        labels, row_weights = rows.labels[train], rows.weights[train]
        problem = Problem(design, labels, row_weights, rows.classes, 1.0, held_scores=held)
        weights: Floats = np.zeros(problem.shape)
        order, step = list[int](), None
        is_chosen, used = np.zeros(len(self._columns), bool), np.array([design.width - 1])
        while True:
            weights, scores = _refitted(problem, weights, used)
            yield Stage(tuple(self._columns[n] for n in order), weights)
            if is_chosen.all():
                return
            probabilities, losses = softmax_and_loss(scores, labels)
            spreads = (probabilities * (1 - probabilities)).sum(axis=1) / (rows.classes - 1)
            curvatures = row_weights * spreads + 1e-12
            if step is None or curvatures.sum() < _STALE * step.curvature:
                step = _NewtonStep(design, curvatures, self._leverage[train], self._places)
            gradient = problem.gradient(weights, probabilities)
            size = len(order) + 1 if len(order) < _ONE_BY_ONE else int(len(order) * _GROWTH)
            promised, fitted, enough = 0.0, len(order), least_gain * (row_weights @ losses)
            while not is_chosen.all() and (len(order) < size or promised < enough):
                if len(order) == fitted or len(order) < _MOST_STEPS:
                    gains = step.gains(gradient, used)
                best, gain = self._best(gains, is_chosen)
                yield self._columns[best]
                order.append(best)
                promised += max(gain, 0) / 2
                is_chosen[best] = True
                joined = np.flatnonzero((self._ends == best).any(axis=0))
                new = (self._places[t] for t in joined if is_chosen[self._ends[:, t]].all())
                used = np.sort(np.concatenate([used, *new]))

    def scores(self, stages: Iterable[Stage], held: Ints) -> Iterator[Floats]:
        """Score these rows by each stage's fit."""
        design, others = self._design.rows(held), self._rows.held_scores
        for stage in stages:
            yield design.scores(stage.weights).astype(float) + (
                0 if others is None else others[held]
            )

    def _best(self, gains: Floats, is_chosen: Mask) -> tuple[int, float]:
        first, second = self._ends
        lacks_first, lacks_second = ~is_chosen[self._ends]
        is_far = lacks_first & lacks_second & (first != second)
        own = np.bincount(np.where(lacks_first, first, second), gains * ~is_far, len(is_chosen))
        # Two columns may act only together. Then the better one is worth half of what both gain.
        a, b = first[is_far], second[is_far]
        worth = np.where(is_chosen, -np.inf, own)
        np.maximum.at(
            worth, np.where(own[a] >= own[b], a, b), (own[a] + own[b] + gains[is_far]) / 2
        )
        return int(worth.argmax()), float(worth.max())

    @cached_property
    def _leverage(self) -> Floats:
        """High for the rows of a rare value, which a Hessian's sample must not miss."""
        dense = self._design.dense
        sizes = 1 + np.einsum("ij,ij->j", dense, dense)
        return np.einsum("ij,ij,j->i", dense, dense, 1 / sizes)


def _refitted(problem: Problem, weights: Floats, used: Ints) -> tuple[Floats, Floats]:
    """Return V with these places fitted, from where they were, and the scores."""
    whole, offset = problem.design, problem.design.sparse_width
    design = Design(
        whole.sparse[:, used[used < offset]] if offset else whole.sparse,
        whole.dense.T[used[used >= offset] - offset].T,
    )
    curvature = Curvature(design, problem.row_weights, _HESSIAN_ROWS)
    part = replace(problem, design=design, warm=(weights[used], None), curvature=curvature)
    before = np.inf
    for step in islice(solvers.SOLVERS["lbfgs"].steps(part, None, _PLAIN), _MOST_PASSES):
        progress.report(CHOOSING)
        assert step.objective is not None
        if before - step.objective < _SMALL_GAIN * step.objective:
            break
        before = step.objective
    assert step.train_scores is not None
    weights = weights.copy()
    weights[used] = step.weights
    return weights, step.train_scores


class _NewtonStep:
    """J near a fit, as a quadratic. All classes share one Hessian, from a sample of the rows.

    A sparse term has a diagonal Hessian, and is taken to repeat no other term.
    """

    def __init__(
        self, design: Design, curvatures: Floats, leverage: Floats, terms: list[Ints]
    ) -> None:
        self.curvature, self._terms, self._offset = curvatures.sum(), terms, design.sparse_width
        chances = np.ones(len(design))
        if len(design) > _HESSIAN_ROWS:
            chances = np.minimum(curvatures * leverage * _HESSIAN_ROWS / (curvatures @ leverage), 1)
        drawn = np.flatnonzero(row_draws(len(design)) < chances)
        # A row for each dense place, so that H is this times its transpose, plus the ridge.
        self._root = np.take(design.dense.T, drawn, axis=1)
        self._root *= np.sqrt(curvatures[drawn] / chances[drawn]).astype(np.float32)
        self._ridge = 1 + _SAFETY * np.einsum("ij,ij->i", self._root, self._root, dtype=float)
        self._diagonal = design.squared_sparse().T @ curvatures
        # A block Cholesky factorisation: each block's places, its inverse, and its columns.
        self._blocks: list[tuple[Ints, Floats, Floats]] = []
        self._is_factored = np.zeros(len(self._root), bool)
        # Dense terms of one size are worked on together: their numbers, places and Hessians.
        self._stacks, by_size = [], dict[int, list[int]]()
        for n, own in enumerate(terms):
            if own[0] >= self._offset:
                by_size.setdefault(len(own), []).append(n)
        for size, numbers in by_size.items():
            places = np.array([terms[n] for n in numbers]) - self._offset
            ridges = self._ridge[places][:, None] * np.eye(size)
            self._stacks.append((np.array(numbers), places, _gram(self._root[places]) + ridges))

    def gains(self, gradient: Floats, used: Ints) -> Floats:
        """Return twice each further term's gain beyond chance, with the `used` places refitted."""
        used = used[used >= self._offset] - self._offset
        if len(new := used[~self._is_factored[used]]):
            self._factor(new)
        sparse, dense = np.split(gradient.copy(), [self._offset])
        for places, inverse, columns in self._blocks:
            dense -= columns @ (inverse @ dense[places])
        gains, directions = np.zeros(len(self._terms)), gradient.shape[1] - 1
        for numbers, places, hessians in self._stacks:
            is_open = ~self._is_factored[places[:, 0]]
            inverses, own = np.linalg.inv(hessians[is_open]), dense[places[is_open]]
            freedom = places.shape[1] - np.trace(inverses, axis1=1, axis2=2)
            gains[numbers[is_open]] = (own * (inverses @ own)).sum((1, 2)) - directions * freedom
        each = (np.square(sparse).sum(axis=1) - directions * self._diagonal) / (self._diagonal + 1)
        for n, places in enumerate(self._terms if self._offset else ()):
            gains[n] += each[places[places < self._offset]].sum()
        return gains

    def _factor(self, new: Ints) -> None:
        cross = (self._root @ self._root[new].T).astype(float)
        for _, _, columns in self._blocks:
            cross -= columns @ columns[new].T
        lower = np.linalg.cholesky(cross[new] + np.diag(self._ridge[new]))
        inverse = lapack.dtrtri(lower, lower=True)[0]
        self._is_factored[new] = True
        cross[self._is_factored] = 0
        columns = cross @ inverse.T
        self._blocks.append((new, inverse, columns))
        for _, places, hessians in self._stacks:
            hessians -= _gram(columns[places])


def _gram(stack: Floats) -> Floats:
    return stack @ stack.transpose(0, 2, 1)
