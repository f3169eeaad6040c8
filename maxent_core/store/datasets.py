"""The data sets of runs. One with edited labels is stored as its difference from the last such.

For that it is a list of lines, one for each row and each unlabelled text. A difference has the new
lines, and between them the spans of the base's lines that stay.
"""

import json
import sqlite3
from typing import Any

import numpy as np

from maxent_core.base import limits
from maxent_core.data.dataset import Dataset
from maxent_core.store import encoding

_LONGEST_CHAIN = 300
_PER_ROW = ("row_numbers", "labels", "split", "weights", "label_sets", "relative_weights")
_Difference = list[str | list[int]]


def insert_dataset(connection: sqlite3.Connection, dataset: Dataset, pool: str) -> None:
    key, query = dataset.fingerprint + pool, "SELECT 1 FROM datasets WHERE fingerprint = ?"
    if connection.execute(query, (key,)).fetchone():
        return
    plain, base = encoding.plain_dataset(dataset), None
    if dataset.edited:
        base, plain = _against_latest(connection, dataset.edited.book, plain)
    row = (key, dataset.name, encoding.pack(plain))
    connection.execute("INSERT INTO datasets VALUES (?, ?, ?)", row)
    if dataset.edited:
        link = (key, dataset.edited.book, base)
        connection.execute("INSERT INTO edited_datasets VALUES (?, ?, ?)", link)


@encoding.decoding()
def select_dataset(connection: sqlite3.Connection, key: str) -> Dataset | None:
    if not (chain := _chain(connection, key)):
        return None
    return encoding.dataset_of(chain[0] if len(chain) == 1 else _whole(chain[0], _resolved(chain)))


def drop_unused(connection: sqlite3.Connection) -> None:
    connection.execute(
        """WITH RECURSIVE used(key) AS (
               SELECT data FROM runs UNION SELECT data FROM grids
               UNION SELECT base FROM edited_datasets JOIN used ON fingerprint = key
                   WHERE base NOT NULL)
           DELETE FROM datasets WHERE fingerprint NOT IN used"""
    )


def _chain(connection: sqlite3.Connection, key: str | None) -> list[dict[str, Any]]:
    """The data set's own content, then its base's, and so on."""
    query = """SELECT content, base FROM datasets LEFT JOIN edited_datasets USING (fingerprint)
               WHERE fingerprint = ?"""
    chain: list[dict[str, Any]] = []
    while row := connection.execute(query, (key,)).fetchone():
        if len(chain) > _LONGEST_CHAIN:
            raise ValueError("its data sets are each other's base")
        chain.append(encoding.unpack(row["content"]))
        key = row["base"]
    return chain


@encoding.decoding()
def _against_latest(
    connection: sqlite3.Connection, book: str, plain: dict[str, Any]
) -> tuple[str | None, dict[str, Any]]:
    """The base and the content to store: none and the whole, if they have little in common."""
    query = "SELECT fingerprint FROM edited_datasets WHERE book = ? ORDER BY rowid DESC LIMIT 1"
    base = (connection.execute(query, (book,)).fetchone() or [None])[0]
    if not 0 < len(chain := _chain(connection, base)) < _LONGEST_CHAIN:
        return None, plain
    lines = _lines(plain)
    difference = _difference(_resolved(chain), lines)
    if sum(isinstance(step, str) for step in difference) > len(lines) / 2:
        return None, plain
    groups = plain["groups"]
    return base, plain | {
        **{name: [] for name in _PER_ROW if plain[name] is not None},
        "inputs": {name: [] for name in plain["inputs"]},
        "unlabelled": [],
        # A new row renumbers the groups after it, but hardly changes the steps between them.
        "groups": groups and np.diff(groups, prepend=0).tolist(),
        "difference": difference,
    }


def _columns(plain: dict[str, Any]) -> list[list[Any]]:
    return [*(plain[n] for n in _PER_ROW if plain.get(n) is not None), *plain["inputs"].values()]


def _lines(plain: dict[str, Any]) -> list[str]:
    return list(map(json.dumps, [*zip(*_columns(plain), strict=True), *plain["unlabelled"]]))


def _difference(old: list[str], new: list[str]) -> _Difference:
    places = {line: place for place, line in reversed(list(enumerate(old)))}
    steps: _Difference = []
    for line in new:
        last = steps[-1] if steps else None
        if isinstance(last, list) and old[last[1] : last[1] + 1] == [line]:
            last[1] += 1
        else:
            steps.append([places[line], places[line] + 1] if line in places else line)
    return steps


def _resolved(chain: list[dict[str, Any]]) -> list[str]:
    lines = _lines(chain[-1])
    for plain in reversed(chain[:-1]):
        old, lines = lines, []
        for step in plain["difference"]:
            lines += [step] if isinstance(step, str) else old[step[0] : step[1]]
            if len(lines) > 3 * limits.ROWS.most:
                raise ValueError("a data set has too many rows")
    return lines


def _whole(outline: dict[str, Any], lines: list[str]) -> dict[str, Any]:
    """`outline` has empty lists in place of the rows, and they are filled."""
    columns = _columns(outline)
    for value in json.loads(f"[{','.join(lines)}]"):
        if isinstance(value, str):
            outline["unlabelled"].append(value)
        else:
            for column, cell in zip(columns, value, strict=True):
                column.append(cell)
    return outline | {"groups": outline["groups"] and np.cumsum(outline["groups"]).tolist()}
