"""How much of a model's scores each input column accounts for."""

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.data.dataset import Dataset, Inputs
from maxent_core.model import Model

_ROWS = 5000


def column_importances(model: Model, dataset: Dataset) -> Floats:
    """The spread of each column's part of the scores over the rows, as shares that sum to 1.

    Columns that act together, as in a surface, share the spread of their joint part equally.
    """
    names = list(model.features.roles)
    if len(names) == 1:
        return np.ones(1)
    size = min(len(dataset), _ROWS)
    rows = dataset.subset(np.random.default_rng(0).choice(len(dataset), size, replace=False))
    shares = np.ones(size) if rows.weights is None else rows.weights
    shares = shares / shares.sum()
    # What is added to every class's score changes nothing.
    weights = model.weights - model.weights.mean(axis=1, keepdims=True)
    if names:
        spreads = pd.Series(0.0, names)
        for block, span in model.features.spans.items():
            used = list(block.inputs_used)
            for columns, inputs in _separately(rows.inputs, used, model):
                scores = block.transform(inputs) @ weights[span]
                variance = shares @ np.square(scores - shares @ scores).sum(axis=1)
                spreads[columns] += np.sqrt(variance) / len(columns)
        found = spreads.to_numpy()
    else:
        matrix = rows.inputs / max(np.abs(rows.inputs.data).max(initial=0), 1)
        variances = shares @ matrix.power(2) - np.square(shares @ matrix)
        found = np.sqrt(variances.clip(0)) * np.linalg.norm(weights[:-1], axis=1)
    return found / (found.sum() or 1)


def _separately(inputs: Inputs, columns: list[str], model: Model) -> list[tuple[list[str], Inputs]]:
    """Texts are read as one, so each is measured with the others blank."""
    if any(model.features.roles[column] != "text" for column in columns):
        return [(columns, inputs)]
    return [
        ([column], inputs.assign(**{other: "" for other in columns if other != column}))
        for column in columns
    ]
