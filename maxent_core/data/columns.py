"""From cells to typed feature columns, the same way for training and for prediction."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from maxent_core.base.errors import InputError, quoted, quoted_listing
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.data.numbers import decimal_mark, parse_numbers
from maxent_core.data.table import Table


def aligned(table: Table, names: list[str], purpose: str) -> pd.DataFrame:
    """The named columns of another file, which may order or capitalise them differently."""
    if table.implied_column:
        implied = {name: table.implied_column(name) for name in names if not table.find(name)}
        present = {name: cells for name, cells in implied.items() if cells is not None}
        table = replace(table, cells=table.cells.join(pd.DataFrame(present)))
    if table.has_header:
        found = [table.require(name, purpose) for name in names]
    elif all(name in table.columns for name in names):
        found = names
    elif len(table.columns) == len(names):
        found = table.columns
    else:
        raise InputError(
            f"{quoted(table.name)} has no header, and {len(table.columns)} columns where "
            f"{len(names)} are needed: {quoted_listing(names, 20)}. Add a header row."
        )
    return table.cells[found].set_axis(names, axis=1)


def file_decimal(cells: pd.DataFrame, roles: Mapping[str, str], implied: str | None) -> str | None:
    return decimal_mark((cells[c] for c, role in roles.items() if role == "number"), implied)


def typed(cells: pd.DataFrame, roles: Mapping[str, str], decimal: str | None) -> pd.DataFrame:
    columns = {
        name: parse_numbers(cells[name], decimal) if role == "number" else cells[name].str.strip()
        for name, role in roles.items()
        if role in FEATURE_ROLES
    }
    return pd.DataFrame(columns, index=cells.index)
