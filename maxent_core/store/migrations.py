"""Bring a run store from an older version to the current one."""

import io
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import lru_cache, partial
from typing import Any

import numpy as np

from maxent_core.config import Config
from maxent_core.evaluation.folds import Draw
from maxent_core.stats.intervals import wilson_interval
from maxent_core.stats.sampling import Sampling
from maxent_core.store.datasets import select_dataset
from maxent_core.store.encoding import decoding, read_scored
from maxent_core.store.runs import digest, key_by_fingerprint


def _version_1_to_2(connection: sqlite3.Connection) -> None:
    _keep_full_encoders(connection)
    _shorten_keys(connection)
    _add_bookmarks(connection)
    _add_labels(connection)
    connection.execute("CREATE TABLE given_files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)")


def _add_labels(connection: sqlite3.Connection) -> None:
    for statement in (
        "CREATE TABLE label_books (book TEXT PRIMARY KEY, name TEXT NOT NULL)",
        """CREATE TABLE label_edits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            book TEXT NOT NULL REFERENCES label_books ON DELETE CASCADE, token TEXT NOT NULL,
            created TEXT NOT NULL, author TEXT NOT NULL, label_column TEXT NOT NULL,
            kind TEXT NOT NULL, row_key TEXT NOT NULL, label TEXT NOT NULL, split TEXT NOT NULL,
            target TEXT NOT NULL, UNIQUE (book, token))""",
        "CREATE INDEX label_edits_in_order ON label_edits (book, id)",
        # A data set with edited labels. With a base, its content is only what differs from that.
        """CREATE TABLE edited_datasets (
            fingerprint TEXT PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
            book TEXT NOT NULL, base TEXT REFERENCES datasets)""",
    ):
        connection.execute(statement)


def _keep_full_encoders(connection: sqlite3.Connection) -> None:
    """There were no quantised weights, and a run must train again as it did."""

    def marked(values: dict[str, Any]) -> dict[str, Any]:
        is_config = values.get("encoder") and "preset" in values
        return values | {"encoder_weights": "full"} if is_config else values

    for table, column in (("runs", "report"), ("grids", "plan")):
        for number, text in connection.execute(f"SELECT id, {column} FROM {table}").fetchall():
            with decoding():
                changed = json.dumps(json.loads(text, object_hook=marked))
            connection.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", (changed, number))


def _add_bookmarks(connection: sqlite3.Connection) -> None:
    """They take the place of a note that named the dashboard's one data set."""
    for statement in (
        "CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
        """CREATE TABLE bookmarks (
            id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL,
            content TEXT NOT NULL, UNIQUE (kind, name))""",
        """CREATE TABLE bookmark_files (
            bookmark INTEGER NOT NULL REFERENCES bookmarks ON DELETE CASCADE, purpose TEXT NOT NULL,
            name TEXT NOT NULL, digest TEXT NOT NULL REFERENCES files)""",
    ):
        connection.execute(statement)
    query = "SELECT datasets.* FROM notes JOIN datasets ON fingerprint = value"
    for fingerprint, name, content in connection.execute(query).fetchall():
        key = digest([name, fingerprint, ""])
        values = json.dumps({"key": key, "title": name})
        connection.execute("INSERT INTO files VALUES (?, ?)", (key, zlib.compress(content, 1)))
        connection.execute("INSERT INTO bookmarks VALUES (1, 'data', ?, ?)", (key, values))
        connection.execute("INSERT INTO bookmark_files VALUES (1, 'dataset', ?, ?)", (name, key))
    connection.execute("DROP TABLE notes")


def _shorten_keys(connection: sqlite3.Connection) -> None:
    """Keys held every setting, so a new setting changed them all."""
    query = "SELECT id, data, draw, report FROM runs WHERE grid IS NULL ORDER BY id"
    keys = []
    for number, data, draw, text in connection.execute(query).fetchall():
        with decoding():
            report = json.loads(text)
            passes = {"max_passes": report["passes"]} if report["stop"] == "stopped" else {}
            config = Config.from_dict(report["config"] | passes)
            keys.append((key_by_fingerprint(data, config, Draw(**json.loads(draw))), number))
    connection.execute("UPDATE runs SET key = NULL")
    # Of runs that turn out to be the same, all are kept, and the first is found again.
    connection.executemany("UPDATE OR IGNORE runs SET key = ? WHERE id = ?", keys)


def _version_2_to_3(connection: sqlite3.Connection) -> None:
    """Reports gain their intervals, and the test rows their groups, which the intervals need."""
    dataset_of = lru_cache(1)(partial(select_dataset, connection))
    query = "SELECT data, draw, report, outcomes FROM runs WHERE id = ?"
    for (number,) in connection.execute("SELECT id FROM runs ORDER BY data").fetchall():
        data, draw, text, packed = connection.execute(query, (number,)).fetchone()
        with decoding():
            report, packed, dataset = json.loads(text), io.BytesIO(packed), dataset_of(data)
            report["scored"] = report.pop("outcomes")
            if dataset and dataset.is_grouped and "test" in report["scored"]:
                groups = Draw(**json.loads(draw)).of(dataset).part("test").groups
                with (
                    zipfile.ZipFile(packed, "a") as archive,
                    archive.open("test_groups.npy", "w") as file,
                ):
                    np.save(file, np.asarray(groups))
            _add_intervals(report, packed)
        row = json.dumps(report), packed.getvalue(), number
        connection.execute("UPDATE runs SET report = ?, outcomes = ? WHERE id = ?", row)


def _add_intervals(report: dict[str, Any], packed: io.BytesIO) -> None:
    with zipfile.ZipFile(packed) as archive:
        scored = {split: read_scored(archive, split, ()) for split in report["scored"]}
    for split, metrics in report["metrics"].items():
        metrics["log_loss_rows"] = len(scored[split].known) if split in scored else metrics["rows"]
        plain = wilson_interval(metrics["accuracy"], metrics["rows"])
        metrics["interval"] = scored[split].metrics.interval if split in scored else plain
    report["against"] = {}
    for rival in report.pop("rivals", ()):
        broke, mended = rival["broke"], rival["mended"]
        rows = len(scored.get("test") or scored["dev"])
        gains = np.repeat([-1, 1, 0], [len(broke), len(mended), rows - len(broke) - len(mended)])
        gain = Sampling.plain(rows).difference(gains)
        report["against"][rival["name"]] = asdict(gain) | {
            "accuracy_before": rival["accuracy"],
            "broke": broke,
            "mended": mended,
            "is_better": gain.value > 0,
        }


# By the version that each starts from.
MIGRATIONS: Mapping[int, Callable[[sqlite3.Connection], None]] = {
    1: _version_1_to_2,
    2: _version_2_to_3,
}
VERSION = len(MIGRATIONS) + 1


def migrate(connection: sqlite3.Connection) -> None:
    """In one transaction, so that a failure leaves the file as it was."""

    def version() -> int:
        return connection.execute("PRAGMA user_version").fetchone()[0]

    if (found := version()) == VERSION:
        return
    if found not in MIGRATIONS:
        raise sqlite3.DatabaseError(f"there is no version {found}")
    connection.execute("BEGIN IMMEDIATE")
    for old in range(version(), VERSION):  # read again: another process may have been first
        MIGRATIONS[old](connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")
    connection.execute("COMMIT")
