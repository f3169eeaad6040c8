"""Pictures of a model. One fit lays each out, so that others are drawn on the same axes."""

import base64
from collections import Counter
from typing import Any, Protocol

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.cache import LruCache
from maxent_core.data.dataset import Dataset, joined_text
from maxent_core.explain.background import background, thinned
from maxent_core.explain.importance import Importances, acting_weights
from maxent_core.explain.regions import decision_regions
from maxent_core.features import tokens
from maxent_core.features.block import Block
from maxent_core.features.text import TextBlock
from maxent_core.model import Model
from maxent_core.model.meant_words import meant_words
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.cells.spelling import normalise

Json = dict[str, Any]

_WORDS_SHOWN = 9
# So many of those may be words that no training row has.
_MEANT_SHOWN = 3
_WORDS_MOVED = 4
_MOST_WORDS = 4000
_MOST_TEXTS = 20_000
_CURVES_SHOWN = 6
_CURVE_POINTS = 100
_LEVELS_SHOWN = 6
_MOST_POINTS = 600


class Picture(Protocol):
    # What all its drawings share.
    layout: Json

    def draw(self, model: Model, baseline: Model | None) -> Json: ...


def pictures_of(model: Model, dataset: Dataset, with_rows: bool) -> dict[str, Picture]:
    """Return the pictures that suit the model's columns, the most telling first."""
    found: dict[str, Picture] = {}
    if model.features.text:
        found["words"] = Words(model, model.features.text, dataset)
    if model.features.table_blocks and len(dataset.rows("train")):
        rows = background(model, dataset)
        if len(model.features.roles) == len(model.features.numbers) == 2:
            found["regions"] = Plane(model, rows, with_rows)
        found["curves"] = Curves(model, rows)
    return found


def rounded(values: Floats) -> Any:
    """Return nested lists, with four digits of the largest value."""
    largest = np.abs(values).max(initial=0) or 1
    return values.astype(float).round(3 - int(np.floor(np.log10(largest)))).tolist()


def _for_classes(scores: Floats, model: Model, classes: tuple[str, ...]) -> Floats:
    """Return the columns of these classes. One that the model lacks has zeros."""
    return pd.DataFrame(scores, columns=model.classes).reindex(columns=classes).fillna(0).to_numpy()


class Words:
    """A word's weight is its score as a text of its own, so its letters' weights count too.

    It is not divided by the temperature, which would hide how far σ² lets the weights move.
    """

    def __init__(self, model: Model, block: TextBlock, dataset: Dataset) -> None:
        self._classes, self._features = model.classes, LruCache(3)
        trained = _common_words(block, dataset)
        meant = [word for own in meant_words(model, _MEANT_SHOWN) for word in own]
        self._words = list(dict.fromkeys([*trained, *meant]))
        order = np.argsort(-self._weights(model), axis=0, kind="stable")
        # Words from meaning alone are many, and would crowd out those that the rows taught.
        is_late = (order >= len(trained)) & ((order >= len(trained)).cumsum(axis=0) > _MEANT_SHOWN)
        count = min(_WORDS_SHOWN, int((~is_late).sum(axis=0).min()))
        self._shown = np.take_along_axis(order, is_late.argsort(0, kind="stable")[:count], axis=0)
        self.layout = {
            "words": [[self._words[n] for n in own] for own in self._shown.T],
            "meant": (len(trained) <= self._shown.T).tolist(),
        }

    def draw(self, model: Model, baseline: Model | None) -> Json:
        trained = self._weights(model)
        drawn = {
            name: rounded(np.take_along_axis(weights, self._shown, axis=0).T)
            for name, weights in (("trained", trained), ("prior", self._weights(model, True)))
        }
        return drawn | {"moved": self._moved(trained - self._weights(baseline)) if baseline else []}

    def _moved(self, changes: Floats) -> list[Json]:
        labels = np.abs(changes).argmax(axis=1)
        most = changes[np.arange(len(changes)), labels]
        return [
            {"word": self._words[n], "label": int(labels[n]), "by": round(float(most[n]), 2)}
            for n in np.argsort(-np.abs(most), kind="stable")[:_WORDS_MOVED]
            if abs(most[n]) >= 0.01
        ]

    def _weights(self, model: Model, of_prior: bool = False) -> Floats:
        block, weights = model.features.text, model.prior_mean if of_prior else model.weights
        if block is None or weights is None or not self._words:
            return np.zeros((len(self._words), len(self._classes)))
        texts = dict.fromkeys(block.columns, "") | {block.columns[0]: self._words}
        features = self._features.get(block, lambda: block.transform(pd.DataFrame(texts)))
        scores = features @ weights[model.features.spans[block]]
        return _for_classes(scores - scores.mean(axis=1, keepdims=True), model, self._classes)


def _common_words(block: TextBlock, dataset: Dataset) -> list[str]:
    """List the commonest words of the training rows, and then those that a prior brought."""
    texts = joined_text(dataset.part("train").inputs[:_MOST_TEXTS], list(block.columns))
    chunks = Counter(" ".join(normalise(block.masked(text), block.case) for text in texts).split())
    counts: Counter[str] = Counter()
    for chunk, count in chunks.items():
        counts.update(dict.fromkeys(tokens.words(chunk), count))
    known = [word for word, _ in counts.most_common()]
    if block.word_terms:
        known = [word for word in known if word in block.word_index]
        known += [term for term in block.word_terms if " " not in term]
    meant = {block.word_terms[n] for n in block.meaning_only}
    return [w for w in dict.fromkeys(known) if w[0].isalnum() and w not in meant][:_MOST_WORDS]


