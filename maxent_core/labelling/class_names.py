"""What each class is called now, after all renaming and merging."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from maxent_core.data.labels import SEVERAL
from maxent_core.store.labels import Edit


class Change(NamedTuple):
    """A renaming or a merge, with the names that the classes had at the time."""

    old: str
    new: str
    is_merge: bool


class ClassNames:
    """A class has an *identity*, which no edit changes. Rows and keywords belong to that.

    The identity is the class's first name. If an earlier class had that name first, a number
    follows it, after a mark that no name can hold.
    """

    def __init__(self, in_files: Iterable[str]) -> None:
        # The identities that a file or an edit has used, in that order.
        self.used = dict.fromkeys(sorted(in_files))
        # Those that stay classes even with no rows.
        self.declared: set[str] = set()
        # By the edit's token: the identity of the class that it names, and what it changed.
        self.of_edits: dict[str, str] = {}
        self.changes: dict[str, Change] = {}
        self._renamed: dict[str, str] = {}
        self._merged_into: dict[str, str] = {}
        # What has become of each name that was given up.
        self._successors: dict[str, str] = {}

    def name(self, identity: str) -> str:
        """Return what the class is called, or the one that it was merged into."""
        identity = self._survivor(identity)
        return self._renamed.get(identity) or identity.partition(SEVERAL)[0]

    def identity(self, name: str) -> str:
        """Return the identity of the class with this name, or else that which a new one gets."""
        for identity, own in self._renamed.items():
            if own == name:
                return identity
        numbered = (f"{name}{SEVERAL}{n}" if n > 1 else name for n in count(1))
        return next(i for i in numbered if i not in self._renamed and i not in self._merged_into)

    def now_called(self, name: str, then: "ClassNames") -> str:
        """Return the present name of the class that had `name` at an earlier time."""
        return self.name(then.identity(name))

    def play(self, edit: Edit) -> str:
        """Apply an edit that names a class, and return that class's identity."""
        if edit.kind in ("name", "merge", "rename"):
            return self._change(edit)
        if edit.kind == "add":
            self._successors.pop(edit.label, None)
        identity = edit.target or self._by_name_alone(edit.label)
        self.used[identity], self.of_edits[edit.token] = None, identity
        if edit.kind == "add":
            self.declared.add(identity)
        return identity

    def _by_name_alone(self, name: str) -> str:
        """Edits in stores of the second version have no identities, and may use a former name."""
        return self.identity(self._successors.get(name, name))

    def _survivor(self, identity: str) -> str:
        while identity in self._merged_into:
            identity = self._merged_into[identity]
        return identity

    def _change(self, edit: Edit) -> str:
        identity = self._by_name_alone(edit.target) if edit.kind == "rename" else edit.target
        old, new, kept = self.name(identity), edit.label, self._survivor(identity)
        if edit.kind == "merge":
            new, kept = self.name(edit.label), self._survivor(edit.label)
        elif edit.kind == "rename" and new != old and new in map(self.name, self.used):
            kept = self.identity(new)
        self.changes[edit.token] = Change(old, new, kept != self._survivor(identity))
        # An undo can leave two classes with one name. They are one class, and go on as one.
        for other in {*map(self._survivor, (*self.used, identity, old))} - {kept}:
            if self.name(other) == old:
                self._merged_into[other] = kept
                self._renamed.pop(other, None)
        self._renamed[kept] = new
        self._successors = {k: new if v == old else v for k, v in self._successors.items()}
        self._successors |= {old: new, new: new}
        self.used |= dict.fromkeys((identity, kept))
        self.declared.add(kept)
        return kept
