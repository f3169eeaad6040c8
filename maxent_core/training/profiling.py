"""Take the profile of a model's training rows, by which it later knows drift."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.evaluation.scored import Scored
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock, blanked
from maxent_core.features.tokens import is_meaningful
from maxent_core.model import Model
from maxent_core.model.profile import (
    LEAST_ROWS,
    Bins,
    Profile,
    Words,
    answer_shares,
    bin_shares,
    binned_blocks,
    cell_count,
    cells_of,
    plain_columns,
    sampled,
    score_means,
)
from maxent_core.problem.prepared import Prepared
from maxent_core.stats.sampling import Sampling
from maxent_core.stats.two_samples import Shares
from maxent_core.training.results import Fit
from maxent_core.training.rows import training_data

_ROWS_FOR_SHARES, _ROWS_FOR_SCORES = 10_000, 1000
_MOST_STRETCHES, _MOST_LEVELS = 20, 50
# With so many rows for each feature, a model answers its training rows as it does others.
_ROWS_A_FEATURE = 10


def with_profile(
    model: Model, rows: Dataset, prepared: Prepared, scored: Mapping[str, Scored]
) -> Model:
    """`rows` are as the settings split them, and `scored` has each split's results."""
    if model.term_means is None:
        return model
    features, profile, train = model.features, model.term_means.profile, rows.part("train")
    if len(train):

        def shares() -> tuple[dict[str, Bins], Words | None]:
            some = sampled(train, _ROWS_FOR_SHARES)
            inputs, sampling = plain_columns(some, binned_blocks(features)), some.sampling
            bins = {c: _bins(own, inputs, sampling) for c, own in binned_blocks(features).items()}
            return bins, _words(prepared, model.config.min_count)

        codes = tuple(block.codes for block in features.numbers.values())
        bins, words = prepared.derived.get(("profile", codes), shares)
        scores = score_means(features, model.weights, sampled(train, _ROWS_FOR_SCORES))
        profile = Profile(bins, words, scores)
    model = replace(model, term_means=replace(model.term_means, profile=profile))
    splits = [split for split in ("dev", "test") if split in scored]
    if sum(len(scored[split]) for split in splits) < LEAST_ROWS:
        return _with_answers(model, _predicted_answers(model, rows, scored.get("train")))
    held = Scored.joined([scored[split] for split in splits])
    abstains = held.abstains
    if not features.table_blocks:  # which know something of any row
        parts = ((rows.part(split).inputs, prepared.designs[split]) for split in splits)
        abstains = abstains | np.concatenate([prepared.features.knows_nothing(*p) for p in parts])
    sampling = rows.sampling.subset(np.concatenate([rows.rows(split) for split in splits]))
    return _with_answers(
        model, answer_shares(held.decisions, abstains, len(model.classes), sampling)
    )


def _predicted_answers(model: Model, rows: Dataset, known: Scored | None = None) -> Shares | None:
    """Answer the held-out rows; or the training rows, if the model is too small to recall them.

    `known` has the training rows' answers, but not their abstentions.
    """
    features, used = model.features, np.append(rows.rows("dev"), rows.rows("test"))
    if len(used) < LEAST_ROWS:
        used = rows.rows("train")
        is_small = features.width * _ROWS_A_FEATURE <= len(used)
        if not is_small or any(b.is_sparse or b.kind == "encoder" for b in features.blocks):
            return None
        if known and len(known) == len(used) and not model.rule.abstains:
            never, classes = np.zeros(len(used), bool), len(model.classes)
            return answer_shares(known.decisions, never, classes, rows.sampling.subset(used))
    some = sampled(rows.subset(used), _ROWS_FOR_SHARES)
    made = model.predict(some.inputs)
    return answer_shares(made.chosen, made.abstain, len(model.classes), some.sampling)


def with_moved_thresholds(fit: Fit, dataset: Dataset) -> Model:
    """Return the model of a fit whose thresholds were set after training, with true answers."""
    model, config = fit.model, fit.report.config
    if model.config == config:
        return model
    return _with_answers(model, _predicted_answers(model, training_data(dataset, config)))


def with_answers_of(model: Model, judged: Model) -> Model:
    """Give a refitted model the judged one's shares. The rows that joined may bring new classes."""
    profile = judged.term_means and judged.term_means.profile
    if not (profile and (old := profile.answers)):
        return model
    places = np.append(pd.Index(judged.classes).get_indexer(model.classes), len(judged.classes))
    values = np.where(places < 0, 0, old.values[places])
    return _with_answers(model, Shares(values, old.rows[places], old.units))


def _with_answers(model: Model, answers: Shares | None) -> Model:
    if not (model.term_means and (profile := model.term_means.profile)):
        return model
    means = replace(model.term_means, profile=replace(profile, answers=answers))
    return replace(model, term_means=means)


