"""A row's scores term by term, and the terms that most decided its answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from maxent_core.base.arrays import Floats, Ints
from maxent_core.data.dataset import Inputs, joined_text
from maxent_core.features.block import Block
from maxent_core.features.design import Design
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.text import TextBlock
from maxent_core.features.word_shares import by_word

# Reasons are rounded to one part in so many, so that every scorer puts ties in the same order.
_PRECISION = 1e6


class Reason(TypedDict):
    term: str
    score: float


@dataclass(frozen=True, eq=False)
class TermScores:
    """One block's terms in some rows. Each term has its row, its name, and a score per class."""

    block: Block
    rows: Ints
    names: list[str]
    scores: Floats


def is_one_term(block: Block) -> bool:
    """Say whether a block is measured whole, from its mean.

    A text's words and a sparse row's entries are each a term, measured from their absence.
    """
    return block.kind not in ("text", "sparse", "matrix")


def scores_by_term(
    features: FeatureMap,
    inputs: Inputs,
    design: Design,
    weights: Floats,
    means: Floats | None,
    as_exported: bool = False,
) -> Iterator[TermScores]:
    """Split XW, but for the bias, among the terms. `means` has a row for each block."""
    for n, (block, span) in enumerate(features.spans.items()):
        values = features.part(design, block)
        rows: Ints
        if is_one_term(block):
            rows, names = np.arange(len(design)), [block.title] * len(design)
        elif isinstance(block, TextBlock):
            texts = joined_text(inputs, list(block.columns))
            rows, names, values = by_word(block, texts, None if as_exported else csr_array(values))
        else:
            rows, names, values = _by_entry(block, csr_array(values))
        values, used = narrowed(values) if issparse(values) else (values, slice(None))
        scores = values @ weights[span][used].astype(float)
        if is_one_term(block) and means is not None:
            scores -= means[n]
        yield TermScores(block, rows, names, scores)


def strongest(
    terms: Iterator[TermScores], chosen: Ints, against: Ints, temperature: float, count: int
) -> list[list[Reason]]:
    """Return the terms that speak most for each row's answer. A word that comes twice is one."""
    rows: list[Ints] = []
    leads: list[Floats] = []
    names: list[str] = []
    for own in terms:
        places = np.arange(len(own.rows))
        lead = own.scores[places, chosen[own.rows]] - own.scores[places, against[own.rows]]
        if not is_one_term(own.block):
            words, distinct = pd.factorize(np.array(own.names, object))
            merged = pd.factorize(own.rows * len(distinct) + words)[0]
            places, lead = (
                np.unique(merged, return_index=True)[1],
                np.bincount(merged, lead).astype(float),
            )
        rows.append(own.rows[places])
        leads.append(lead)
        names += own.names if is_one_term(own.block) else [own.names[n] for n in places]
    reasons: list[list[Reason]] = [[] for _ in chosen]
    if not names:
        return reasons
    row = np.concatenate(rows)
    score = np.floor(np.concatenate(leads) / temperature * _PRECISION + 0.5) / _PRECISION
    order = np.lexsort((-score, row))
    rank = np.arange(len(order)) - np.searchsorted(row[order], row[order])
    for n in order[(rank < count) & (score[order] > 0)].tolist():
        reasons[row[n]].append({"term": names[n], "score": float(score[n])})
    return reasons


def reasons_text(reasons: list[Reason]) -> str:
    """Write a row's reasons for one cell of a table."""
    return "; ".join(f"{reason['term']} ({reason['score']:+.2f})" for reason in reasons)


def narrowed(values: csr_array) -> tuple[csr_array, Ints]:
    """Return only the columns that are used, and their places, so that few weights are copied."""
    columns, used = pd.factorize(values.indices)
    return csr_array((values.data, columns, values.indptr), (values.shape[0], len(used))), used


def _by_entry(block: Block, values: csr_array) -> tuple[Ints, list[str], csr_array]:
    values = values.sorted_indices()
    values.eliminate_zeros()
    rows, names = np.arange(values.shape[0]).repeat(np.diff(values.indptr)), block.names()
    entries = values.data, values.indices, np.arange(len(rows) + 1)
    return rows, [names[n] for n in values.indices], csr_array(entries, (len(rows), block.width))
