"""Data as the user gave it, with the settings chosen for it: all that is needed to come back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from maxent_core.base.errors import InputError, counted
from maxent_core.config import PRESETS
from maxent_core.data.dataset import Dataset
from maxent_core.data.samples import SAMPLES
from maxent_core.reading.options import DataOptions
from maxent_core.store.bookmarks import Bookmark, Upload
from maxent_core.store.encoding import decode_dataset, encode_dataset
from maxent_core.store.runs import digest
from pages.ui.session.draft import Draft
from pages.ui.session.settings import Settings

_ATTACHED = "attached "
_OTHER_FILES = ("dev", "test", "train ")


@dataclass(frozen=True, eq=False)
class Data:
    # A data set stands here only if its file is not at hand, as for a stored run.
    source: Draft | Dataset
    # Such as "lesson 6". Work done from there is kept apart from the user's own on the same file.
    opened_from: str = ""
    # Further files that go with it, by what they are for.
    attachments: Mapping[str, Upload] = field(default_factory=dict)
    # Whether the edits to its file's labels apply. A stored run keeps the labels that it had.
    takes_edits: bool = True

    @classmethod
    def of(cls, dataset: Dataset, opened_from: str = "") -> "Data":
        """A sample can be read again, so that its roles and splits can still be changed."""
        if (origin := dataset.origin) and origin.data in SAMPLES:
            again = cls(Draft(origin.data, origin.options), opened_from, takes_edits=False)
            if not again.fault and again.dataset.fingerprint == dataset.fingerprint:
                return again
        return cls(dataset, opened_from)

    @property
    def draft(self) -> Draft | None:
        return self.source if isinstance(self.source, Draft) else None

    @property
    def can_be_labelled(self) -> bool:
        return self.takes_edits and self.draft is not None

    @property
    def fault(self) -> InputError | None:
        outcome = self.draft and self.draft.outcome
        return outcome if isinstance(outcome, InputError) else None

    @property
    def dataset(self) -> Dataset:
        """As its files give it. The session's has the edits to its labels too."""
        outcome = self.source.outcome if isinstance(self.source, Draft) else self.source
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    @property
    def key(self) -> str:
        """The same for one training file, whatever is said about it."""
        source = self.source
        if isinstance(source, Dataset):
            content = source.fingerprint
        else:
            content = source.file if isinstance(source.file, str) else source.file.digest
        return digest([source.name, content, self.opened_from])

    @property
    def revision(self) -> str:
        """What differs between data of one `key`: all that was said about it, and further files."""
        draft = self.draft
        files = {**self.attachments, **(draft.held_out if draft else {})}
        return digest([draft and draft.options.changes(), {n: f.digest for n, f in files.items()}])

    @property
    def title(self) -> str:
        opened_from = f", from {self.opened_from}" if self.opened_from else ""
        draft, rows = self.draft, len(self.dataset)
        if draft and draft.options.labels_optional:
            rows = len(draft.table().cells)
        return f"{self.source.name} ({counted(rows, 'row')}{opened_from})"

    @cached_property
    def bookmark(self) -> Bookmark:
        values: dict[str, Any] = {"key": self.key, "title": self.title, "from": self.opened_from}
        files = {_ATTACHED + purpose: file for purpose, file in self.attachments.items()}
        source = self.source
        if isinstance(source, Dataset):
            return Bookmark(
                values, files | {"dataset": Upload(source.name, encode_dataset(source))}
            )
        values["options"] = source.options.changes()
        values["takes_edits"] = self.takes_edits
        values["revision"] = self.revision
        if isinstance(source.file, str):
            values["named"] = source.file
        else:
            files["train"] = source.file
        return Bookmark(values, files | source.held_out)

    @classmethod
    def from_bookmark(cls, bookmark: Bookmark) -> "Data":
        values, files = bookmark.values, bookmark.files
        if "dataset" in files:
            data = cls.of(decode_dataset(files["dataset"].content))
        else:
            held_out = {part: files[part] for part in files if part.startswith(_OTHER_FILES)}
            options = DataOptions(**values["options"])
            draft = Draft(values.get("named") or files["train"], options, held_out)
            data = cls(draft, takes_edits=values.get("takes_edits", True))
        attachments = {
            purpose.removeprefix(_ATTACHED): file
            for purpose, file in files.items()
            if purpose.startswith(_ATTACHED)
        }
        return replace(data, opened_from=values.get("from", ""), attachments=attachments)


@dataclass(frozen=True)
class TabState:
    data: Data
    settings: Settings = field(default_factory=Settings)

    @property
    def bookmark(self) -> Bookmark:
        own = self.data.bookmark
        return Bookmark(own.values | {"settings": asdict(self.settings)}, own.files)

    @classmethod
    def from_bookmark(cls, bookmark: Bookmark) -> "TabState":
        return cls(Data.from_bookmark(bookmark), settings_in(bookmark.values))


def settings_in(values: Mapping[str, Any]) -> Settings:
    """Those of a bookmark's values, if it has any."""
    stored = values.get("settings", {})
    return Settings(**stored) if stored.get("preset") in PRESETS else Settings()
