"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.reading.names import SPLIT_WORDS
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.grid import GridHints, grid_tables, joined
from maxent_core.reading.readers.json_paths import Lists, examples_among, levels, path_key
from maxent_core.reading.readers.records import nested_cell, records_table
from maxent_core.reading.source import Source
from maxent_core.reading.table import (
    MissingPartError,
    Table,
    cell_text,
    explained_by,
    two_way,
)

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_SHAPES = 'Give a list of records, such as [{"text": …, "label": …}, …], or one record a line.'
_LEVELS = 4
_SURVEYED_RECORDS = 5000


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
    fractions: set[str] = set()

    def fraction(spelling: str) -> str:
        if len(spelling) <= 8:
            fractions.add(spelling)
        return spelling

    try:
        # Numbers keep their spelling, as they do in CSV.
        decoder = json.JSONDecoder(parse_float=fraction, parse_int=str, strict=False)
        if not (documents := list(_documents(text, decoder))):
            raise InputError(f"{subject} is empty. {_SHAPES}")
        table = _read_documents(name, documents, options)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{quoted(name)} is not valid JSON at line {error.lineno}, column {error.colno}, near "
            f"{quoted(text[max(error.pos - 15, 0) : error.pos + 25])}: {error.msg}. "
            "JSON allows no comments, single quotes or commas before a closing bracket."
        ) from error
    except RecursionError as error:
        raise limits.NESTING.refusal(subject) from error
    return replace(table, stored_numbers=two_way(fractions))


def _read_documents(name: str, documents: list[tuple[int, Any]], options: DataOptions) -> Table:
    subject = f"The file {quoted(name)}"
    lines, values = [line for line, _ in documents], [value for _, value in documents]
    whole = values[0] if len(values) == 1 else values
    surveyed = list(islice(levels(whole, subject, _SURVEYED_RECORDS), _LEVELS))
    paths = [lists.path for level in surveyed for lists in level if lists.path]
    path = options.records or _path_of_examples(whole, surveyed)
    others = [other for other in paths if not f"{path}[]".startswith(f"{other}[]")]
    message = (
        f"The rows of {quoted(name)} may be in another list: it has {quoted_listing(others, 8)}."
    )
    doubts = (
        (Notice("other-lists", f"{message} To read one, name it.", Cure("records")),)
        if others
        else ()
    )

    inherited: set[str] = set()
    with explained_by(() if options.records else doubts):
        if path:
            found = (
                lists for level in levels(whole, subject, limits.ROWS.most + 1) for lists in level
            )
            chosen = next((x for x in found if path_key(x.path) == path_key(path)), None)
            if chosen is None:
                listed = (
                    f"It has {quoted_listing(paths, 20)}." if paths else "It has no inner ones."
                )
                raise MissingPartError(
                    f"{quoted(name)} has no list {quoted(path)}. {listed}", Cure("records")
                )
            items, inherited = chosen.rows()
            notices = [] if options.records else _choice_notices(path, others)
        else:
            items, notices = (values, []) if len(values) > 1 else _rows_within(name, whole, 1)
        numbers = lines if items is values else list(range(1, len(items) + 1))
        table = _table(name, items, numbers, options)
    left_out = {
        column: "it belongs to the record around the list"
        for column in table.columns
        if column in inherited or column.partition(".")[0] in inherited
    }
    return replace(
        table,
        left_out=table.left_out | left_out,
        notices=(*notices, *table.notices),
        doubts=(*table.doubts, *doubts),
    )


def _path_of_examples(document: Any, surveyed: list[list[Lists]]) -> str | None:
    """The outermost list of labelled examples, unless the document has a table's usual shape."""
    outermost = surveyed[0] if surveyed else []
    is_record = isinstance(document, dict) and isinstance(document.get("text"), str)
    if is_record or any(x.key in SPLIT_WORDS and x.has_records for x in outermost):
        return None
    chosen = next(filter(None, map(examples_among, surveyed)), None)
    return chosen.path if chosen else None


def _choice_notices(path: str, others: list[str]) -> list[Notice]:
    if not (rivals := [other for other in others if not other.startswith(f"{path}[]")]):
        return [Notice("records", f"Read the list {quoted(path)}.")] if "[]" in path else []
    message = f"Read the list {quoted(path)}. To read {quoted_listing(rivals)} instead, name it."
    return [Notice("records", message, Cure("records"))]


def _documents(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it begins on."""
    place, counted_to, line = 0, 0, 1
    while (between := _BETWEEN.match(text, place)) and (place := between.end()) < len(text):
        line, counted_to = line + text.count("\n", counted_to, place), place
        value, place = decoder.raw_decode(text, place)
        yield line, value


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def _rows_within(name: str, value: Any, depth: int) -> tuple[list[Any], list[Notice]]:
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
        largest = max(lists, key=lambda key: len(lists[key]))
        chosen = parts or {largest: lists[largest]}
        rows = [_in_split(row, key) if parts else row for key, own in chosen.items() for row in own]
        return rows, _choice_notices(", ".join(chosen), [key for key in lists if key not in chosen])
    if value and all(isinstance(item, list | dict) for item in value.values()):
        return _by_column_or_class(name, value, depth)
    return [value], []


def _in_split(row: Any, split: str) -> Any:
    fields = {str(n): cell for n, cell in enumerate(row)} if isinstance(row, list) else row
    return fields | {"split": split} if isinstance(fields, dict) else row


def _by_column_or_class(
    name: str, value: dict[str, Any], depth: int
) -> tuple[list[Any], list[Notice]]:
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
        return joined(grid_tables(name, grid, GridHints(options, "point")))
    if not any(isinstance(item, list | dict) for item in items):
        items = [{"text": item} for item in items]
    for number, item in zip(numbers, items, strict=True):
        if not isinstance(item, dict):
            raise InputError(f"Row {number} of {quoted(name)} is not a record. {_SHAPES}")
    return records_table(name, items, numbers)
