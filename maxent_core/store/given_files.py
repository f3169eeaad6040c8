"""The files that settings name, kept by their content for as long as anything refers to them."""

import sqlite3
from dataclasses import replace
from functools import partial

from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.store.database import Database


def insert_files(connection: sqlite3.Connection, *files: GivenFile) -> None:
    for file in files:
        query = "SELECT 1 FROM given_files WHERE digest = ?"
        is_new = not connection.execute(query, (file.digest,)).fetchone()
        if is_new and (content := file.at_hand()) is not None:
            connection.execute("INSERT INTO given_files VALUES (?, ?)", (file.digest, content))


def drop_unused_files(connection: sqlite3.Connection) -> None:
    connection.execute(
        """DELETE FROM given_files WHERE NOT (
           EXISTS (SELECT 1 FROM runs WHERE instr(report, given_files.digest))
           OR EXISTS (SELECT 1 FROM grids WHERE instr(plan, given_files.digest))
           OR EXISTS (SELECT 1 FROM bookmarks WHERE instr(content, given_files.digest)))"""
    )


def with_stored_files(config: Config, database: Database) -> Config:
    """Settings that were saved hold references. Their content is read when it is needed."""
    found = {
        name: replace(file, content=partial(_content, database, file.digest))
        for name, file in config.files.items()
        if file.content is None
    }
    return config.replace(**found) if found else config


def _content(database: Database, digest: str) -> bytes | None:
    with database.transaction() as connection:
        query = "SELECT content FROM given_files WHERE digest = ?"
        row = connection.execute(query, (digest,)).fetchone()
    return row and row["content"]
