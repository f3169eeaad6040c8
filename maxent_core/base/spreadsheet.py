"""The one writer of CSV that people open: their text stays text, and keeps its accents."""

import csv
import re

import pandas as pd

# Excel knows UTF-8 only by this mark.
BYTE_ORDER_MARK = "\ufeff"
# Where a spreadsheet would find a formula: at a cell's start, or where it cuts the cell because it
# expects another separator. Marks before one count too, so that `as_typed` loses none.
_FORMULA = r"""(?:^(?='*[\t\r])|(?:^|(?<=[,;\t\r\n]))(?='*[\s"]*[=+\-@]{}))"""
# Plain numbers and lone signs are harmless.
_RISKY = re.compile(_FORMULA.format(r"(?!(?<=[+-])(?:-+|[\d.,\s%$€£]*(?:[eE][+-]?\d+)?)\Z)"))
_MARKED = re.compile(f"{_RISKY.pattern}'")


def inert(cell: object, separator: str = ",") -> object:
    """Return the cell with a `'` before whatever a spreadsheet might run."""
    if not isinstance(cell, str):
        return cell

    def mark(place: re.Match[str]) -> str:
        # The file's own separator cuts no cell, since such a cell is quoted.
        at = place.start()
        return "" if at and cell[at - 1] == separator and cell[at] != "'" else "'"

    return _RISKY.sub(mark, cell)


def as_typed(cell: str) -> str:
    """Return the cell as it was before `inert`."""
    return _MARKED.sub("", cell) if "'" in cell else cell


def to_csv(frame: pd.DataFrame, header: bool = True, separator: str = ",") -> str:
    """Return the frame as CSV, which begins with the byte-order mark unless it is plain ASCII."""
    columns = [
        column
        if pd.api.types.is_numeric_dtype(column)
        else column.map(lambda c: inert(c, separator))
        for _, column in frame.items()
    ]
    names = [inert(name, separator) for name in frame.columns]

    def written(quoting: int) -> str:
        return pd.concat(columns, axis=1).to_csv(
            sep=separator,
            index=False,
            header=header and names,
            lineterminator="\n",
            quoting=quoting,
        )

    # The csv module sees no reason for quotes in a lone carriage return.
    if "\r" in (text := written(csv.QUOTE_MINIMAL)):
        text = written(csv.QUOTE_ALL)
    return text if text.isascii() else BYTE_ORDER_MARK + text
