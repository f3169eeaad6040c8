"""Train a judged model again, on all the labelled rows."""

from dataclasses import replace

import numpy as np

from maxent_core.data.dataset import Dataset
from maxent_core.model import Model
from maxent_core.model.off_topic import bar_of, with_bar
from maxent_core.training.columns import with_columns_of
from maxent_core.training.driver import train_at
from maxent_core.training.pinning import with_pins
from maxent_core.training.profiling import with_answers_of
from maxent_core.training.results import Fit
from maxent_core.training.rows import training_data
from maxent_core.training.solving import Watch


def refit(dataset: Dataset, fit: Fit, *, watch: Watch | None = None) -> Model:
    """Train a fit's model again, on the training, dev and test rows together.

    What was decided stays: the chosen columns, the temperature, the thresholds, and the number of
    passes if training stopped early. No rows are left to judge the new model on, so `fit.report`
    remains the estimate of how good it is.

    Parameters
    ----------
    dataset : Dataset
        The rows that `fit` was made from.
    fit : Fit
        What `train` returned.
    watch : callable, default=None
        As for `train`.

    Returns
    -------
    Model
        The model to put to use.

    Examples
    --------
    >>> from maxent_core import load_dataset, refit, train
    >>> data = load_dataset("moons")
    >>> model = refit(data, train(data))
    """
    judged, config = fit.model, fit.model.config.replace(calibrate=False, keep=0, pinned=None)
    config = with_columns_of(judged, dataset, config)  # the rows that join might choose others
    used = training_data(dataset, fit.report.config)
    off_topic = used.labelled_off_topic
    if (used.split == "train").all() and not off_topic:
        return judged
    if off_topic:
        off_topic = replace(off_topic, split=np.full(len(off_topic), "train", object))
    rows, split = np.arange(len(used)), np.full(len(used), "train", object)
    if config.early_stopping:
        # Turning it off would change the solver's steps. So it stays on, with copies of the dev
        # rows to watch, and may take no more passes than it kept before.
        dev = used.rows("dev")
        rows, split = np.append(rows, dev), np.append(split, np.full(len(dev), "dev", object))
        config = config.replace(max_passes=fit.report.kept_step, solver=fit.report.solver)
    whole = replace(used.subset(rows), split=split, labelled_off_topic=off_topic)
    model = with_bar(train_at(whole, config, judged.temperature, watch), bar_of(judged))
    model = replace(
        with_answers_of(model, judged),
        config=judged.config,
        trained_on=judged.trained_on and replace(judged.trained_on, is_refitted=True),
    )
    return with_pins(model, whole, fit.report.config)[0]


def describe_refit(model: Model) -> str:
    """Say that the figures beside a refitted model are not its own."""
    assert model.trained_on
    return (
        f"The model was then trained again on all {sum(model.trained_on.sizes.values()):,} rows. "
        "The figures are those of the model before that."
    )
