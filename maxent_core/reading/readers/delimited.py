"""CSV, TSV and their kin: which separator and quotation mark a file uses."""

import csv
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, repeat

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import LABEL_NAMES, TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.grid import GridHints, grid_tables, joined
from maxent_core.reading.readers.headers import Row
from maxent_core.reading.readers.splitting import ONE_COLUMN, SAMPLE_LINES, Splitter, is_content
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table

# On a tie the earlier wins: "28,7;hot" is a decimal comma, not a cell "7;hot".
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
QUOTES = {"double": '"', "single": "'", "none": ""}
_GUESSING_LINES = 200
# Excel's first line, which names the separator.
_DECLARED = re.compile(r'"?sep=([^"\n])"?\s*')

csv.field_size_limit(4 * limits.TEXT_LENGTH.most)


def recognises(source: Source, start: str) -> bool:
    return True


def read(source: Source, options: DataOptions) -> Table:
    if len(content := source.read()) > limits.TABLE_CELLS.most:
        separators = max(map(content.count, (b",", b";", b"\t", b"|")))
        limits.TABLE_CELLS.check(separators, f"The file {quoted(source.name)}")
    if source.filled_lines() > limits.ROWS.most:
        # Quoted texts may span lines, so the rows are counted, the quick way, before any is kept.
        with suppress(csv.Error):
            rows = islice(
                filter(None, csv.reader(source.lines(options.encoding))), limits.ROWS.most + 2
            )
            limits.ROWS.check(sum(1 for _ in rows) - 1, f"The file {quoted(source.name)}")
    return joined(read_in_chunks(source, options))


def read_in_chunks(
    source: Source, options: DataOptions, expected: Sequence[str] = ()
) -> Iterator[Table]:
    """`expected` are the columns that a model needs, if the rows are to be predicted."""
    start = source.start(options.encoding)
    if start.count("\0") > start.count("\n") / 10 + 2:
        raise InputError(
            f"{quoted(source.name)} is not a text file, or not a kind of file that can be read. "
            "Save it as CSV."
        )
    skipped = options.skip_rows or 0
    lines = islice(source.lines(options.encoding), skipped, None)
    sample = list(islice(lines, SAMPLE_LINES))
    chosen = (SEPARATORS | {"none": ONE_COLUMN}).get(options.separator or "")
    if sample and (declared := _DECLARED.fullmatch(sample[0])):
        sample[0], chosen = "\n", chosen or declared[1]
    filled = [line for line in sample if line.strip()][:_GUESSING_LINES]
    separator, quote = _dialect(filled, chosen, options, expected)
    is_plain_lines = separator == ONE_COLUMN and source.suffix == ".txt"
    spanning = "always" if options.quote else "never" if is_plain_lines else "if needed"
    splitter = Splitter(separator, sample, quote, spanning)

    grid = splitter.rows(chain(repeat("\n", skipped), sample, lines))
    notices = [] if options.quote else _quote_notices(source.name, filled, separator, quote)
    if options.header is not False and _has_row_names(filled, separator, quote):
        grid = _with_blank_first_name(grid)
        notices.append(
            Notice(
                "row-names",
                f"The header of {quoted(source.name)} is one cell short, so the first column is "
                "taken as the rows' names, as R writes them.",
            )
        )
    # Semicolons are the habit of places that write decimal commas, so they imply no mark.
    hints = GridHints(options, None if separator == ";" else "point", expected)
    for table in grid_tables(source.name, grid, hints):
        notices += splitting_notices(source.name, splitter)
        yield replace(table, notices=(*table.notices, *notices))
        notices = []


def ragged_rows(source: Source) -> Iterator[Row]:
    """Return the rows of a list in which a name is followed by any number of cells."""
    lines = list(source.lines())
    bare = (re.sub(r'"[^"]*"', "", line) for line in lines[:_GUESSING_LINES])
    marks = [found for line in bare if (found := re.findall(r"[,;\t|]", line))]
    # The one that most lines have; of two such, the one that comes first in them.
    separator = max(
        ",;\t|", key=lambda s: (sum(s in own for own in marks), sum(own[0] == s for own in marks))
    )
    if lines and (declared := _DECLARED.fullmatch(lines[0])):
        lines[0], separator = "\n", declared[1]
    filled = [line for line in lines[:_GUESSING_LINES] if line.strip()]
    _, quote = _dialect(filled, separator, DataOptions(), ())
    rows = Splitter(separator, lines[:SAMPLE_LINES], quote).rows(lines)
    return (row for row in rows if is_content(row[1]))


