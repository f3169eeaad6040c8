"""Records with named fields, perhaps nested, as a table."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import quoted
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.names import LABEL_NAMES
from maxent_core.reading.table import SEVERAL, Table, cell_text, check_size, make_cells

NESTED = "it holds lists or records"
# Label Studio's word for the classes that someone chose.
_CHOSEN = "choices"
_YES, _NO = ("1", "1.0", "true"), ("0", "0.0", "false")


def _is_class_map(name: str, value: Any) -> bool:
    """As spaCy's `cats`: every class with 1 or 0."""
    return (
        isinstance(value, dict)
        and name_key(name) in LABEL_NAMES
        and all(cell_text(flag).lower() in (*_YES, *_NO) for flag in value.values())
    )


def nested_cell(name: str, value: Any) -> str:
    """A list of plain values, or a map of classes, may be a row's labels. The rest stays JSON."""
    if _is_class_map(name, value):
        value = [label for label, flag in value.items() if cell_text(flag).lower() in _YES]
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return SEVERAL.join(map(cell_text, value))
    return "" if value is None else json.dumps(value, default=_plain)


def _plain(value: object) -> str:
    return "(binary)" if isinstance(value, bytes) else str(value)


def _inner_labels(path: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    """What lists of records hold under a label's name, each value with its path."""
    limits.NESTING.check(depth, f"The field {quoted(path)}")
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _inner_labels(f"{path}.{key}", member, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from _inner_labels(
                f"{path}[]" if isinstance(item, dict) else path, item, depth + 1
            )
    elif "[]" in path and name_key(path.rpartition(".")[2]) in (*LABEL_NAMES, _CHOSEN):
        yield path, cell_text(value)


def _with_inner_labels(fields: dict[str, Any]) -> dict[str, Any]:
    inner: dict[str, dict[str, None]] = {}
    for name, value in fields.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            for path, label in _inner_labels(name, value, 1):
                inner.setdefault(path, {})[label] = None
    return fields | {path: list(labels) for path, labels in inner.items()}


def _fields(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    limits.NESTING.check(depth, f"The field {quoted(prefix)}")
    for name, value in record.items():
        if isinstance(value, dict) and not _is_class_map(name, value):
            yield from _fields(value, f"{prefix}{name}.", depth + 1)
        else:
            yield prefix + name, value


def records_table(name: str, records: Sequence[dict[str, Any]], numbers: Sequence[int]) -> Table:
    columns: dict[str, int] = {}
    spellings: dict[str, str] = {}
    nested, rows = set(), []
    check_size(name, len(records), 1)
    has_label = any(name_key(key) in LABEL_NAMES for record in records[:100] for key in record)
    for record in records:
        row: dict[int, str] = {}
        fields = dict(_fields(record, "", 1))
        fields = fields if has_label else _with_inner_labels(fields)
        for field, value in fields.items():
            if field not in columns:
                # "Text" in one record is "text" in another, unless a record has both.
                usual = spellings.setdefault(name_key(field), field)
                is_new = usual == field or usual in fields
                columns[field] = len(set(columns.values())) if is_new else columns[usual]
                check_size(name, len(records), columns[field] + 1)
            if isinstance(value, list | dict):
                nested.add(field)
                row[columns[field]] = nested_cell(field.rpartition(".")[2], value)
            else:
                row[columns[field]] = cell_text(value)
        rows.append(row)
    names = list({place: field for field, place in reversed(columns.items())}.items())
    header = [field for _, field in sorted(names)]
    grid = [[row.get(place, "") for place in range(len(header))] for row in rows]
    # A person's choice comes before a model's.
    chosen = sorted(field for field in header if "[]" in field and field.endswith(f".{_CHOSEN}"))
    return Table(
        name,
        make_cells(name, header, grid, numbers),
        left_out={field: NESTED for field in header if field in nested},
        usual_label=chosen[0] if chosen else None,
    )
