"""Set each group's prior variance to the one under which the training rows are likeliest.

These are MacKay's updates of the Laplace evidence: fit; count the degrees of freedom γ that a group
uses; and set its variance to ‖W‖² / γ. They hold the Hessian still, which leaves the variances far
too small where the classes are nearly separable. The evidence's whole slope is 0 at
‖W‖² / (γ − 2W·δ), where δ is the posterior's skew.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from maxent_core import solvers
from maxent_core.base import limits, progress
from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.features.block import Block
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.terms import Scaling
from maxent_core.smoothing.screening import Residuals
from maxent_core.smoothing.smoothness import GIVEN, Group, scale_of
from maxent_core.solvers.curvature import Curvature
from maxent_core.solvers.objective import Problem, softmax_and_loss

# The bias is all but free.
BIAS_SCALE = 30.0
# Rows from which the Hessians are estimated, for all classes together.
HESSIAN_ROWS = 4000
# A few rows say little about a variance. So each is pulled towards that of its kind, as if by this
# many degrees of freedom, and the kind's is pulled more weakly towards a typical one.
_PULL_TO_KIND = 3.0
_PULL_TO_TYPICAL = 0.3
# With more rows than this the pull fades, so that a useless term's variance can vanish.
_FEW_ROWS = 300
# The factor by which one round may change a variance: farther off, its Hessian no longer holds.
_MOST_CHANGE = 10
_UPDATES_A_ROUND = 3
# The skew takes away no more than this share of a group's degrees of freedom.
_MOST_SKEW = 0.85
# A round's fit ends when a pass gains less than this share of J.
_SMALL_GAIN = 4e-3
_MOST_PASSES = 100
# Past this many cells, a design is held in single precision.
_SMALL_DESIGN = 100_000
_MOST_CELLS = 100_000_000
_NO_OTHERS = FeatureMap({}, (), 1.0)

Groups = dict[Block, tuple[Group, ...]]


@dataclass(frozen=True, eq=False)
class Rows:
    data: Dataset
    labels: Ints
    weights: Floats
    classes: int
    # The scores of terms that are held still.
    held_scores: Floats | None = None

    @property
    def most_columns(self) -> int:
        """Of X's dense part. There is room for 20,000 test rows, however few the training rows."""
        return min(_MOST_CELLS, limits.MATRIX_CELLS.most) // max(len(self.labels), 20_000)

    def sample(self, most: int) -> "Rows":
        if len(self.labels) <= most:
            return self
        rows = np.sort(np.random.default_rng(0).permutation(len(self.labels))[:most])
        held = None if self.held_scores is None else self.held_scores[rows]
        data, labels, weights = self.data.subset(rows), self.labels[rows], self.weights[rows]
        return Rows(data, labels, weights, self.classes, held)

    def precision(self, width: int) -> type[np.floating]:
        return np.float64 if len(self.labels) * width <= _SMALL_DESIGN else np.float32


