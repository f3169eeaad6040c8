"""Work on many short columns as on one long one. A call to pandas costs as much as 1,000 cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

_STACKED_CELLS = 200_000
# Fewer cells are quicker matched as they are.
_WORTH_SHAPES = 2000
_TEXT = pd.StringDtype("pyarrow", np.nan)
_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"000000000")


def by_column(
    named: Iterable[tuple[Any, pd.Series]], *works: Callable[[pd.Series], Any]
) -> Iterator[tuple[Any, ...]]:
    """Each column's name, and its part of the array that each work gives, cell for cell."""
    columns = iter(named)
    for first in columns:
        rows = len(first[1])
        group = dict([first, *islice(columns, max(_STACKED_CELLS // max(rows, 1) - 1, 0))])
        stacked = _stacked(list(group.values()))
        results = [_as_array(work(stacked)) for work in works]
        for n, name in enumerate(group):
            yield name, *(result[n * rows : (n + 1) * rows] for result in results)


def by_shape(work: Callable[[pd.Series], Any], cells: pd.Series) -> np.ndarray:
    """Return the array that `work` gives, which must not tell one digit from another.

    It sees each shape once: a million numbers have but a few, such as "-0.00" and "00.0".
    """
    if len(cells) < _WORTH_SHAPES:
        return np.asarray(work(cells))
    whole = pa.concat_arrays(_pieces(cells))
    present, offsets, text = whole.buffers()
    zeros = pa.py_buffer(text.to_pybytes().translate(_DIGITS_TO_ZEROS))
    shapes = pa.Array.from_buffers(whole.type, len(whole), [present, offsets, zeros])
    coded = shapes.dictionary_encode(null_encoding="encode")
    found = np.asarray(work(pd.Series(coded.dictionary, dtype="str")))
    return found.take(coded.indices.to_numpy(), axis=0)


def text_array(cells: pa.Array) -> pd.arrays.ArrowStringArray:
    return pd.arrays.ArrowStringArray(cells, dtype=_TEXT)


def _stacked(columns: list[pd.Series]) -> pd.Series:
    if len(columns) == 1:
        return columns[0]
    # In one piece, since Arrow compiles a pattern again for each.
    return pd.Series(pa.concat_arrays([*chain.from_iterable(map(_pieces, columns))]), dtype="str")


def _pieces(cells: pd.Series) -> list[pa.Array]:
    """Arrow would read a chunked array within a list cell by cell."""
    own = pa.array(cells.array, pa.large_string())
    return own.chunks if isinstance(own, pa.ChunkedArray) else [own]


def _as_array(result: Any) -> Any:
    """Strings stay in pandas' compact array, and all else is NumPy's."""
    return result.values if isinstance(result, pd.Series) else result
