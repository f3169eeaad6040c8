"""The few kinds of parts into which every block translates itself, for scorers in any language.

A part is plain JSON values. It turns a row into numbered features, or into nothing.
docs/exporting.md defines each kind.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats

Part = dict[str, Any]
# Pairs of a feature's number and its value.
Features = list[list[float]]


def polynomial(of: str | Part, edges: Floats, pieces: Floats) -> Part:
    """Describe functions of a number column, or of another part's first feature.

    `pieces` is by piece, by feature, and by rising power of the position in the piece, from 0 to 1.
    """
    return {"kind": "polynomial", "of": of, "edges": edges.tolist(), "pieces": pieces.tolist()}


def broken_line(column: str, values: Floats, results: Floats) -> Part:
    """Describe the straight lines through these points. Beyond them it is level."""
    if len(values) == 1:
        values, results = values.repeat(2), results.repeat(2)
    return polynomial(column, values, np.column_stack([results[:-1], np.diff(results)])[:, None])


def lookup(
    column: str,
    keys: Sequence[str | float | None],
    features: list[Features],
    case: str | None = None,
    otherwise: Part | None = None,
    spellings: Sequence[str] = (),
) -> Part:
    """Describe the features of some values. Those of a category column are spelt in a `case`."""
    return {
        "kind": "lookup",
        "column": column,
        "case": case,
        "keys": list(keys),
        "features": features,
        "otherwise": otherwise,
        "spellings": list(spellings),
    }


def without_codes(column: str, codes: Sequence[float], part: Part) -> Part:
    """Describe a part that gives nothing for these codes, as for a blank."""
    return lookup(column, codes, [[] for _ in codes], otherwise=part) if codes else part


def product(first: Part, second: Part, pairs: list[list[int]]) -> Part:
    """Describe products of the j-th feature of one part and the k-th of another."""
    return {"kind": "product", "first": first, "second": second, "pairs": pairs}
