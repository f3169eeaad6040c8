"""Predictions for a file of any length, in level memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from maxent_core.data.loading import Data
from maxent_core.data.options import DataOptions
from maxent_core.data.table import Table
from maxent_core.data.unlabelled import read_unlabelled
from maxent_core.model.classifier import Model, Predictions


@dataclass(frozen=True, eq=False)
class PredictedChunk:
    table: Table
    predictions: Predictions

    def records(self) -> Iterator[dict[str, Any]]:
        made, rows = self.predictions, self.table.cells.index.tolist()
        for n, label in enumerate(made.labels):
            yield {
                "row": rows[n],
                "label": label,
                "probabilities": dict(
                    zip(made.classes, made.probabilities[n].tolist(), strict=True)
                ),
                "abstain": bool(made.abstain[n]),
                "flags": made.flags[n],
            }

    def frame(self, with_input: bool = False, all_classes: bool = False) -> pd.DataFrame:
        made, cells = self.predictions, self.table.cells
        columns = {
            "row": cells.index,
            "label": made.labels,
            "probability": made.confidence,
            "abstain": made.abstain,
            "flags": ["; ".join(flags) for flags in made.flags],
        }
        if all_classes:
            columns |= {f"p({c})": made.probabilities[:, n] for n, c in enumerate(made.classes)}
        result = pd.DataFrame(columns, index=cells.index)
        if not with_input:
            return result
        given = cells.rename(columns=lambda name: f"given {name}" if name in columns else name)
        return pd.concat([given, result], axis=1)


def predict_file(model: Model, data: Data, options: DataOptions) -> Iterator[PredictedChunk]:
    trained_with = model.origin.options if model.origin else None
    for chunk in read_unlabelled(data, model.features.roles, model.readings, options, trained_with):
        yield PredictedChunk(chunk.table, model.predict(chunk.inputs))
