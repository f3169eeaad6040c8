"""One author's hand in the labels of one file. Each edit is stored before its call returns."""

import threading
import uuid

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.labels import spelt_as
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool
from maxent_core.reading.table import SEVERAL, cell_text
from maxent_core.store.bookmarks import Upload
from maxent_core.store.database import Database
from maxent_core.store.labels import Edit, LabelLog, book_of
from maxent_core.store.run_store import now

_LONGEST_NAME = 200


class LabelBook:
    """Any number of them, in any threads and processes, may write for the same file.

    A `token` names an edit, and an edit that is sent again with its token is stored only once.
    """

    def __init__(self, database: Database, pool: Pool, file: Upload | str, author: str) -> None:
        self.pool, self.author = pool, author
        self._log, self._book = LabelLog(database), book_of(file)
        self._name = file if isinstance(file, str) else file.name
        self._edits: dict[int, Edit] = {}
        self._places: dict[str, int | None] = {}
        self._labels = Labels(pool, (), self._book, self._places)
        self._lock = threading.RLock()

    def labels(self) -> Labels:
        """With everyone's edits. It is the same object until there is a new one."""
        with self._lock:
            edits = self._log.edits(self._book, self._edits)
            if edits is not self._edits and (edits or self._edits):
                self._edits = edits
                self._labels = Labels(self.pool, [*edits.values()], self._book, self._places)
            return self._labels

    @property
    def tokens(self) -> set[str]:
        """Of the edits that `labels` last found in the store, undone or not."""
        return {edit.token for edit in self._edits.values()}

    def label(self, key: str, name: str, token: str | None = None) -> Labels:
        """A name that no class has makes a new class."""
        return self._edit_row("label", key, token, self._class(name))

    def skip(self, key: str, token: str | None = None) -> Labels:
        return self._edit_row("skip", key, token)

    def keep(self, key: str, token: str | None = None) -> Labels:
        """Vouch for a suspect label."""
        return self._edit_row("keep", key, token)

    def drop(self, key: str, token: str | None = None) -> Labels:
        return self._edit_row("drop", key, token)

    def add_class(self, name: str, token: str | None = None) -> Labels:
        return self._append("add", token, label=self._class(name))

    def rename(self, old: str, new: str, token: str | None = None) -> Labels:
        """To the name of another class, it merges the two."""
        others = set(self.labels().classes) - {old}
        new = _checked(new)
        return self._append("rename", token, label=spelt_as([new], others)[new], target=old)

    def undo(self, undoes: str | None = None, token: str | None = None) -> Edit | None:
        """Take back the edit with that token, or else this author's latest, and return it."""
        with self._lock:
            history = reversed(self.labels().history)
            if token in self.tokens:
                return None
            if undoes is None:
                edit = next((edit for edit in history if edit.author == self.author), None)
            else:
                edit = next((edit for edit in history if edit.token == undoes), None)
            if edit:
                self._append("undo", token, target=edit.token)
            return edit

    def _class(self, name: str) -> str:
        """As the class is spelt already, if there is one."""
        name, classes = _checked(name), self.labels().classes
        if (name := spelt_as([name], classes)[name]) not in classes:
            limits.CLASSES.check(len(classes) + 1, "The number of labels")
        return name

    def _edit_row(self, kind: str, key: str, token: str | None, label: str = "") -> Labels:
        labels = self._labels
        if (place := labels.place(key)) is None:
            raise InputError(
                "That row is not in the data as it is read now, so nothing was changed. "
                "Load the page again."
            )
        return self._append(kind, token, row=key, label=label, split=labels.split[place])

    def _append(self, kind: str, token: str | None, **about: str) -> Labels:
        with self._lock:
            self.labels()
            # A clock that is set back must not put an edit before those that it follows.
            created = max([now(), *(edit.created for edit in self._edits.values())])
            token, column = token or uuid.uuid4().hex, self.pool.label_column
            edit = Edit(token, created, self.author, column, kind, **about)
            self._log.append(self._book, self._name, [edit])
            return self.labels()


def _checked(name: str) -> str:
    if not (name := cell_text(name).replace(SEVERAL, " ").strip()):
        raise InputError("A class needs a name. Type one.")
    if len(name) > _LONGEST_NAME:
        raise InputError(
            f"{quoted(name)} is too long for the name of a class. "
            f"Use at most {_LONGEST_NAME} characters."
        )
    return name
