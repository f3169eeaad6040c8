"""Predictions for a file of any length, in level memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from maxent_core.data.loading import Data
from maxent_core.data.unlabelled import read_unlabelled
from maxent_core.model.classifier import Model, Predictions
from maxent_core.model.reasons import reasons_text
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.options import DataOptions
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table


@dataclass(frozen=True, eq=False)
class PredictedChunk:
    table: Table
    predictions: Predictions

    def _runner_up(self, is_wanted: bool) -> dict[str, list[Any]]:
        made = self.predictions
        if not is_wanted:
            return {}
        return {"runner_up": made.runner_up.tolist(), "margin": made.margin.tolist()}

    def records(self, runner_up: bool = False) -> Iterator[dict[str, Any]]:
        made, rows = self.predictions, self.table.cells.index.tolist()
        more = self._runner_up(runner_up)
        for n, label in enumerate(made.labels):
            yield {
                "row": rows[n],
                "label": label,
                "probabilities": dict(
                    zip(made.classes, made.probabilities[n].tolist(), strict=True)
                ),
                "abstain": bool(made.abstain[n]),
                "flags": made.flags[n],
                **{name: values[n] for name, values in more.items()},
                **({} if made.reasons is None else {"reasons": made.reasons[n]}),
            }

    def frame(
        self, with_input: bool = False, all_classes: bool = False, runner_up: bool = False
    ) -> pd.DataFrame:
        made, cells = self.predictions, self.table.cells
        columns = {
            "row": cells.index,
            "label": made.labels,
            "probability": made.confidence,
            "abstain": made.abstain,
            "flags": ["; ".join(flags) for flags in made.flags],
            **self._runner_up(runner_up),
        }
        if made.reasons is not None:
            columns["reasons"] = list(map(reasons_text, made.reasons))
        if all_classes:
            columns |= {f"p({c})": made.probabilities[:, n] for n, c in enumerate(made.classes)}
        result = pd.DataFrame(columns, index=cells.index)
        if not with_input:
            return result
        given = cells.rename(columns=lambda name: f"given {name}" if name in columns else name)
        return pd.concat([given, result], axis=1)


def predict_file(
    model: Model, data: Data, options: DataOptions, reasons: int = 0
) -> Iterator[PredictedChunk]:
    trained_with = model.origin.options if model.origin else None
    for chunk in read_unlabelled(data, model.features.roles, model.readings, options, trained_with):
        yield PredictedChunk(chunk.table, model.predict(chunk.inputs, reasons))


def without_a_name(source: Source, model: Model, options: DataOptions) -> Source:
    """Piped rows have no suffix to go by. For a text model they are a text a line, as in a .txt
    file, unless the first line is a header that names the text column.
    """
    if list(model.features.roles.values()) != ["text"]:
        return source
    first = source.start(options.encoding).lstrip().partition("\n")[0]
    cells = [name_key(cell.strip().strip("\"'")) for cell in re.split("[,;|]", first)]
    names = set(map(name_key, options.text or model.features.roles))
    is_header = not names.isdisjoint(cells)
    return source if is_header else replace(source, name=f"{source.name}.txt")
