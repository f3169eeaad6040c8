"""Which class wins where, over the plane of two number columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Dataset
from maxent_core.explain.background import background
from maxent_core.explain.effects import number_block, span_to_show
from maxent_core.explain.importance import Importances
from maxent_core.features.codes import amounts
from maxent_core.model import Model
from maxent_core.reading.cells.reading import Reading

_REGION_POINTS = 90


@dataclass(frozen=True, eq=False)
class Regions:
    classes: tuple[str, ...]
    xs: Floats
    ys: Floats
    # A row per y and a column per x.
    winner: Ints
    confidence: Floats
    # Of x and of y.
    readings: list[Reading]


def leading_columns(model: Model, dataset: Dataset) -> list[str]:
    """The two most important number columns, in the table's order."""
    shares = Importances(model, background(model, dataset)).by_column()
    strongest = shares[list(model.features.numbers)].nlargest(2).index
    return [column for column in shares.index if column in strongest]


def decision_regions(model: Model, x: str, y: str, rows: Dataset | pd.DataFrame) -> Regions:
    """Other numbers are held at their median, categories at their commonest, and text is blank."""
    if x == y:
        raise InputError("Choose two different columns.")
    data = background(model, rows)
    inputs, weights = _without_codes(model, data), data.row_weights
    xs, ys = (
        np.linspace(*span_to_show(inputs[number_block(model, c).column], weights), _REGION_POINTS)
        for c in (x, y)
    )
    usual = usual_row(model, data)
    plane = pd.DataFrame(usual | {x: np.tile(xs, len(ys)), y: np.repeat(ys, len(xs))})
    probabilities = model.predict(plane).probabilities.reshape(len(ys), len(xs), -1)
    return Regions(
        model.classes,
        xs,
        ys,
        probabilities.argmax(axis=2),
        probabilities.max(axis=2),
        [model.readings.get(c, Reading()) for c in (x, y)],
    )


def usual_row(model: Model, rows: Dataset) -> dict[str, object]:
    """Return each number's median and each category's commonest value, with texts blank."""
    inputs, roles = _without_codes(model, rows), model.features.roles
    return {name: _usual_value(inputs[name], rows.row_weights, roles[name]) for name in roles}


def _without_codes(model: Model, rows: Dataset) -> pd.DataFrame:
    inputs = rows.inputs.copy()
    for name, block in model.features.numbers.items():
        inputs[name] = amounts(inputs[name], block.codes)
    return inputs


def _usual_value(values: pd.Series, weights: Floats, role: str) -> object:
    if role in ("text", "sparse"):
        return ""
    if role != "number":
        return pd.Series(weights).groupby(values.to_numpy()).sum().idxmax()
    if not (is_present := values.notna().to_numpy()).any():
        return np.nan
    present, shares = values.to_numpy()[is_present], weights[is_present]
    return float(np.quantile(present, 0.5, weights=shares, method="inverted_cdf"))
