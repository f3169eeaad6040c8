"""Where a user left off: named JSON values, each with the files that it needs."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from maxent_core.reading.source import Source
from maxent_core.store.database import Database
from maxent_core.store.encoding import decoding


@dataclass(frozen=True, eq=False)
class Upload(Source):
    """A file in memory. It is known by its content, and stored once however often it is used."""

    content: bytes

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:24]


@dataclass(frozen=True)
class Bookmark:
    values: dict[str, Any]
    # By what each is for.
    files: Mapping[str, Upload] = field(default_factory=dict)


class Bookmarks:
    """Those of one kind. They are no part of an export."""

    def __init__(self, database: Database, kind: str, most: int = -1) -> None:
        """Past `most` of them, the oldest go."""
        self._database, self._kind, self._most = database, kind, most

    def put(self, name: str, bookmark: Bookmark) -> None:
        with self._database.transaction(write=True) as connection:
            row = (self._kind, name, json.dumps(bookmark.values))
            own = connection.execute("REPLACE INTO bookmarks VALUES (NULL, ?, ?, ?)", row).lastrowid
            for purpose, file in bookmark.files.items():
                _insert_file(connection, file)
                link = (own, purpose, file.name, file.digest)
                connection.execute("INSERT INTO bookmark_files VALUES (?, ?, ?, ?)", link)
            connection.execute(
                """DELETE FROM bookmarks WHERE kind = :kind AND id NOT IN
                   (SELECT id FROM bookmarks WHERE kind = :kind ORDER BY id DESC LIMIT :most)""",
                {"kind": self._kind, "most": self._most},
            )
            _drop_unused_files(connection)

    def get(self, name: str) -> Bookmark | None:
        query = "SELECT id, content FROM bookmarks WHERE kind = ? AND name = ?"
        linked = "SELECT * FROM bookmark_files JOIN files USING (digest) WHERE bookmark = ?"
        with self._database.transaction() as connection, decoding():
            if not (row := connection.execute(query, (self._kind, name)).fetchone()):
                return None
            files = {
                file["purpose"]: Upload(file["name"], zlib.decompress(file["content"]))
                for file in connection.execute(linked, (row["id"],))
            }
            return Bookmark(json.loads(row["content"]), files)

    def listed(self) -> dict[str, dict[str, Any]]:
        """The values by name, the latest first."""
        query = "SELECT name, content FROM bookmarks WHERE kind = ? ORDER BY id DESC"
        with self._database.transaction() as connection, decoding():
            rows = connection.execute(query, (self._kind,))
            return {name: json.loads(content) for name, content in rows}

    def remove(self, *names: str) -> None:
        query = "DELETE FROM bookmarks WHERE kind = ? AND name = ?"
        with self._database.transaction(write=True) as connection:
            connection.executemany(query, [(self._kind, name) for name in names])
            _drop_unused_files(connection)


def _insert_file(connection: sqlite3.Connection, file: Upload) -> None:
    if not connection.execute("SELECT 1 FROM files WHERE digest = ?", (file.digest,)).fetchone():
        row = (file.digest, zlib.compress(file.content, 1))
        connection.execute("INSERT INTO files VALUES (?, ?)", row)


def _drop_unused_files(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM files WHERE digest NOT IN (SELECT digest FROM bookmark_files)")
