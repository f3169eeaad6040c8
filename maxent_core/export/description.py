"""A model as plain JSON values, for each language's scorer. docs/exporting.md has the form."""

import base64
from typing import Any

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError
from maxent_core.model import Model
from maxent_core.model.reasons import is_one_term
from maxent_core.reading.cells.reading import Reading

Description = dict[str, Any]


def why_not_describable(model: Model) -> str | None:
    """Return why no stand-alone scorer can run this model, if none can."""
    kinds = {block.kind for block in model.features.blocks}
    if "encoder" in kinds:
        return (
            "This model needs a sentence encoder, which a stand-alone file can't run. "
            "Use the model file with maxent predict, or train without --encoder."
        )
    if "matrix" in kinds:
        return "This model takes a sparse matrix, not raw columns. Export its weights as CSV."
    return None


def describe_model(model: Model) -> Description:
    """Return all that a scorer needs, from a row's cells to its answer and reasons."""
    if reason := why_not_describable(model):
        raise InputError(reason)
    features, rule = model.features, model.rule
    return {
        "classes": list(model.classes),
        "columns": [_column(model, name, role) for name, role in features.roles.items()],
        "terms": [
            {"name": block.title, "first": span.start, "part": block.as_part()}
            for block, span in features.spans.items()
        ],
        "bias": features.bias,
        "rule": {
            "target": rule.target,
            "threshold": rule.threshold,
            "doubt_at": rule.doubt_at,
            "abstain_below": rule.abstain_below,
            "off_topic": rule.knows_off_topic,
        },
        **described_weights(model),
    }


def described_weights(model: Model) -> Description:
    """Return the keys of the description that differ between two fits of the same features."""
    weights = scoring_weights(model).astype(model.weights.dtype.newbyteorder("<"), copy=False)
    return {
        "temperature": model.temperature,
        "means": model.term_means
        and [
            mean.tolist() if is_one_term(block) else None
            for block, mean in zip(model.features.blocks, model.term_means.scores, strict=True)
        ],
        "weights": {
            "type": weights.dtype.name,
            "base64": base64.b64encode(weights.tobytes()).decode(),
        },
    }


def scoring_weights(model: Model) -> Floats:
    """Return the weights less any off-topic class's. Its score is then 0, and needs no column."""
    if not model.off_topic:
        return model.weights
    weights = model.weights - model.off_topic.weights[:, None]
    weights[-1] -= model.off_topic.lift * model.temperature / model.features.bias
    return weights


def _column(model: Model, name: str, role: str) -> dict[str, Any]:
    if role != "number":
        return {"name": name, "role": role}
    return {"name": name, "role": role, "reading": model.readings.get(name, Reading()).to_dict()}
