"""What the search tries, choice by choice. One procedure serves every data set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile
from typing import Any

import numpy as np

from maxent_core.config import Config
from maxent_core.config.resolving import resolve, why_no_effect
from maxent_core.data.dataset import Dataset, joined_text, take
from maxent_core.experiments.tuning.judging import Judge
from maxent_core.features.codes import column_codes
from maxent_core.features.interaction import centred_ranks, ranks_of

Changes = dict[str, Any]
# Judges these changes to the best settings so far, and gives their gain.
Attempt = Callable[[Changes], float]
# Ascending, which is the direction in which a dual solution carries over.
_SIGMA2S = (0.1, 1, 10, 30, 100, 300, 1000)
_ROUGH_SIGMA2S = (0.1, 1, 10, 100, 1000)
# The ratio of the largest class to the smallest.
_EVEN_ENOUGH = 1.5
_MOST_INTERACTIONS = 256
_MOST_SCREENED_COLUMNS = 100


@dataclass(frozen=True)
class Choice:
    title: str
    # The choice is skipped if the user has fixed this setting.
    setting: str
    # Attempts changes to the settings that it is given.
    explore: Callable[[Config, Attempt], None]
    # It attempts the simplest first, and that wins unless a later one is clearly better.
    prefers_simple: bool = False


def _each(title: str, setting: str, candidates: Callable[[Config], list[Changes]]) -> Choice:
    def explore(config: Config, attempt: Attempt) -> None:
        for changes in candidates(config):
            attempt(changes)

    return Choice(title, setting, explore, prefers_simple=True)


def _among(title: str, setting: str, *values: Any) -> Choice:
    return _each(title, setting, lambda config: [{setting: value} for value in values])


def _ladder(title: str, setting: str, *rungs: Any) -> Choice:
    """Climb from the present value until a rung loses. If none gained, climb down likewise."""

    def climb(attempt: Attempt, values: Sequence[Any]) -> bool:
        gains = (attempt({setting: value}) for value in values)
        return max(takewhile(lambda gain: gain >= 0, gains), default=0) > 0

    def explore(config: Config, attempt: Attempt) -> None:
        if (present := getattr(config, setting)) not in rungs:
            for rung in rungs:
                attempt({setting: rung})
        elif not climb(attempt, rungs[rungs.index(present) + 1 :]):
            climb(attempt, rungs[: rungs.index(present)][::-1])

    return Choice(title, setting, explore)


def _near_sigma2(config: Config) -> list[Changes]:
    near = [value for value in _SIGMA2S if config.sigma2 / 10 <= value <= config.sigma2 * 10]
    return [{"sigma2": value} for value in near]


def _is_uneven(dataset: Dataset) -> bool:
    _, sizes = np.unique(dataset.labels[dataset.rows("train")], return_counts=True)
    return sizes.max() > _EVEN_ENOUGH * sizes.min()


def _priors(config: Config) -> list[Changes]:
    """An oracle tells counts which terms matter. Weighted features know that already."""
    if config.brings_prior:  # the user's own stays, and finds its strength in every fit
        return []
    oracles = ("tfidf", "ngram") if config.weighting == "counts" else ()
    pulls = [
        {"start": o, "prior_mean": o, "scale": s} for o in oracles for s in ("heldout", "train")
    ]
    return [{"start": "flat", "prior_mean": "zero"}, *pulls]


def _has_capitals(dataset: Dataset) -> bool:
    texts = joined_text(take(dataset.inputs, dataset.rows("train")), dataset.columns("text"))
    return any(text != text.lower() for text in texts)


def _text_choices(dataset: Dataset, config: Config) -> Iterator[Choice]:
    if not why_no_effect("encoder_share", config, ["text"]):
        yield _ladder("encoder's share", "encoder_share", 0.95, 0.9, 0.8, 0.65, 0.5, 0.3)
    if config.weighting == "tfidf":
        yield _ladder("contrast", "contrast", 0, 0.25, 0.5, 1)
    yield _each("oracle prior", "prior_mean", _priors)
    if config.uses_sentences:  # beside it, the details of the n-grams hardly matter
        return
    yield _ladder("character n-grams", "char_ngrams", (2, 5), (1, 4))
    # Other values hardly ever win, so these cost a fit only where the start has one.
    yield _among("word n-grams", "word_ngrams", Config.word_ngrams)
    yield _among("minimum count", "min_count", Config.min_count)
    if _has_capitals(dataset):
        yield _among("case", "lowercase", True, False)


def _strongest_pairs(judge: Judge, config: Config) -> list[Changes]:
    """Pairs in the order of how well their product explains what the model gets wrong."""
    if config.most_columns:  # a pair that is named would keep its columns in
        return [{"interaction": ["all"]}]
    rows, residuals = judge.residuals(config)
    columns = rows.columns("number")[:_MOST_SCREENED_COLUMNS]
    codes = column_codes(rows, config)
    ranks = {
        c: ranks_of(rows.inputs[c].to_numpy(), centred_ranks(rows, c, codes[c]), codes[c])
        for c in columns
    }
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
    pairs = _each("interactions", "interaction", lambda config: _strongest_pairs(judge, config))
    is_learned = resolve(config, dataset.roles.values()).learns_variances
    uses_sigma2 = has_text or not is_learned or bool(dataset.columns("sparse"))
    # On text, small steps of σ² change how sure the answers are, and hardly which they are.
    is_rough = has_text and metric != "log_loss"
    if is_rough:
        yield _among("σ²", "sigma2", Config.sigma2)
    elif uses_sigma2:
        yield _among("σ²", "sigma2", *_SIGMA2S)
    if is_learned:
        yield _among("interactions", "interaction", "none", "auto")
    if numbers > 1 and not has_text and not is_learned:
        yield pairs
    # Weights bend the probabilities away from the classes' true shares.
    if metric not in ("log_loss", "auc") and _is_uneven(dataset):
        yield _ladder("class weights", "class_weight", "none", "sqrt", "balanced")
    if has_text and not config.prior_model:  # whose features are taken as they are
        yield from _text_choices(dataset, config)
    if numbers:
        yield _among("knots", "knots", *((3, 5) if is_learned else (3, 5, 8, 12, 20)))
        yield _among("knot placement", "knot_placement", "quantile", "even")
    if numbers > 1 and has_text and not is_learned:
        yield pairs
    if is_rough:  # last, since a larger σ² would slow every later fit down
        yield _ladder("σ²", "sigma2", *_ROUGH_SIGMA2S)
    elif uses_sigma2:
        yield _each("σ² again", "sigma2", _near_sigma2)
