"""One tab's work on a file's labels: the edits, the model that trails them, the rows in hand."""

from collections.abc import Callable, Collection, Sequence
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
from maxent_core.labelling.keywords import followed
from maxent_core.priors.earlier import earlier_model
from maxent_core.store.database import Database
from maxent_core.store.labels import LabelLog, book_of
from pages.ui.runtime.jobs import Job, Slots
from pages.ui.session.draft import Draft
from pages.ui.session.hand import CARDS_DEALT, Hand, InHand

T = TypeVar("T")
_CARDS_SPARE = 8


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
        # The identities of the classes that the settings' keywords or earlier model name.
        self.brought: Sequence[str] = ()
        # Which rows are asked for: the "best", "random" or "skipped" ones.
        self.queue = "best"
        self.hand = Hand()
        self._log, self._jobs = LabelLog(database), jobs
        self._learning: tuple[Config, Learner] | None = None

    def catch_up(self) -> None:
        self.labels = self.book.labels()

    def clear(self) -> None:
        self._log.remove(self.name)
        self._learning = None

    @property
    def lacks_labels(self) -> bool:
        """Whether the training rows have fewer than two classes, without building the data set."""
        return len({*self.labels.current[self.labels.training_places]}) < 2

    @property
    def classes(self) -> list[str]:
        """The classes in the order in which they came to be, so that a new one moves no key."""
        labels, names = self.labels, self.labels.names
        unused = [*(self.practice.classes if self.practice else ()), *self.brought]
        present = {*labels.classes, *map(names.name, unused)}
        order = [*sorted({*self.pool.classes, *unused}), *names.used]
        return [name for name in dict.fromkeys(map(names.name, order)) if name in present]

    def latest_edits(self, most: int) -> list[Edit]:
        """Return this tab's own edits first, so that its undo leaves another tab's work alone."""
        edits, author = reversed(self.labels.history), self.book.author
        return sorted(edits, key=lambda edit: edit.author != author)[:most]

    def use(self, config: Config) -> Learner:
        if self._learning is None or self._learning[0] != config:
            earlier = earlier_model(config.prior_model).classes if config.prior_model else ()
            file, names = config.keywords, self.labels.names
            keywords = (
                followed(file, names, self.labels.classes) if isinstance(file, GivenFile) else ()
            )
            self.brought = [*earlier, *map(names.identity, keywords)]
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
        # The figure is that of the model whose guesses are on show.
        if guide := self.guide.result:
            self.curve.follow(guide, lambda j: learner.curve(guide, lambda _: j.checkpoint()))

    @property
    def is_busy(self) -> bool:
        return bool(self.guide.job or self.curve.job)

    @property
    def is_starting(self) -> bool:
        return self.guide.result is None and self.is_busy

    def is_answered_elsewhere(self, key: str) -> bool:
        answers = self.labels.answers
        place = self.pool.place(key)
        return place in answers and answers[place].author != self.book.author

    def next_rows(self, in_hand: InHand, avoid: Collection[str]) -> Sequence[Suggestion]:
        """Choose the rows to follow those in hand."""
        if self.is_starting:
            return []
        only = None if self.queue == "best" else self.queue
        return next_rows(self.labels, self.guide.result, CARDS_DEALT, in_hand.rows, only, avoid)
