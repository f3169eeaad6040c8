"""From scores to answers: the threshold between two classes, and the one for abstaining."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, quoted, with_cures
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset, take
from maxent_core.model import Model


def check_threshold(classes: tuple[str, ...], config: Config) -> None:
    if config.decision_threshold is not None and len(classes) != 2:
        raise InputError(
            f"A decision threshold is for two classes, and this data has {len(classes):,}. "
            "Merge the classes into two, or do without it.",
            Cure("costs" if config.costs else "threshold"),
        )


def describe_threshold(model: Model) -> str:
    """Of a model that has one."""
    config, target = model.config, quoted(model.target_class)
    rule = f"the model answers {target} when its chance is {config.decision_threshold:.3g} or more."
    if not config.costs:
        return rule[0].upper() + rule[1:]
    miss, false_alarm = config.error_costs
    return (
        f"Missing a row of {target} costs {miss:g} and a false alarm {false_alarm:g}, so {rule} "
        "That gives up some accuracy for a lower cost."
    )


def threshold_notices(model: Model) -> Iterator[str]:
    config = model.config
    if config.decision_threshold is None:
        return
    if config.target_class:
        yield describe_threshold(model)
    else:
        other = (
            f"If it is {quoted(model.classes[0])} that must not be missed, make that the target "
            "class."
        )
        yield with_cures(f"{describe_threshold(model)} {other}", Cure("target_class"))
    if config.costs and config.class_weight != "none":
        yield with_cures(
            "Class weights distort the probabilities that the costs rely on. Use one or the other.",
            Cure("class_weight", "none"),
        )


def highest_threshold(certainty: Floats, share: float) -> float:
    """The highest that lets this share of further rows like these through, in few digits.

    A new row is as likely to fall in any of the n + 1 gaps between the n that are given.
    """
    needed = min(math.ceil(share * (len(certainty) + 1) - 1e-9), len(certainty))
    last_kept = float(np.sort(certainty)[-needed])
    first_dropped = certainty[certainty < last_kept].max(initial=0)
    # A little lower, so that rounding in another predictor can't drop the last row.
    shortened = (math.floor(last_kept * 10**n - 1e-3) / 10**n for n in range(3, 16))
    return next((value for value in shortened if value > first_dropped), last_kept)


def abstaining(model: Model, dataset: Dataset) -> tuple[Model, str]:
    """With the abstain threshold that keeps the settings' share of the dev rows."""
    share, rows = model.config.keep, dataset.rows("dev")
    made = model.predict(take(dataset.inputs, rows))
    certainty = np.where(made.is_unknown, 0, made.certainty)
    threshold = highest_threshold(certainty, share)
    kept = int((~made.is_unknown & (certainty >= threshold)).sum())
    notice = (
        f"To keep {share * 100:g}% of the real rows, the model abstains when it is less sure than "
        f"{threshold:.6g}. It then answers {kept:,} of {counted(len(rows), 'dev row')}."
    )
    if kept < share * len(rows):
        notice += " It can't answer more, since it knows nothing about the others."
    elif (1 - share) * (len(rows) + 1) < 1:
        notice += " There are too few dev rows to promise that share on new ones."
    return replace(model, config=model.config.replace(abstain_below=threshold)), notice
