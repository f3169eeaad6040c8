"""fastText: a text a line, with words such as __label__greeting."""

import re
from collections.abc import Iterator

from maxent_core.base import limits
from maxent_core.base.errors import quoted
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.delimited import QUOTES
from maxent_core.reading.source import Source
from maxent_core.reading.table import SEVERAL, Table, make_cells

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def recognises(source: Source, start: str) -> bool:
    first = start.lstrip().partition("\n")[0]
    is_csv_cell = re.match(r"__label__[^\s,;]+[,;]\S", first)
    return bool(_LABEL.search(first)) and not is_csv_cell and source.suffix != ".jsonl"


def read(source: Source, options: DataOptions) -> Table:
    limits.ROWS.check(source.filled_lines(), f"The file {quoted(source.name)}")
    mark = QUOTES[options.quote or "double"]
    enclosed = re.compile(rf"{mark}((?:[^{mark}]|{mark}{mark})*+){mark}") if mark else None
    rows = {}
    for number, lines in _examples(source, options, mark):
        whole = "".join(lines)
        text = _LABEL.sub("", whole).strip()
        # A table saved as fastText has its texts quoted as cells are.
        is_cell = options.quote or len(lines) > 1 or re.search(r"__label__\S+\t", lines[0])
        if enclosed and is_cell and (inside := enclosed.fullmatch(text)):
            rows[number] = [inside[1].replace(2 * mark, mark), _labels(whole)]
        else:
            rows |= {
                n: [_LABEL.sub("", line).strip(), _labels(line)]
                for n, line in enumerate(lines, number)
                if line.strip()
            }
    cells = make_cells(source.name, ["text", "label"], list(rows.values()), rows)
    return Table(source.name, cells)


def _labels(line: str) -> str:
    return SEVERAL.join(dict.fromkeys(_LABEL.findall(line)))


def _examples(source: Source, options: DataOptions, mark: str) -> Iterator[tuple[int, list[str]]]:
    """Each line, with those after it that have no label, for as long as a quotation is open."""
    first, is_open = 1, False
    lines: list[str] = []
    for number, line in enumerate(source.lines(options.encoding), 1):
        if number <= (options.skip_rows or 0):
            continue
        if not is_open or _LABEL.search(line):
            yield first, lines or [""]
            first, lines, is_open = number, [], False
        lines.append(line)
        is_open ^= bool(mark) and line.count(mark) % 2 == 1
    yield first, lines or [""]
