"""One author's hand in the labels of one file. Each edit is stored before its call returns."""

import threading
import uuid

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.data.label_matching import spelt_as
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool
from maxent_core.reading.table import SEVERAL, cell_text
from maxent_core.store.bookmarks import Upload
from maxent_core.store.database import Database
from maxent_core.store.labels import Edit, LabelLog, book_of
from maxent_core.store.run_store import now

_LONGEST_NAME = 200


class AnsweredElsewhereError(InputError):
    """Another author has given the row another answer, which this one has not been shown."""

    def __init__(self, row: int, label: str, edit: Edit) -> None:
        """`label` is what their `edit` gave the row, or "" if it dropped the row."""
        self.edit = edit
        answer = f"labelled row {row} {quoted(label)}" if label else f"dropped row {row}"
        super().__init__(f"Another tab has {answer} already.")


class LabelBook:
    """Any number of books, in any threads and processes, may write for the same file.

    A `token` names an edit, and an edit that is sent again with its token is stored only once.
    An answer's `seen` is the token of the row's answer as the author saw it, or "" for none. If
    another author has answered otherwise since, the answer is refused.
    """

    def __init__(self, database: Database, pool: Pool, file: Upload | str, author: str) -> None:
        self.pool, self.author = pool, author
        self._log, self._book = LabelLog(database), book_of(file)
        self._name = file if isinstance(file, str) else file.name
        self._edits: dict[int, Edit] = {}
        self._labels = Labels(pool, (), self._book)
        self._lock = threading.RLock()

    def labels(self) -> Labels:
        """Return the labels with everyone's edits: the same object until there is a new one."""
        with self._lock:
            edits = self._log.edits(self._book, self._edits)
            if edits is not self._edits and (edits or self._edits):
                self._edits = edits
                self._labels = Labels(self.pool, [*edits.values()], self._book)
            return self._labels

    @property
    def tokens(self) -> set[str]:
        """The tokens of the edits that `labels` last found in the store, undone or not."""
        return {edit.token for edit in self._edits.values()}

    def label(
        self,
        key: str,
        name: str,
        token: str | None = None,
        *,
        identity: str | None = None,
        seen: str | None = None,
    ) -> Labels:
        """Give a row the class of that name, which is a new one if no class has the name.

        With the class's `identity`, it is that class, whatever it has been renamed or merged to.
        """
        names = self.labels().names
        name = self._spelt(names.name(identity) if identity else name)
        identity = identity or names.identity(name)
        return self._edit_row("label", key, token, seen, label=name, target=identity)

    def skip(self, key: str, token: str | None = None) -> Labels:
        return self._edit_row("skip", key, token)

    def keep(self, key: str, token: str | None = None) -> Labels:
        """Vouch for a suspect label."""
        return self._edit_row("keep", key, token)

    def drop(self, key: str, token: str | None = None, *, seen: str | None = None) -> Labels:
        return self._edit_row("drop", key, token, seen)

    def add_class(self, name: str) -> Labels:
        name = self._spelt(name)
        return self._append("add", None, label=name, target=self._labels.names.identity(name))

    def rename(self, old: str, new: str) -> Labels:
        """Give a class another name. If that is another class's, the two are merged."""
        labels, new = self.labels(), _checked(new)
        others = set(labels.classes) - {old}
        if (new := spelt_as([new], others)[new]) in others:
            return self.merge(old, new)
        return self._append("name", None, label=new, target=labels.names.identity(old))

    def merge(self, old: str, kept: str) -> Labels:
        """Give the rows and the keywords of the class `old` to the class `kept`."""
        identity = self.labels().names.identity
        return self._append("merge", None, label=identity(kept), target=identity(old))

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

    def _spelt(self, name: str) -> str:
        """Return the name as its class is spelt already, if there is one."""
        name, classes = _checked(name), self.labels().classes
        if (name := spelt_as([name], classes)[name]) not in classes:
            limits.CLASSES.check(len(classes) + 1, "The number of labels")
        return name

    def _edit_row(
        self, kind: str, key: str, token: str | None, seen: str | None = None, **about: str
    ) -> Labels:
        if (place := self.pool.place(key)) is None:
            raise InputError(
                "That row is not in the data as it is read now, so nothing was changed. "
                "Load the page again."
            )
        split = self._labels.split[place]
        return self._append(kind, token, seen, row=key, split=split, **about)

    def _append(
        self, kind: str, token: str | None, seen: str | None = None, **about: str
    ) -> Labels:
        token, column = token or uuid.uuid4().hex, self.pool.label_column
        with self._lock:
            self.labels()
            # If another author gets in between the check and the write, it is checked again.
            while token not in self.tokens:
                # A clock that is set back must not put an edit before those that it follows.
                created = max([now(), *(edit.created for edit in self._edits.values())])
                edit, after = Edit(token, created, self.author, column, kind, **about), None
                if seen is not None:
                    self._require_no_other_answer(edit, seen)
                    after = max(self._edits, default=0)
                self._log.append(self._book, self._name, [edit], after)
                self.labels()
            return self._labels

    def _require_no_other_answer(self, edit: Edit, seen: str) -> None:
        labels, place = self._labels, self.pool.place(edit.row)
        assert place is not None
        standing = labels.answers.get(place)
        if standing is None or standing.token == seen or standing.author == self.author:
            return
        if labels.current[place] != (edit.target and labels.names.name(edit.target)):
            raise AnsweredElsewhereError(self.pool.numbers[place], labels.current[place], standing)


def _checked(name: str) -> str:
    if not (name := cell_text(name).replace(SEVERAL, " ").strip()):
        raise InputError("A class needs a name. Type one.")
    if len(name) > _LONGEST_NAME:
        raise InputError(
            f"{quoted(name)} is too long for the name of a class. "
            f"Use at most {_LONGEST_NAME} characters."
        )
    return name
