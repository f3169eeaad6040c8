"""Bring a run store from an older version to the current one."""

import sqlite3
from collections.abc import Callable, Mapping

from maxent_core.store.encoding import decode_run
from maxent_core.store.runs import run_key


def _version_1_to_2(connection: sqlite3.Connection) -> None:
    """Keys held every setting, so a new setting changed them all."""
    query = "SELECT *, '' AS data_name FROM runs WHERE grid IS NULL ORDER BY id"
    runs = [decode_run(row) for row in connection.execute(query).fetchall()]
    connection.execute("UPDATE runs SET key = NULL")
    # Of runs that turn out to be the same, all are kept, and the first is found again.
    keys = [(run_key(run.data, run.config, run.draw), run.id) for run in runs]
    connection.executemany("UPDATE OR IGNORE runs SET key = ? WHERE id = ?", keys)


# By the version that each starts from.
_MIGRATIONS: Mapping[int, Callable[[sqlite3.Connection], None]] = {1: _version_1_to_2}
VERSION = len(_MIGRATIONS) + 1


def migrate(connection: sqlite3.Connection) -> None:
    """In one transaction, so that a failure leaves the file as it was."""

    def version() -> int:
        return connection.execute("PRAGMA user_version").fetchone()[0]

    if (found := version()) == VERSION:
        return
    if found not in _MIGRATIONS:
        raise sqlite3.DatabaseError(f"there is no version {found}")
    connection.execute("BEGIN IMMEDIATE")
    for old in range(version(), VERSION):  # read again: another process may have been first
        _MIGRATIONS[old](connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")
    connection.execute("COMMIT")
