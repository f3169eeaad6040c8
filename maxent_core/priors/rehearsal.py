"""Made-up rows that remind a model of the earlier model's classes that have no new rows.

Without them, the new rows would say that those classes never occur, and the new classes would
claim every common word. A made-up row is kept only if the earlier model gives it such a class.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.text import TextBlock
from maxent_core.model import Model
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared

_FEWEST_A_CLASS, _MOST_A_CLASS, _MOST_ROWS = 10, 100, 10_000
# So many times as many rows are drawn as are wanted.
_DRAWS = 4
_TELLING_WORDS, _COMMON_WORDS = 2, 7


def with_rehearsal(posed: Posed, earlier: Model, prepared: Prepared, seed: int) -> Posed:
    """Add the made-up rows to the problem, after the training rows."""
    problem = posed.problem
    codes = np.array([prepared.classes.index(label) for label in earlier.classes])
    absent = np.flatnonzero(~np.isin(codes, problem.labels))
    if not len(absent) or not (made := _made_up_rows(earlier, absent, seed)):
        return posed
    inputs = made[0].rename(
        columns=dict(zip(earlier.features.roles, posed.features.roles, strict=True))
    )
    design = posed.scaling.design(inputs) if posed.scaling else posed.features.transform(inputs)
    problem = replace(
        problem,
        design=problem.design.above(design),
        labels=np.append(problem.labels, codes[made[1]]),
        row_weights=np.append(problem.row_weights, np.ones(len(design))),
    )
    return replace(posed, problem=problem)


def _made_up_rows(model: Model, absent: Ints, seed: int) -> tuple[pd.DataFrame, Ints] | None:
    """Return inputs, and their classes among `absent`. None for columns that can't be made up."""
    features, rng = model.features, np.random.default_rng(seed)
    usual = (model.training_rows or 0) / len(model.classes)
    each = int(min(np.clip(usual, _FEWEST_A_CLASS, _MOST_A_CLASS), _MOST_ROWS // len(absent)))
    # A text is made for its class. Other columns hit one by chance, and so need more draws.
    aims = np.repeat(absent if features.text else np.arange(len(model.classes)), _DRAWS * each)
    aims = rng.permutation(aims)[: _DRAWS * _MOST_ROWS]
    columns: dict[str, object] = {}
    for block in features.blocks:
        if isinstance(block, TextBlock) and (texts := _texts(block, model.weights, aims, rng)):
            columns |= dict.fromkeys(block.columns, "") | {block.columns[0]: texts}
        elif isinstance(block, NumberBlock):
            columns[block.column] = block.from_unit(rng.uniform(1, 2, len(aims)))
        elif isinstance(block, CategoryBlock):
            columns[block.column] = rng.choice(np.array(block.levels, object), len(aims))
    if not columns or columns.keys() != features.roles.keys():
        return None
    inputs = pd.DataFrame(columns)
    labels = np.concatenate([model.scores(own).argmax(axis=1) for own in model.designs(inputs)])
    is_kept = np.isin(labels, absent) & (pd.Series(labels).groupby(labels).cumcount() < each)
    return (inputs[is_kept], labels[is_kept]) if is_kept.any() else None


def _texts(block: TextBlock, weights: Floats, aims: Ints, rng: np.random.Generator) -> list[str]:
    """Words as common as the IDF recalls, and a few more that speak for the class."""
    unmet = set(block.meaning_only)
    places = [n for n, term in enumerate(block.word_terms) if " " not in term and n not in unmet]
    if not places:
        return []
    words, own = np.array(block.word_terms, object)[places], weights[places].astype(float)
    # Among plain counts, it is the common words that training has moved most.
    frequency = np.exp(-block.idf[places].astype(float)) if block.idf is not None else own.var(1)

    def drawn(chances: Floats, rows: int, count: int) -> np.ndarray:
        chances = chances + 1e-12
        return rng.choice(words, (rows, count), p=chances / chances.sum())

    chosen = drawn(frequency, len(aims), _COMMON_WORDS + _TELLING_WORDS)
    for aim in np.unique(aims):
        telling = np.maximum(own[:, aim] - own.mean(axis=1), 0) ** 3
        chosen[aims == aim, :_TELLING_WORDS] = drawn(telling, (aims == aim).sum(), _TELLING_WORDS)
    return [" ".join(row) for row in rng.permuted(chosen, axis=1)]
