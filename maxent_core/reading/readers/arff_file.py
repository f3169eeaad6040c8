"""Weka's ARFF, dense or sparse. liac-arff reads it, once each line is in the form that it knows."""

import re
from typing import Any

import arff
import pandas as pd

from maxent_core.base.errors import InputError, quoted
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.options import DataOptions
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table, cell_text, check_size, make_cells, two_way

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+|(?<=,)(?=\s*(?:,|$))|^(?=,)")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_WEIGHT = re.compile(r"(?<=.)\{\s*(\d*\.?\d+(?:[eE][+-]?\d\d?)?)\s*\}$")
_MOST_NUMBERED_CLASSES = 10


def recognises(source: Source, start: str) -> bool:
    lines = (line.strip() for line in start.splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return source.suffix == ".arff" or bool(re.match(r"(?i)@relation\s", first))


def _values(text: str) -> list[str]:
    """Weka parts values by commas or spaces."""
    return _VALUE.findall(text.strip())


def _declaration(line: str) -> str:
    if line.lower().startswith("@relation"):
        return "@relation r"
    if not (parts := _ATTRIBUTE.fullmatch(line)):
        return "" if line.lower().startswith("@end") else line
    name, kind = parts.groups()
    if kind.startswith("{") and kind.endswith("}"):
        kind = "{" + ",".join(filter(None, _values(kind[1:-1]))) + "}"
    # All three are the same to Weka, which takes no notice of a range after them.
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    return f"@attribute {name} " + re.sub(r"(?i)^date\b.*", "string", kind)


def _row(line: str) -> tuple[str, float]:
    """The row without its weight, and the weight."""
    if weight := _WEIGHT.search(line):
        line = line[: weight.start()].rstrip().removesuffix(",").rstrip()
    if line.startswith("{") and line.endswith("}"):
        words = iter(filter(None, _values(line[1:-1])))
        line = "{" + ",".join(f"{index} {next(words, '')}" for index in words) + "}"
    elif re.search(r"\s", line):
        line = ",".join(_values(line))
    return line, float(weight[1]) if weight else 1.0


def read(source: Source, options: DataOptions) -> Table:
    check_size(source.name, source.filled_lines(), 1)
    lines, weights, attributes = [], [], []
    is_data = False
    for whole in source.lines(options.encoding):
        line = (_BEFORE_COMMENT.findall(whole)[0] if "%" in whole else whole).strip()
        if line.startswith("@") and not is_data:
            is_data = line.lower().startswith("@data")
            attributes += [parts[2]] if (parts := _ATTRIBUTE.fullmatch(line)) else []
            line = _declaration(line)
        elif line:
            line, weight = _row(line)
            weights.append(weight)
        lines.append(line)
    check_size(source.name, len(weights), len(attributes))
    parsed = _parse(source.name, lines)
    rows = [[cell_text(value) for value in row] for row in parsed["data"]]
    names = [name for name, _ in parsed["attributes"]]
    cells = make_cells(source.name, names, rows, range(1, len(rows) + 1))
    # A string may hold text, an id or a date, so it is left to the guess.
    roles = {
        column: "category" if isinstance(kind, list) else "number"
        for column, (_, kind) in zip(cells.columns, parsed["attributes"], strict=True)
        if kind != "STRING"
    }
    numbers = (cells[column].unique() for column, role in roles.items() if role == "number")
    return Table(
        source.name,
        cells,
        roles,
        stored_numbers=two_way(cell for column in numbers for cell in column),
        date_orders={
            column: "dmy" if layout[1] == "d" else "mdy"
            for column, kind in zip(cells.columns, attributes, strict=True)
            if (layout := re.match(r"(?i:date)\W+([dM])", kind))
        },
        usual_label=_usual_label(cells, roles),
        weights=pd.Series(weights, cells.index) if set(weights) != {1.0} else None,
    )


def _parse(name: str, lines: list[str]) -> dict[str, Any]:
    try:
        return arff.load(lines)
    except (arff.ArffException, ValueError, LookupError, TypeError, StopIteration) as error:
        kind = re.sub(r"(?<!^)(?=[A-Z])", " ", type(error).__name__).lower()
        line = getattr(error, "line", 0)
        cause = f" ({kind} at line {line})" if line > 0 else ""
        if any(re.search(r"(?i)^@attribute .* relational$", line) for line in lines):
            raise InputError(
                f"{quoted(name)} has a relational attribute, which no classifier here can use. "
                "Give a file with one example a row."
            ) from error
        raise InputError(
            f"{quoted(name)} is not valid ARFF{cause}. Check it against its declarations."
        ) from error


def _usual_label(cells: pd.DataFrame, roles: dict[str, str]) -> str | None:
    """Weka's rule is that the class comes last. It holds unless that attribute can't be one."""
    last = cells.columns[-1]
    is_named = any(name_key(name) in ("class", "label", "target") for name in cells.columns)
    has_few = 2 <= cells[last].nunique() <= min(_MOST_NUMBERED_CLASSES, len(cells) / 2)
    return last if roles.get(last) == "category" or (has_few and not is_named) else None
