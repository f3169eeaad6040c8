"""How sure the training rows make a table's weights: about normal, with the covariance H⁻¹.

H covers the numbers, categories and pairs. Any text weights are held fixed.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from maxent_core.base.arrays import Floats
from maxent_core.base.threads import one_blas_thread
from maxent_core.config.columns import MOST_KNOTS
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.scored import label_codes
from maxent_core.explain.background import background, thinned
from maxent_core.explain.clustering import design_effects
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.design import Design
from maxent_core.features.terms import Scale, Scaling, Term
from maxent_core.model import Model
from maxent_core.priors.drawn_file import drawings_of
from maxent_core.smoothing.screening import Residuals
from maxent_core.solvers.curvature import Curvature
from maxent_core.stats.quadratic import tail_probability

# A term is beyond noise at this p-value. It is strict, since a table has many terms.
NOISE_LEVEL = 0.01
# Learned variances are estimates, and were chosen to suit the rows. So a band is that of a prior
# with this many times the variance, and a curve's p-value is multiplied by as much.
_ALLOWANCE = 2.5
# The frequencies that a curve lacks are taken to have this share of its finest band's variance.
_FINER_SHARE = 0.25
_MOST_ROWS = 50_000
_HESSIAN_ROWS = 20_000
# With more columns than this, H is estimated from half as many rows.
_MOST_COLUMNS = 4000
# It stands for no prior.
_LARGEST_SCALE = 1000.0
# A prior holds a term back if the rows ask for so many times its variance, and it leaves less than
# this share of the effect.
_MUCH_LOOSER, _MOST_KEPT = 4.0, 0.85
_MOST_TESTED_TOGETHER = 400
_TESTED_FREQUENCIES, _TESTED_LEVELS = 8, 20


class Posterior:
    def __init__(self, model: Model, rows: Dataset | pd.DataFrame) -> None:
        """`rows` are the training rows, or a fair sample of them."""
        whole = (
            Scaling(model.features, model.scales)
            if model.scales
            else Scaling.uniform(
                model.features, min(math.sqrt(model.config.sigma2), _LARGEST_SCALE)
            )
        )
        blocks = model.features.table_blocks
        kept = [term for term in whole.terms if term.block is None or term.block in blocks]
        scaling = Scaling(model.features.with_only(blocks), [t.scale for t in kept])
        self._terms = {term.block: (term, place) for term, place in scaling.terms.items()}
        self._weights = scaling.scaled(
            np.vstack([model.weights[t.span] for t in kept], dtype=float)
        )
        self._weights -= self._weights.mean(axis=1, keepdims=True)
        self._classes, self._is_learned = len(model.classes), bool(model.scales)
        self._temperature, self.drawings = model.temperature, drawings_of(model)
        is_set = not model.scales or model.config.variance_factor < 1
        self._may_hold_back = is_set and model.prior_mean is None

        most = _MOST_ROWS if scaling.width <= _MOST_COLUMNS else _MOST_COLUMNS // 2
        rows = background(model, rows)
        total = model.training_rows or rows.row_weights.sum()
        thinning = max(len(rows) / most, 1)
        self.rows = rows = thinned(rows, most) if len(rows) > most else rows
        self._labels = label_codes(rows.labels, model.classes)
        counts = rows.row_weights * (total / rows.row_weights.sum())
        with one_blas_thread():
            # A loose prior leaves H too nearly singular for single precision.
            is_large = model.scales and len(rows) * scaling.width > 1_000_000
            design = scaling.design(rows.inputs, dtype=np.float32 if is_large else float)
            if len(blocks) == len(model.features.blocks):
                scores = design.scores(self._weights)
            else:
                scores = np.vstack([model.scores(d) for d in model.designs(rows.inputs)])
            self._curvature = Curvature(design, counts, _HESSIAN_ROWS)
            self._probabilities = softmax(scores.astype(float), axis=1)
            self._curvature.refresh(self._probabilities, closely=True)
            self._curvature.release_rows()
            self._design_effects = self._for_groups(design, thinning)
        spread = counts @ (self._probabilities * (1 - self._probabilities))
        # What all the rows say of a column of variance 1, for each class.
        self._information = spread * self._classes / (self._classes - 1)

    @cached_property
    def _residuals(self) -> Residuals | None:
        """None without labels. The bias is first fitted again, since class weights shift it."""
        if (self._labels < 0).any():
            return None
        weights, fitted = self.rows.row_weights, self._probabilities.copy()
        totals = np.bincount(self._labels, weights, self._classes)
        for _ in range(20):
            fitted *= totals / (weights @ fitted).clip(1e-300)
            fitted /= fitted.sum(axis=1, keepdims=True).clip(1e-300)
        return Residuals.of(fitted, self._labels, weights)

    def _for_groups(self, design: Design, thinning: float) -> dict[Block, float]:
        """Return the factor by which the rows' groups multiply each term's sampling variance."""
        places = {block: place for block, (_, place) in self._terms.items() if block}
        if self.rows.sampling.groups is None or self._residuals is None:
            return dict.fromkeys(places, 1.0)
        offset = design.sparse_width
        parts = [
            design.sparse[:, own]
            if block.is_sparse
            else design.dense[:, own.start - offset : own.stop - offset]
            for block, own in places.items()
        ]
        freedoms = np.array([self.freedom(block) for block in places])
        found = design_effects(parts, freedoms, self._residuals, self.rows.sampling)
        # Of each group, the sample has only some of the rows.
        return dict(zip(places, (1 + (found - 1) * thinning).tolist(), strict=True))

    def covariances(self, block: Block) -> Floats:
        """Return those of a dense block's `acting_weights`: a matrix for each class."""
        term, place = self._terms[block]
        variances, axes = np.linalg.eigh(self._curvature.covariances(place))
        variances, shifts = self._widened(
            block, variances, self._turned(self._weights[place], axes)
        )
        axes = _matrix(term) @ axes
        own, shift = (axes * variances[:, None]) @ axes.swapaxes(1, 2), axes @ shifts[:, :, None]
        return (self._centred(own) + shift @ shift.swapaxes(1, 2)) / self._temperature**2

    def variances(self, block: Block) -> Floats:
        """As `covariances`, for a sparse block, whose weights are taken to be independent."""
        term, place = self._terms[block]
        weights = self._along_axes(block)[1].T
        own, shifts = self._widened(block, self._curvature.variances(place), weights)
        return (self._centred(own) + np.square(shifts)) * np.square(term.scale / self._temperature)

    def _widened(self, block: Block, variances: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Return the axes' variances for a band, and how far a tight prior has moved the weights.

        The prior's share of the precision is 1 on every axis, and a looser one has less.
        """
        wanted = self._loosening(block)
        looser = wanted * (_ALLOWANCE if self._is_learned else 1)
        own = variances / (1 - (1 - 1 / looser) * variances.clip(0, 1))
        from_rows = np.maximum(own - np.square(own) / looser, 0)
        return own + (self._design_effects[block] - 1) * from_rows, (1 - 1 / wanted) * own * weights

    def _loosening(self, block: Block) -> float:
        """Return the factor on the prior's variance that the rows ask for, if it is too tight."""
        if not self._may_hold_back:
            return 1.0
        freedom, weights = self._along_axes(block)
        wanted, share = 1.0, (self._classes - 1) / self._classes
        for _ in range(10):  # MacKay's update
            growth = wanted / (wanted * freedom + 1 - freedom)
            wanted = np.square(weights * growth).sum() / (share * (freedom * growth).sum() + 1e-12)
            wanted = float(np.clip(wanted, 1, 1e9))
        evidence = np.square(weights) / np.maximum(1 - freedom, 1e-12)
        is_shrunk = (freedom * evidence).sum() < _MOST_KEPT * evidence.sum()
        return wanted if is_shrunk and wanted > _MUCH_LOOSER else 1.0

    def is_held_back(self, block: Block) -> bool:
        """Whether a prior that was set keeps the term well short of what the rows ask for."""
        return self._loosening(block) > 1

    def finer_variances(self, block: NumberBlock) -> Floats:
        """Return, for each class, the variance of the frequencies that a learned curve lacks.

        The score test that turned them away misses much, so their prior follows the curve's finest
        band. That is next to nothing for a smooth curve, and more for a sharp one.
        """
        highest, variance = _finest_band(block, self._terms[block][0].scale)
        most = min(MOST_KNOTS, self.rows.inputs[block.column].nunique())
        prior = _FINER_SHARE * variance / np.square(np.arange(highest + 1, most))
        information = self._information[:, None] / self._design_effects[block]
        return self._centred((prior / (1 + prior * information)).sum(axis=1)) / self._temperature**2

    def _centred(self, own: Floats) -> Floats:
        own = np.broadcast_to(own, (self._classes, *own.shape[1:]))
        return own * (1 - 2 / self._classes) + own.mean(axis=0) / self._classes

    def freedom(self, block: Block) -> float:
        """How many of its weights the rows decide, for each class."""
        return float(self._along_axes(block)[0].sum()) / self._classes

    def p_value(self, block: Block) -> float:
        """Test whether a term has any effect. NaN for a drawn one, which has one by decree."""
        if block.title in self.drawings:
            return math.nan
        p_value = self._wald(*self._along_axes(block), self._design_effects[block])
        is_adapted = isinstance(self._terms[block][0].scale, np.ndarray)
        return min(_ALLOWANCE * p_value, 1.0) if is_adapted else p_value

    def joint_p_value(self, blocks: Sequence[Block]) -> float:
        """Test whether these terms have any effect together. Of very many, the first are taken."""
        dense = [block for block in blocks if not block.is_sparse]
        if len(dense) < 2:
            return 1.0
        places = np.r_[tuple(self._terms[block][1] for block in dense)][:_MOST_TESTED_TOGETHER]
        variances, axes = np.linalg.eigh(self._curvature.covariances(places))
        weights = self._turned(self._weights[places], axes)
        freedom = np.broadcast_to(np.clip(1 - variances, 0, 1), weights.shape)
        p_value = self._wald(freedom, weights, max(map(self._design_effects.__getitem__, dense)))
        return min(_ALLOWANCE * p_value, 1.0) if self._is_learned else p_value

    def p_value_of_rest(self, block: NumberBlock | CategoryBlock) -> float | None:
        """Test whether the model's errors still follow a column. None if there are no labels."""
        if (residuals := self._residuals) is None:
            return None
        if isinstance(block, CategoryBlock):
            levels = pd.Series(block.codes(self.rows.inputs))
            waves = 1.0 * np.equal.outer(
                levels.to_numpy(), [*levels.value_counts().index[:_TESTED_LEVELS]]
            )
        else:
            ranks = self.rows.inputs[block.column].rank(pct=True).to_numpy()
            frequencies = np.arange(1, _TESTED_FREQUENCIES + 1)
            waves = np.nan_to_num(np.cos(np.pi * np.outer(ranks, frequencies)) / frequencies)
        waves -= np.average(waves, axis=0, weights=residuals.variances + 1e-300)
        # The errors are scaled down by as much as their groups make them alike.
        errors = residuals.errors / math.sqrt(self._design_effects[block])
        return Residuals(errors, residuals.variances).p_value(waves)

    def _wald(self, freedom: Floats, weights: Floats, design_effect: float) -> float:
        """With no effect, an axis of freedom γ adds γ·χ² to the statistic."""
        statistic = (np.square(weights) / np.maximum(1 - freedom, 1e-12)).sum() / design_effect
        share = (self._classes - 1) / self._classes
        total, squares = share * freedom.sum(), share * np.square(freedom).sum()
        return float(tail_probability(statistic, total, squares))

    def _along_axes(self, block: Block) -> tuple[Floats, Floats]:
        place = self._terms[block][1]
        return self._curvature.along_axes(place, self._weights[place])

    @staticmethod
    def _turned(weights: Floats, axes: Floats) -> Floats:
        """Return the weights along the axes, with a row for each class."""
        return (weights.T[:, None, :] @ axes)[:, 0]


def _finest_band(block: NumberBlock, scale: Scale) -> tuple[int, float]:
    """Return the highest frequency in a curve's prior, and its band's variance, or 0 if none."""
    if block.treatment != "spline" or block.size <= 2 or not isinstance(scale, np.ndarray):
        return 0, 0.0
    places, frequencies = np.linspace(0, 1, block.size), np.arange(1, block.size)
    heights = scale[: block.size] * (1 + places[:, None])
    waves = np.sqrt(2) * np.cos(np.pi * np.outer(places, frequencies)) / frequencies
    sizes, lengths = np.square(heights).sum(axis=0), np.square(waves).sum(axis=0)
    wave, direction = np.nonzero(np.square(waves.T @ heights) > 0.9999 * np.outer(lengths, sizes))
    if not len(wave):
        return 0, 0.0
    return int(frequencies[wave[-1]]), float(sizes[direction[-1]] / lengths[wave[-1]])


def _matrix(term: Term) -> Floats:
    return term.deviations * np.eye(term.size) if term.matrix is None else term.matrix
