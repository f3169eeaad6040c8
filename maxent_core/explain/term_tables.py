"""Each term's score by value, from a model alone: no rows are needed, so there are no bands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError, quoted
from maxent_core.explain.importance import acting_weights
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.model import Model
from maxent_core.model.classifier import place_of
from maxent_core.priors.drawn_file import value_text
from maxent_core.reading.cells.reading import Reading

# Straight lines between a curve's points stay about this close to it.
_TOLERANCE = 0.002
_MOST_HALVINGS = 10
_MOST_VALUES_IN_A_PAIR = 40


@dataclass(frozen=True, eq=False)
class TermTable:
    """A term's scores at some values of its column, or of its two columns."""

    model: Model
    block: Block
    values: pd.DataFrame
    # By value and class, as `ColumnEffect.score` has them.
    scores: Floats

    @property
    def kind(self) -> str:
        return "pair" if self.values.shape[1] > 1 else self.block.kind

    def span(self, label: str) -> float:
        """Return how far a class's score is from its lowest to its highest."""
        return float(np.ptp(self._of(label)))

    def describe(self, label: str) -> str:
        """Say where a class's score is highest and lowest."""
        scores = self._of(label)
        high, low = (
            f"{scores[n]:+.2f} at {' and '.join(self._shown(c, n) for c in self.values)}"
            for n in (int(scores.argmax()), int(scores.argmin()))
        )
        return f"From {low} to {high}."

    def record(self, label: str) -> dict[str, Any]:
        """Return it as JSON values, under the keys that `Overview.record` has."""
        block, scores = self.block, self._of(label)
        record = {"term": block.title, "kind": self.kind, "class": label, "span": self.span(label)}
        if isinstance(block, CategoryBlock):
            return record | {"values": self.values[block.column].tolist(), "score": scores.tolist()}
        if not isinstance(block, NumberBlock):
            return record
        x = self.values[block.column].to_numpy()
        on_curve = block.on_curve(x)
        record |= {"x": x[on_curve].tolist(), "score": scores[on_curve].tolist()}
        if block.has_blanks:
            record["blank"] = {"score": float(scores[np.isnan(x)][0])}
        if block.codes:
            record["codes"] = [{"value": c, "score": float(scores[x == c][0])} for c in block.codes]
        return record

    def cells(self) -> list[str]:
        """Return a single column's values as a file would hold them, without loss."""
        ((column, values),) = self.values.items()
        if not isinstance(self.block, NumberBlock):
            return values.tolist()
        reading = self.model.readings.get(str(column), Reading())
        return [value_text(value, reading) for value in values]

    def _of(self, label: str) -> Floats:
        return self.scores[:, place_of(label, self.model.classes)]

    def _shown(self, column: str, place: int) -> str:
        value = self.values[column].iloc[place]
        if isinstance(value, str):
            return quoted(value) if value else "a blank"
        return self.model.readings.get(column, Reading()).show(value) or "a blank"


def term_tables(model: Model) -> list[TermTable]:
    """Tabulate the terms of number and category columns, and of their pairs."""
    blocks, tables = model.features.table_blocks, []
    values = {
        b.title: _values(model, b) for b in blocks if isinstance(b, NumberBlock | CategoryBlock)
    }
    for block in blocks:
        own = [values[column] for column in block.inputs_used]
        if len(own) > 1:
            own = [_thinned(side) for side in own]
        grid = pd.MultiIndex.from_product(own, names=block.inputs_used).to_frame(index=False)
        tables.append(TermTable(model, block, grid, _scores(model, block, grid)))
    return tables


def curves_table(model: Model) -> pd.DataFrame:
    """Return a row for each value of each column; with more than two classes, for each class."""
    if not (tables := [table for table in term_tables(model) if table.kind != "pair"]):
        raise InputError(
            "Curves are those of number and category columns, and this model has none. "
            "Its words' weights are in --format csv."
        )
    labels = [model.target_class] if len(model.classes) == 2 else model.classes
    frames = [
        pd.DataFrame(
            {
                "column": table.block.title,
                "value": table.cells(),
                "score": table.scores[:, model.classes.index(label)].round(6) + 0.0,
                "leeway": 0,
            }
            | ({"class": label} if len(labels) > 1 else {})
        )
        for table in tables
        for label in labels
    ]
    return pd.concat(frames, ignore_index=True)


def _scores(model: Model, block: Block, values: pd.DataFrame) -> Floats:
    scores = block.transform(values) @ acting_weights(model, block)
    if model.term_means:
        usual = model.term_means.scores[model.features.blocks.index(block)] / model.temperature
        scores -= usual - usual.mean()
    return scores * (2 if len(model.classes) == 2 else 1)


def _values(model: Model, block: NumberBlock | CategoryBlock) -> list[Any]:
    if isinstance(block, CategoryBlock):
        return list(block.levels)
    return [*_curve_points(model, block), *block.codes, *[np.nan] * block.has_blanks]


def _curve_points(model: Model, block: NumberBlock) -> Floats:
    """Return values between which the curve is as good as straight."""
    points = np.r_[block.lowest, block.values, block.highest]
    if block.treatment == "bucket":  # both sides of each step
        edges = block.knots()
        points = np.r_[points, edges, edges[1:] - (edges[1:] / 1e6 - edges[:-1] / 1e6)]
    points = np.unique(points.clip(block.lowest, block.highest))
    weights = 2 * acting_weights(model, block)[: block.size]

    def curve(numbers: Floats) -> Floats:
        return block.basis(block.to_unit(numbers)) @ weights

    for _ in range(0 if block.treatment == "bucket" else _MOST_HALVINGS):
        low, high = points[:-1], points[1:]
        strays = (
            curve(low * (1 - t) + high * t) - curve(low) * (1 - t) - curve(high) * t
            for t in (0.25, 0.5, 0.75)
        )
        is_bent = np.abs(np.hstack(list(strays))).max(axis=1) > _TOLERANCE
        points = np.union1d(points, [float(f"{x:.12g}") for x in (low / 2 + high / 2)[is_bent]])
    return points[block.on_curve(points)]


def _thinned(values: list[Any]) -> list[Any]:
    places = np.linspace(0, len(values) - 1, _MOST_VALUES_IN_A_PAIR).round().astype(int)
    return [values[n] for n in np.unique(places)]
