"""The file of drawn curves: a row for each point, as `maxent export --format curves` writes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from maxent_core.base import spreadsheet
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.config.given import GivenFile
from maxent_core.model import Model
from maxent_core.reading.cells.reading import Reading, UnreadableCellError
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import read_to_predict
from maxent_core.reading.readers.grid import joined
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table

_NEEDED, _OPTIONAL = ("column", "value", "score", "leeway"), ("class", "note")
_LARGEST_SCORE = 1000.0
# The two sides of a step lie this share of the curve's length apart.
_STEP = 1e-9

# A number or a category. In a number column, None is a blank.
Value = float | str | None


class Point(NamedTuple):
    value: Value
    score: float
    leeway: float
    # Whose score it is. Empty for the target class.
    label: str = ""


@dataclass(frozen=True)
class Drawing:
    """What the user believes of one column."""

    column: str
    points: tuple[Point, ...]
    note: str = ""

    @property
    def leeway(self) -> float:
        """The largest that any point has."""
        return max(point.leeway for point in self.points)

    def firmness(self) -> str:
        """Say how firmly it is held."""
        if not self.leeway:
            return "held as drawn"
        is_even = all(point.leeway == self.leeway for point in self.points)
        return f"with a leeway of {'' if is_even else 'up to '}{self.leeway:g} in log odds"


def refusal(fault: str) -> InputError:
    return InputError(fault, Cure("prior_curves"))


def read_drawings(
    file: GivenFile | None, roles: Mapping[str, str], readings: Mapping[str, Reading]
) -> dict[str, Drawing]:
    """Return them by column. Values are numbers in a number column, and otherwise text."""
    if file is None:
        return {}
    return dict(_read(file, tuple(roles.items()), tuple(readings.items())))


def drawings_of(model: Model) -> dict[str, Drawing]:
    """Return the drawings of the columns that a model has."""
    file, roles = model.config.prior_curves, model.features.roles
    found = read_drawings(file if file and file.at_hand() else None, roles, model.readings)
    return {column: drawing for column, drawing in found.items() if column in roles}


def drawings_file(drawings: Iterable[Drawing], readings: Mapping[str, Reading]) -> GivenFile | None:
    """Return the file that `read_drawings` reads these from, if there are any."""
    rows = [
        (
            drawing.column,
            value_text(point.value, readings.get(drawing.column, Reading())),
            point.score,
            point.leeway,
            point.label,
            "" if n else drawing.note,
        )
        for drawing in drawings
        for n, point in enumerate(drawing.points)
    ]
    table = pd.DataFrame(rows, columns=[*_NEEDED, *_OPTIONAL])
    return GivenFile.of("drawn.csv", spreadsheet.to_csv(table).encode()) if rows else None


def value_text(value: Value, reading: Reading) -> str:
    """Return a value as a file holds it, without loss."""
    if not isinstance(value, float):
        return value or ""
    if reading.is_timed or math.isnan(value):
        return reading.show(value)
    return repr(float(value)).removesuffix(".0")


@lru_cache(maxsize=8)
def _read(
    file: GivenFile, roles: tuple[tuple[str, str], ...], readings: tuple[tuple[str, Reading], ...]
) -> dict[str, Drawing]:
    table, cells = _cells(file)
    role_of, reading_of = dict(roles), dict(readings)
    by_key = {name_key(column): column for column in role_of}
    names = [n if n in role_of else by_key.get(name_key(n), n) for n in cells["column"]]
    drawings = {}
    for column, own in cells.groupby(pd.Series(names, cells.index), sort=False):
        is_number = role_of.get(column) == "number"
        reading = reading_of.get(column, Reading()) if is_number else None
        notes = dict.fromkeys(filter(None, map(str.strip, own["note"])))
        drawings[column] = Drawing(column, _points(table, own, reading), " ".join(notes))
    return drawings


def _cells(file: GivenFile) -> tuple[Table, pd.DataFrame]:
    """Return the table, and the rows that are not empty under the usual names of the columns."""
    form = (
        "Drawn curves need the columns column, value, score and leeway, with a row for each "
        "point, as maxent export --format curves writes."
    )
    try:
        source = Source(file.title, file.read())
        table = joined(read_to_predict(source, DataOptions(header=True), _NEEDED))
    except InputError as error:  # the options for reading data don't reach this file
        raise refusal(f"{error.message} {form}") from error
    found = {name: table.find(name) for name in (*_NEEDED, *_OPTIONAL)}
    if not all(found[name] for name in _NEEDED):
        columns = quoted_listing(table.columns)
        raise refusal(f"{quoted(file.title)} has the columns {columns}. {form}")
    rows = table.cells[(table.cells != "").any(axis=1)]
    if rows.empty:
        raise refusal(f"{quoted(file.title)} has no points. {form}")
    cells = {
        name: rows[own].map(spreadsheet.as_typed) if own else "" for name, own in found.items()
    }
    return table, pd.DataFrame(cells)


def _points(table: Table, cells: pd.DataFrame, reading: Reading | None) -> tuple[Point, ...]:
    """`reading` is that of a number column. A blank leeway is the one above it."""
    by_class: dict[str, dict[Value, Point]] = {}
    steps: list[Point] = []
    leeway, last = math.nan, None
    for row, column, text, score_text, leeway_text, label, _ in cells.itertuples():
        where = f"Row {row} of {quoted(table.name)}"
        if not column.strip():
            raise refusal(f"{where} names no column.")
        value: Value = text.strip()
        if reading:
            number = _number(table, text, reading, f"{where} has the value")
            value = None if math.isnan(number) else number
        score = _number(table, score_text, Reading("number"), f"{where} has the score")
        if not abs(score) <= _LARGEST_SCORE:
            raise refusal(f"{where} needs a score, in log odds within ±{_LARGEST_SCORE:,.0f}.")
        if leeway_text.strip():
            leeway = _number(table, leeway_text, Reading("number"), f"{where} has the leeway")
        if not leeway >= 0:
            raise refusal(f"{where} needs a leeway: 0 to hold the curve, or about 1 to suggest it.")
        point = Point(value, score, leeway, label.strip())
        points = by_class.setdefault(point.label, {})
        if (before := points.get(value, point)) != point:
            is_step = before is last and isinstance(value, float)
            if not is_step or any(s.value == value and s.label == point.label for s in steps):
                raise refusal(f"{where} gives {quoted(text)} of {quoted(column)} a second score.")
            steps.append(before)
        points[value] = last = point
    found = [point for points in by_class.values() for point in points.values()]
    numbers = [point.value for point in found if isinstance(point.value, float)]
    gap = _STEP * (max(numbers) - min(numbers) or 1) if steps else 0.0
    return (*found, *(_moved_down(step, gap) for step in steps))


def _moved_down(point: Point, gap: float) -> Point:
    assert isinstance(point.value, float)
    return point._replace(value=min(point.value - gap, math.nextafter(point.value, -math.inf)))


def _number(table: Table, text: str, reading: Reading, where: str) -> float:
    """The decimal mark is this file's, and not that of the data."""
    mark = "point" if text in table.stored_numbers else table.decimal or "either"
    try:
        return reading._replace(decimal=mark).parse(text)
    except UnreadableCellError as error:
        raise refusal(f"{where} {quoted(text)}, which {error}.") from error
