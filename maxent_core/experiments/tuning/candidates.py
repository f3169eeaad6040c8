"""What the search tries, choice by choice. One procedure serves every data set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.experiments.tuning.judging import Judge
from maxent_core.features.interaction import centred_ranks, ranks_of

Changes = dict[str, Any]
# Ascending, which is the direction in which a dual solution carries over.
_SIGMA2S = (0.1, 1, 10, 30, 100, 300, 1000)
# The ratio of the largest class to the smallest.
_EVEN_ENOUGH = 1.5
_MOST_INTERACTIONS = 256
_MOST_SCREENED_COLUMNS = 100


@dataclass(frozen=True)
class Choice:
    title: str
    # The choice is skipped if the user has fixed this setting.
    setting: str
    # The simplest first.
    candidates: Callable[[Config], list[Changes]]


def _among(title: str, setting: str, *values: Any) -> Choice:
    return Choice(title, setting, lambda config: [{setting: value} for value in values])


def _near_sigma2(config: Config) -> list[Changes]:
    near = [value for value in _SIGMA2S if config.sigma2 / 10 <= value <= config.sigma2 * 10]
    return [{"sigma2": value} for value in near]


def _is_uneven(dataset: Dataset) -> bool:
    _, sizes = np.unique(dataset.labels[dataset.rows("train")], return_counts=True)
    return sizes.max() > _EVEN_ENOUGH * sizes.min()


def _contrasts(config: Config) -> list[Changes]:
    return [{"contrast": power} for power in (0, 0.25, 0.5, 1) if config.weighting == "tfidf"]


def _priors(config: Config) -> list[Changes]:
    if config.brings_prior:  # the user's own stays, and finds its strength in every fit
        return []
    oracles = ("tfidf", "ngram") if config.weighting == "counts" else ("tfidf",)
    pulls = [
        {"start": o, "prior_mean": o, "scale": s} for o in oracles for s in ("heldout", "train")
    ]
    return [{"start": "flat", "prior_mean": "zero"}, *pulls]


def _strongest_pairs(judge: Judge, config: Config) -> list[Changes]:
    """Pairs in the order of how well their product explains what the model gets wrong."""
    rows, residuals = judge.residuals(config)
    columns = rows.columns("number")[:_MOST_SCREENED_COLUMNS]
    ranks = {c: ranks_of(rows.inputs[c].to_numpy(), centred_ranks(rows, c)) for c in columns}
    strengths = {}
    for a, b in combinations(columns, 2):
        product = ranks[a] * ranks[b]
        noise = product**2 @ residuals**2
        strengths[f"{a}*{b}"] = float(np.sum((product @ residuals) ** 2 / (noise + 1e-12)))
    pairs = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_MOST_INTERACTIONS]
    counts = [count for count in (1, 4, 16, 64) if count < len(pairs)]
    everything = (
        ["all"]
        if len(pairs) == len(strengths) and len(columns) == len(rows.columns("number"))
        else pairs
    )
    return [*({"interaction": pairs[:count]} for count in counts), {"interaction": everything}]


def choices(dataset: Dataset, config: Config, judge: Judge, metric: str) -> Iterator[Choice]:
    """Those that usually matter most come first, in case the time runs out."""
    numbers, has_text = len(dataset.columns("number")), bool(dataset.columns("text"))
    pairs = Choice("interactions", "interaction", lambda config: _strongest_pairs(judge, config))
    is_learned = config.for_columns(dataset.roles.values()).learns_variances
    uses_sigma2 = has_text or not is_learned or bool(dataset.columns("sparse"))
    if uses_sigma2:
        yield _among("σ²", "sigma2", *_SIGMA2S)
    if is_learned:
        yield _among("interactions", "interaction", "none", "auto")
    if numbers > 1 and not has_text and not is_learned:
        yield pairs
    # Weights bend the probabilities away from the classes' true shares.
    if metric not in ("log_loss", "auc") and _is_uneven(dataset):
        yield _among("class weights", "class_weight", "none", "sqrt", "balanced")
    if has_text:
        yield Choice("contrast", "contrast", _contrasts)
        yield Choice("oracle prior", "prior_mean", _priors)
        yield _among("word n-grams", "word_ngrams", "1", "1-2", "1-3")
        yield _among("character n-grams", "char_ngrams", "none", "1-4", "2-5", "3-6")
        yield _among("minimum count", "min_count", 1, 2)
        yield _among("case", "lowercase", True, False)
    if numbers:
        yield _among("knots", "knots", *((3, 5) if is_learned else (3, 5, 8, 12, 20)))
        yield _among("knot placement", "knot_placement", "quantile", "even")
    if numbers > 1 and has_text and not is_learned:
        yield pairs
    if uses_sigma2:
        yield Choice("σ² again", "sigma2", _near_sigma2)
