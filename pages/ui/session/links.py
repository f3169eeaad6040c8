"""How a tab follows an address: a link that was opened, or the browser's Back and Forward."""

from dataclasses import replace

from maxent_core.base.errors import InputError, quoted
from maxent_core.data.loading import NAMED_SETS
from maxent_core.store.bookmarks import Bookmark, Upload
from pages.ui.runtime.common import offered_files
from pages.ui.session.draft import Draft
from pages.ui.session.edited import EditedLabels
from pages.ui.session.history import History
from pages.ui.session.intake import Intake
from pages.ui.session.link import Link, file_id, further_files
from pages.ui.session.state import Data, TabState, settings_in

_MOST_STEPS_BACK = 50


class Links:
    def __init__(self, history: History, intake: Intake, labels: EditedLabels) -> None:
        # A link whose data is not at hand, and why if a file was found. Nothing of it is in use.
        self.waiting: Link | None = None
        self.fault: InputError | None = None
        # How the data differs from the last link's, if the user is yet to be told.
        self.difference = ""
        self._history, self._intake, self._labels = history, intake, labels
        # The states that have stood in the address. Bookmarks hold no parsed rows.
        self._trail: dict[frozenset[tuple[str, str]], Bookmark] = {}

    def for_address(self) -> Link:
        """Return the link to what the tab shows, and remember that as a step to come back to."""
        if self.waiting:
            return self.waiting
        with self._history.lock:
            link = Link.of(state := self._history.state)
            self._trail.pop(link.key, None)
            self._trail[link.key] = state.bookmark
            if len(self._trail) > _MOST_STEPS_BACK:
                del self._trail[next(iter(self._trail))]
        return link

    def step_to(self, link: Link) -> None:
        """Undo or redo: use what was in use when the address was this link."""
        with self._history.lock:
            if (bookmark := self._trail.get(link.key)) is None:
                self.open(link)
                return
            self.waiting, in_use = None, self._history.state.data
            if link == Link.of(self._history.state):
                return
            values = bookmark.values
            is_in_use = values["key"] == in_use.key and values.get("revision") in (
                None,
                in_use.revision,
            )
            data = in_use if is_in_use else Data.from_bookmark(bookmark)
            if data is not in_use and data.key == in_use.key:
                data = replace(data, attachments=in_use.attachments)
            if data.fault:
                self.waiting, self.fault = link, data.fault
                return
            self._intake.discard()
            self._history.step_to(TabState(data, settings_in(values)))

    def open(self, link: Link) -> None:
        """Use the link's data and settings, or wait for its file."""
        self.waiting = self.fault = None
        if link.key == Link.of(self._history.state).key:
            return
        if not link.data_name:
            self._history.take_link(link.settings)
        elif data := self._found(link):
            self._use(link, data)
        else:
            self.waiting = link

    def supply(self, file: Upload) -> None:
        """Give the waiting link its file."""
        if link := self.waiting:
            self._use(link, self._intake.as_left(self._intake.accepted(file)))

    def go_on_without(self) -> None:
        """Use the waiting link's settings on the data in use."""
        if link := self.waiting:
            self.waiting = self.fault = None
            self._history.take_link(link.settings, self._labels.dataset)

    def _found(self, link: Link) -> Data | None:
        intake, name = self._intake, link.data_name
        if link.data_id:
            for key in (self._history.state.data.key, *intake.used_before()):
                if key.startswith(link.data_id):
                    return intake.recalled(key)
        if name in offered_files():
            return intake.as_left(offered_files()[name])
        return intake.as_left(name) if name in NAMED_SETS and not link.data_id else None

    def _use(self, link: Link, found: Data) -> None:
        try:
            data = _read_as(link, found)
            settings = link.settings.fitted_to(self._labels.dataset_of(data))
            self._intake.discard()
            self._history.open_link(TabState(data, settings), is_revised=data is not found)
        except InputError as error:
            self.waiting, self.fault = link, error
            return
        self.waiting = self.fault = None
        self.difference = _difference(link, data)


def _read_as(link: Link, data: Data) -> Data:
    """Return the data under the link's options, and without files that the link does not name."""
    if (draft := data.draft) is None:
        return data
    named = {part: file for part, file in draft.held_out.items() if file.name in link.further_files}
    if (options := link.options()) != draft.options or named != draft.held_out:
        data = replace(data, source=Draft(draft.file, options, named))
    if data.fault:
        raise data.fault
    return data


def _difference(link: Link, data: Data) -> str:
    if link.data_id and file_id(data) != link.data_id:
        return (
            f"The link was made with {quoted(link.data_name)}, and this file has another name or "
            "other content. The figures may differ."
        )
    if lacking := [name for name in link.further_files if name not in further_files(data)]:
        names = ", ".join(map(quoted, lacking))
        return f"The link's data also had {names}. For the same figures, add that on the Data page."
    return ""
