"""Score a trained model on each split, and against the models that it should beat."""

from dataclasses import replace

import numpy as np

from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.scored import Scored
from maxent_core.model import Model
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared
from maxent_core.training.rows import judged_positions
from maxent_core.training.solving import Solution


def scored_splits(
    model: Model, prepared: Prepared, posed: Posed, solution: Solution
) -> dict[str, Scored]:
    """With one σ², dev and test rows are scored exactly as a saved model scores them."""
    found, answers = {}, np.isin(prepared.classes, model.classes)
    for split, design in posed.designs.items():
        rows = prepared.train if split == "train" else prepared.dataset.part(split)
        if split == "train":
            # Off-topic rows come after the others, and made-up rows after those.
            rows = rows.subset(np.flatnonzero(rows.labels != rows.off_topic_class))
        if split == "train" and not (model.pin_file and len(rows)):
            scores = solution.scores[: len(rows), answers]
        elif model.pin_file or model.features is not posed.features:
            # Pins or word meanings have changed it since the solver ended.
            scores = np.vstack(list(map(model.scores, model.designs(rows.inputs))))
        elif posed.scaling:
            scores = design.scores(solution.weights).astype(float)[:, answers]
        else:
            scores = model.scores(prepared.designs[split])
        scored = Scored.of_rows(rows, scores / model.temperature, model.classes, model.rule)
        if split != "train" and model.rule.abstains:
            scored = replace(scored, abstains=model.predict(rows.inputs).abstain)
        positions = judged_positions(prepared.dataset, split)[: len(rows)]
        found[split] = replace(scored, positions=positions)
    return found


def compared(model: Model, rows: Dataset, other: Model, others_rows: Dataset) -> Comparison:
    """Compare the two models' answers on `rows`, which the other reads as `others_rows`."""
    before, after = (
        Scored.of_predictions(own, each.predict(own.inputs))
        for each, own in ((other, others_rows), (model, rows))
    )
    abstains = other.rule.abstains or model.rule.abstains
    numbers = np.asarray(getattr(rows.inputs, "index", range(len(rows))))
    return Comparison.of(before, after, abstains).renumbered(numbers)
