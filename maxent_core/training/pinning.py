"""The last step of a fit: move the finished model's weights until it answers its pinned rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import InputError, counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.carried import carried_rules
from maxent_core.data.dataset import Dataset
from maxent_core.features.design import Design
from maxent_core.features.terms import Scaling
from maxent_core.model import Model
from maxent_core.model.off_topic import with_class, without_class
from maxent_core.model.pins import CURE, Pins
from maxent_core.smoothing import monotone
from maxent_core.solvers.quick import LOOSEST
from maxent_core.training.least_change import Covariance, least_pushes

# In log odds, past the least that would do. Rounding in an exported model then changes nothing.
_MARGIN = 0.15
# So many training rows show well enough what a change would disturb.
_TYPICAL_ROWS = 4000
# What it costs to move a training row's score, beside the prior's penalty: the most that its log
# loss can curve. Its own would be too low, since the model is surer of it than of new rows.
_CURVATURE = 0.25
# Pins that change more than this share of the training rows' answers are at odds with the data.
_MANY_CHANGED = 0.03
_TINY = 1e-12


def checked_pins(
    rows: Dataset, config: Config, roles: dict[str, str], classes: tuple[str, ...]
) -> tuple[Pins | None, list[Notice]]:
    """Return the settings' pins, for a model of these columns and classes."""
    notices: list[Notice] = []
    pins, label = None, next(iter(rows.columns("label")), None)
    if config.pinned:
        pins = Pins.read(config.pinned, roles, rows.readings, label).for_classes(classes, notices)
    return pins, [*notices, *_dropped(rows, config, roles, pins)]


def _dropped(
    rows: Dataset, config: Config, roles: dict[str, str], pins: Pins | None
) -> Iterator[Notice]:
    if (file := carried_rules(config.prior_model, {}).get("pinned")) in (None, config.pinned):
        return
    earlier = Pins.read(file, roles, rows.readings)
    is_kept = pins.matches(earlier.inputs) if pins else np.zeros(len(earlier), bool)
    if len(dropped := np.flatnonzero(~is_kept)):
        message = (
            f"Of the earlier model's pins, {len(dropped):,} no longer hold, since the pins that "
            f"are given replace them: {earlier.titles(dropped)}."
        )
        yield Notice("pins-dropped", message, CURE, is_grave=pins is not None)


