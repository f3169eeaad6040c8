"""What an address says: which data, read in which way, under which settings."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from maxent_core.config import as_text
from maxent_core.reading.options import DataOptions
from pages.ui.session.settings import ADDRESS_NAMES, Settings
from pages.ui.session.state import Data, TabState

# The session's choices that a link carries too. Their page knows what they mean.
PAGE_VALUES = ("baseline", "hide")
_NAME, _ID, _FURTHER = "data", "data_id", "data_with"
_OPTIONS = {f"data_{option.name}": option for option in fields(DataOptions)}
_DATA_NAMES = (_NAME, _ID, _FURTHER, *_OPTIONS)
LINK_NAMES = (*_DATA_NAMES, *ADDRESS_NAMES)


def file_id(data: Data) -> str:
    """Return the start of the key that the data has when the user gives it."""
    return replace(data, opened_from="").key[:8]


def further_files(data: Data) -> list[str]:
    """Return the names of the data's other training, dev and test files."""
    return [draft.held_out[part].name for part in draft.parts] if (draft := data.draft) else []


@dataclass(frozen=True)
class Link:
    # The parameters among `LINK_NAMES`.
    address: Mapping[str, str]

    @classmethod
    def of(cls, state: TabState) -> "Link":
        data, draft = state.data, state.data.draft
        address = {_NAME: data.source.name}
        if not (draft and isinstance(draft.file, str)):
            address[_ID] = file_id(data)
        if further := further_files(data):
            address[_FURTHER] = "\n".join(further)
        options = draft.options.changes() if draft else {}
        address |= {f"data_{name}": as_text(value) for name, value in options.items()}
        return cls(address | state.settings.address)

    @classmethod
    def from_address(cls, address: Mapping[str, str]) -> "Link":
        return cls({name: text for name, text in address.items() if name in LINK_NAMES})

    @property
    def key(self) -> frozenset[tuple[str, str]]:
        return frozenset(self.address.items())

    @property
    def data_name(self) -> str:
        """Empty for a link that leaves the data as it is."""
        return self.address.get(_NAME, "")

    @property
    def data_id(self) -> str:
        """What tells two files of one name apart. A link that was typed has none."""
        return self.address.get(_ID, "")

    @property
    def further_files(self) -> list[str]:
        return self.address.get(_FURTHER, "").splitlines()

    @property
    def settings(self) -> Settings:
        return Settings.from_address(self.address)

    def options(self) -> DataOptions:
        """Return how the data is to be read. Raises InputError if that can't be used."""
        values: dict[str, Any] = {
            option.name: text.splitlines() if option.default == () else text
            for name, option in _OPTIONS.items()
            if (text := self.address.get(name))
        }
        return DataOptions(**values)
