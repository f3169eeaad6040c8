"""What a prior was worth: the same rows, answered with it and without it."""

from collections.abc import Iterator

import numpy as np

from maxent_core.base.arrays import Mask
from maxent_core.data.dataset import take
from maxent_core.stats.changes import changed_answers
from maxent_core.training.preparing import Prepared
from maxent_core.training.results import Report, Rival


def rivals(prepared: Prepared, report: Report, flat: Report | None) -> Iterator[Rival]:
    """`flat` is the report of the same settings without the prior, if they can be trained."""
    if (split := report.headline_split) not in report.outcomes:
        return
    rows, is_right = prepared.dataset.rows(split), report.outcomes[split].correct
    inputs = take(prepared.dataset.inputs, rows)
    numbers = np.asarray(getattr(inputs, "index", rows))

    def rival(name: str, was_right: Mask) -> Rival:
        changes = changed_answers(was_right, is_right)
        broke, mended = numbers[changes.broke].tolist(), numbers[changes.mended].tolist()
        return Rival(name, float(was_right.mean()), broke, mended, changes.p_value)

    if flat and split in flat.outcomes:
        yield rival("flat", flat.outcomes[split].correct)
    if inherited := prepared.knowledge.inherited:
        classes = inherited.model.classes
        scores = prepared.designs[split].scores(inherited.weights(classes))
        answers = np.array(classes, dtype=object)[scores.argmax(axis=1)]
        yield rival("earlier", answers == prepared.dataset.labels[rows])
