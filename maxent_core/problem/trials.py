"""Quick fits of a posed problem to folds of its rows, on features that are computed already."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats
from maxent_core.evaluation.folds import USUAL_FOLDS, Fold, first_folds, make_folds, out_of_fold
from maxent_core.evaluation.scored import Scored
from maxent_core.features.design import Design
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared
from maxent_core.solvers.quick import quick_fit

# So many held-out rows settle one number well enough.
ENOUGH_ROWS = 800


def training_folds(prepared: Prepared, seed: int) -> list[Fold]:
    """Return folds of the training rows that hold out enough of them."""
    return first_folds(make_folds(prepared.dataset, USUAL_FOLDS, seed, strict=True), ENOUGH_ROWS)


def tried(
    prepared: Prepared,
    posed: Posed,
    folds: Sequence[Fold],
    mean_in: Callable[[Fold], Floats | None],
    doing: str,
) -> Scored:
    """Score the held-out rows whose label is known. `mean_in` gives a fold's prior mean."""
    # Made-up rows follow the training rows, and are never held out.
    made_up = np.arange(len(prepared.train), len(posed.problem.labels))

    def score(fold: Fold) -> Scored:
        problem = posed.problem.rows(np.append(prepared.within("train", fold.train), made_up))
        weights = quick_fit(replace(problem, mean=posed.for_solver(mean_in(fold))), doing)
        split = prepared.dataset.split[fold.held[0]]
        held = prepared.within(split, fold.held)
        design = posed.designs[split].rows(held)
        design = _as_new_texts(design, posed, weights) if split == "train" else design
        scores = design.scores(weights).astype(float)
        return Scored.of_scores(scores, prepared.labels[split][held], prepared.classes)

    return out_of_fold(prepared.dataset, folds, score).known


def _as_new_texts(held: Design, posed: Posed, weights: Floats) -> Design:
    """Scale held-out texts as new ones are scaled: by the length of their known terms alone.

    Their own terms are in the shared vocabulary, with no weight, and would make every score timid.
    """
    text, old = posed.features.text, held.sparse
    if text is None or text.idf is None or text.earlier_words:
        return held
    # A joint scale puts further columns before the text.
    columns = old.indices - (held.width - (posed.scaling or posed.features).width)
    # Each row's words, its characters and its other columns are scaled apart.
    kinds = np.select(
        [columns < 0, columns < len(text.word_terms), columns < text.width], [0, 1, 2]
    )
    parts = 3 * np.repeat(np.arange(len(held)), np.diff(old.indptr)) + kinds
    is_weighted = np.bincount(old.indices) > 0
    is_weighted[is_weighted] = weights[np.flatnonzero(is_weighted)].any(axis=1)
    is_known = is_weighted[old.indices] | (kinds == 0)
    squares = np.square(old.data)
    whole, known = (np.bincount(parts, squares * own, 3 * len(held)) for own in (1, is_known))
    factors = np.sqrt(whole / np.maximum(known, 1e-30))
    for block, span in posed.features.spans.items():
        if block.kind == "meanings":  # which are sums over the words, and grow with them
            factors[1::3] = np.where(known[1::3] > 0, factors[1::3], 1)
            parts[(span.start <= columns) & (columns < span.stop)] += 1
    values = old.data * is_known * factors[parts]
    return Design(csr_array((values, old.indices, old.indptr), old.shape), held.dense)
