"""Each term's mean score over the training rows."""

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.features.terms import Scaling
from maxent_core.model import Model
from maxent_core.model.term_means import TermMeans
from maxent_core.problem.posed import Posed


def term_means(model: Model, posed: Posed, row_weights: Floats) -> TermMeans:
    """Return the scores of the mean row of the solver's features, which are already at hand."""
    design = posed.designs["train"]
    shares = (row_weights / row_weights.sum()).astype(design.dense.dtype)
    scaling = posed.scaling or Scaling.uniform(posed.features, 1.0)
    # A prior may have put columns of its own before them.
    mean_row = design.totals(shares[:, None])[-scaling.width :, 0]
    places = {block: n for n, block in enumerate(model.features.blocks)}

    def of(weights: Floats) -> Floats:
        solved = posed.scaling.scaled(weights) if posed.scaling else weights
        scores = np.zeros((len(places), len(model.classes)))
        for term, span in scaling.terms.items():
            if term.block:
                scores[places[term.block]] += mean_row[span].astype(solved.dtype) @ solved[span]
        return scores

    return TermMeans(of(model.weights), None if model.prior_mean is None else of(model.prior_mean))
