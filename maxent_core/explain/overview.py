"""Every term of a table's model, by importance, and whether it is more than noise."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import InputError, counted, listing
from maxent_core.explain.effects import CategoryEffect, Effect, category_effect, curve_effect
from maxent_core.explain.pair_effects import Bins, PairEffect
from maxent_core.explain.uncertainty import NOISE_LEVEL, Posterior, table_blocks
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.model import Model
from maxent_core.model.classifier import as_model

_MOST_ROWS = 10_000
# Columns whose ranks correlate this much are much alike.
_ALIKE = 0.7


@dataclass(frozen=True, eq=False)
class TermEffect:
    # The column's name, or a*b.
    term: str
    block: Block = field(repr=False)
    # The mean size, over the rows, of its part of the score. With two classes that is in log odds.
    importance: float
    freedom: float
    p_value: float
    pair: PairEffect | None = None
    # Another number column that says much the same, and so may hide this one's effect.
    twin: str | None = None

    @property
    def beyond_noise(self) -> bool:
        return self.p_value < NOISE_LEVEL

    @property
    def verdict(self) -> str:
        if self.beyond_noise:
            return "beyond noise"
        return f"within noise, but {self.twin} may hide it" if self.twin else "within noise"

    @property
    def kind(self) -> str:
        return "pair" if self.pair else self.block.kind


class Overview(Displayed):
    """The terms of a table's model, by importance. A term is a column, or a pair of columns.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    rows : DataFrame or array
        The rows that it was trained on.
    weights : ndarray of float, default=None
        Those rows' weights, if they had any.

    Attributes
    ----------
    terms : list
        The most important first. Each has the columns of `frame` as attributes.

    Methods
    -------
    frame
    effect
    describe

    Examples
    --------
    >>> from maxent_core import load_dataset, train
    >>> from maxent_core.explain import Overview
    >>> data = load_dataset("moons")
    >>> overview = Overview(train(data).model, data.inputs.iloc[data.rows("train")])
    >>> sorted(overview.frame()["term"]), "beyond noise" in overview.describe()
    (['x', 'y'], True)
    >>> strongest = overview.effect(overview.terms[0])
    """

    def __init__(self, model: Model | Any, rows: Any, weights: Floats | None = None) -> None:
        model = as_model(model)
        if not (blocks := table_blocks(model)):
            raise InputError(
                "Effects are those of number and category columns, and this data has none."
            )
        rows = model.inputs(rows)
        self.model, self.rows = model, rows
        self.posterior = Posterior(model, rows, weights)
        self._sample = rows.sample(min(len(rows), _MOST_ROWS), random_state=0)
        self._bins = cache(lambda column: Bins.of(model, self._sample[column]))
        self._twins = _twins(self._sample[list(model.features.numbers)])
        table = model.features.with_only(blocks)
        terms = (self._term(block, part) for block, part in table.parts(self._sample))
        # The most important first.
        self.terms = sorted(terms, key=lambda term: -term.importance)

    def _term(self, block: Block, features: Floats) -> TermEffect:
        model = self.model
        scores = features @ model.weights[model.features.spans[block]].astype(float)
        factor = 2 if len(model.classes) == 2 else 1
        freedom, p_value = self.posterior.freedom(block), self.posterior.p_value(block)
        if len(block.inputs_used) == 1:
            scores -= scores.mean(axis=1, keepdims=True)
            importance = factor * np.abs(scores - scores.mean(axis=0)).mean()
            return TermEffect(
                block.title,
                block,
                float(importance),
                freedom,
                p_value,
                twin=self._twins.get(block.title),
            )
        first, second = block.inputs_used
        pair = PairEffect.of(
            model, (first, second), (self._bins(first), self._bins(second)), scores
        )
        importance = np.nansum(np.abs(pair.contribution).mean(axis=2) * pair.rows) / len(scores)
        if {"auto", "all"} & set(model.config.interaction):  # it is one of many that were tried
            columns = sum(role != "text" for role in model.features.roles.values())
            p_value = min(p_value * columns * (columns - 1) / 2, 1.0)
        return TermEffect(block.title, block, factor * float(importance), freedom, p_value, pair)

    def effect(self, term: TermEffect) -> Effect | CategoryEffect | PairEffect:
        """Find how one term acts.

        Parameters
        ----------
        term : TermEffect
            One of `terms`.

        Returns
        -------
        Effect, CategoryEffect or PairEffect
            `plots.effect_plot` draws any of them.
        """
        if isinstance(term.block, NumberBlock):
            return curve_effect(self.model, term.term, self.rows, self.posterior)
        if isinstance(term.block, CategoryBlock):
            return category_effect(self.model, term.block, self.rows, self.posterior)
        assert term.pair
        return term.pair

    def describe(self) -> str:
        """Say which terms matter.

        Returns
        -------
        str
            How many terms are beyond noise, and the first few.
        """
        real = [term.term for term in self.terms if term.beyond_noise]
        terms = counted(len(self.terms), "term")
        if not real:
            sentence = f"Of {terms}, none is beyond noise on these rows."
        else:
            are = "is" if len(real) == 1 else "are"
            sentence = f"Of {terms}, {len(real):,} {are} beyond noise, led by {listing(real[:3])}."
        if hidden := sum(bool(term.twin) and not term.beyond_noise for term in self.terms):
            follow = "follows" if hidden == 1 else "follow"
            sentence += (
                f" Of those within noise, {hidden:,} closely {follow} another column: such "
                "columns can matter together, though the rows can't tell which."
            )
        if len(self.terms) < len(self.model.features.blocks):
            return (
                f"{sentence} The text is not shown, and the bands leave out the uncertainty of "
                "its weights."
            )
        return sentence

    def record(self, term: TermEffect, label: str) -> dict[str, Any]:
        """As JSON values, with the scores of the class `label`."""
        record = {
            "term": term.term,
            "kind": term.kind,
            "class": label,
            "importance": term.importance,
            "beyond_noise": term.beyond_noise,
            "p_value": term.p_value,
            "freedom": term.freedom,
        }
        if isinstance(effect := self.effect(term), PairEffect):
            return record
        low, high = effect.band(label)
        if isinstance(effect, Effect):
            record["x"] = effect.values.tolist()
            if effect.blank:
                ends = (effect.blank.score(label), *effect.blank.band(label))
                record["blank"] = {
                    n: float(e[0]) for n, e in zip(("score", "low", "high"), ends, strict=True)
                }
        else:
            record |= {"values": effect.values, "rows": effect.rows.tolist()}
        return record | {
            "score": effect.score(label).tolist(),
            "low": low.tolist(),
            "high": high.tolist(),
        }

    def frame(self) -> pd.DataFrame:
        """Give the terms as a table.

        Returns
        -------
        DataFrame
            The columns are term, kind, importance, freedom, p_value and beyond_noise. Importance is
            the mean size of the term's part of the score. The last three are as in `Effect`.
        """
        names = ["term", "kind", "importance", "freedom", "p_value", "beyond_noise"]
        return pd.DataFrame(
            [[getattr(term, n) for n in names] for term in self.terms], columns=names
        )

    def _outline(self) -> str:
        real = sum(term.beyond_noise for term in self.terms)
        return f"{counted(len(self.terms), 'term')}, {real:,} beyond noise"

    def _details(self) -> Iterator[Part]:
        yield self.describe()
        yield self.frame()


def _twins(numbers: pd.DataFrame) -> dict[str, str]:
    ranks = numbers.iloc[:2000].rank()
    standard = ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy(np.float32)
    correlations = np.abs(standard.T @ standard) / max(len(standard) - 1, 1)
    np.fill_diagonal(correlations, 0)
    return {
        column: numbers.columns[own.argmax()]
        for column, own in zip(numbers, correlations, strict=True)
        if own.max() >= _ALIKE
    }
