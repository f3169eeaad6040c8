"""Find codes among numbers: values such as −9 or 999 that stand for something else than an amount.

A code lies at an end of its column, apart from the rest, and is far commoner than its place
explains. Labels play no part.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, counted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.columns import MOST_CODES, codes_by_column
from maxent_core.data.dataset import Dataset
from maxent_core.features.continuous import NumberBlock
from maxent_core.reading.cells.reading import Reading

# As code books write them: −1 to −9; and 9, 98, 997, 77, 888 or 99.9 with either sign.
_USUAL_FORM = re.compile(r"-[1-9]|-?(9*[789]|99+\d|7+|8+|9+\.9+)")
# Ordinary values would leave such a gap by chance less than once in 10,000 columns.
_LEAST_SURPRISE = math.log(1e4)
# A gap is compared with those between so many of the nearest values.
_NEIGHBOURS = 6
# The least gap, in distances from the other values' end to their middle: for a usual form, and for
# any other, which also needs so many other values.
_NEAR, _FAR, _LEAST_VALUES = 0.25, 10, 5
# With no gap, −1 must be so many times as common as 1, 2 and 3, and the column reach so far above.
_COMMONER, _LEAST_ROWS, _LEAST_REACH = 3, 10, 6


def column_codes(train: Dataset, config: Config) -> dict[str, tuple[float, ...]]:
    """Return each number column's codes: those that the settings give, or else those found."""
    given = codes_by_column(config.codes)
    asked = {name: given.get(name, given[None]) for name in train.columns("number")}
    found = found_codes(train) if None in asked.values() else {}
    return {name: found[name] if own is None else own for name, own in asked.items()}


def amounts(cells: pd.Series, codes: Collection[float]) -> pd.Series:
    """Return a column's cells with a blank in the place of each code."""
    return cells.mask(cells.isin(codes))


def found_codes(train: Dataset) -> dict[str, tuple[float, ...]]:
    """Return the codes that the rows show. One column's code may be rare in another."""
    columns = {
        name: _Column.of(train.inputs[name].to_numpy(), train.counts)
        for name in train.columns("number")
    }
    found = {name: column.codes(()) for name, column in columns.items()}
    known = {code for own in found.values() for code in own}
    return {name: column.codes(known) for name, column in columns.items()} if known else found


@dataclass(frozen=True, eq=False)
class _Column:
    """Distinct values in order, from the end that is being looked at, and their numbers of rows."""

    values: Floats
    rows: Floats

    @classmethod
    def of(cls, numbers: Floats, counts: Floats | None) -> "_Column":
        is_present = ~np.isnan(numbers)
        if counts is None:
            values, rows = np.unique(numbers[is_present], return_counts=True)
            return cls(values, rows.astype(float))
        values, which = np.unique(numbers[is_present], return_inverse=True)
        return cls(values, np.bincount(which, counts[is_present]).astype(float))

    def __getitem__(self, places: slice) -> "_Column":
        return _Column(self.values[places], self.rows[places])

    def codes(self, known: Collection[float]) -> tuple[float, ...]:
        """Peel codes off both ends, until neither has any."""
        rest, codes, bare_ends = self, list[float](), 0
        while bare_ends < 2:
            sizes = range(min(MOST_CODES - len(codes), len(rest.values) - 2), 0, -1)
            size = next((n for n in sizes if _are_codes(rest[:n], rest[n:], known)), 0)
            codes += rest.values[:size].tolist()
            rest, bare_ends = rest[size:][::-1], 0 if size else bare_ends + 1
        return tuple(sorted(codes))


