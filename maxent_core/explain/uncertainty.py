"""How sure the training rows make a table's weights: about normal, with the covariance H⁻¹.

H covers the numbers, categories and pairs. Any text weights are held fixed.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import softmax

from maxent_core.base.arrays import Floats
from maxent_core.base.threads import one_blas_thread
from maxent_core.data.dataset import Dataset
from maxent_core.explain.background import background, thinned
from maxent_core.features.block import Block
from maxent_core.features.terms import Scaling, Term
from maxent_core.model import Model
from maxent_core.solvers.curvature import Curvature
from maxent_core.stats.quadratic import tail_probability

# A term is beyond noise at this p-value. It is strict, since a table has many terms.
NOISE_LEVEL = 0.01
# Learned variances are estimates, and were chosen to suit the rows. So a band is that of a prior
# with this many times the variance, and a curve's p-value is multiplied by as much.
_ALLOWANCE = 2.5
_MOST_ROWS = 50_000
_HESSIAN_ROWS = 20_000
# With more columns than this, H is estimated from half as many rows.
_MOST_COLUMNS = 4000
# It stands for no prior.
_LARGEST_SCALE = 1000.0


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
        self._classes, self._is_learned = len(model.classes), bool(model.scales)
        self._temperature = model.temperature

        most = _MOST_ROWS if scaling.width <= _MOST_COLUMNS else _MOST_COLUMNS // 2
        rows = background(model, rows)
        total = model.training_rows or rows.row_weights.sum()
        rows = thinned(rows, most) if len(rows) > most else rows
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
            self._curvature.refresh(softmax(scores.astype(float), axis=1))
            self._curvature.release_rows()

    def covariances(self, block: Block) -> Floats:
        """Return those of a dense block's `acting_weights`: a matrix for each class."""
        term, place = self._terms[block]
        own = self._curvature.covariances(place)
        if self._is_learned:
            # The prior's share of the precision is 1 on every axis, and this takes most of it out.
            own = own @ np.linalg.inv(np.eye(term.size) - (1 - 1 / _ALLOWANCE) * own)
        scale = _matrix(term)
        return scale @ self._centred(own) @ scale.T

    def variances(self, block: Block) -> Floats:
        """As `covariances`, for a sparse block, whose weights are taken to be independent."""
        term, place = self._terms[block]
        return self._centred(self._curvature.variances(place)) * np.square(term.scale)

    def _centred(self, own: Floats) -> Floats:
        own = np.broadcast_to(own, (self._classes, *own.shape[1:]))
        centred = own * (1 - 2 / self._classes) + own.mean(axis=0) / self._classes
        return centred / self._temperature**2

    def freedom(self, block: Block) -> float:
        """How many of its weights the rows decide, for each class."""
        return float(self._along_axes(block)[0].sum()) / self._classes

    def p_value(self, block: Block) -> float:
        """Wald's test. With no effect, an axis of freedom γ adds γ·χ² to the statistic."""
        freedom, weights = self._along_axes(block)
        statistic = (np.square(weights) / np.maximum(1 - freedom, 1e-12)).sum()
        share = (self._classes - 1) / self._classes
        total, squares = share * freedom.sum(), share * np.square(freedom).sum()
        p_value = float(tail_probability(statistic, total, squares))
        is_adapted = isinstance(self._terms[block][0].scale, np.ndarray)
        return min(_ALLOWANCE * p_value, 1.0) if is_adapted else p_value

    def _along_axes(self, block: Block) -> tuple[Floats, Floats]:
        place = self._terms[block][1]
        weights = self._weights[place]
        return self._curvature.along_axes(place, weights - weights.mean(axis=1, keepdims=True))


def _matrix(term: Term) -> Floats:
    return term.scale if isinstance(term.scale, np.ndarray) else term.scale * np.eye(term.size)
