"""The SQLite file behind the run store: its schema, its version, and its failures."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from maxent_core.base.errors import InputError
from maxent_core.store.migrations import VERSION, migrate

_APPLICATION_ID = 0x4D784C62  # "MxLb"
# How long to wait for another process that is writing.
_BUSY_SECONDS = 60
# As of version 1. A new store goes through the migrations too, so that all stores are alike.
_SCHEMA = (
    """CREATE TABLE datasets (
        fingerprint TEXT PRIMARY KEY, name TEXT NOT NULL, content BLOB NOT NULL)""",
    """CREATE TABLE grids (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, created TEXT NOT NULL,
        data TEXT NOT NULL REFERENCES datasets, plan TEXT NOT NULL)""",
    # A run is either on its own, with a key, or the cell of a grid.
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, name TEXT NOT NULL,
        created TEXT NOT NULL, data TEXT NOT NULL REFERENCES datasets,
        grid INTEGER REFERENCES grids ON DELETE CASCADE, cell INTEGER,
        draw TEXT NOT NULL, report TEXT NOT NULL, outcomes BLOB NOT NULL, UNIQUE (grid, cell))""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)


class Database:
    """Every transaction has a connection of its own, so threads and processes may share a file."""

    def __init__(
        self, path: Path, most_bytes: int = 0, after_write: Callable[[], None] | None = None
    ) -> None:
        self.path, self.most_bytes, self._after_write = path, most_bytes, after_write
        with self._connection() as connection:
            if not connection.execute("PRAGMA page_count").fetchone()[0]:
                # Gives the disk back when runs are deleted; it must precede the first table.
                connection.execute("PRAGMA auto_vacuum = FULL")
            if self._is_blank(connection):
                connection.execute("BEGIN IMMEDIATE")
                for statement in _SCHEMA if self._is_blank(connection) else ():
                    connection.execute(statement)
                connection.execute("COMMIT")
            if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise sqlite3.DatabaseError("another program's database")
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise InputError(
                    f"The runs in {path} were stored by a newer MaxEnt Lab. Upgrade to open them; "
                    "the file is untouched."
                )
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it fails SQLite's integrity check")
            migrate(connection)

    @staticmethod
    def _is_blank(connection: sqlite3.Connection) -> bool:
        return not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            if self.most_bytes:
                page_bytes = connection.execute("PRAGMA page_size").fetchone()[0]
                connection.execute(f"PRAGMA max_page_count = {self.most_bytes // page_bytes}")
            # Taking the write lock at once makes a second writer wait, where later it would fail.
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")
        if write and self._after_write:
            self._after_write()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None)) as opened:
                opened.row_factory = sqlite3.Row
                opened.execute("PRAGMA trusted_schema = OFF")  # imported files come from anywhere
                yield opened
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # the program's faults, not the file's
        except (OSError, sqlite3.OperationalError) as error:
            if self.most_bytes and getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
                raise InputError(
                    f"This workspace is full ({self.most_bytes / 1e6:g} MB). Delete some runs, "
                    "under Stored runs on the Compare page, or forget a data set on the Data page."
                ) from error
            raise InputError(
                f"Can't use the run store {self.path} ({error}). Check the disk and the folder's "
                "permissions, or set MAXENT_HOME to another folder."
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged, or is not a run store ({error}). The file is untouched; "
                "restore it from a copy, or move it away to start afresh."
            ) from error
