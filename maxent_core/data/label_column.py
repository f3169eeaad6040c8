"""Training files without a label column get a blank one, so that their rows can be labelled."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.downloaded import GUESS, SOURCE
from maxent_core.reading.names import LABEL_NAMES, TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import Table


def with_blank_labels(table: Table, others: Iterable[Table], name: str | None = None) -> Table:
    """The column is named as the `others` name their own, and so are bare lines of text."""
    columns = [column for other in others for column in other.columns]
    if len(table.columns) == 1:
        table = _as_lines(table, _named(columns, TEXT_NAMES) or "text")
    name = name or _named(columns, LABEL_NAMES) or "label"
    return replace(table, cells=table.cells.assign(**{name: ""}))


def with_label_columns(
    tables: Mapping[str, Table], others: Iterable[Table], options: DataOptions
) -> dict[str, Table]:
    """Each training file gets the column that is asked for, or that another of them has."""
    others, first = [*tables.values(), *others], tables["train"]
    if (name := options.new_label) is not None:
        if (taken := first.find(name)) and SOURCE not in first.columns:  # a download has it already
            raise InputError(
                f"{quoted(first.name)} has a column {quoted(taken)} already. Give the new one "
                "another name, or make that one the label.",
                Cure("new_label"),
                Cure("label", taken),
            )
        lacking = [part for part, table in tables.items() if not table.find(name)]
    else:
        columns = [column for table in tables.values() for column in table.columns]
        name = options.label or _named(columns, LABEL_NAMES)
        having = [table for table in tables.values() if name and table.find(name)]
        # A filled-in sheet of suggestions shows that the other file is meant to have no labels.
        is_meant = having and (options.labels_optional or GUESS in columns)
        lacking = [p for p, table in tables.items() if is_meant and _has_no_labels(table, having)]
    return {p: with_blank_labels(t, others, name) if p in lacking else t for p, t in tables.items()}


def _has_no_labels(table: Table, having: list[Table]) -> bool:
    """Not if they may be there under another name, or under none."""
    is_alike = not table.has_header and len(table.columns) == len(having[0].columns)
    has_more = len(table.columns) > 1 and not all(map(having[0].find, table.columns))
    return table not in having and not is_alike and not has_more


def _named(columns: list[str], names: tuple[str, ...]) -> str | None:
    return next((column for column in columns if name_key(column) in names), None)


def _as_lines(table: Table, name: str) -> Table:
    """A first line of several words is a text like the others, and no header."""
    [first], cells = table.columns, table.cells.set_axis([name], axis=1)
    if table.has_header and len(first.split()) < 3:
        return table
    if table.has_header:
        cells = pd.concat([pd.DataFrame({name: [first]}, [cells.index[0] - 1], dtype="str"), cells])
    return replace(table, cells=cells, has_header=True)