@dataclass(frozen=True, eq=False)
class TablePrior:
    """A table's blocks with their groups, and the last fit under them."""

    groups: Groups
    # What is added to every row's scores.
    intercepts: Floats | None = None
    # After each round: how much the prior lets each term's score vary over the rows.
    rounds: tuple[dict[str, float], ...] = ()
    notices: tuple[Notice, ...] = ()
    # The rows of the last fit, and their scores.
    rows: Rows | None = None
    scores: Floats | None = None
    # What the variances are expected to be, before the rows speak.
    typical_variance: float = 1.0

    def scaling(
        self,
        others: FeatureMap = _NO_OTHERS,
        other_scale: float = 1.0,
        bias_scale: float = BIAS_SCALE,
        own_factor: float = 1.0,
    ) -> Scaling:
        """Its terms beside those of `others`, which all have one scale."""
        features = others.with_blocks(self.groups)
        plain = Scaling.uniform(features, other_scale).terms
        scales = [
            scale_of(own) * (1 if own[0].kind == GIVEN else own_factor)
            if term.block and (own := self.groups.get(term.block))
            else other_scale
            for term in plain
        ]
        return Scaling(features, [*scales[:-1], bias_scale])

    def last_fit(self, scaling: Scaling, classes: int) -> Floats:
        """As weights V for `scaling`, which is its own. New groups and other terms get zeros."""
        weights = np.zeros((scaling.width, classes))
        for group, place in self.group_rows(scaling).items():
            if group.weights is not None:
                weights[place] = group.weights / np.sqrt(group.variance)
        if self.intercepts is not None:
            weights[-1] = self.intercepts / (scaling.features.bias * scaling.scales[-1])
        return weights

    def scores_of(self, blocks: Iterable[Block]) -> Floats:
        """The part of `scores` that these blocks and the bias give."""
        assert self.rows
        part = replace(self, groups={block: self.groups[block] for block in blocks})
        scaling = part.scaling()
        weights = part.last_fit(scaling, self.rows.classes)
        return scaling.design(self.rows.data.inputs).scores(weights)

    def residuals(self) -> Residuals:
        assert self.rows and self.scores is not None
        probabilities, _ = softmax_and_loss(self.scores, self.rows.labels)
        return Residuals.of(probabilities, self.rows.labels, self.rows.weights)

    def group_rows(self, scaling: Scaling) -> dict[Group, slice]:
        """Each group's rows in V."""
        starts = {term.block: place.start for term, place in scaling.terms.items()}
        places = {}
        for block, groups in self.groups.items():
            start = starts[block]
            for group in groups:
                places[group] = slice(start, start := start + group.size(block))
        return places


def update_variances(
    prior: TablePrior, rows: Rows, rounds: int, for_screening: bool = False
) -> TablePrior:
    """Run so many rounds of a fit and an update, on the table's terms alone.

    A fit `for_screening` ignores the skew. A looser prior would let its terms absorb the errors in
    which the score tests look for further ones.
    """
    scaling = prior.scaling()
    design = scaling.design(rows.data.inputs, dtype=rows.precision(scaling.width))
    curvature = Curvature(design, rows.weights, HESSIAN_ROWS)
    problem = Problem(
        design,
        rows.labels,
        rows.weights,
        rows.classes,
        1.0,
        curvature=curvature,
        held_scores=rows.held_scores,
    )
    weights, spreads = prior.last_fit(scaling, rows.classes), _variances(design, rows.weights)
    pull = _PULL_TO_KIND * min(1.0, _FEW_ROWS / rows.weights.sum())
    for left in reversed(range(rounds)):
        doing = f"Learning the variances: round {len(prior.rounds) + 1}"
        weights, scores = _fit(replace(problem, warm=(weights, None)), doing)
        probabilities, _ = softmax_and_loss(scores, rows.labels)
        curvature.refresh(probabilities, closely=not (left or for_screening))
        # The update would magnify what a loose fit leaves in directions that the rows hardly see.
        closer = weights - curvature.apply(problem.gradient(weights, probabilities))
        skew = 0.0 if for_screening else curvature.skew(probabilities)
        places, factors, updated = prior.group_rows(scaling), np.ones(len(weights)), {}
        for group, variance in _new_variances(
            places, closer, skew, curvature.freedom(), pull, prior.typical_variance
        ).items():
            fitted = weights[places[group]] * np.sqrt(group.variance)
            updated[group] = replace(group, variance=variance, weights=fitted)
            factors[places[group]] = np.sqrt(variance / group.variance)
        curvature.allow_for(factors)
        _multiply_columns(design, factors)
        weights, spreads = weights / factors[:, None], spreads * factors**2
        allowed = {
            t.name: float(spreads[place].sum()) for t, place in scaling.terms.items() if t.block
        }
        prior = replace(
            prior,
            groups={
                block: tuple(map(updated.__getitem__, own)) for block, own in prior.groups.items()
            },
            intercepts=weights[-1] * BIAS_SCALE,
            rounds=(*prior.rounds, allowed),
        )
    return replace(prior, rows=rows, scores=scores)


