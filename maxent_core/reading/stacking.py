"""Work on many short columns as on one long one. A call to pandas costs as much as 1,000 cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

_STACKED_CELLS = 20_000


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


def _stacked(columns: list[pd.Series]) -> pd.Series:
    if len(columns) == 1:
        return columns[0]
    # In one piece, since Arrow compiles a pattern again for each.
    pieces = pa.chunked_array([pa.array(own.array, pa.large_string()) for own in columns])
    return pd.Series(pieces.combine_chunks(), dtype="str")


def _as_array(result: Any) -> Any:
    """Strings stay in pandas' compact array, and all else is NumPy's."""
    return result.values if isinstance(result, pd.Series) else result