def splitting_notices(name: str, splitter: Splitter) -> Iterator[Notice]:
    """About the rows split since the last call."""
    plain = "If the file's quotation marks are all plain text, say so."
    if rows := splitter.mended:
        message = (
            f"Mended {counted(len(rows), 'line')} of {quoted(name)} with stray quotation marks "
            f"(row {listing(rows)}): only marks at both ends of a cell were taken to enclose it."
        )
        yield Notice("stray-quotes", f"{message} {plain}", Cure("quote", "none"))
    # With more columns, a swallowed row shows in the number of cells.
    if (rows := splitter.spanned) and splitter.separator == ONE_COLUMN:
        message = f"A quoted text runs over several lines in row {listing(rows)} of {quoted(name)}."
        yield Notice("quoted-lines", f"{message} {plain}", Cure("quote", "none"))
    splitter.mended, splitter.spanned = [], []


def _dialect(
    lines: list[str], separator: str | None, options: DataOptions, expected: Sequence[str]
) -> tuple[str, str]:
    """The separator and quotation mark under which most rows are equally long."""
    quotes = [QUOTES[options.quote]] if options.quote else ['"']
    known = {*LABEL_NAMES, *TEXT_NAMES, *(name_key(n) for n in expected if not n.isdecimal())}
    known |= {name_key(expected[0])} if len(expected) == 1 else set()
    first = lines[0].strip() if lines else ""
    is_one_name = name_key(first.strip('"').replace("\t", ",")) in known
    if not lines or separator == ONE_COLUMN or (is_one_name and not separator):
        return separator or ONE_COLUMN, quotes[0]
    if '"' not in first:
        limits.COLUMNS.check(max(first.count(s) for s in ",;\t|"), "The first row")

    def merit(dialect: tuple[str, str]) -> float:
        """The share of rows with the usual number of cells, and a bonus for a known header."""
        mark, quote = dialect
        splitter = Splitter(mark, lines, quote)
        rows = [cells for _, cells in splitter.rows(lines)]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        share = count / len(rows) if width > 1 else 0
        if quote == "'" and not options.quote:
            # An apostrophe is no quotation mark unless it explains something.
            explains = first[0] == first[-1] == "'" or any(mark in c for row in rows for c in row)
            share += 0.001 if explains and not splitter.mended else -0.001
        if mark == " ":
            if re.fullmatch(r'"[^"]*"( "[^"]*")+', first):  # as R's write.table begins
                return share + 0.5
            text = "".join(lines)
            is_numeric = sum(map(text.count, string.digits)) > len(text) / 4
            return share - 0.2 if is_numeric else 0
        is_named = len(rows[0]) > 1 and not known.isdisjoint(map(name_key, rows[0]))
        return share + is_named - (0.1 if mark == "," else 0)

    marks = [separator] if separator else list(SEPARATORS.values())
    dialects = [(mark, quotes[0]) for mark in marks]
    if not options.quote:
        dialects += [(m, "'") for m in marks if any(_enclosed(line, m, "'") for line in lines)]
    merits = {dialect: merit(dialect) for dialect in dialects}
    best = max(merits, key=merits.__getitem__)
    return best if separator or merits[best] > 0.35 else (ONE_COLUMN, quotes[0])


def _enclosed(line: str, separator: str, quote: str) -> bool:
    """Whether some cell of the line stands between such marks."""
    if quote not in line:
        return False
    edge = re.escape(separator)
    return bool(re.search(rf"(^|{edge}) ?{quote}.{{0,2000}}?{quote} ?({edge}|$)", line[:20_000]))


def _quote_notices(name: str, lines: list[str], separator: str, quote: str) -> list[Notice]:
    if quote == "'":
        message = f"Single quotation marks are taken to enclose cells in {quoted(name)}."
        return [
            Notice("single-quotes", f"{message} If they don't, say so.", Cure("quote", "double"))
        ]
    if sum(_enclosed(line, separator, "'") for line in lines) > len(lines) / 2:
        message = f"Single quotation marks around cells of {quoted(name)} are kept as text."
        return [
            Notice(
                "single-quotes",
                f"{message} If they only enclose it, say so.",
                Cure("quote", "single"),
            )
        ]
    return []


def _has_row_names(lines: list[str], separator: str, quote: str) -> bool:
    """R names no column for them. They must look like names, or it may be an unquoted comma."""
    rows = [cells for _, cells in Splitter(separator, lines, quote).rows(lines)]
    body = rows[1:-1] if len(lines) == _GUESSING_LINES else rows[1:]  # the last may be cut off
    if {len(cells) - len(rows[0]) for cells in body} != {1} or not any(c[-1].strip() for c in body):
        return False
    names = [cells[0] for cells in body]
    is_longer = sum(len(cells[0]) - len(cells[1]) for cells in body) > 0
    if is_longer and name_key(rows[0][0]) in TEXT_NAMES:
        return False  # the texts are in their place, and it is the last column that has no name
    are_counted = names == [str(n) for n in range(1, len(names) + 1)]
    are_marked = separator in "\t " or all(line.startswith('"') for line in lines[:2])
    return len(set(names)) == len(names) and (are_counted or are_marked)


def _with_blank_first_name(grid: Iterator[Row]) -> Iterator[Row]:
    for number, cells in grid:
        if is_content(cells):
            yield number, ["", *cells]
            break
    yield from grid
