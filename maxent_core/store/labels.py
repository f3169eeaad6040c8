"""The log of label edits. It is only ever added to: an undo is one more edit."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from maxent_core.store.bookmarks import Upload
from maxent_core.store.database import Database
from maxent_core.store.encoding import decoding

ROW_EDITS = ("label", "skip", "keep", "drop")
_KINDS = (*ROW_EDITS, "add", "name", "merge", "rename", "undo")
_COLUMNS = "token, created, author, label_column, kind, row_key, label, split, target"


@dataclass(frozen=True)
class Edit:
    # Its name in any store. An edit whose token is known already is not added again.
    token: str
    created: str
    author: str
    # The label column that it was made for.
    column: str
    # Of a row: label, skip, keep or drop. Of a class: add, name or merge. Or undo. Stores of the
    # second version have rename, which knows its class by name alone and may be a merge.
    kind: str
    # The row's key.
    row: str = ""
    # The class's name. For a merge, the identity of the class that stays.
    label: str = ""
    # The split that the row had then.
    split: str = ""
    # The identity of the class, or the token of the edit that is undone.
    target: str = ""

    def __post_init__(self) -> None:
        if self.kind not in _KINDS or not all(isinstance(v, str) for v in vars(self).values()):
            raise ValueError("it is no label edit")


def book_of(file: Upload | str) -> str:
    """Labels belong to a file's content, whatever it is called and however it is read."""
    return file if isinstance(file, str) else file.digest


class LabelLog:
    """A book holds the edits to one training file, and to the files that are used with it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, book: str, name: str, edits: Iterable[Edit], after: int | None = None) -> int:
        """Put the edits on the disk, and return how many were new.

        With `after`, none is stored if the book has an edit with a higher number than that.
        """
        rows = [(book, *astuple(edit)) for edit in edits]
        query = f"INSERT OR IGNORE INTO label_edits (book, {_COLUMNS}) VALUES (?{', ?' * 9})"
        later = "SELECT 1 FROM label_edits WHERE book = ? AND id > ?"
        with self._database.transaction(write=True) as connection:
            if after is not None and connection.execute(later, (book, after)).fetchone():
                return 0
            connection.execute("INSERT OR IGNORE INTO label_books VALUES (?, ?)", (book, name))
            return connection.executemany(query, rows).rowcount

    def edits(self, book: str, known: dict[int, Edit] | None = None) -> dict[int, Edit]:
        """Return the edits by number, as stored. An earlier result, `known`, is not read again."""
        last = next(reversed(known or {}), 0)
        query = f"SELECT id, {_COLUMNS} FROM label_edits WHERE book = ? AND id >= ? ORDER BY id"
        with self._database.transaction() as connection, decoding():
            found = {row[0]: Edit(*row[1:]) for row in connection.execute(query, (book, last))}
        # Numbers are never used twice, so a missing one shows that the book was removed.
        if not known or last not in found:
            return found
        return known if len(found) == 1 else known | found

    def books(self) -> dict[str, tuple[str, int]]:
        """Return, for each book, the name of its file and its number of edits."""
        query = "SELECT book, name, count(*) FROM label_books JOIN label_edits USING (book)"
        with self._database.transaction() as connection:
            rows = connection.execute(f"{query} GROUP BY book ORDER BY max(id)")
            return {book: (name, count) for book, name, count in rows}

    def remove(self, book: str) -> None:
        with self._database.transaction(write=True) as connection:
            connection.execute("DELETE FROM label_books WHERE book = ?", (book,))
