"""What a model makes of the rows that have no label yet."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError
from maxent_core.explain.contributions import explain
from maxent_core.labelling.pool import Pool
from maxent_core.model import Model

# Up to nine classes have a key each, and then each has a guess.
_GUESSES, _FEW_CLASSES, _WORDS = 5, 9, 3
# A word is named if it adds this share of what the strongest one adds, and so much to the score.
_TELLING, _FAINT = 0.25, 0.15
# Of a row: its words and values, what each adds to each class's score, and the probabilities.
Parts = tuple[list[str], Floats, Floats]


@dataclass(frozen=True)
class Guess:
    label: str
    probability: float
    # The words or values that speak most for it, against the other likely classes.
    words: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Guide:
    pool: Pool
    # Of the labels that it was fitted to.
    version: Hashable
    # How many training rows those were.
    trained_on: int = 0
    # None until there are two classes.
    model: Model | None = None
    # The places of the rows that it has scored, in order, and their probabilities.
    rows: Ints = field(default_factory=lambda: np.zeros(0, int))
    probabilities: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    parts: Callable[[int], Parts] | None = None
    notices: tuple[str, ...] = ()
    # Why there is no model, if the settings don't suit the labels so far.
    fault: InputError | None = None
    _guesses: dict[int, tuple[Guess, ...]] = field(default_factory=dict)

    @property
    def has_model(self) -> bool:
        return self.model is not None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes if self.model else ()

    @cached_property
    def leaders(self) -> Ints:
        """For each place, its likeliest class and the runner-up; -1 if it was not scored."""
        leaders = np.full((len(self.pool), 2), -1)
        if self.model:
            others = self.probabilities.copy()
            first = others.argmax(axis=1)
            others[np.arange(len(others)), first] = -1
            leaders[self.rows] = np.column_stack([first, others.argmax(axis=1)])
        return leaders

    @cached_property
    def margins(self) -> Floats:
        """For each place, the first class's probability less the second's; NaN if not scored."""
        margins = np.full(len(self.pool), np.nan)
        if self.model:
            both = np.take_along_axis(self.probabilities, self.leaders[self.rows], axis=1)
            margins[self.rows] = both[:, 0] - both[:, 1]
        return margins

    @cached_property
    def by_margin(self) -> Ints:
        """All places, the closest call first. Ties and rows that were not scored are at random."""
        shuffled = self.pool.shuffled
        return shuffled[np.argsort(self.margins[shuffled].round(6), kind="stable")]

    def guesses(self, place: int) -> tuple[Guess, ...]:
        """The likeliest first."""
        if place not in self._guesses:
            self._guesses[place] = self._explained(place) if self.model else ()
        return self._guesses[place]

    def _explained(self, place: int) -> tuple[Guess, ...]:
        assert self.model and self.parts
        parts, contributions, probabilities = self.parts(place)
        likeliest = np.argsort(-probabilities, kind="stable")
        likeliest = likeliest if len(likeliest) <= _FEW_CLASSES else likeliest[:_GUESSES]
        shares = contributions[:, likeliest]
        shares = shares - shares.mean(axis=1, keepdims=True)
        return tuple(
            Guess(self.classes[code], float(probabilities[code]), _telling(parts, own))
            for code, own in zip(likeliest, shares.T, strict=True)
        )


def explained(pool: Pool, model: Model, place: int) -> Parts:
    """For any model. A table's values are measured from those of the labelled rows."""
    found = explain(model, pool.inputs.iloc[[place]])
    return found.parts[:-1], found.contributions[:-1], found.prediction.probabilities[0]


def _telling(parts: list[str], shares: Floats) -> tuple[str, ...]:
    least = max(_TELLING * shares.max(initial=0), _FAINT)
    words = (parts[n] for n in np.argsort(-shares, kind="stable") if shares[n] >= least)
    return tuple(dict.fromkeys(word for word in words if any(map(str.isalnum, word))))[:_WORDS]
