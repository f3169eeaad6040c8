"""CSV in which users' text stays text when a spreadsheet opens it."""

import re

import pandas as pd

# A spreadsheet takes these for formulas. Plain numbers and lone signs are harmless.
_FORMULA = re.compile(r"(?![+-][\d.]*(?:[eE][+-]?\d+)?\Z)(?=\s*[=+\-@]|[\t\r])")


def inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_typed(cell: str) -> str:
    """The inverse of `inert`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def to_csv(frame: pd.DataFrame, header: bool = True) -> str:
    columns = [
        column if pd.api.types.is_numeric_dtype(column) else column.map(inert)
        for _, column in frame.items()
    ]
    names = [inert(name) for name in frame.columns]
    return pd.concat(columns, axis=1).to_csv(
        index=False, header=header and names, lineterminator="\n"
    )