def _are_codes(end: _Column, rest: _Column, known: Collection[float]) -> bool:
    values = end.values.tolist()
    is_known = all(value in known for value in values)
    is_usual = all(_USUAL_FORM.fullmatch(f"{value:.15g}") for value in values)
    if not (is_usual or (len(values) == 1 and values[0] != 0)):
        return False
    if is_usual and values[-1] < 0 <= rest.values[0]:
        return _are_negative_codes(end, rest, is_known)
    nearest, middle = float(rest.values[0]), float(rest.values[len(rest.values) // 2])
    gap, reach = abs(nearest - values[-1]), abs(nearest - middle)
    if is_usual and not any(-7 < value < 0 for value in values):
        # 98 goes with 99, but a 7 gains nothing from lying next to it.
        is_apart = gap >= _NEAR * reach and abs(values[0]) < 2 * abs(values[-1])
    else:
        is_apart = gap >= _FAR * reach and len(rest.values) >= _LEAST_VALUES
    if not is_apart:
        return False
    # Scales such as 3, 4, 5, 6, 8 skip a step, but seldom end on a nine.
    steps = gap / _steps(rest).max()
    least_steps = 2 if f"{values[0]:.15g}".endswith("9") else 3
    return steps >= least_steps and (is_known or _is_surprising(end, steps))


def _are_negative_codes(end: _Column, rest: _Column, is_known: bool) -> bool:
    """Whether a column's only negative values are codes."""
    positive = rest[int(rest.values[0] == 0) :]
    if -end.values[0] == rest.values[-1] and len(rest.values) <= len(end.values) + 3:
        return False  # a short scale, such as from −2 to 2
    steps = float(rest.values[0] - end.values[-1]) / min(float(np.median(_steps(rest))), 1)
    if steps >= 2:
        return is_known or _is_surprising(end, steps)
    if is_known:
        return bool(positive.values[-1] >= -_COMMONER * end.values[0])
    high = np.quantile(positive.values, 0.9, weights=positive.rows, method="inverted_cdf")
    explained = positive.rows[positive.values <= 3].sum() / 3
    is_common = end.rows[0] >= max(_COMMONER * explained, _LEAST_ROWS)
    return bool(is_common and high >= -_LEAST_REACH * end.values[0])


def _steps(rest: _Column) -> Floats:
    return np.abs(np.diff(rest.values[:_NEIGHBOURS]))


def _is_surprising(end: _Column, steps: float) -> bool:
    """Whether rows that fell anywhere beyond the rest would hardly repeat on these few values."""
    size = len(end.values)
    repeats = float(end.rows.sum()) - size
    return repeats > 0 and repeats * math.log1p((steps - 1) / size) >= _LEAST_SURPRISE


def code_notices(
    train: Dataset, config: Config, blocks: Mapping[str, NumberBlock]
) -> Iterator[Notice]:
    """Name the codes that were found, and those that an earlier model has on its curves."""
    given = codes_by_column(config.codes)
    sought = [name for name in blocks if given.get(name, given[None]) is None]
    if config.prior_model:
        found = found_codes(train) if sought else {}
        missed = {n: [c for c in found.get(n, ()) if c not in blocks[n].codes] for n in sought}
        if any(missed.values()):
            yield Notice(
                "codes-on-curve",
                f"These look like codes: {_listed(missed, train)}. The earlier model reads them "
                "as amounts, and an update keeps its curves. To set them apart, train afresh.",
            )
    elif any((own := {name: blocks[name].codes for name in sought}).values()):
        yield Notice(
            "codes-found",
            f"Read as codes, not amounts: {_listed(own, train)}. Each has a weight of its own, "
            "apart from the curve. If they are amounts, say so.",
            Cure("codes", "none"),
        )


def _listed(codes: Mapping[str, Collection[float]], train: Dataset) -> str:
    columns: dict[str, list[str]] = {}
    for name, own in codes.items():
        for code in own:
            columns.setdefault(train.readings.get(name, Reading()).show(code), []).append(name)
    places = (
        f"{code} in {counted(len(names), 'column') if len(names) > 3 else quoted_listing(names)}"
        for code, names in columns.items()
    )
    return "; ".join(places)