def _bins(block: NumberBlock | CategoryBlock, inputs: Inputs, sampling: Sampling) -> Bins:
    edges = _edges(block, inputs, sampling) if isinstance(block, NumberBlock) else []
    cells, count = cells_of(block, edges, inputs), cell_count(block, edges)
    sizes = _sizes(cells, count, sampling)
    # A number's stretches are taken together from each edge up, which shows a shift best.
    first = len(edges) + 1 if isinstance(block, NumberBlock) and sizes[0] >= LEAST_ROWS else 0
    bins = [list(range(cell, first)) for cell in range(1, first)]
    apart = first + np.argsort(-sizes[first:], kind="stable")
    common = apart[sizes[apart] >= LEAST_ROWS][:_MOST_LEVELS]
    rare = apart[len(common) :]
    bins += [[cell] for cell in common.tolist()]
    if not first and len(common) and sizes[rare].sum() < LEAST_ROWS:
        # Or else these few rows would be what the other shares leave.
        bins[0] += rare[sizes[rare] > 0].tolist()
    shares = bin_shares(cells, count, bins, sampling)
    # Some cells are common enough only by luck, so the bound takes in those near the line.
    is_near = sizes < 2 * max(LEAST_ROWS, sizes[rare].max(initial=0))
    is_near[:first] = False
    bound = sampling.average(is_near[cells])
    return Bins(edges, [*bins, sorted(rare.tolist())], _with_bound(shares, bound))


def _edges(block: NumberBlock, inputs: Inputs, sampling: Sampling) -> list[float]:
    """Return round numbers near the quantiles, with enough rows between any two."""
    numbers = blanked(inputs[block.column], block.codes)
    sampling = sampling.subset(is_amount := ~np.isnan(numbers))
    numbers = numbers[is_amount]
    count = min(len(numbers) // (2 * LEAST_ROWS), _MOST_STRETCHES)
    if count < 2 or len(marks := _quantiles(numbers, count)) < 2:
        return []
    steps = np.diff(marks).clip(1e-300, 1e300)
    scales = 10.0 ** np.floor(np.log10(np.minimum(steps, np.append(steps[0], steps[:-1])) / 2))
    offered = np.unique([float(f"{x:.14g}") for x in np.round(marks[:-1] / scales) * scales])
    sizes = _sizes(np.searchsorted(offered, numbers), len(offered) + 1, sampling)
    edges, below = [], 0
    for n, edge in enumerate(offered.tolist()):
        below += sizes[n]
        if below >= LEAST_ROWS and sizes[n + 1 :].sum() >= LEAST_ROWS:
            edges.append(edge)
            below = 0
    return edges


def _quantiles(numbers: Floats, count: int) -> Floats:
    """Return the distinct ones, from the first of so many to the largest number."""
    return np.unique(np.sort(numbers)[np.arange(1, count + 1) * len(numbers) // count - 1])


def _sizes(cells: Ints, count: int, sampling: Sampling) -> Ints:
    """Count the rows of each cell, or its groups."""
    if sampling.groups is not None:
        cells = np.unique(sampling.units * count + cells) % count
    return np.bincount(cells, minlength=count)


def _words(prepared: Prepared, min_count: int) -> Words | None:
    """Read the words off the training rows' features. One that has no feature is rare."""
    block, train = prepared.features.text, prepared.train
    if not (block and block.word_ngrams and block.word_ngrams[0] == 1):
        return None
    real = np.flatnonzero(train.labels != train.off_topic_class)
    single = [n for n, term in enumerate(block.word_terms) if " " not in term]
    marks = prepared.features.part(prepared.designs["train"], block)[:, single][real] != 0
    texts, places = marks.nonzero()
    sampling, words = train.sampling.subset(real), [block.word_terms[n] for n in single]
    sizes = _sizes(places.astype(np.int64), len(words), sampling.subset(texts))
    common = [n for n in np.flatnonzero(sizes >= LEAST_ROWS).tolist() if is_meaningful(words[n])]
    shares = Shares.of(sampling, csr_array(marks[:, common], dtype=float))
    rarest = (min_count - 1) / train.row_weights.sum()
    return Words([words[n] for n in common], _with_bound(shares, rarest))


def _with_bound(shares: Shares, bound: float) -> Shares:
    """Add a last share, which stands for so few rows or groups that it is rounded up."""
    bound = min(np.ceil(max(bound * shares.units / LEAST_ROWS, 1)) * LEAST_ROWS / shares.units, 1)
    values, rows = np.append(shares.values, bound), np.append(shares.rows, shares.units)
    return Shares(values, rows, shares.units)
