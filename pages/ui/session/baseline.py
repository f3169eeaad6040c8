"""The run that Train sets its own against: the one before, unless one is pinned."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.store.runs import Run
from pages.ui.session.settings import Settings
from pages.ui.session.tab import Session

# Beside the settings in an address, so it must be the name of none.
_PINNED = "fixed"


def pinned_text(config: Config) -> str:
    """Return the choice that keeps these settings as the baseline."""
    return f"{_text_of(config)}&{_PINNED}=1"


@dataclass(frozen=True)
class _Shown:
    """The run that was on show last, and the baseline that it had."""

    data: str
    config: Config
    baseline: str


class Baseline:
    """It is kept as settings, in the form of an address, so that a link can carry it."""

    def __init__(self, session: Session) -> None:
        self._choices, self._store = session.choices, session.space.store

    @property
    def text(self) -> str:
        return self._choices.get("baseline", "")

    @property
    def is_pinned(self) -> bool:
        return _PINNED in dict(parse_qsl(self.text))

    @property
    def config(self) -> Config | None:
        """None also if a link names settings that can't be used here."""
        with suppress(InputError):
            if settings := dict(parse_qsl(self.text)):
                return self._store.with_files(Settings.from_address(settings).config())
        return None

    def of_data(self, data: str) -> Config | None:
        """Return the baseline, unless it was set on other data."""
        return None if (last := self._last()) and last.data != data else self.config

    def of_next_run(self, data: str, config: Config) -> Config | None:
        """Return the baseline that a run in progress will have."""
        last = self._last()
        if last and last.data == data and last.config != config and not self.is_pinned:
            return last.config
        return self.of_data(data)

    def follow(self, run: Run) -> None:
        """Take note of the run on show. If it is another, the one before becomes the baseline."""
        if last := self._last():
            if last.data != run.data:
                self._choices["baseline"] = ""
            elif last.config != run.config and not self.is_pinned:
                self._choices["baseline"] = _text_of(last.config)
        self._choices["shown"] = _Shown(run.data, run.config, self.text)

    def pin(self, run: Run) -> None:
        self._choices["baseline"] = pinned_text(run.config)

    def unpin(self, run: Run) -> None:
        config = self.config
        self._choices["baseline"] = _text_of(config) if config and config != run.config else ""

    def _last(self) -> _Shown | None:
        """None if a link or the Back button has brought another baseline since."""
        last = self._choices.get("shown")
        return last if last and last.baseline == self.text else None


def _text_of(config: Config) -> str:
    return urlencode(Settings.of(config).address)
