"""The class "none of these". Training has it among the others, and a model keeps it apart."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.model.classifier import Model, OffTopic
from maxent_core.model.term_means import TermMeans

# The least share of new rows that is expected to be off topic.
_USUAL_SHARE = 0.25


def usual_lift(is_off_topic: Mask, weights: Floats) -> float:
    """Return the log odds that bring the training rows' off-topic share up to the usual one."""
    off, on = weights[is_off_topic].sum(), weights[~is_off_topic].sum()
    if not (off and on):
        return 0.0
    return max(math.log(_USUAL_SHARE / (1 - _USUAL_SHARE) * on / off), 0.0)


def with_bar(model: Model, bar: float | None) -> Model:
    """Give "none of these" the same score on every row: so much above the mean of the classes.

    It needs no off-topic rows. A text that speaks only weakly for every class falls below it.
    """
    if bar is None:
        return model
    return replace(model, off_topic=OffTopic("", model.weights.mean(axis=1), bar))


def bar_of(model: Model) -> float | None:
    return model.off_topic.lift if model.off_topic and not model.off_topic.label else None


def without_class(model: Model, label: str | None, lift: float) -> Model:
    """Return the model that abstains where this one would answer `label`."""
    if label is None:
        return model
    place = model.classes.index(label)
    return replace(
        _with_columns(model, lambda columns: np.delete(columns, place, axis=1)),
        classes=tuple(own for own in model.classes if own != label),
        off_topic=OffTopic(label, model.weights[:, place].copy(), lift),
    )


def with_class(model: Model, label: str | None = None) -> Model:
    """Undo `without_class`. The class may take another `label`."""
    if model.off_topic is None:
        return model
    label = label or model.off_topic.label
    classes = tuple(sorted((*model.classes, label)))
    place = classes.index(label)
    whole = _with_columns(model, lambda columns: np.insert(columns, place, 0, axis=1))
    whole.weights[:, place] = model.off_topic.weights
    return replace(whole, classes=classes, off_topic=None)


def _with_columns(model: Model, changed: Callable[[Floats], Floats]) -> Model:
    """Change every array that has a column for each class."""

    def if_any(columns: Floats | None) -> Floats | None:
        return None if columns is None else changed(columns)

    means = model.term_means
    return replace(
        model,
        weights=changed(model.weights),
        prior_mean=if_any(model.prior_mean),
        term_means=means and TermMeans(changed(means.scores), if_any(means.prior)),
    )
