"""Weka's ARFF, dense or sparse, through liac-arff."""

import re

import arff

from maxent_core.base.errors import InputError, quoted
from maxent_core.data.names import LABEL_NAMES
from maxent_core.data.options import DataOptions
from maxent_core.data.source import Source
from maxent_core.data.table import Table, cell_text, check_size, make_cells, name_key

_BEFORE_COMMENT = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^%])*+""")
_DATE = re.compile(r"""(?i)^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""")


def recognises(source: Source, start: str) -> bool:
    lines = (line.strip() for line in start.splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return source.suffix == ".arff" or bool(re.match(r"(?i)@relation\s", first))


def _as_liac_wants(line: str) -> str:
    """Weka also allows tabs, dates, and a comment after a declaration."""
    if not (line := line.strip()).startswith("@"):
        return line
    declaration = _BEFORE_COMMENT.findall(line)[0].strip().replace("\t", " ")
    return _DATE.sub(r"\1string", declaration)


def read(source: Source, options: DataOptions) -> Table:
    check_size(source.name, source.filled_lines(), 1)
    lines = [_as_liac_wants(line) for line in source.lines(options.encoding)]
    attributes = sum(line[:10].lower() == "@attribute" for line in lines)
    check_size(source.name, len(lines) - attributes, attributes)
    try:
        parsed = arff.load(lines)
    except (arff.ArffException, ValueError, LookupError, TypeError, StopIteration) as error:
        kind = re.sub(r"(?<!^)(?=[A-Z])", " ", type(error).__name__).lower()
        line = getattr(error, "line", 0)
        cause = f" ({kind} at line {line})" if line > 0 else ""
        raise InputError(
            f"{quoted(source.name)} is not valid ARFF{cause}. Check it against its declarations."
        ) from error
    rows = [[cell_text(value) for value in row] for row in parsed["data"]]
    names = [name for name, _ in parsed["attributes"]]
    cells = make_cells(source.name, names, rows, range(1, len(rows) + 1))
    # A string may hold text, an id or a date, so it is left to the guess.
    roles = {
        column: "category" if isinstance(kind, list) else "number"
        for column, (_, kind) in zip(cells.columns, parsed["attributes"], strict=True)
        if kind != "STRING"
    }
    # Weka's own rule is that the class comes last.
    is_named = any(name_key(name) in LABEL_NAMES for name in names)
    if roles.get(cells.columns[-1]) == "category" and not is_named:
        return Table(source.name, cells, roles, usual_label=cells.columns[-1])
    return Table(source.name, cells, roles)
