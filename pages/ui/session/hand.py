"""The rows that one tab has in hand, which no other tab is dealt."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Generic, Protocol, TypeVar

from maxent_core.labelling import Labels, Row

# More than the browser lets itself run ahead of the store, so that a quick typist never runs dry.
CARDS_DEALT = 24
# A tab that was closed or left must not keep rows from the others for ever.
HELD_MINUTES = 5
# For a browser that does not say which deals have reached it.
_MOST_DEALS_HELD = 8


class HasRow(Protocol):
    @property
    def row(self) -> Row: ...


T = TypeVar("T", bound=HasRow)


@dataclass(frozen=True)
class InHand:
    """What the browser last said that it has."""

    # The keys of the row on show, and of those that an undo has pushed back.
    rows: Sequence[str] = ()
    # The number of the latest deal that had reached it.
    deal: int = 0


@dataclass(frozen=True)
class Dealt(Generic[T]):
    rows: Sequence[T]
    # The keys of rows in hand that have gone to another tab, as they do while this one lies idle.
    lost: Sequence[str]
    # Whether there would be rows, were it not for the other tabs.
    is_held_up: bool


class Hand:
    def __init__(self) -> None:
        # By number: the deals from which the browser may still take a row.
        self._deals: dict[int, frozenset[str]] = {}
        self._taken_back: frozenset[str] = frozenset()
        self._active_at = -float("inf")

    @property
    def latest_deal(self) -> int:
        return max(self._deals, default=0)

    @property
    def held(self) -> frozenset[str]:
        is_recent = monotonic() - self._active_at < 60 * HELD_MINUTES
        return self._taken_back.union(*self._deals.values()) if is_recent else frozenset()

    def take_back(self, key: str) -> None:
        """Hold a row before its answer is undone, or another tab could be dealt it at once."""
        self._taken_back, self._active_at = self.held | {key}, monotonic()
        self._deals = dict.fromkeys(self._deals, frozenset())

    def deal(
        self,
        labels: Labels,
        in_hand: InHand,
        elsewhere: Collection[str],
        choose: Callable[[Collection[str]], Sequence[T]],
    ) -> Dealt[T]:
        """Hold the rows that `choose` gives when it avoids those held `elsewhere`."""
        rows = choose(elsewhere)
        if elsewhere and len(rows) < CARDS_DEALT:  # the last rows are shared out
            rows = rows[: (len(rows) + 1) // 2]
        lost = [key for key in in_hand.rows if key in elsewhere]
        deal = frozenset([*in_hand.rows, *(each.row.key for each in rows)]).difference(lost)

        def still_open(keys: frozenset[str]) -> frozenset[str]:
            return frozenset(k for k in keys if labels.pool.place(k) not in labels.states)

        latest = self.latest_deal
        number = latest if deal == self._deals.get(latest) else latest + 1
        oldest = max(min(in_hand.deal, latest), number - _MOST_DEALS_HELD + 1)
        earlier = {n: own | self._taken_back for n, own in self._deals.items() if n >= oldest}
        self._deals = {n: still_open(own).difference(elsewhere) for n, own in earlier.items()}
        self._deals |= {number: deal}
        self._taken_back, self._active_at = frozenset(), monotonic()
        return Dealt(rows, lost, bool(elsewhere and not rows and choose(())))
