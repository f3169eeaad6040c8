"""A model's thresholds in words, and the abstain threshold that keeps a share of the rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset
from maxent_core.model import Model


def describe_threshold(model: Model) -> str:
    """Say when a model that has a decision threshold answers its target class."""
    rule, target = model.rule, quoted(model.target_class)
    answers = f"model answers {target} when its chance is {rule.threshold:.3g} or more."
    if not rule.costs:
        return f"The {answers}"
    miss, false_alarm = rule.costs
    return (
        f"Missing a row of {target} costs {miss:g} and a false alarm {false_alarm:g}, so the "
        f"{answers} That gives up some accuracy for a lower cost."
    )


def threshold_notices(model: Model) -> Iterator[Notice]:
    config = model.config
    if model.rule.threshold is None:
        return
    if config.target_class:
        yield Notice("threshold", describe_threshold(model))
    else:
        other = (
            f"If it is {quoted(model.classes[0])} that must not be missed, make that the target "
            "class."
        )
        yield Notice("threshold", f"{describe_threshold(model)} {other}", Cure("target_class"))
    if config.costs and config.class_weight != "none":
        yield Notice(
            "costs-and-class-weights",
            "Class weights distort the probabilities that the costs rely on. Use one or the other.",
            Cure("class_weight", "none"),
            is_grave=True,
        )


def highest_threshold(certainty: Floats, weights: Floats, share: float) -> float:
    """Return the highest that lets this share of further rows like these through, in few digits.

    A new row is as likely to fall in any of the n + 1 gaps between the n that are given.
    """
    order = np.argsort(-certainty, kind="stable")
    passed = np.cumsum(weights[order]) / weights.mean()
    needed = min(passed.searchsorted(share * (len(order) + 1) - 1e-9), len(order) - 1)
    # Rows of no certainty get no answer anyway. To keep them, it would be 0 and reject nothing.
    needed = min(needed, max(np.count_nonzero(certainty) - 1, 0))
    last_kept = float(certainty[order[needed]])
    first_dropped = certainty[certainty < last_kept].max(initial=0)
    # A little lower, so that rounding in another predictor can't drop the last row.
    shortened = (math.floor(last_kept * 10**n - 1e-3) / 10**n for n in range(3, 16))
    return next((value for value in shortened if value > first_dropped), last_kept)


def with_abstain_threshold(model: Model, dev: Dataset) -> tuple[Model, Notice]:
    """Set the abstain threshold that keeps the settings' share of the dev rows."""
    config, share = model.config, model.config.keep
    is_enough = (1 - share) * (len(dev) + 1) >= 1
    if not len(dev) or (config.prior_model and config.abstain_below and not is_enough):
        kept = f"The earlier model's abstain threshold, {config.abstain_below:.6g}, is kept"
        return model, Notice("abstaining", f"{kept}: there are too few dev rows to set it anew.")
    made = model.predict(dev.inputs)
    certainty = np.where(made.is_unknown, 0, made.certainty)
    threshold = highest_threshold(certainty, dev.row_weights, share)
    is_kept = ~made.is_unknown & (certainty >= threshold)
    message = (
        f"To keep {share * 100:g}% of the real rows, the model abstains when it is less sure than "
        f"{threshold:.6g}. It then answers {is_kept.sum():,} of {counted(len(dev), 'dev row')}."
    )
    if dev.sampling.average(is_kept) < share - 1e-9:
        message += " It can't answer more, since it knows nothing about the others."
    elif not is_enough:
        message += " There are too few dev rows to promise that share on new ones."
    model = replace(model, config=config.replace(abstain_below=threshold))
    return model, Notice("abstaining", message)
