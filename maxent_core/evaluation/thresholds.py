"""A model's thresholds in words, and the abstain threshold that keeps a share of the rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.model import Model
from maxent_core.model.off_topic import with_bar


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
    needed = int(passed.searchsorted(share * (len(order) + 1) - 1e-9))
    # Rows of no certainty get no answer anyway. To keep them, it would be 0 and reject nothing.
    needed = min(needed, max(int(np.count_nonzero(certainty)) - 1, 0))
    last_kept = float(certainty[order[needed]])
    first_dropped = certainty[certainty < last_kept].max(initial=0)
    # A little lower, so that rounding in another predictor can't drop the last row.
    shortened = (math.floor(last_kept * 10**n - 1e-3) / 10**n for n in range(3, 16))
    return next((value for value in shortened if value > first_dropped), last_kept)


def with_abstain_threshold(model: Model, dev: Dataset, earlier_bar: float | None) -> Model:
    """Set the abstain threshold that keeps the settings' share of the dev rows."""
    if _keeps_its_threshold(model.config, dev):
        return model if model.off_topic else with_bar(model, earlier_bar)
    # Calibration knows only real rows. Where it sharpens, it makes off-topic texts look sure too.
    is_sharpened = model.features.text and model.temperature < 1 and len(model.classes) > 2
    if is_sharpened and not model.off_topic:
        model = with_bar(model, _bar(model, dev))
    made = model.predict(dev.inputs)
    certainty = np.where(made.is_unknown, 0, made.certainty)
    threshold = highest_threshold(certainty, dev.row_weights, model.config.keep)
    return replace(model, config=model.config.replace(abstain_below=threshold))


def _bar(model: Model, dev: Dataset) -> float:
    """Return the score that the settings' share of the dev rows reach, all classes together."""
    scores = np.vstack([model.scores(own) for own in model.designs(dev.inputs)]) / model.temperature
    totals = np.logaddexp.reduce(scores, axis=1) - scores.mean(axis=1)
    share, weights = 1 - model.config.keep, dev.row_weights
    return float(np.quantile(totals, share, weights=weights, method="inverted_cdf"))


def abstain_notice(model: Model, dev: Dataset) -> Notice:
    """Say what `with_abstain_threshold` did."""
    share, threshold = model.config.keep, model.config.abstain_below
    if _keeps_its_threshold(model.config, dev):
        kept = f"The earlier model's abstain threshold, {threshold:.6g}, is kept"
        return Notice("abstaining", f"{kept}: there are too few dev rows to set it anew.")
    made = model.predict(dev.inputs)
    message = (
        f"To keep {share * 100:g}% of the real rows, the model abstains when it is less sure than "
        f"{threshold:.6g}. It then answers {(~made.abstain).sum():,} of "
        f"{counted(len(dev), 'dev row')}."
    )
    if dev.sampling.average(~made.is_unknown) < share - 1e-9:
        message += " It can't answer more, since it knows nothing about the others."
    elif not _are_enough(dev, share):
        message += " There are too few dev rows to promise that share on new ones."
    return Notice("abstaining", message)


def _are_enough(dev: Dataset, share: float) -> bool:
    return (1 - share) * (len(dev) + 1) >= 1


def _keeps_its_threshold(config: Config, dev: Dataset) -> bool:
    is_carried = bool(config.prior_model and config.abstain_below)
    return not len(dev) or (is_carried and not _are_enough(dev, config.keep))
