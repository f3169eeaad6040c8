"""What a model makes of the rows that have no label yet."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from maxent_core.base.arrays import Floats, Ints
from maxent_core.base.errors import InputError
from maxent_core.base.notices import Notice
from maxent_core.explain.contributions import explain
from maxent_core.labelling.labels import Labels
from maxent_core.model import Model

# Up to nine classes have a key each, and then each has a guess.
_GUESSES, _FEW_CLASSES, _WORDS = 5, 9, 3
# A word is named if it adds this share of what the strongest one adds, and so much to the score.
_TELLING, _FAINT = 0.25, 0.15


@dataclass(frozen=True)
class Guess:
    label: str
    probability: float
    # The words or values that speak most for it, against the other likely classes.
    words: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Guide:
    # As they were when the model was fitted.
    labels: Labels
    # None until there are two classes.
    model: Model | None = None
    # The places of the rows that the model has scored, in order, and their probabilities.
    places: Ints = field(default_factory=lambda: np.zeros(0, int))
    probabilities: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    notices: tuple[Notice, ...] = ()
    # Why there is no model, if the settings don't suit the labels so far.
    fault: InputError | None = None
    _guesses: dict[int, tuple[Guess, ...]] = field(default_factory=dict)

    @property
    def has_model(self) -> bool:
        return self.model is not None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes if self.model else ()

    def now_called(self, name: str, labels: Labels) -> str:
        """Return the name that one of the model's classes has in later labels."""
        return labels.names.now_called(name, self.labels.names)

    @cached_property
    def leaders(self) -> Ints:
        """For each place, the codes of its likeliest class and the runner-up; -1 if not scored."""
        leaders = np.full((len(self.labels.pool), 2), -1)
        if self.model:
            others = self.probabilities.copy()
            first = others.argmax(axis=1)
            others[np.arange(len(others)), first] = -1
            leaders[self.places] = np.column_stack([first, others.argmax(axis=1)])
        return leaders

    @cached_property
    def margins(self) -> Floats:
        """For each place, the first class's probability less the second's; NaN if not scored."""
        margins = np.full(len(self.labels.pool), np.nan)
        if self.model:
            both = np.take_along_axis(self.probabilities, self.leaders[self.places], axis=1)
            margins[self.places] = both[:, 0] - both[:, 1]
        return margins

    @cached_property
    def by_margin(self) -> Ints:
        """All places, the closest call first. Ties and rows that were not scored are at random."""
        shuffled = self.labels.pool.shuffled
        return shuffled[np.argsort(self.margins[shuffled].round(6), kind="stable")]

    def guesses(self, place: int) -> tuple[Guess, ...]:
        """Return the likeliest classes of any row, the likeliest first."""
        if place not in self._guesses:
            self._guesses[place] = self._explained(place) if self.model else ()
        return self._guesses[place]

    def _explained(self, place: int) -> tuple[Guess, ...]:
        found = explain(self.model, self.labels.pool.inputs.iloc[[place]])
        parts, probabilities = found.parts[:-1], found.prediction.probabilities[0]
        likeliest = np.argsort(-probabilities, kind="stable")
        likeliest = likeliest if len(likeliest) <= _FEW_CLASSES else likeliest[:_GUESSES]
        shares = found.contributions[:-1, likeliest]
        shares = shares - shares.mean(axis=1, keepdims=True)
        return tuple(
            Guess(self.classes[code], float(probabilities[code]), _telling(parts, own))
            for code, own in zip(likeliest, shares.T, strict=True)
        )


def _telling(parts: list[str], shares: Floats) -> tuple[str, ...]:
    least = max(_TELLING * shares.max(initial=0), _FAINT)
    words = (parts[n] for n in np.argsort(-shares, kind="stable") if shares[n] >= least)
    return tuple(dict.fromkeys(word for word in words if any(map(str.isalnum, word))))[:_WORDS]
