"""Which row to ask for next. Nothing is fitted here, so it is quick, and any guide will do."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice

import numpy as np

from maxent_core.base.arrays import Ints, Mask
from maxent_core.base.errors import quoted
from maxent_core.labelling.guide import Guess, Guide
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.pool import Pool, Row
from maxent_core.reading.cells.spelling import text_key

# One row in so many is drawn at random, until there are enough to measure on.
RANDOM_EVERY, ENOUGH_RANDOM = 5, 400
# A class with at most this share of the mean number of rows is starved. It gets a turn in so many.
_STARVED, _STARVED_EVERY = 0.4, 4
# A row is no near-copy of any of the last so many, where that share of traits makes one.
_RECENT, _NEAR, _NEAR_IN_TABLE = 12, 0.5, 0.8
# How far down the ranking a new pair of classes is looked for, and a row that is no near-copy.
_LOOKAHEAD, _CANDIDATES = 200, 1000
_FEW_CLASSES = 5
_TRAIT_LETTERS = 600

_RANDOM = "Drawn at random, to measure the accuracy. It is never trained on."
_CLOSE = "The model can hardly choose between its two likeliest classes."
_CLOSEST = "Of the rows that are left, the model is least sure of this one."
_NO_MODEL = "There is no model to choose rows yet: that takes two classes, or keywords."
_REST = "It is one of the last rows: a copy of a labelled one, or a dev or test row."


@dataclass(frozen=True, eq=False)
class Suggestion:
    _labels: Labels
    _guide: Guide | None
    place: int
    reason: str = ""

    @cached_property
    def row(self) -> Row:
        return self._labels.row_at(self.place)

    @property
    def is_random(self) -> bool:
        """Whether it measures the accuracy, and so is never trained on."""
        return bool(self._labels.pool.is_open[self.place] and self.row.split == "test")

    @property
    def is_leftover(self) -> bool:
        return self.reason == _REST

    @property
    def margin(self) -> float | None:
        margin = self._guide.margins[self.place] if self._guide else np.nan
        return None if np.isnan(margin) else float(margin)

    @cached_property
    def likeliest(self) -> tuple[Guess, ...]:
        """The likeliest classes. A measuring row's go by name, so as not to sway the answer."""
        guesses: dict[str, Guess] = {}
        if self._guide is None:
            return ()
        for guess in self._guide.guesses(self.place):
            name = self._guide.now_called(guess.label, self._labels)
            guesses.setdefault(name, replace(guess, label=name))
        return tuple(guesses[name] for name in (sorted(guesses) if self.is_random else guesses))


def suggestion(labels: Labels, guide: Guide | None, key: str) -> Suggestion:
    """Return the suggestion for any row, labelled or not."""
    if (place := labels.pool.place(key)) is None:
        raise KeyError(key)
    found = Suggestion(labels, guide, place)
    return replace(found, reason=_RANDOM) if found.is_random else found


def next_rows(
    labels: Labels,
    guide: Guide | None,
    count: int,
    waiting: Sequence[str] = (),
    only: str | None = None,
    avoid: Collection[str] = (),
) -> list[Suggestion]:
    """Choose the rows to follow those `waiting` for an answer, and none of those to `avoid`.

    `only` may be "chosen", "random" or "skipped".
    """
    is_free = labels.is_waiting.copy()
    ahead = [p for p in map(labels.pool.place, waiting) if p is not None and is_free[p]]
    taken = [place for place in map(labels.pool.place, [*waiting, *avoid]) if place is not None]
    is_free[taken] = False
    if only == "skipped":
        skipped = (place for place in labels.in_state("skip").tolist() if place not in taken)
        return [suggestion(labels, guide, labels.pool.key(p)) for p in islice(skipped, count)]
    dealer = _Dealer(labels, guide or Guide(labels), is_free, ahead)
    return [Suggestion(labels, guide, *dealt) for dealt in islice(dealer.deal(only), count)]


