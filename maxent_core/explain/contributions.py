"""Why a row gets its scores: each word's and column's share, from the prior and from training."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.data.dataset import take
from maxent_core.features.continuous import NumberBlock
from maxent_core.model import Model, Predictions
from maxent_core.model.classifier import as_model, place_of
from maxent_core.model.reasons import TermScores, is_one_term, scores_by_term
from maxent_core.model.term_means import TermMeans


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Displayed):
    """Why one row got its scores. `explain` returns it.

    Attributes
    ----------
    parts : list of str
        The text's words in order, then the other columns, then what every row gets.
    contributions : ndarray of shape (n_parts, n_classes)
        Each part's share of each class's score. A column sums to that score, and the softmax of
        the scores is the probabilities.
    prior : ndarray of shape (n_parts, n_classes)
        How much of each share the prior gave.
    learned : ndarray of shape (n_parts, n_classes)
        How much of each share training added.
    prediction : Predictions
        The model's answer for the row.

    Methods
    -------
    frame

    Examples
    --------
    >>> from maxent_core import MaxEntClassifier
    >>> from maxent_core.explain import explain
    >>> model = MaxEntClassifier().fit(["good film", "bad film"], ["yes", "no"])
    >>> table = explain(model, "a good film").frame("yes", against="no")
    >>> table["part"][table["total"].idxmax()]
    'good'
    """

    parts: list[str]
    contributions: Floats
    prior: Floats
    learned: Floats
    prediction: Predictions

    def frame(self, label: str | None = None, against: str | None = None) -> pd.DataFrame:
        """Give the parts' shares of a class's score, or of its lead over another class.

        Parameters
        ----------
        label : str, default=None
            The class. None means the model's answer, against the likeliest other class.
        against : str, default=None
            The class to compare it with.

        Returns
        -------
        DataFrame
            The columns are part, prior, learned and total.
        """
        classes = self.prediction.classes
        if label is None:
            label, against = self.contest(label, against)
        sign = np.eye(1, len(classes), place_of(label, classes))[0]
        if against is not None:
            sign[place_of(against, classes)] -= 1
        shares = {"prior": self.prior, "learned": self.learned, "total": self.contributions}
        return pd.DataFrame({"part": self.parts} | {n: share @ sign for n, share in shares.items()})

    def likeliest(self, count: int) -> list[str]:
        """So many classes, the likeliest first."""
        order = np.argsort(-self.prediction.probabilities[0], kind="stable")
        return [self.prediction.classes[c] for c in order[:count]]

    def contest(self, label: str | None = None, against: str | None = None) -> tuple[str, str]:
        """Two classes to compare. Those not given are the answer, and the likeliest other class."""
        ranked = [self.prediction.labels[0], *self.likeliest(3)]
        first = next(c for c in ranked if c != str(against)) if label is None else str(label)
        return first, next(c for c in ranked if c != first) if against is None else str(against)

    def _outline(self) -> str:
        answer, other = self.contest()
        return f"{answer} ({self.prediction.confidence[0]:.1%}) rather than {other}"

    def _details(self) -> Iterator[Part]:
        yield describe(self, *self.contest())
        table = self.frame().sort_values("total", key=abs, ascending=False)
        yield table if self.prior.any() else table[["part", "total"]]


def explain(model: Model | Any, row: Any, background: Any = None) -> Explanation:
    """Split one row's scores into the share of each word and each column.

    Parameters
    ----------
    model : Model, Fit or MaxEntClassifier
        The trained model.
    row : str, dict, Series or list
        A text, or the values of one row.
    background : DataFrame or array, default=None
        Rows to compare with. Each column's share is measured from its mean over them. None means
        the training rows, whose means the model holds.

    Returns
    -------
    Explanation
        The shares, which add up to the scores.

    Examples
    --------
    >>> from maxent_core import MaxEntClassifier
    >>> from maxent_core.explain import explain
    >>> model = MaxEntClassifier().fit(["good film", "bad film"], ["yes", "no"])
    >>> explain(model, "a good film").parts
    ['a', 'good', 'film', '(bias)']
    """
    model = as_model(model)
    inputs = take(model.inputs(_as_rows(row, list(model.features.roles))), np.zeros(1, int))
    features, design = model.features, model.features.transform(inputs)
    means = model.term_means if background is None else _means_over(model, background)

    def shares(weights: Floats, usual: Floats | None) -> tuple[list[TermScores], Floats]:
        terms = list(scores_by_term(features, inputs, design, weights, usual))
        rest = features.bias * weights[-1].astype(float)
        if usual is not None:
            rest += usual[list(map(is_one_term, features.blocks))].sum(axis=0)
        return terms, np.vstack([*(own.scores for own in terms), rest]) / model.temperature

    terms, total = shares(model.weights, means.scores if means else None)
    prior = np.zeros_like(total)
    if model.prior_mean is not None:
        prior = shares(model.prior_mean, means.prior if means else None)[1]
    parts = [name for own in terms for name in _part_names(model, own, inputs)]
    rest = "(average row)" if means and any(map(is_one_term, features.blocks)) else "(bias)"
    return Explanation([*parts, rest], total, prior, total - prior, model.predict(inputs))


def _means_over(model: Model, rows: Any) -> TermMeans:
    features = model.features
    scores, prior = np.zeros((2, len(features.blocks), len(model.classes)))
    whole = features.with_only(filter(is_one_term, features.blocks))
    for block, part in whole.parts(model.inputs(rows)):
        n, span = features.blocks.index(block), features.spans[block]
        usual = part.astype(float).mean(axis=0)
        scores[n] = usual @ model.weights[span]
        prior[n] = 0 if model.prior_mean is None else usual @ model.prior_mean[span]
    return TermMeans(scores, prior)


def _as_rows(row: Any, columns: list[str]) -> Any:
    if isinstance(row, pd.Series):
        return row.to_dict() if len(columns) > 1 or row.index.isin(columns).any() else row
    is_flat = isinstance(row, list | tuple | np.ndarray) and all(map(pd.api.types.is_scalar, row))
    return [list(row)] if is_flat and len(columns) > 1 else row


def _part_names(model: Model, terms: TermScores, row: pd.DataFrame) -> list[str]:
    block = terms.block
    if isinstance(block, NumberBlock) and (reading := model.readings.get(block.column)):
        return [f"{block.column} = {reading.show(row[block.column].iloc[0]) or '(blank)'}"]
    return [block.describe(row)] if is_one_term(block) else terms.names


def describe(explanation: Explanation, label: str, against: str) -> str:
    table = explanation.frame(label, against)
    lead, prior = table["total"].sum(), table["prior"].sum()
    if lead < 0:
        return describe(explanation, against, label)
    # The last part is not the row's own: it is the head start that every row gets.
    own, head_start = table.iloc[:-1], table["total"].iloc[-1]
    most = own["total"].max() if len(own) else 0.0
    strongest = f'"{own["part"][own["total"].idxmax()]}" ({most:+.2f})' if most > 0 else None
    sentence = f"The score of {label} leads that of {against} by {lead:.2f}"
    if strongest and most >= head_start:
        sentence += f". The largest part is {strongest}."
    else:
        rest = f"{strongest} adds most to that" if strongest else "nothing adds to that"
        sentence += f". It has a head start of {head_start:.2f} on every row. In this row, {rest}."
    if not explanation.prior.any():
        return f"{sentence} The prior mean is zero here, so training learned the whole lead."
    return (
        f"{sentence} The prior gave {prior:+.2f} of the whole lead, and training "
        f"{lead - prior:+.2f}."
    )
