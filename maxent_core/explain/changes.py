"""The answers that changed between an earlier model and a later one, as a table to read."""

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Objects
from maxent_core.evaluation.comparison import Comparison
from maxent_core.explain.new_rows import for_model
from maxent_core.explain.performance import Performance
from maxent_core.model import Model, Predictions

_OFF_TOPIC, _ABSTAINS = "(off topic)", "(abstains)"


def compare_answers(
    model: Model, earlier: Model, after: Performance
) -> tuple[Comparison, pd.DataFrame]:
    """The table goes by row number. It has the answers that broke, then those that were mended."""
    rows, theirs = after.rows, for_model(after.rows, earlier)
    before = Performance.given(theirs, earlier.predict(theirs.inputs))
    abstains = model.rule.abstains or earlier.rule.abstains
    # Of a row's several labels, the one that was answered is shown.
    labels = np.where(before.correct, before.predicted, after.rows.labels)
    answers = [_answers(own.made, abstains) for own in (before, after)]
    cells, rejected = after.shown(np.arange(len(rows))), None
    if rows.off_topic is not None and theirs.off_topic is not None and len(rows.off_topic):
        made = earlier.predict(theirs.off_topic), model.predict(rows.off_topic)
        rejected = made[0].abstain, made[1].abstain
        answers = [np.append(a, _answers(own, True)) for a, own in zip(answers, made, strict=True)]
        labels = np.append(labels, np.full(len(rows.off_topic), _OFF_TOPIC))
        cells = pd.concat([cells, rows.off_topic[cells.columns]])
    comparison = Comparison.of(before.scored, after.scored, abstains, rejected)
    changed = comparison.broke + comparison.mended
    ours = {
        "change": ["broke"] * len(comparison.broke) + ["mended"] * len(comparison.mended),
        "label": labels[changed],
        "before": answers[0][changed],
        "after": answers[1][changed],
    }
    inputs = cells.iloc[changed].rename(
        columns=lambda c: f"{c} (input)" if c in (*ours, "row") else c
    )
    return comparison, inputs.assign(**ours)[[*ours, *inputs.columns]].rename_axis("row")


def _answers(made: Predictions, shows_abstentions: bool) -> Objects:
    return np.where(made.abstain & shows_abstentions, _ABSTAINS, made.labels)