class Curves:
    """The leading columns' parts of the score: a curve for a number, and points for a category."""

    def __init__(self, model: Model, rows: Dataset) -> None:
        self._rows = thinned(rows, 2000)
        self._classes = (model.target_class,) if len(model.classes) == 2 else model.classes
        ranked = [own[0] for own in Importances(model, self._rows).terms if len(own) == 1]
        columns = [column for column in ranked if _block_of(model, column)]
        self._values = {column: self._axis(model, column) for column in columns[:_CURVES_SHOWN]}
        self.layout = {
            "classes": self._classes,
            "of": len(columns),
            "columns": [self._labelled(model, column) for column in self._values],
        }

    def _axis(self, model: Model, column: str) -> pd.Series:
        cells = self._rows.inputs[column]
        if not (block := model.features.numbers.get(column)):
            return pd.Series(cells.value_counts().index[:_LEVELS_SHOWN])
        numbers = cells.to_numpy()[block.on_curve(cells.to_numpy())]
        low, high = np.quantile(numbers, [0.01, 0.99], method="nearest") if len(numbers) else (0, 0)
        if low == high:
            low, high = block.lowest, block.highest
        steps = np.linspace(0, 1, _CURVE_POINTS)
        return pd.Series(low * (1 - steps) + high * steps)

    def _labelled(self, model: Model, column: str) -> Json:
        values = self._values[column]
        if column not in model.features.numbers:
            return {"name": column, "levels": [value or "(blank)" for value in values]}
        return {"name": column, "ends": _ends(model, column, values.to_numpy())}

    def draw(self, model: Model, baseline: Model | None) -> Json:
        return {"columns": [self._curve(model, column) for column in self._values]}

    def _curve(self, model: Model, column: str) -> Json:
        values = self._values[column]
        knots: Floats = np.zeros(0)
        scores = np.zeros((len(values), len(model.classes)))
        if block := _block_of(model, column):
            scores = block.transform(pd.DataFrame({column: values})) @ acting_weights(model, block)
            if model.term_means:
                usual = model.term_means.scores[model.features.blocks.index(block)]
                scores -= (usual - usual.mean()) / model.temperature
            scores *= 2 if len(model.classes) == 2 else 1
        if (number := model.features.numbers.get(column)) and number.size > 1:
            knots = _shares(number.knots(), values.to_numpy())
        return {
            "scores": rounded(_for_classes(scores, model, self._classes).T),
            "knots": knots[(knots >= 0) & (knots <= 1)].round(4).tolist(),
        }


def _block_of(model: Model, column: str) -> Block | None:
    return next((b for b in model.features.table_blocks if list(b.inputs_used) == [column]), None)


def _shares(values: Floats, axis: Floats) -> Floats:
    """Return where the values lie along an axis, from 0 to 1. Halves can't overflow."""
    return (values / 2 - axis[0] / 2) / ((axis[-1] / 2 - axis[0] / 2) or 1)


def _ends(model: Model, column: str, axis: Floats) -> list[str]:
    reading = model.readings.get(column, Reading())
    ends = axis[[0, -1]].tolist()
    if not reading.is_timed and len(short := {float(f"{end:.3g}") for end in ends}) == 2:
        ends = sorted(short)
    return list(map(reading.show, ends))


class Plane:
    """Which class wins where, over two number columns, and the training rows there."""

    def __init__(self, model: Model, rows: Dataset, with_rows: bool) -> None:
        self._rows, self._classes = rows, pd.Index(model.classes)
        self._columns = list(model.features.roles)
        regions = decision_regions(model, self._columns[0], self._columns[1], rows)
        axes = dict(zip(self._columns, (regions.xs, regions.ys), strict=True))
        shown = thinned(rows, _MOST_POINTS)
        places = [_shares(shown.inputs[name].to_numpy(), axis) for name, axis in axes.items()]
        points = np.column_stack([*places, self._classes.get_indexer(shown.labels)]).round(3)
        self.layout = {
            "size": len(regions.xs),
            "axes": [{"name": name, "ends": _ends(model, name, own)} for name, own in axes.items()],
            "points": points[np.isfinite(points).all(axis=1)].tolist() if with_rows else [],
        }

    def draw(self, model: Model, baseline: Model | None) -> Json:
        """Give a byte for each place's class, and one for the square root of its lead on chance."""
        if list(model.features.roles) != self._columns:
            return {"winners": "", "leads": ""}
        regions = decision_regions(model, self._columns[0], self._columns[1], self._rows)
        chance = 1 / len(model.classes)
        leads = np.sqrt(((regions.confidence - chance) / (1 - chance)).clip(0, 1))
        winners = self._classes.get_indexer(pd.Index(model.classes))[regions.winner]
        return {
            name: base64.b64encode(values.astype(np.uint8).tobytes()).decode()
            for name, values in (("winners", winners), ("leads", np.rint(255 * leads)))
        }
