"""How a number column acts: its curves, and the regions that two columns make."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError, quoted, quoted_listing
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.interaction import InteractionBlock, ranks_of
from maxent_core.model import Model

_CURVE_POINTS = 120
_BACKGROUND_ROWS = 200
_REGION_POINTS = 90


@dataclass(frozen=True, eq=False)
class Effect:
    """Curves over `values`, in the column's own units. Each has a column per class."""

    column: str
    classes: tuple[str, ...]
    values: Floats
    knots: Floats
    # λ(u), which times u is the column's part of the score.
    weight: Floats
    # That part, less its mean over the rows: any constant could as well sit in the bias.
    contribution: Floats
    # The mean probability of the rows, had they all this value.
    probability: Floats


@dataclass(frozen=True, eq=False)
class Regions:
    classes: tuple[str, ...]
    xs: Floats
    ys: Floats
    # A row per y and a column per x.
    winner: Ints
    confidence: Floats


def number_block(model: Model, column: str) -> NumberBlock:
    if column not in model.features.numbers:
        known = quoted_listing(model.features.numbers, 20) or "none"
        raise InputError(f"The model has no number column {quoted(column)}. It has {known}.")
    return model.features.numbers[column]


def span_to_show(numbers: pd.Series) -> tuple[float, float]:
    """The whole range, unless a few outliers would squeeze everything else into a sliver."""
    low, lower, upper, high = numbers.dropna().quantile([0, 0.002, 0.998, 1]).fillna(0)
    if 0 < upper - lower < (high - low) / 4:
        return lower, upper
    # A code such as 99999 may be frequent, and still lie beyond a gap of half the range.
    distinct = np.unique(numbers.dropna())
    if len(distinct) > 20 and distinct[-1] - distinct[-2] > (high - low) / 2:
        return low, distinct[-2]
    return low, high


def column_effect(model: Model, column: str, rows: pd.DataFrame) -> Effect:
    """`rows` are typical inputs, usually the training rows."""
    block = number_block(model, column)
    low, high = span_to_show(rows[column])
    # Even in u too, so that the curve is smooth where the knots crowd together.
    by_unit = np.interp(np.linspace(1, 2, _CURVE_POINTS), block.positions, block.values)
    edges = block.knots() - (high - low) * 1e-6
    values = np.unique(np.r_[np.linspace(low, high, _CURVE_POINTS), by_unit, block.knots(), edges])
    values = values[(values >= low) & (values <= high)]

    weights = model.weights[model.features.spans[block]][: block.size]
    u = block.to_unit(values)
    own = block.basis(u) @ weights
    present = rows[column].dropna().to_numpy()
    mean = block.basis(block.to_unit(present)).mean(axis=0) @ weights if len(present) else 0
    weight = np.repeat(weights, len(u), axis=0) if block.size == 1 else own / u[:, None]
    if block.treatment == "bucket":
        weight = (block.basis(u) > 0) @ weights
    probability = _mean_probability(model, block, rows, values)
    return Effect(column, model.classes, values, block.knots(), weight, own - mean, probability)


def _mean_probability(
    model: Model, block: NumberBlock, rows: pd.DataFrame, values: Floats
) -> Floats:
    sample = rows.sample(min(len(rows), _BACKGROUND_ROWS), random_state=0)
    features, column = model.features, block.column
    involved = [b for b in features.blocks if column in b.inputs_used]
    others = model.scores(features.transform(sample))
    trial = sample[[c for c in sample if any(c in b.inputs_used for b in involved)]]
    if involved == [block]:
        # The column's part is the same in every row, so it is computed once.
        trial = trial.iloc[:1]
    trials = trial.iloc[np.tile(np.arange(len(trial)), len(values))].copy()
    trials[column] = np.repeat(values, len(trial))
    scores = np.zeros((len(values), len(trial), len(model.classes)))
    for each in involved:
        weights = model.weights[features.spans[each]]
        others -= each.transform(sample) @ weights
        scores += (each.transform(trials) @ weights).reshape(scores.shape)
    return np.array(
        [softmax((others + s) / model.temperature, axis=1).mean(axis=0) for s in scores]
    )


def decision_regions(model: Model, x: str, y: str, rows: pd.DataFrame) -> Regions:
    """Other numbers are held at their median, categories at their commonest, and text is blank."""
    if x == y:
        raise InputError("Choose two different columns.")
    xs, ys = (
        np.linspace(*span_to_show(rows[number_block(model, c).column]), _REGION_POINTS)
        for c in (x, y)
    )
    usual = {name: _usual_value(rows[name], role) for name, role in model.features.roles.items()}
    plane = pd.DataFrame(usual | {x: np.tile(xs, len(ys)), y: np.repeat(ys, len(xs))})
    probabilities = model.predict(plane).probabilities.reshape(len(ys), len(xs), -1)
    return Regions(model.classes, xs, ys, probabilities.argmax(axis=2), probabilities.max(axis=2))


def _usual_value(values: pd.Series, role: str) -> object:
    if role == "text":
        return ""
    return values.median() if role == "number" else values.mode()[0]


def describe_effect(effect: Effect, label: str) -> str:
    curve = effect.probability[:, effect.classes.index(label)]
    low, high = curve.argmin(), curve.argmax()
    if curve[high] - curve[low] < 0.005:
        return f"{effect.column} hardly moves the probability of {label}: by under half a point."
    sentence = (
        f"The probability of {label} is highest, {curve[high]:.0%}, at {effect.column} = "
        f"{effect.values[high]:.5g}, and lowest, {curve[low]:.0%}, at {effect.values[low]:.5g}."
    )
    # How far the curve travels beyond the way from its one end to its other.
    detour = np.abs(np.diff(curve)).sum() - abs(curve[-1] - curve[0])
    turns = detour > 0.6 * (curve[high] - curve[low]) and detour > 0.1
    return sentence + " The curve turns, which a single weight can't." * bool(turns)


@dataclass(frozen=True, eq=False)
class Surface:
    """An interaction's contribution to one class's score: a row per y, a column per x."""

    columns: tuple[str, ...]
    xs: Floats
    ys: Floats
    contribution: Floats


def strongest_interactions(
    model: Model, label: str, rows: pd.DataFrame, count: int = 3
) -> list[Surface]:
    """The ranks have variance 1, so a pair's weight measures its strength."""
    c, spans = model.classes.index(label), model.features.spans
    weights = {
        b: model.weights[s.start, c] for b, s in spans.items() if isinstance(b, InteractionBlock)
    }
    surfaces = []
    for block in sorted(weights, key=lambda block: -abs(weights[block]))[:count]:
        xs, ys = (np.linspace(*span_to_show(rows[column]), 50) for column in block.columns)
        product = np.outer(ranks_of(ys, block.second), ranks_of(xs, block.first))
        surfaces.append(Surface(tuple(block.columns), xs, ys, weights[block] * product))
    return surfaces
