"""A tab's state, stored at every change, and the way back from a jump."""

import threading
from contextlib import suppress
from dataclasses import replace

from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Dataset
from maxent_core.store.bookmarks import Bookmark
from pages.ui.runtime.workspace import Workspace
from pages.ui.session.link import Link
from pages.ui.session.settings import Settings
from pages.ui.session.state import Data, TabState, settings_in


class History:
    """Every change is stored at once: for this tab, and with the data set that it is for."""

    def __init__(self, name: str, space: Workspace, state: TabState) -> None:
        self.name, self.space, self.state = name, space, state
        # The state before a lesson, a stored run or a link replaced it.
        self.way_back: TabState | None = None
        # A link's settings that belong to one data set, until data is given that takes them.
        self.linked: dict[str, str] = {}
        # Held by whoever derives the next state from this one.
        self.lock = threading.RLock()
        # Whether this tab has changed the data in use, or a setting that stays with it.
        self._has_edited = False
        # Whether the state was opened, and nothing has been changed since.
        self._is_as_opened = False

    def edit(self, data: Data | None = None, settings: Settings | None = None) -> None:
        """Change either or both. Data that can't be stored is refused, and what is in use stays."""
        with self.lock:
            before = self.state
            state = TabState(data or before.data, settings or before.settings)
            is_other_data = state.data is not before.data
            if state.data.key != before.data.key:
                self._leave()
            if is_other_data or state.settings.of_the_data != before.settings.of_the_data:
                with suppress(*(() if is_other_data else (InputError,))):
                    self._store_with_data(state, is_other_data)
                self._has_edited = True
            if not is_other_data:  # what the user has changed is theirs, and no longer the link's
                was, now = before.settings.text_of, state.settings.text_of
                self.linked = {n: text for n, text in self.linked.items() if was(n) == now(n)}
            self.state, self._is_as_opened = state, False
            self.save()

    def open(self, data: Data, settings: Settings) -> None:
        """Replace both at once, and leave a way back."""
        with self.lock:
            if not self._is_as_opened:
                self.way_back = self.state
            self._move(TabState(data, settings))
            self._is_as_opened = True

    def take_settings(self, settings: Settings, opened_from: str) -> None:
        """Use a link's or a search's. If they would replace the data's own, those stay with it."""
        own = self.state.settings.of_the_data
        if any(own) and own != settings.of_the_data:
            self.open(replace(self.state.data, opened_from=opened_from), settings)
        else:
            self.edit(settings=settings)

    def take_link(self, settings: Settings, fit_to: Dataset | None = None) -> None:
        """Use a link's settings. Those for one data set are also kept for data that comes later."""
        if settings.address != self.state.settings.address:
            self.take_settings(
                settings.fitted_to(fit_to) if fit_to is not None else settings, "a link"
            )
        self.linked = settings.portable

    def open_link(self, state: TabState, is_revised: bool) -> None:
        """Use a link's data and settings. The user's own roles and knots for it are kept."""
        with self.lock:
            stored = self.space.data_sets.listed().get(state.data.key)
            own = settings_in(stored or {}).of_the_data
            if stored and (is_revised or (any(own) and own != state.settings.of_the_data)):
                self.open(replace(state.data, opened_from="a link"), state.settings)
            else:
                self.edit(state.data, state.settings)

    def step_to(self, state: TabState) -> None:
        """Use a state that was in use before, as the browser's Back and Forward do."""
        with self.lock:
            if self.way_back and Link.of(self.way_back) == Link.of(state):
                self.way_back, self._is_as_opened = None, False
            if state.data.opened_from and state.data.key != self.state.data.key:
                self.open(state.data, state.settings)
            else:
                self.edit(state.data, state.settings)

    def go_back(self) -> None:
        with self.lock:
            if self.way_back:
                self._move(self.way_back)
                self.way_back, self._is_as_opened = None, False

    def save(self) -> None:
        """Store the tab's state. A full disk must not stop the tab, or nothing could be deleted."""
        with suppress(InputError):
            self.space.tab_states.put(self.name, self.state.bookmark)

    def revised_elsewhere(self) -> Bookmark | None:
        """Return the data in use as it is stored, if another tab has changed its roles or files."""
        data, stored = self.state.data, self.space.data_sets
        # A lesson or a run opens as it was, whatever has been made of it before.
        if data.opened_from or not data.draft:
            return None
        revision = stored.listed().get(data.key, {}).get("revision")
        return stored.get(data.key) if revision not in (None, data.revision) else None

    def follow(self, state: TabState) -> None:
        """Use a state without storing it with its data, as when another tab has done that."""
        self.state = state
        self.save()

    def _store_with_data(self, state: TabState, is_other_data: bool) -> None:
        bookmark = state.bookmark
        if not is_other_data and (theirs := self.revised_elsewhere()):
            bookmark = Bookmark(
                theirs.values | {"settings": bookmark.values["settings"]}, theirs.files
            )
        self.space.data_sets.put(state.data.key, bookmark)

    def _move(self, state: TabState) -> None:
        self._leave()
        self.follow(state)

    def _leave(self) -> None:
        """Store the data's settings again, since another tab may have stored its own meanwhile."""
        if self._has_edited:
            with suppress(InputError):
                self._store_with_data(self.state, False)
        self._has_edited = False
