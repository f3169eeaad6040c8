"""One tab's work on a file's labels: the edits, the model that trails them, the rows in hand."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Generic, TypeVar

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.labelling import (
    Curve,
    Edit,
    Guide,
    LabelBook,
    Learner,
    Practice,
    Suggestion,
    next_rows,
)
from maxent_core.priors.earlier import earlier_model
from maxent_core.store.database import Database
from maxent_core.store.labels import LabelLog, book_of
from pages.ui.runtime.jobs import Job, Slots
from pages.ui.session.draft import Draft

T = TypeVar("T")
# More than the browser lets itself run ahead of the store, so that a quick typist never runs dry.
CARDS_DEALT = 24
_CARDS_SPARE = 8
# A tab that was closed or left must not keep the best rows from the others for ever.
_HELD_SECONDS = 300
# For a browser that does not say which deals have reached it.
_MOST_DEALS_HELD = 8


@dataclass(frozen=True)
class InHand:
    """What the browser last said that it has."""

    # The row on show, and those that an undo has pushed back.
    rows: Sequence[str] = ()
    # The number of the latest deal that had reached it.
    deal: int = 0


class Trailing(Generic[T]):
    """The latest result of work that is done again as labels come.

    Work that is under way is left to end, or a quick typist would never see a result.
    """

    def __init__(self, jobs: Slots, kind: str) -> None:
        self.result: T | None = None
        self.error: InputError | None = None
        self.job: Job[T] | None = None
        self._jobs, self._kind = jobs, kind
        self._key: object = None

    def follow(self, key: object, work: Callable[[Job[T]], T]) -> None:
        if job := self.job:
            if job.is_active:
                return
            self.result, self.error, self.job = job.result, job.error, None
        if key != self._key:
            self._key, self.job = key, self._jobs.get(self._kind, object(), work)


class Labelling:
    def __init__(self, draft: Draft, database: Database, author: str, jobs: Slots) -> None:
        self.draft, self.pool = draft, draft.pool
        # The same in every tab that has this file.
        self.name = book_of(draft.file)
        self.book = LabelBook(database, self.pool, draft.file, author)
        self.practice = Practice.of(draft.file)
        # As they were at the last `catch_up`, so that one run of a page sees one state.
        self.labels = self.book.labels()
        self.guide: Trailing[Guide] = Trailing(jobs, "guide")
        self.curve: Trailing[Curve] = Trailing(jobs, "label curve")
        # The classes that the settings' keywords or earlier model name, with or without rows.
        self.brought: Sequence[str] = ()
        # Which rows are asked for: the "best", "random" or "skipped" ones.
        self.queue = "best"
        self._log, self._jobs = LabelLog(database), jobs
        self._learning: tuple[Config, Learner] | None = None
        # By number: the deals from which the browser may still take a row.
        self._deals: dict[int, frozenset[str]] = {}
        self._dealt_at = 0.0

    def catch_up(self) -> None:
        self.labels = self.book.labels()

    def clear(self) -> None:
        self._log.remove(self.name)
        self._learning = None

    @property
    def lacks_labels(self) -> bool:
        """As the data set would say, without building it."""
        return len({*self.labels.current[self.labels.training_rows]}) < 2

    @property
    def classes(self) -> list[str]:
        """In the order in which they came to be, so that a new one moves no other's key."""
        labels = self.labels
        unused = [*(self.practice.classes if self.practice else ()), *self.brought]
        present = {*labels.classes, *map(labels.now_called, unused)}
        edited = (edit.label for edit in labels.history)
        order = [*sorted({*self.pool.labels, *unused}), *edited, *sorted(present)]
        return [name for name in dict.fromkeys(map(labels.now_called, order)) if name in present]

    def latest_edits(self, most: int) -> list[Edit]:
        """This tab's own come first, so that its undo leaves another tab's work alone."""
        edits, author = reversed(self.labels.history), self.book.author
        return sorted(edits, key=lambda edit: edit.author != author)[:most]

    # The model

    def use(self, config: Config) -> Learner:
        if self._learning is None or self._learning[0] != config:
            earlier = earlier_model(config.prior_model).classes if config.prior_model else ()
            keywords = config.keywords if isinstance(config.keywords, GivenFile) else None
            self.brought = [*earlier, *self.labels.keywords(keywords)]
            self._learning = config, Learner(self.pool, config)
            self.guide = Trailing(self._jobs, "guide")
            self.curve = Trailing(self._jobs, "label curve")
        return self._learning[1]

    def learn(self, config: Config) -> None:
        """Take in the refit and the curve if they are ready, and start the next if they are due."""
        labels, learner = self.labels, self.use(config)

        def refit(job: Job[Guide]) -> Guide:
            guide = learner.fit(labels, lambda _: job.checkpoint())
            # A guide explains a row once. Done here, that keeps no key waiting.
            for row in next_rows(self.book.labels(), guide, CARDS_DEALT + _CARDS_SPARE):
                guide.guesses(row.place)
            return guide

        self.guide.follow(labels.version, refit)
        if self.guide.result:
            self.curve.follow(
                labels.version, lambda j: learner.curve(labels, lambda _: j.checkpoint())
            )

    @property
    def is_busy(self) -> bool:
        return bool(self.guide.job or self.curve.job)

    @property
    def is_starting(self) -> bool:
        return self.guide.result is None and self.is_busy

    # The rows in hand

    def deal(self, in_hand: InHand, avoid: Collection[str]) -> Sequence[Suggestion]:
        """The next rows, which are then `held`, so that other tabs are dealt others."""
        only = None if self.queue == "best" else self.queue
        rows = partial(next_rows, self.labels, self.guide.result, CARDS_DEALT, in_hand.rows, only)
        # The last few rows may all be in another tab's hand, which takes them from the front.
        dealt = [] if self.is_starting else rows(avoid) or (rows()[::-1] if avoid else [])
        self._hold(frozenset([*in_hand.rows, *(each.row.key for each in dealt)]), in_hand.deal)
        return dealt

    def _hold(self, deal: frozenset[str], received: int) -> None:
        """Add this deal, and let go of those before the one that the browser has `received`."""
        latest = self.latest_deal
        deals = self._deals if deal == self._deals.get(latest) else self._deals | {latest + 1: deal}
        oldest = max(min(received, latest), max(deals) - _MOST_DEALS_HELD + 1)
        self._deals = {number: rows for number, rows in deals.items() if number >= oldest}
        self._dealt_at = monotonic()

    @property
    def latest_deal(self) -> int:
        return max(self._deals, default=0)

    @property
    def held(self) -> frozenset[str]:
        is_recent = monotonic() - self._dealt_at < _HELD_SECONDS
        return frozenset().union(*self._deals.values() if is_recent else ())
