"""Where a grid's header stands, if it has one, and what it says."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import pandas as pd

from maxent_core.base.errors import Cure, counted, listing, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.dates import written_date, written_time
from maxent_core.reading.cells.numbers import MISSING, written_number
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.downloaded import GUESS, SOURCE
from maxent_core.reading.kinds import is_number
from maxent_core.reading.names import LABEL_NAMES, TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.splitting import filled_width, is_marked_header

Row = tuple[int, list[str]]  # its number in the file, and its cells
_KNOWN_NAMES = frozenset((*LABEL_NAMES, *TEXT_NAMES, name_key(SOURCE), name_key(GUESS)))
_CELLS_COMPARED = 20_000
TITLE_ROWS = 30
# Orange's second row has the columns' types, and its third their uses.
_TYPES = {"c": "number", "continuous": "number", "d": "category", "discrete": "category"}
_USES = re.compile(r"(class|meta|ignore|weight|[cmiw]|\S+=\S+| )*")


@dataclass(frozen=True)
class Header:
    """`names` is None if the columns have none. The other fields give columns by position."""

    names: list[str] | None
    # The number of the last row that stands above the data.
    last_row: int
    notices: tuple[Notice, ...] = ()
    doubts: tuple[Notice, ...] = ()
    roles: dict[int, str] = field(default_factory=dict)
    left_out: tuple[int, ...] = ()
    label: int | None = None


def padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def find_header(
    name: str, sample: list[Row], options: DataOptions, expected: Sequence[str]
) -> Header:
    """`sample` has the first rows with content; `expected`, any columns that a model needs."""
    numbers, rows = [number for number, _ in sample], [cells for _, cells in sample]
    is_placed = options.skip_rows is not None
    height = options.header_rows if options.header is not False else 0
    height = 1 if height is None and options.header else height
    # A title stands in the first column alone, while a header's first row may be nearly empty.
    wide = (n for n, cells in enumerate(rows[:TITLE_ROWS]) if filled_width(cells) > 1)
    top = 0 if is_placed else next(wide, 0)
    notices = []
    if height in (None, 1) and options.header_rows is None and (marked := _marked(rows[top:])):
        height = marked
        message = f"The header of {quoted(name)} is taken to have {counted(height, 'row')}."
        notices.append(
            Notice("header-rows", f"{message} If not, say how many.", Cure("header_rows"))
        )
    elif height is None or height < 2:
        top, has_names = _single_header(rows, expected, is_placed, height)
        if height is None and not has_names:
            message = (
                f"The first row of {quoted(name)} looks like data, so the columns are numbered "
                "from 0. If it is a header, say so."
            )
            notices.append(Notice("no-header", message, Cure("header")))
        elif height is None and expected and all(map(str.isdecimal, rows[top])):
            message = f"The first row of {quoted(name)} is taken as the columns' numbers."
            notices.append(
                Notice("numbered-header", f"{message} If it is data, say so.", Cure("no_header"))
            )
        height = int(has_names)
    if top:
        message = (
            f"Skipped what stands above the table in {quoted(name)} (row {listing(numbers[:top])})."
        )
        notices.insert(
            0,
            Notice(
                "title-skipped",
                f"{message} If that is wrong, say how many rows.",
                Cure("skip_rows"),
            ),
        )
    if not height:
        return Header(None, numbers[top - 1] if top else 0, tuple(notices))

    last_row = numbers[top] + height - 1
    own = [cells for number, cells in sample[top:] if number <= last_row]
    header = _typed_header(own, last_row) or Header(_joined_names(own), last_row)
    doubts = (
        () if options.header_rows else _more_header(name, sample[top + len(own) :], numbers[top])
    )
    return replace(header, notices=(*notices, *doubts), doubts=doubts)


def _marked(rows: list[list[str]]) -> int:
    """The height of a header that a tool has marked with words of its own, or 0."""
    if _typed_header(rows[:3], 0):
        return 3
    marked = [n for n, cells in enumerate(rows[1:50], 2) if is_marked_header(cells)]
    return marked[-1] if marked and marked[-1] <= min(3, len(rows) - 1) else 0


def _typed_header(rows: list[list[str]], last_row: int) -> Header | None:
    if len(rows) != 3 or not all(map(_USES.fullmatch, rows[2])):
        return None
    types, uses = [cell.strip() for cell in rows[1]], [set(cell.split()) for cell in rows[2]]
    if not {"class", "meta", "ignore"} & set().union(*uses) or not _TYPES.keys() & set(types):
        return None
    roles = {n: _TYPES[kind] for n, kind in enumerate(types) if kind in _TYPES}
    label = next((n for n, use in enumerate(uses) if use & {"class", "c"}), None)
    # A corpus has its text among the metas.
    left_out = tuple(
        n
        for n, use in enumerate(uses)
        if use & {"ignore", "i", "weight", "w"} or (use & {"meta", "m"} and n in roles)
    )
    return Header(rows[0], last_row, roles=roles, left_out=left_out, label=label)


def _joined_names(rows: list[list[str]]) -> list[str]:
    """A name in the first row serves its column. One that heads several needs the rows below."""
    if len(rows) == 1:
        return rows[0]
    width = max(map(len, rows))
    first, *lower = ([cell.strip() for cell in padded(cells, width)] for cells in rows)
    below = [" ".join(filter(None, cells)) for cells in zip(*lower, strict=True)]
    groups = pd.Series(first).replace("", None).ffill().fillna("").tolist()
    group_sizes = Counter(
        g for g, own, part in zip(groups, first, below, strict=True) if own or part
    )
    uses = Counter([*below, *first])
    names = []
    for own, group, part in zip(first, groups, below, strict=True):
        if not part or (own and group_sizes[own] == 1):
            names.append(own)
        else:
            names.append(part if uses[part] == 1 else f"{group} {part}".strip())
    return names


def _more_header(name: str, body: list[Row], first_number: int) -> tuple[Notice, ...]:
    """Rows under the header may belong to it if they have nothing in common with the rest."""
    odd = []
    for n, row in enumerate(body[:3]):
        if not _is_foreign(
            row[1], [cells for _, cells in body[max(n + 1, min(3, len(body) - 4)) :]]
        ):
            break
        odd.append(row)
    if not odd:
        return ()
    number, cells = odd[-1]
    message = (
        f"Row {number} of {quoted(name)} ({quoted_listing(filter(None, cells), 3)}) is unlike "
        "the rows below it. If it is part of the header, say how many rows that has."
    )
    return (Notice("odd-row", message, Cure("header_rows", str(number - first_number + 1))),)


def _is_foreign(cells: list[str], rest: list[list[str]]) -> bool:
    is_foreign = False
    for n, cell in enumerate(map(str.strip, cells)):
        below = Counter(row[n].strip() for row in rest if n < len(row))
        below = Counter({v: count for v, count in below.items() if v.lower() not in MISSING})
        if cell.lower() in MISSING or not below:
            continue
        if cell in below or _is_quantity(cell):
            return False
        is_foreign |= min(below.values()) > 1 or all(map(_is_quantity, below))
    return is_foreign


def _is_quantity(cell: str) -> bool:
    number = written_number(cell)
    is_number = number is not None and not number.prefix.isalpha()
    return is_number or bool(written_date(cell)) or written_time(cell) is not None


def _single_header(
    rows: list[list[str]], expected: Sequence[str], is_placed: bool, height: int | None
) -> tuple[int, bool]:
    """Where the table begins, and whether its first row names the columns."""
    wanted = set(map(name_key, expected))
    are_numbered = bool(wanted) and all(key.isdecimal() and len(key) < 4 for key in wanted)
    searched = rows[: 1 if is_placed or are_numbered else TITLE_ROWS] if wanted else []
    for n, cells in enumerate(searched):
        keys = list(map(name_key, cells))
        if wanted <= set(keys) and height != 0 and (not are_numbered or _counts(keys)):
            return n, True
    known = _KNOWN_NAMES if are_numbered else _KNOWN_NAMES | wanted
    top = 0 if is_placed else _first_table_row(rows, known)
    if height is not None:
        has_names = bool(height)
    elif are_numbered:
        has_names = not known.isdisjoint(map(name_key, rows[top]))
    else:
        has_names = _is_header(rows[top], rows[top + 1 :], known)
    # A row to predict may be mostly blank, and is no title for that.
    is_example = bool(wanted) and not has_names and len(rows[0]) == len(rows[top])
    return 0 if is_example else top, has_names


def _counts(keys: list[str]) -> bool:
    """Whether a row numbers the columns. One of data may well hold a 0 and a 1."""
    digits = [int(key) for key in keys if key.isdecimal() and len(key) < 5]
    is_all_names = all(key.isdecimal() or key in _KNOWN_NAMES for key in keys)
    return digits == sorted(set(digits)) and (is_all_names or len(digits) > 2)


def _first_table_row(rows: list[list[str]], known: frozenset[str]) -> int:
    filled = [len([*filter(str.strip, cells)]) for cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    full = [
        n
        for n, count in enumerate(filled[:TITLE_ROWS])
        if count > max(usual / 2, min(usual - 1, 1))
    ]
    # A title with a separator in it fills a row too; then only the names tell the header.
    for n in full[:10]:
        names = {name_key(cell) for cell in rows[n]} & known
        if not names:
            continue
        below = (cell for cells in rows[n + 1 : n + 100] if cells != rows[n] for cell in cells)
        later = set(map(name_key, set(islice(below, _CELLS_COMPARED))))
        if filled[n] >= usual and (names - later) and (n == full[0] or _is_apart(rows, n, names)):
            return n
    return next((n for n in full if not rows[n][0].startswith("# ")), full[0] if full else 0)


def _is_apart(rows: list[list[str]], n: int, names: set[str]) -> bool:
    """Whether row n is a header rather than an example whose label is a word such as "question"."""
    is_all_names = len(names) > 1 or "label" in names
    return is_all_names or all(filled_width(cells) < filled_width(rows[n]) for cells in rows[:n])


def _is_header(first: list[str], body: list[list[str]], known: frozenset[str]) -> bool:
    width = len(first)
    body = [padded(cells, width) for cells in body if cells != first]
    top = [cell.strip() for cell in first]
    like_data = like_header = 0
    for n, cell in enumerate(top):
        if cell.lower() in MISSING:
            continue
        below = [own for cells in body if (own := cells[n].strip()).lower() not in MISSING]
        recurs = cell in below
        if name_key(cell) in known and not recurs:
            return True
        if below and sum(map(is_number, below)) / len(below) > 0.9:
            if not is_number(cell):
                return True
            like_data += 1
        elif recurs:
            like_data += width
        elif len(set(below)) * 2 < len(below):
            like_header += 1
        elif len(cell.split()) > 3:
            like_data += 1
    # Numbers can be names (years, or 0, 1, 2) when a column of few values has a new one on top.
    numbers = list(filter(is_number, top))
    are_whole = all(re.fullmatch("[0-9]{1,4}", number) for number in numbers)
    if like_header and like_data < width and are_whole and len(set(numbers)) == len(numbers):
        return len(numbers) > 1 or like_data == 0
    return like_data == 0
