"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.names import SPLIT_WORDS
from maxent_core.data.options import DataOptions
from maxent_core.data.readers.grid import GridHints, whole_table
from maxent_core.data.readers.records import nested_cell, records_table
from maxent_core.data.source import Source
from maxent_core.data.table import Table, cell_text

# Numbers keep their spelling, as they do in CSV.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_SHAPES = 'Give a list of records, such as [{"text": …, "label": …}, …], or one record a line.'


def recognises(source: Source, start: str) -> bool:
    is_named = source.suffix in (".json", ".jsonl", ".ndjson")
    return is_named or bool(re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', start))


def read(source: Source, options: DataOptions) -> Table:
    name, text = source.name, source.text(options.encoding)
    subject = f"The file {quoted(name)}"
    limits.JSON_PARTS.check(text.count("{") + text.count("["), subject)
    limits.TABLE_CELLS.check(text.count(","), subject)
    if text.count("\n") > limits.ROWS.most:
        limits.ROWS.check(text.count("\n{"), subject)
    try:
        documents = list(_documents(text))
        if not documents:
            raise InputError(f"{subject} is empty. {_SHAPES}")
        if len(documents) > 1:
            lines, items = zip(*documents, strict=True)
            return _table(name, list(items), list(lines), options)
        items, notices = _rows_within(name, documents[0][1], 1)
        table = _table(name, items, list(range(1, len(items) + 1)), options)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{quoted(name)} is not valid JSON at line {error.lineno}, column {error.colno}, near "
            f"{quoted(text[max(error.pos - 15, 0) : error.pos + 25])}: {error.msg}. "
            "JSON allows no comments, single quotes or commas before a closing bracket."
        ) from error
    except RecursionError as error:
        raise limits.NESTING.refusal(subject) from error
    return replace(table, notices=(*notices, *table.notices))


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it begins on."""
    place, counted_to, line = 0, 0, 1
    while (between := _BETWEEN.match(text, place)) and (place := between.end()) < len(text):
        line, counted_to = line + text.count("\n", counted_to, place), place
        value, place = _DECODER.raw_decode(text, place)
        yield line, value


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def _rows_within(name: str, value: Any, depth: int) -> tuple[list[Any], list[str]]:
    """The rows of one document, in the shapes that pandas and corpora use, and any notices."""
    limits.NESTING.check(depth, f"The file {quoted(name)}")
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value], []
    if isinstance(value.get("columns"), list) and _is_rows(value.get("data")):
        return [value["columns"], *value["data"]], []
    # Beside a text, a list is one of the record's fields, such as its entities.
    lists = (
        {}
        if isinstance(value.get("text"), str)
        else {k: v for k, v in value.items() if _is_rows(v)}
    )
    parts = {key: rows for key, rows in lists.items() if key.lower() in SPLIT_WORDS}
    if lists:
        chosen = parts or dict([max(lists.items(), key=lambda pair: len(pair[1]))])
        rows = [_in_split(row, key) if parts else row for key, own in chosen.items() for row in own]
        return rows, [f"Skipped the list {quoted(key)}." for key in lists if key not in chosen]
    if value and all(isinstance(item, list | dict) for item in value.values()):
        return _by_column_or_class(name, value, depth)
    return [value], []


def _in_split(row: Any, split: str) -> Any:
    fields = {str(n): cell for n, cell in enumerate(row)} if isinstance(row, list) else row
    return fields | {"split": split} if isinstance(fields, dict) else row


def _by_column_or_class(
    name: str, value: dict[str, Any], depth: int
) -> tuple[list[Any], list[str]]:
    members = list(value.values())
    if (
        len(members) == 1
        and isinstance(members[0], dict)
        and not next(iter(members[0]), "").isdecimal()
    ):
        return _rows_within(name, members[0], depth + 1)
    if all(isinstance(member, dict) for member in members):
        if not all(key.isdecimal() for member in members for key in member):
            return members, []  # records, each under its id
        keys = dict.fromkeys(key for member in members for key in member)
        return [{column: cells.get(key) for column, cells in value.items()} for key in keys], []
    if not all(isinstance(member, list) for member in members):
        raise InputError(f"{quoted(name)} holds no table. {_SHAPES}")
    # Equal lengths suggest columns; but classes may be equal too, and then no value recurs.
    recurs = any(len(set(map(str, member))) < len(member) for member in members)
    if len(set(map(len, members))) == 1 and (recurs or len(members) == 1 or "text" in value):
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)], []
    return [{"text": text, "label": label} for label, texts in value.items() for text in texts], []


def _table(name: str, items: list[Any], numbers: list[int], options: DataOptions) -> Table:
    limits.ROWS.check(len(items), f"The file {quoted(name)}")
    if items and all(isinstance(item, list) for item in items):
        grid = (
            (n, [nested_cell("", v) if isinstance(v, list | dict) else cell_text(v) for v in item])
            for n, item in zip(numbers, items, strict=True)
        )
        return whole_table(name, grid, GridHints(options.header, "point"))
    if all(isinstance(item, str) for item in items):
        items = [{"text": item} for item in items]
    for number, item in zip(numbers, items, strict=True):
        if not isinstance(item, dict):
            raise InputError(f"Row {number} of {quoted(name)} is not a record. {_SHAPES}")
    return records_table(name, items, numbers)
