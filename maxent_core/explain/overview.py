"""Every term of a table's model, by importance, and whether it is more than noise."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import InputError, counted, listing
from maxent_core.data.dataset import Dataset
from maxent_core.explain.background import background, thinned
from maxent_core.explain.effect_wording import verdict
from maxent_core.explain.effects import CategoryEffect, Effect, category_effect, curve_effect
from maxent_core.explain.importance import Importances
from maxent_core.explain.pair_effects import PairEffect
from maxent_core.explain.restraints import Restraint, restraint_on
from maxent_core.explain.uncertainty import NOISE_LEVEL, Posterior
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.model import Model
from maxent_core.model.classifier import as_model

_ROWS_FOR_TWINS = 2000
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
    restraint: Restraint | None = None

    @property
    def beyond_noise(self) -> bool:
        return self.p_value < NOISE_LEVEL

    @property
    def is_drawn(self) -> bool:
        """Whether the user drew it. It is then not tested, and its p-value is NaN."""
        return bool(self.restraint and self.restraint.is_drawn)

    @property
    def is_hidden(self) -> bool:
        """Whether it seems to be noise only because of a setting, or may."""
        is_limited = bool(self.restraint and self.restraint.hides is not False)
        return is_limited and not (self.beyond_noise or self.is_drawn)

    @property
    def is_noise(self) -> bool:
        return not (self.beyond_noise or self.is_hidden or self.is_drawn)

    @property
    def verdict(self) -> str:
        said = verdict(self.beyond_noise, self.restraint)
        is_doubted = self.twin and self.is_noise
        return f"{said}, but {self.twin} may hide it" if is_doubted else said

    @property
    def kind(self) -> str:
        return "pair" if self.pair else self.block.kind


class Overview(Displayed):
    """The terms of a table's model, by importance. A term is a column, or a pair of columns.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    rows : Dataset, DataFrame or array
        The rows that it was trained on. Of a Dataset the training rows are taken, with their
        weights and groups.
    weights : ndarray of float, default=None
        The weights of a DataFrame's or an array's rows, if they had any.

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
    >>> overview = Overview(train(data).model, data)
    >>> sorted(overview.frame()["term"]), "beyond noise" in overview.describe()
    (['x', 'y'], True)
    >>> strongest = overview.effect(overview.terms[0])
    """

    def __init__(self, model: Model | Any, rows: Any, weights: Floats | None = None) -> None:
        model = as_model(model)
        if not (blocks := model.features.table_blocks):
            raise InputError(
                "Effects are those of number and category columns, and this data has none."
            )
        self.model, self.rows = model, background(model, rows, weights)
        self.posterior = Posterior(model, self.rows)
        self.importances = Importances(model, self.rows)
        self._twins = _twins(thinned(self.rows, _ROWS_FOR_TWINS), list(model.features.numbers))
        # The most important first.
        self.terms = sorted(map(self._term, blocks), key=lambda term: -term.importance)

    def _term(self, block: Block) -> TermEffect:
        model, columns = self.model, tuple(block.inputs_used)
        pair, p_value = self.importances.pairs.get(columns), self.posterior.p_value(block)
        if pair and {"auto", "all"} & set(model.config.interaction):  # one of many that were tried
            count = sum(role != "text" for role in model.features.roles.values())
            p_value = min(p_value * count * (count - 1) / 2, 1.0)
        importance, freedom = self.importances.terms[columns], self.posterior.freedom(block)
        twin, restraint = self._twins.get(block.title), restraint_on(model, block, self.posterior)
        return TermEffect(block.title, block, importance, freedom, p_value, pair, twin, restraint)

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
        sentence = " ".join([sentence, *self._cautions()])
        if len(self.terms) < len(self.model.features.blocks):
            return (
                f"{sentence} The text is not shown, and the bands leave out the uncertainty of "
                "its weights."
            )
        return sentence

    @cached_property
    def _matter_together(self) -> list[TermEffect]:
        """The terms within noise, if they are beyond it as a set."""
        grey = [term for term in self.terms if term.is_noise]
        # A pair that was found by search looks better than it is.
        tested = [term.block for term in grey if not term.pair]
        return grey if self.posterior.joint_p_value(tested) < NOISE_LEVEL else []

    def _cautions(self) -> Iterator[str]:
        """Yield what keeps the verdicts from being the whole truth."""
        if drawn := [term.term for term in self.terms if term.is_drawn]:
            yield f"Drawn by the user, and so not tested: {listing(drawn)}."
        if hidden := [term for term in self.terms if term.is_hidden]:
            is_sure = all(term.restraint and term.restraint.hides for term in hidden)
            names = listing(term.term for term in hidden)
            yield f"The settings {'hide' if is_sure else 'may hide'} the effect of {names}."
        if shrunk := [
            t.term for t in self.terms if t.beyond_noise and t.restraint and t.restraint.is_shrunk
        ]:
            yield f"The prior keeps {listing(shrunk)} weaker than the rows would."
        if grey := self._matter_together:
            yield (
                f"The {len(grey):,} terms within noise do matter together: each can stand in for "
                "others, so don't drop them all."
            )
        elif twins := sum(bool(t.twin) and not (t.beyond_noise or t.is_drawn) for t in self.terms):
            yield (
                f"Of those within noise, {twins:,} closely {'follows' if twins == 1 else 'follow'} "
                "another column: such columns can matter together, though the rows can't tell "
                "which."
            )
        if self.model.config.prior_model:
            yield "The bands and the verdicts rest on this update's rows alone."

    def record(self, term: TermEffect, label: str) -> dict[str, Any]:
        """As JSON values, with the scores of the class `label`."""
        record = {
            "term": term.term,
            "kind": term.kind,
            "class": label,
            "importance": term.importance,
            "beyond_noise": term.beyond_noise,
            "verdict": term.verdict,
            "p_value": None if term.is_drawn else term.p_value,
            "freedom": term.freedom,
        }
        if isinstance(effect := self.effect(term), PairEffect):
            return record
        low, high = effect.band(label)
        if isinstance(effect, Effect):
            record["x"] = effect.values.tolist()
            if effect.blank:
                record["blank"] = _one_score(effect.blank, label)
            record["codes"] = [
                {"value": code, "rows": int(own.rows[0]), **_one_score(own, label)}
                for code, own in effect.codes.items()
            ]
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


def _one_score(effect: CategoryEffect, label: str) -> dict[str, float]:
    ends = (effect.score(label), *effect.band(label))
    return {name: float(end[0]) for name, end in zip(("score", "low", "high"), ends, strict=True)}


def _twins(rows: Dataset, columns: list[str]) -> dict[str, str]:
    numbers, shares = rows.inputs[columns], rows.row_weights / rows.row_weights.sum()
    ranks = numbers.rank(pct=True).fillna(0.5).to_numpy(float)
    centred = (ranks - shares @ ranks) * np.sqrt(shares)[:, None]
    standard = (centred / np.linalg.norm(centred, axis=0).clip(1e-9)).astype(np.float32)
    correlations = np.abs(standard.T @ standard)
    np.fill_diagonal(correlations, 0)
    return {
        column: numbers.columns[own.argmax()]
        for column, own in zip(numbers, correlations, strict=True)
        if own.max() >= _ALIKE
    }