class _Dealer:
    """Deals rows in a rhythm that the counts so far set, so it may start anew after each label."""

    def __init__(self, labels: Labels, guide: Guide, is_free: Mask, ahead: list[int]) -> None:
        self._labels, self._guide, self._is_free = labels, guide, is_free
        self._pool = pool = labels.pool
        self._is_training = labels.split == "train"
        asked = np.array([*(p for p in labels.states if pool.is_open[p]), *ahead], int)
        self._asked: list[int] = asked[self._is_training[asked]].tolist()
        self._drawn = int(np.isin(asked, pool.reserve).sum())
        own_tests = len(pool.base.rows("test")) if pool.measures_on_file else 0
        self._to_draw = ENOUGH_RANDOM - own_tests
        self._is_seen = np.zeros(pool.copies.max(initial=0) + 1, bool)
        self._is_seen[pool.copies[[*labels.training_places, *self._asked]]] = True
        self._ranked = guide.by_margin[(is_free & self._is_training)[guide.by_margin]]
        self._first_recent, self._stale = max(len(self._asked) - _RECENT, 0), set[int]()
        sizes = Counter(labels.current[labels.training_places].tolist())
        self._names = [guide.now_called(name, labels) for name in guide.classes]
        self._sizes = np.array([sizes[name] for name in self._names], float)
        # The guide has not learned from these yet, and would ask the same question again.
        unlearned = [*labels.training_places[len(guide.labels.training_places) :], *ahead]
        self._questions = Counter(map(self._question, unlearned))

    def deal(self, only: str | None) -> Iterator[tuple[int, str]]:
        reserve = (p for p in self._pool.reserve.tolist() if self._is_free[p])
        while only != "random":
            is_due = (self._drawn + 1) * (RANDOM_EVERY - 1) <= len(self._asked)
            may_draw = only is None and is_due and self._drawn < self._to_draw
            if may_draw and (place := next(reserve, None)) is not None:
                self._drawn += 1
                self._is_free[place] = False
                yield place, _RANDOM
            elif chosen := self._for_starved_class() or self._closest_call():
                self._take(chosen[0])
                yield chosen
            else:
                break
        if only != "chosen":
            for place in reserve:
                self._is_free[place] = False
                yield place, _RANDOM
        if only != "random":
            rest = self._guide.by_margin[self._is_free[self._guide.by_margin]]
            rest = rest[self._is_training[rest]] if only else rest
            yield from ((place, _REST) for place in rest.tolist())

    def _take(self, place: int) -> None:
        self._is_free[place], self._is_seen[self._pool.copies[place]] = False, True
        self._asked.append(place)
        self._questions[self._question(place)] += 1

    def _question(self, place: int) -> tuple[int, ...]:
        return tuple(sorted(self._guide.leaders[place].tolist()))

    def _unseen(self, places: Iterable[int]) -> Iterator[int]:
        is_seen, copies = self._is_seen, self._pool.copies
        return (place for place in places if not is_seen[copies[place]])

    def _is_near(self, place: int, others: Sequence[int]) -> bool:
        own, near = _traits(self._pool, place), _NEAR if self._pool.texts[place] else _NEAR_IN_TABLE
        for other in (_traits(self._pool, each) for each in others):
            shared = len(own & other)
            if shared >= near * (len(own) + len(other) - shared):
                return True
        return False

    def _fresh(self, places: Iterable[int]) -> Iterator[int]:
        """Leave out near-copies of the rows just before this deal, or in it."""
        recent = self._asked[self._first_recent :][-_LOOKAHEAD:]
        for place in self._unseen(places):
            if place in self._stale or self._is_near(place, recent):
                self._stale.add(place)
            else:
                yield place

    def _closest_call(self) -> tuple[int, str] | None:
        """Among many classes, each pair is asked about once before any is asked about again."""
        self._ranked = self._ranked[~self._is_seen[self._pool.copies[self._ranked]]]
        ranked = self._ranked[:_CANDIDATES].tolist()
        close = ranked[:_LOOKAHEAD] if len(self._guide.classes) > _FEW_CLASSES else []
        novel = (place for place in close if not self._questions[self._question(place)])
        unlike_last = (place for place in ranked if not self._is_near(place, self._asked[-1:]))
        choices = chain(self._fresh(novel), self._fresh(ranked), unlike_last, ranked)
        if (place := next(choices, None)) is None:
            return None
        if not self._guide.has_model:
            return place, _NO_MODEL
        return place, _CLOSE if self._guide.margins[place] < 0.2 else _CLOSEST

    def _for_starved_class(self) -> tuple[int, str] | None:
        """Find the likeliest row of a class that has few. Such classes take turns."""
        turn, step = divmod(len(self._asked), _STARVED_EVERY)
        if step != _STARVED_EVERY - 1 or not self._guide.has_model:
            return None
        starved = np.flatnonzero(self._sizes <= _STARVED * self._sizes.mean())
        for code in np.roll(starved, -turn).tolist():
            places = self._likeliest_of(code)
            if (place := next(self._fresh(places), None)) is not None:
                self._sizes[code] += 1
                name = quoted(self._names[code])
                return place, f"The class {name} has few rows, and this may be one more."
        return None

    def _likeliest_of(self, code: int) -> list[int]:
        """Return the places of the rows for which the class comes first or second."""
        guide = self._guide
        is_candidate = (guide.leaders[guide.places] == code).any(axis=1)
        found: Ints = np.flatnonzero(
            is_candidate & (self._is_free & self._is_training)[guide.places]
        )
        order = np.argsort(-guide.probabilities[found, code], kind="stable")
        return guide.places[found[order[:_LOOKAHEAD]]].tolist()


def _traits(pool: Pool, place: int) -> frozenset[object]:
    """Return a text's triples of letters, which any script has, or a table's rough values."""
    if text := pool.texts[place]:
        return _triples(text[:_TRAIT_LETTERS])
    return frozenset(enumerate(pool.rough_values[place].tolist()))


@lru_cache(maxsize=2000)
def _triples(text: str) -> frozenset[object]:
    padded = f" {text_key(text)} "
    return frozenset(padded[n : n + 3] for n in range(len(padded) - 2))