def with_pins(model: Model, rows: Dataset, config: Config) -> tuple[Model, list[Notice]]:
    """Return the model that answers the settings' pins, changed least on the training rows."""
    pins, notices = checked_pins(rows, config, model.features.roles, model.labels)
    if not pins:
        return model, notices
    train, learned = rows.part("train"), model.off_topic
    none, lift = (learned.label, learned.lift) if learned else (None, 0.0)
    whole = _with_words(with_class(model), pins)
    typical = train.subset(np.arange(0, len(train), len(train) // _TYPICAL_ROWS + 1))
    design = whole.features.transform(typical.inputs)
    weights = typical.row_weights * (len(train) / max(len(typical), 1))
    moved = _moved(whole, _change(model, whole, pins, design, weights), design, weights)
    pinned = replace(without_class(moved, none, lift), pin_file=pins.as_file())

    made = pinned.predict(pins.inputs)
    is_met = np.where(
        pins.labels == none, made.abstain, (made.labels == pins.labels) & ~made.abstain
    )
    if not is_met.all():
        raise InputError(
            f"The model would abstain on {pins.titles(np.flatnonzero(~is_met))} whatever its "
            "weights: it can read nothing there, or its abstain threshold is 1. Remove the pin.",
            CURE,
        )
    before, after = (
        own.rule.decide(own.probabilities(design))
        for own in (without_class(whole, none, lift), pinned)
    )
    return pinned, [*notices, _notice(pins, (before != after)[~pins.matches(typical.inputs)])]


def _notice(pins: Pins, is_changed: Mask) -> Notice:
    message = f"The model answers {counted(len(pins), 'pinned row')} as pinned."
    if len(is_changed):
        others = counted(len(is_changed), "other training row")
        message += f" That changed the answers of {is_changed.sum():,} of {others}."
    if is_changed.sum() <= max(_MANY_CHANGED * len(is_changed), len(pins)):
        return Notice("pinned", message)
    message += " The pins go against the data. Check their labels."
    return Notice("pins-costly", message, CURE, is_grave=True)


def _with_words(model: Model, pins: Pins) -> Model:
    """Let the pins' new terms join the vocabulary, with no weight, so that no score changes."""
    if not (old := model.features.text):
        return model
    # A blank text stands for the training rows, among which the new terms are rare.
    texts = pd.concat([pins.inputs[list(old.columns)], pd.DataFrame("", [0], list(old.columns))])
    counts = np.append(np.ones(len(pins)), model.training_rows or 0)
    new = old.grown(texts, counts, model.config.replace(min_count=1))
    added = len(new.word_terms) - len(old.word_terms), len(new.char_terms) - len(old.char_terms)
    places = np.repeat([len(old.word_terms), old.width], added)
    mean = model.prior_mean
    return replace(
        model,
        features=model.features.with_only(
            new if own is old else own for own in model.features.blocks
        ),
        weights=np.insert(model.weights, places, 0, axis=0),
        prior_mean=None if mean is None else np.insert(mean, places, 0, axis=0),
    )


def _change(model: Model, whole: Model, pins: Pins, typical: Design, weights: Floats) -> Floats:
    """`whole` is the model with the pins' words, and with any off-topic class among the others."""
    features = whole.features
    rows, labels = features.transform(pins.inputs), np.searchsorted(whole.classes, pins.labels)
    offsets, margins = _aims(model, whole.classes, pins)
    if (slopes := _slopes(whole, rows)) is not None:
        # The rule that a curve rises is a row on which the second class must lead.
        rows, labels = rows.above(slopes), np.append(labels, np.ones(len(slopes), int))
        offsets = np.pad(offsets, ((0, len(slopes)), (0, 0)))
        margins = np.pad(margins, (0, len(slopes)))
    scaling = Scaling.uniform(features, math.sqrt(min(model.config.sigma2, LOOSEST)))
    scaling = Scaling(features, model.scales) if model.scales else scaling
    covariance = Covariance.of(scaling, typical, _CURVATURE * weights)
    scores = whole.scores(rows) / model.temperature + offsets
    pushes, missed = least_pushes(covariance.between(rows), scores, labels, margins)
    if len(missed):
        raise _impossible(pins, missed)
    return model.temperature * covariance.change(rows, pushes)


def _aims(model: Model, classes: tuple[str, ...], pins: Pins) -> tuple[Floats, Floats]:
    """Return what to add to each pin's scores, and the log odds that its label then needs.

    With these offsets, the label's probability is at most the rule's certainty, and above a half
    only where it is the rule's answer.
    """
    rule, offsets = model.rule, np.zeros(len(classes))
    is_none = ~np.isin(pins.labels, model.classes)
    if rule.doubt_at is not None:
        shares = np.clip([1 - rule.doubt_at, rule.doubt_at], _TINY, 1)
        places = [classes.index(model.classes[n]) for n in (rule.target, 1 - rule.target)]
        offsets[places] = np.log(shares / shares.max())
    least = rule.abstain_below
    chances = np.where(is_none, 1 - (least or 0.5), least).clip(0.5, 1 - _TINY)
    by_pin = np.outer(~is_none, offsets)
    if model.off_topic:
        by_pin[:, classes.index(model.off_topic.label)] = model.off_topic.lift
    return by_pin, np.log(chances / (1 - chances)) + _MARGIN


def _slopes(model: Model, like: Design) -> Design | None:
    """Return rows whose log odds are the slopes of the curves that must rise or fall."""
    signs = monotone.directions(model.classes, model.config)
    if not (limits := monotone.constraints(Scaling.uniform(model.features, 1.0), signs)):
        return None
    dense = np.zeros((len(limits.matrix), like.dense.shape[1]))
    dense[:, limits.rows - like.sparse_width] = limits.matrix
    return Design(csr_array((len(dense), like.sparse_width)), dense)


def _impossible(pins: Pins, missed: Ints) -> InputError:
    own = missed[missed < len(pins)]
    named = pins.titles(own if len(own) else np.arange(len(pins)), with_labels=True)
    if len(own) < len(missed):
        why = "These pins contradict the curves that must rise or fall"
    elif len(own) > 1:
        why = "These pins contradict each other, since no weights can tell them apart"
    else:
        why = "No weight that is free to move can give this answer"
    return InputError(f"{why}: {named}. Remove a pin, or change its label.", CURE)


def _moved(model: Model, change: Floats, typical: Design, row_weights: Floats) -> Model:
    features, means = model.features, model.term_means
    weights = model.weights + change.astype(model.weights.dtype)
    if signs := monotone.directions(model.classes, model.config):
        weights = monotone.without_rounding_dips(features, weights, signs)
    if means and len(typical):
        mean_row = typical.totals(row_weights[:, None] / row_weights.sum())[:, 0]
        shifts = [mean_row[span] @ change[span] for span in features.spans.values()]
        means = replace(means, scores=means.scores + shifts)
    return replace(model, weights=weights, term_means=means)
