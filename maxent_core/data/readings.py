"""Settle how each number column is read, and say so wherever it could be read otherwise."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Ints, Mask
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.data.columns import parse_numbers
from maxent_core.reading.cells.dates import LAST_YEAR, written_date
from maxent_core.reading.cells.numbers import TWO_WAY_NUMBER, is_sign, written_number
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.kinds import bare_or_not, is_missing, survey
from maxent_core.reading.options import DataOptions, Origin
from maxent_core.reading.stacking import by_column, by_shape

Readings = dict[str, Reading]
# With any unit around it. A dot before the digits belongs to a word, as in Rs.1,234.
_TWO_WAY = rf"(\D*[^\d.,]|\D+\.)?{TWO_WAY_NUMBER}([^\d.,]\D*|\D*m[23])?"
_YEAR_FIRST = r"\d{4}"
_EVIDENCE_CELLS = 200
_SIGNS = {".": "point", ",": "comma"}
# As in $1,234.50; and as in 12.5, where it can only be the decimal mark unless the cell is two-way.
_BEFORE_DIGIT, _BETWEEN_DIGITS_ALONE = 2, 3


class _Evidence(NamedTuple):
    # The decimal marks that a column's clear numbers use.
    marks: set[str]
    # Which of "." and "," occur in the cells that can be read in two ways.
    unclear: set[str]
    # Whether it has numbers, with no unit and no stray.
    is_bare: bool


Evidence = dict[str, _Evidence]


def settle_readings(
    numbers: pd.DataFrame,
    options: DataOptions,
    implied_mark: str | None,
    declared_orders: Mapping[str, str],
    known: Evidence | None = None,
) -> Readings:
    """For the number columns of a training file: by the options, or else by their own cells."""
    known = known or mark_evidence(numbers)
    surveys = {name: survey(numbers[name]) for name in numbers if not known[name].is_bare}
    holds = {name: surveys[name].holds if name in surveys else "number" for name in numbers}
    evidence = {name: known[name] for name in holds if holds[name] == "number"}
    marks = _chosen_marks(evidence)
    readings = {}
    for name in holds:
        if holds[name] == "number":
            # Whole numbers show no mark, and so leave it to the file that is predicted.
            unclear = evidence[name].unclear
            mark = options.decimal or marks[name] or (implied_mark if unclear else None)
            is_grouped = ("," if mark == "point" else ".") in unclear
            units = surveys[name].units if name in surveys else ()
            has_thousands = bool(options.decimal or is_grouped)
            readings[name] = Reading("number", mark, units, None, has_thousands)
        elif holds[name] == "date":
            order = options.date_order or declared_orders.get(name) or _shown_order(numbers[name])
            last_year = options.last_year or _last_year(numbers[name])
            readings[name] = Reading("date", date_order=order, last_year=last_year)
        else:
            readings[name] = Reading("time")
    return readings


def for_held_out(
    readings: Readings, numbers: pd.DataFrame, options: DataOptions, implied_mark: str | None
) -> Readings:
    """A dev or test file is read as the training file was, unless its own cells rule that out."""
    marks = _shown_marks(numbers[[name for name in readings if readings[name].holds == "number"]])
    return {
        name: reading._replace(
            decimal=options.decimal or marks.get(name) or reading.in_file(implied_mark).decimal,
            date_order=options.date_order
            or (_shown_order(numbers[name]) if reading.holds == "date" else None)
            or reading.date_order,
        )
        for name, reading in readings.items()
    }


def for_prediction(
    readings: Readings, numbers: pd.DataFrame, options: DataOptions, implied_mark: str | None
) -> Readings:
    """As the model says, unless overruled. Cells have a say only if an older model says nothing."""
    marks = _shown_marks(numbers[[name for name in numbers if name not in readings]])
    found = {}
    for name in numbers:
        unstored = Reading(decimal=marks.get(name), has_thousands=True)
        reading = readings.get(name, unstored).in_file(implied_mark)
        found[name] = reading._replace(
            decimal=options.decimal or reading.decimal,
            date_order=options.date_order or reading.date_order,
            last_year=options.last_year or reading.last_year,
        )
    return found


def recalled_readings(roles: Mapping[str, str], origin: Origin | None) -> Readings:
    """All that is known of what was stored without readings: the mark, if the user named one."""
    if origin is None or origin.options.decimal is None:
        return {}
    reading = Reading(decimal=origin.options.decimal, has_thousands=True)
    return {name: reading for name, role in roles.items() if role == "number"}


def _is_two_way(cells: pd.Series) -> Mask:
    return cells.str.fullmatch(_TWO_WAY).to_numpy()


def _looks(cells: pd.Series) -> Ints:
    """A row for each cell: whether it is two-way, `bare_or_not`, and its use of each sign."""

    def of_shapes(own: pd.Series) -> Ints:
        may_be_two_way = own.str.contains(r"[.,]\d{3}(?:\D|$)")
        uses = (_use_of(sign, own) for sign in _SIGNS)
        return np.column_stack([may_be_two_way, bare_or_not(own), *uses]).astype(np.int8)

    looks = by_shape(of_shapes, cells)
    if (may_be := looks[:, 0] == 1).any():
        looks[may_be, 0] = _is_two_way(cells[may_be])
    return looks


def mark_evidence(numbers: pd.DataFrame | Mapping[str, pd.Series]) -> Evidence:
    """It is slow on a wide table, so those that need it can be given it as `known`."""
    found = {}
    for name, looks in by_column(numbers.items(), _looks):
        is_two_way, (kinds, *uses) = looks[:, 0] == 1, looks.T[1:].copy()
        found[name] = own = _Evidence(set(), set(), kinds.max(initial=0) == 1)
        for sign, use in zip(_SIGNS, uses, strict=True):
            if not use.any():
                continue
            if use[is_two_way].any():
                own.unclear.add(sign)
            rows = np.flatnonzero((use >= _BEFORE_DIGIT) & ~is_two_way)[:_EVIDENCE_CELLS]
            if (use[rows] == _BETWEEN_DIGITS_ALONE).any():
                own.marks.add(_SIGNS[sign])
            if len(others := rows[use[rows] == _BEFORE_DIGIT]):
                written = filter(None, map(written_number, numbers[name].iloc[others]))
                own.marks.update(min(n.values) for n in written if len(n.values) == 1)
    return found


def _use_of(sign: str, cells: pd.Series) -> Ints:
    """0 where a cell lacks the sign, 1 if it has it, and else one of the uses named above."""
    use = cells.str.contains(sign, regex=False).to_numpy(np.int8)
    if use.any():
        use[cells.str.fullmatch(rf"[+-]?\d+[{sign}]\d+")] = _BETWEEN_DIGITS_ALONE
        use[use == 1] = np.where(cells[use == 1].str.contains(rf"[{sign}]\d"), _BEFORE_DIGIT, 1)
    return use


def _chosen_marks(evidence: Evidence) -> dict[str, str | None]:
    """For each column: the one mark that its clear numbers use, or else that the file's do."""
    everywhere = set().union(*(own.marks for own in evidence.values()))
    chosen = {c: own.marks if len(own.marks) == 1 else everywhere for c, own in evidence.items()}
    return {name: min(marks) if len(marks) == 1 else None for name, marks in chosen.items()}


