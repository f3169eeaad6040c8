"""fastText: a text a line, with words such as __label__greeting."""

import re

from maxent_core.base import limits
from maxent_core.base.errors import quoted
from maxent_core.data.labels import SEVERAL
from maxent_core.data.options import DataOptions
from maxent_core.data.source import Source
from maxent_core.data.table import Table, make_cells

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def recognises(source: Source, start: str) -> bool:
    first = start.lstrip().partition("\n")[0]
    is_csv_cell = re.match(r"__label__[^\s,;]+[,;]\S", first)
    return bool(_LABEL.search(first)) and not is_csv_cell and source.suffix != ".jsonl"


def read(source: Source, options: DataOptions) -> Table:
    limits.ROWS.check(source.filled_lines(), f"The file {quoted(source.name)}")
    lines = {n: line for n, line in enumerate(source.lines(options.encoding), 1) if line.strip()}
    rows = [
        [_LABEL.sub("", line).strip(), SEVERAL.join(dict.fromkeys(_LABEL.findall(line)))]
        for line in lines.values()
    ]
    cells = make_cells(source.name, ["text", "label"], rows, lines)
    return Table(source.name, cells)
