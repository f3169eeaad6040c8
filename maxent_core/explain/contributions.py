"""Why a row gets its scores: each word's and column's share, from the prior and from training."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, identity, vstack

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.data.dataset import joined_text, take
from maxent_core.features import tokens
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.matrix import MatrixBlock
from maxent_core.features.sparse_column import SparseColumnBlock
from maxent_core.features.text import TextBlock
from maxent_core.model import Model, Predictions
from maxent_core.model.classifier import as_model, place_of
from maxent_core.reading.cells.spelling import normalise


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Displayed):
    """Why one row got its scores. `explain` returns it.

    Attributes
    ----------
    parts : list of str
        The text's words in order, then the other columns, then the bias.
    contributions : ndarray of shape (n_parts, n_classes)
        Each part's share of each class's score. A column sums to that score.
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
        Typical rows. If they are given, each column's share is measured from its mean over them.
        Without them, it includes a constant that every row gets.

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
    background = None if background is None else model.inputs(background)
    features, design = model.features, model.features.transform(inputs)
    values = design.toarray()[0]

    # Each part owns a share of some features; for every feature in the row the shares sum to 1.
    parts: list[str] = []
    shares, centred = [], {}
    for block, span in features.spans.items():
        if isinstance(block, TextBlock):
            names, own = shares_of_words(block, joined_text(inputs, list(block.columns))[0])
        elif isinstance(block, MatrixBlock | SparseColumnBlock):
            present, all_names = np.flatnonzero(values[span]), block.names()
            names, own = (
                [all_names[n] for n in present],
                identity(block.width, format="csr")[present],
            )
        else:
            names, own = [_part_name(model, block, inputs)], csr_array(np.ones((1, block.width)))
        if isinstance(block, NumberBlock | CategoryBlock):
            centred[len(parts)] = block
        parts += names
        shares.append(
            csr_array((own.data, own.indices + span.start, own.indptr), (len(names), len(values)))
        )
    shares.append(csr_array(([1.0], ([0], [len(values) - 1])), (1, len(values))))

    used = np.flatnonzero(values)
    credited = vstack(shares, format="csr")[:, used].multiply(values[used]).tocsr()
    weights = model.weights[used].astype(float)
    mean = np.zeros_like(weights) if model.prior_mean is None else model.prior_mean[used]
    total, prior = credited @ weights, credited @ mean
    for place, block in centred.items() if background is not None else ():
        usual, span = block.transform(background).mean(axis=0), features.spans[block]
        for shares_of, matrix in ((total, model.weights), (prior, model.prior_mean)):
            constant = 0 if matrix is None else usual @ matrix[span].astype(float)
            shares_of[place] -= constant
            shares_of[-1] += constant
    rest = "(average row)" if centred and background is not None else "(bias)"
    return Explanation([*parts, rest], total, prior, total - prior, model.predict(inputs))


def _as_rows(row: Any, columns: list[str]) -> Any:
    if isinstance(row, pd.Series):
        return row.to_dict() if len(columns) > 1 or row.index.isin(columns).any() else row
    is_flat = isinstance(row, list | tuple | np.ndarray) and all(map(pd.api.types.is_scalar, row))
    return [list(row)] if is_flat and len(columns) > 1 else row


def _part_name(model: Model, block: Block, row: pd.DataFrame) -> str:
    if isinstance(block, NumberBlock) and (reading := model.readings.get(block.column)):
        return f"{block.column} = {reading.show(row[block.column].iloc[0]) or '(blank)'}"
    return block.describe(row)


def shares_of_words(block: TextBlock, text: str) -> tuple[list[str], csr_array]:
    """An n-gram is shared equally among its occurrences, and each among the words it touches."""
    words: list[str] = []
    occurrences: dict[int, list[list[int]]] = defaultdict(list)
    shown: list[str] = []
    # Where each word as it is read stands among those shown.
    place_of: list[int] = []
    chunks = (normalise(own, block.case).split() for own in (text, block.masked(text)))
    for written, chunk in zip(*chunks, strict=True):
        own, as_written = tokens.words(chunk), tokens.words(written)
        is_whole = written != chunk and "@" in chunk  # a masked address has other words
        place_of += [len(shown) + (0 if is_whole else n) for n in range(len(own))]
        shown += [written] if is_whole else as_written
        # The word of each letter of the padded chunk; a pad belongs to its neighbour.
        owners = [len(words) + n for n, word in enumerate(own) for _ in word]
        owners = [owners[0], *owners, owners[-1]]
        words += own
        low, high = tokens.ngram_lengths(chunk, block.char_ngrams) or (1, 0)
        for length in range(low, high + 1):
            for start in range(len(owners) - length + 1):
                if (term := block.char_index.get(f" {chunk} "[start : start + length])) is not None:
                    touched = sorted(set(owners[start : start + length]))
                    occurrences[len(block.word_terms) + term].append(touched)
    low, high = block.word_ngrams or (1, 0)
    for length in range(low, high + 1):
        for start in range(len(words) - length + 1):
            if (term := block.word_index.get(" ".join(words[start : start + length]))) is not None:
                occurrences[term].append(list(range(start, start + length)))
    entries = [
        (place_of[word], term, 1 / len(places) / len(touched))
        for term, places in occurrences.items()
        for touched in places
        for word in touched
    ]
    rows, columns, shares = np.array(entries).reshape(-1, 3).T
    return shown, csr_array(
        (shares, (rows.astype(int), columns.astype(int))), (len(shown), block.width)
    )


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