def _shown_marks(numbers: pd.DataFrame) -> dict[str, str | None]:
    return _chosen_marks(mark_evidence(numbers))


def _shown_order(cells: pd.Series) -> str | None:
    """The order that most of the dates need which can be read only one way."""
    dates = map(written_date, cells[~cells.str.match(_YEAR_FIRST)].unique())
    needed = Counter(min(orders) for orders in dates if len(orders) == 1)
    return max(needed, key=needed.__getitem__, default=None)


def _last_year(cells: pd.Series) -> int:
    """Return the end of the century around the dates that have a year of two digits."""
    years = {
        text: int(min(dates.values()))
        for text in cells[~cells.str.match(_YEAR_FIRST)].unique()
        if (dates := written_date(text)) and dates != written_date(text, LAST_YEAR - 100)
    }
    if not years:
        return LAST_YEAR
    today, latest = date.today().year, max(years, key=years.__getitem__)
    if (year := years[latest]) > today:
        raise InputError(
            f"Column {quoted(cells.name)} has {quoted(latest)} in row "
            f"{(cells == latest).idxmax()}, which may be in {year - 100} or in {year}. "
            "Name the latest year that is possible.",
            Cure("last_year", str(today)),
            Cure("last_year", str(LAST_YEAR)),
        )
    return min((min(years.values()) + year) // 2 + 50, LAST_YEAR)


def doubtful_marks(
    numbers: pd.DataFrame, readings: Readings, options: DataOptions, known: Evidence | None = None
) -> list[Notice]:
    """A notice, if the decimal mark matters and nothing in the cells bears it out."""
    if options.decimal:
        return []
    names = [name for name, reading in readings.items() if reading.holds in ("number", "unknown")]
    evidence = {name: known[name] for name in names} if known else mark_evidence(numbers[names])
    shown, doubted = _chosen_marks(evidence), {}
    for name in names:
        if not evidence[name].unclear or (shown[name] and shown[name] == readings[name].decimal):
            continue
        cells = numbers[name][_is_two_way(numbers[name])]
        used = pd.Series(readings[name].decimal, cells.index)
        if readings[name].decimal == "either":
            used = cells.str.contains(",").map({True: "comma", False: "point"})
        if len(cells := cells[used != shown[name]]):
            doubted[name] = cells
            if readings[name].decimal == "either" and shown[name]:
                parse_numbers(cells, readings[name]._replace(decimal=None))  # to refuse them
    if not doubted:
        return []
    name, cells = next(iter(doubted.items()))
    example = cells.iloc[0]
    return [_mark_notice(list(doubted), example, cells.index[0], readings[name].parse(example))]


def _mark_notice(columns: list[str], example: str, row: int, value: float) -> Notice:
    number = written_number(example)
    is_point = number is not None and number.values.get("point") == value
    used, other = ("point", "comma") if is_point else ("comma", "point")
    message = (
        f"Numbers in {quoted_listing(columns)} can be read in two ways, and are read with a "
        f"decimal {used}: {quoted(example)} in row {row} is {value:g}. "
        f"If the decimal mark is a {other}, say so."
    )
    return Notice("decimal-mark", message, Cure("decimal", other))


def describe_readings(
    numbers: pd.DataFrame, inputs: pd.DataFrame, readings: Readings
) -> Iterator[Notice]:
    for name, reading in readings.items():
        if not (reading.is_timed or reading.units):
            continue
        column, values = quoted(name), inputs[name]
        if reading.holds == "date":
            first = {"dmy": ", day first,", "mdy": ", month first,", None: ""}[reading.date_order]
            yield (
                Notice(
                    "dates",
                    f"The dates in column {column}{first} run from {reading.show(values.min())} to "
                    f"{reading.show(values.max())}. They are read as years: "
                    "2024.5 is the middle of 2024.",
                )
            )
        elif reading.holds == "time":
            yield Notice("times", f"The times in column {column} are read as hours: 9:30 is 9.5.")
        elif len(reading.units) > 1:
            yield Notice(
                "mixed-units",
                f"Column {column} mixes {quoted_listing(reading.units)}. Nothing is converted.",
            )
        elif reading.units and not is_sign(reading.units[0]):
            row = (~is_missing(numbers[name])).argmax()
            yield (
                Notice(
                    "unit",
                    f"Column {column} is read as numbers with a unit: "
                    f"{quoted(numbers[name].iloc[row])} is {values.iloc[row]:.15g}.",
                )
            )