def _fit(problem: Problem, doing: str) -> tuple[Floats, Floats]:
    """V, and the scores. A tiny problem is solved to the last digit."""
    config = solvers.resolve(problem, Config())
    is_tight, before = config.tol < Config.tol, np.inf
    for step in islice(solvers.SOLVERS["lbfgs"].steps(problem, None, config), _MOST_PASSES):
        progress.report(doing)
        objective = step.objective or 0.0
        is_slow = not is_tight and before - objective < _SMALL_GAIN * objective
        if is_slow or (step.gap or 0.0) <= config.tol * objective:
            break
        before = objective
    assert step.train_scores is not None
    return step.weights, step.train_scores


def _new_variances(
    places: dict[Group, slice],
    weights: Floats,
    skew: Floats | float,
    freedom: Floats,
    pull: float,
    typical: float,
) -> dict[Group, float]:
    """MacKay's update is slow, so it is repeated without a new fit.

    If a variance is multiplied by t, a weight that had the freedom γ then has tγ / (tγ + 1 − γ),
    and it grows in the same proportion.
    """
    groups, classes, own = list(places), weights.shape[1], np.r_[tuple(places.values())]
    freedom, pushes, lengths = (
        np.broadcast_to(part, weights.shape)[own].ravel()
        for part in (freedom, 2 * weights * skew, weights)
    )
    owner = np.repeat(range(len(groups)), [(p.stop - p.start) * classes for p in places.values()])
    # The classes' weights add up to 0, so one class in all has no freedom.
    share = (classes - 1) / classes
    skewed = np.bincount(owner, pushes) / (share * np.bincount(owner, freedom) + 1e-12)
    skewed *= _skew_share(pushes.sum() / (share * freedom.sum() + 1e-12))
    counted = share * (1 - np.clip(skewed, -1, _MOST_SKEW))
    kind = np.unique([group.kind for group in groups], return_inverse=True)[1]
    variances = before = np.array([group.variance for group in groups], float)
    squares = np.square(lengths) * before[owner]
    for _ in range(_UPDATES_A_ROUND):
        times = (variances / before)[owner]
        growth = times / (times * freedom + 1 - freedom)
        used = counted * np.bincount(owner, freedom * growth)
        sizes = np.bincount(owner, squares * growth**2)
        # A harmonic mean, which one huge variance can't drag up.
        usual = np.bincount(kind, sizes / variances) + _PULL_TO_TYPICAL
        usual /= np.bincount(kind, used / variances) + _PULL_TO_TYPICAL / typical + 1e-12
        variances = (sizes + pull * usual[kind]) / (used + pull + 1e-12)
        variances = np.clip(variances, before / _MOST_CHANGE, before * _MOST_CHANGE)
    variances = np.where([group.kind == GIVEN for group in groups], before, variances)
    return dict(zip(groups, variances.tolist(), strict=True))


def _skew_share(overall: float) -> float:
    """How much of the skew counts, if it would take this share of all the degrees of freedom.

    A model predicts from the mode, without the caution that the whole posterior has. Where the
    rows are noisy, a looser prior would only make it too sure.
    """
    return min(max(overall, 0.0), 1.0)


def _variances(design: Design, weights: Floats) -> Floats:
    """Of each column, over the rows."""
    shares = (weights / weights.sum()).astype(design.dense.dtype)
    dense = np.einsum("i,ij,ij->j", shares, design.dense, design.dense)
    squares = np.concatenate([design.squared_sparse().T @ shares, dense])
    return np.maximum(squares - np.square(design.totals(shares[:, None])[:, 0]), 0).astype(float)


def _multiply_columns(design: Design, factors: Floats) -> None:
    """In place, since the design may be large."""
    design.sparse.data *= factors[design.sparse.indices]
    design.dense[:] *= factors[design.sparse_width :].astype(design.dense.dtype)
