"""Word meanings in a fit: choose their share on held-out rows, and fold them into the model."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from maxent_core.base import limits
from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import Cure, InputError, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import take
from maxent_core.evaluation.scored import Scored
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.meanings import MeaningBlock, as_sparse
from maxent_core.features.terms import spans
from maxent_core.model import Model
from maxent_core.model.term_means import TermMeans
from maxent_core.priors.strength import best_of
from maxent_core.problem.posed import pose
from maxent_core.problem.prepared import Prepared
from maxent_core.problem.trials import training_folds, tried

# The share of a text's squared length to try first, by the rows that a class has at most; and the
# share to try if that one fails.
_USUAL_SHARES, _SMALL_SHARE = {10: 2 / 3, 50: 1 / 2, math.inf: 1 / 3}, 1 / 9
# Fewer held-out rows can't show a gain of some points, so meanings then stay unless they do harm.
_ROWS_TO_PROVE = 200
# They make a model larger, which a smaller share of the loss does not repay.
_LEAST_GAIN = 0.03
_TYPICAL_TEXTS = 3000
# A word that no training row has is kept if it adds so much to some class's score, as a text of
# its own; but only so many are, the strongest.
_LEAST_SCORE, _MOST_WORDS = 0.1, 8000


@dataclass(frozen=True, eq=False)
class Meant:
    """The features to train on. They have word meanings, if those are asked for and help."""

    prepared: Prepared
    # With a flat prior, the scores of the `training_folds`, if choosing the share gave them.
    held: Scored | None = None
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class _Columns:
    """The meanings at a share of one half, and their features by split."""

    block: MeaningBlock
    sums: dict[str, Floats]


def with_meanings(prepared: Prepared, config: Config) -> Meant:
    """`config` is resolved for the data's columns."""
    if not config.uses_meanings or (config.prior_model and not len(prepared.train)):
        return Meant(prepared)
    key = "meanings", config.encoder, config.encoder_weights
    if not (columns := prepared.derived.get(key, partial(_columns, prepared, config))):
        unread = (
            f"The encoder {quoted(config.encoder, 200)} has no words in the script of these texts, "
            "so word meanings are not used. Choose a multilingual encoder."
        )
        notice = Notice("meanings-unread", unread, Cure("encoder"), is_grave=True)
        return Meant(prepared, notices=(notice,))

    def at(share: float) -> Prepared:
        if not (length := math.sqrt(share / (1 - share))):
            return prepared
        parts = {split: as_sparse(own * np.float32(length)) for split, own in columns.sums.items()}
        return prepared.with_block(columns.block.times(length), parts)

    # An earlier model's table has its terms already.
    flat = config.replace(variances="single") if config.prior_model else config

    @cache
    def trial(share: float) -> Scored:
        own = at(share)
        return tried(own, pose(own, flat), folds, lambda fold: None, "Weighing word meanings")

    def helps(share: float) -> bool:
        presumed = share if sum(len(fold.held) for fold in folds) < _ROWS_TO_PROVE else 0.0
        return not folds or best_of((0.0, share), presumed, trial, _LEAST_GAIN) > 0

    rows_a_class = len(prepared.train) / len(prepared.classes)
    usual = next(share for most, share in _USUAL_SHARES.items() if rows_a_class < most)
    # Held-out rows can't tell what meanings do for a class that only the prior knows.
    folds = training_folds(prepared, config.seed) if prepared.has_every_class else []
    share = next(filter(helps, (usual, _SMALL_SHARE)), 0.0)
    held = trial(share) if folds else None
    return Meant(at(share), held, (_notice(share, held),))


def _columns(prepared: Prepared, config: Config) -> _Columns | None:
    text, added, dataset = prepared.features.text, prepared.additions, prepared.dataset
    if not (text and text.word_terms and text.word_ngrams and text.word_ngrams[0] == 1):
        raise InputError(
            "Word meanings become weights of single words, and these features have none.",
            Cure("encoder") if config.prior_model else Cure("word_ngrams", "1-2"),
            Cure("encoder_use", "sentences"),
        )
    assert config.encoder
    encoder = EncoderBlock.fit(list(text.columns), config.encoder, config.encoder_weights)
    texts = [*prepared.train_texts, *added.texts] or list(added.phrases)
    if not (block := MeaningBlock.fit(text, encoder, texts[:: len(texts) // _TYPICAL_TEXTS + 1])):
        return None
    width, classes = prepared.features.width + _MOST_WORDS, len(prepared.classes)
    limits.WEIGHTS.check(width * classes, f"{width:,} features × {classes:,} classes")
    inputs = {split: take(dataset.inputs, dataset.rows(split)) for split in prepared.designs}
    return _Columns(block, {split: block.sums(own) for split, own in inputs.items()})


def _notice(share: float, held: Scored | None) -> Notice:
    rows = counted(len(held), "held-out row") if held else ""
    if not share:
        return Notice(
            "meanings-unused", f"Word meanings brought no clear gain on {rows}, so none are used."
        )
    why = f"chosen on {rows}" if held else "the usual one, since no rows could choose"
    return Notice("meanings-used", f"Word meanings have a share of {share:.0%}, {why}.")


def folded(model: Model) -> Model:
    """Return the model with any meanings moved into its words' weights. It needs no encoder."""
    features, text = model.features, model.features.text
    block = next((own for own in features.blocks if isinstance(own, MeaningBlock)), None)
    if block is None or text is None:
        return model
    span, known, place = features.spans[block], len(text.word_terms), features.blocks.index(block)
    meant = block.word_weights(model.weights[span])
    kept = known + _strongest(meant[known:] / model.temperature)
    grown = text.with_words([block.words.word_terms[n] for n in kept])
    blocks = [grown if own is text else own for own in features.blocks if own is not block]

    def moved(weights: Floats, meant: Floats) -> Floats:
        words = weights[:known] + meant[:known], meant[kept]
        return np.vstack([*words, weights[known : span.start], weights[span.stop :]])

    def merged(means: Floats) -> Floats:
        others = np.delete(means, place, axis=0)
        others[0] += means[place]
        return others

    mean, means = model.prior_mean, model.term_means
    terms = zip(spans(features), model.scales or (), strict=False)
    return replace(
        model,
        features=features.with_only(blocks),
        weights=moved(model.weights, meant),
        prior_mean=None if mean is None else moved(mean, block.word_weights(mean[span])),
        scales=model.scales and tuple(scale for term, scale in terms if term[1] is not block),
        term_means=means
        and TermMeans(merged(means.scores), None if means.prior is None else merged(means.prior)),
    )


def _strongest(weights: Floats) -> Ints:
    """Return the rows that are worth keeping, in order."""
    scores = weights.max(axis=1) - weights.mean(axis=1)
    best = np.argsort(-scores, kind="stable")[:_MOST_WORDS]
    return np.sort(best[scores[best] >= _LEAST_SCORE])
