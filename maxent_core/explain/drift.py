"""Drift: how new rows differ from a model's training rows. It takes no labels."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import counted, listing, quoted
from maxent_core.data.dataset import Dataset
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.tokens import is_meaningful
from maxent_core.model import Model, Predictions
from maxent_core.model.profile import (
    Bins,
    Profile,
    Words,
    answer_shares,
    bin_shares,
    binned_blocks,
    cell_count,
    cells_of,
    sampled,
    score_means,
    scored_blocks,
    word_marks,
)
from maxent_core.reading.cells.reading import Reading
from maxent_core.stats.significance import LEVEL, holm
from maxent_core.stats.two_samples import Shares

LACKING = (
    "This model was saved without the shares of its training rows, against which drift is "
    "measured. Train it again with this release."
)
# All claims together are false at most as often as `LEVEL`, of which they get these parts.
_PART_OF_TERMS, _PART_OF_ANSWERS, _PART_OF_ABSTENTIONS = 0.5, 0.25, 0.25
_ROWS_FOR_SCORES, _FEW_ROWS, _FEW_TRAINING_ROWS = 5000, 100, 500
_MOST_WORDS, _MOST_TOLD = 50, 3


@dataclass(frozen=True)
class Change:
    """The share of the rows that are `what`, such as "above 40", in training and now."""

    what: str
    before: float
    after: float
    beyond_noise: bool
    # Whether the training rows were so few that `before` is only an upper bound.
    was_rare: bool = False

    def describe(self) -> str:
        return f"{self.what}: {'under ' * self.was_rare}{self.before:.1%} → {self.after:.1%}"


@dataclass(frozen=True)
class TermDrift:
    term: str
    score_shift: float
    # None for a term that can't be tested, such as an encoder's vector.
    beyond_noise: bool | None
    # Its clearest changes, in words. It is blank unless those are beyond noise.
    change: str


@dataclass(frozen=True)
class _Tests:
    """Shares before and after, with p-values that allow for how many they are."""

    titles: Sequence[str]
    before: Floats
    after: Floats
    p_values: Floats
    is_bound: Any

    @classmethod
    def of(cls, titles: Sequence[str], old: Shares, new: Shares, is_bound: Any = False) -> "_Tests":
        """A share that is only known to be under a bound can be seen to grow, but not to shrink."""
        is_bound = np.broadcast_to(is_bound, len(titles))
        p_values = np.where(is_bound & (new.values <= old.values), 1, old.p_values(new))
        return cls(titles, old.values, new.values, p_values * len(titles), is_bound)

    def change(self, n: int, level: float) -> Change:
        shares = float(self.before[n]), float(self.after[n])
        return Change(
            self.titles[n], *shares, bool(self.p_values[n] < level), bool(self.is_bound[n])
        )

    def clearest(self) -> list[int]:
        """Of two that are as clear, as two sides of one coin are, the one that grew is first."""
        rounded = np.log(self.p_values.clip(1e-300)).round(6)
        return np.lexsort((self.before - self.after, rounded)).tolist()


@dataclass(frozen=True, eq=False, repr=False)
class Drift(Displayed):
    """How some rows differ from those that a model was trained on. `evaluate` finds it.

    Attributes
    ----------
    beyond_noise : bool
        Whether anything has moved. On rows like the training rows, that is claimed at most one time
        in twenty.
    score_shift : float
        How far the mean score of `label` has moved. With two classes it is in log odds.
    label : str
        The target class of two. Of more, it is the class whose mean score has moved most.
    terms : list
        For each column and pair: its `term`, its part of the `score_shift`, whether it has moved
        `beyond_noise`, and its clearest `change`.
    answers, abstentions : object or None
        The answer whose share has moved most clearly, and the abstentions: the share `before` and
        `after`, and whether that is `beyond_noise`. None if the model had no held-out rows.
    words : list
        The words of a text that are new or have grown, in the same form.
    sentences : list of str
        What has moved.

    Methods
    -------
    frame

    Examples
    --------
    >>> from maxent_core import evaluate, load_dataset, train
    >>> data = load_dataset("moons")
    >>> drift = evaluate(train(data), data.inputs.assign(x=data.inputs["x"] + 1)).drift
    >>> drift.frame().query("beyond_noise")["term"].tolist()
    ['x']
    """

    rows: int
    label: str
    # Such as "log odds".
    unit: str
    terms: list[TermDrift]
    answers: Change | None
    abstentions: Change | None
    words: list[Change]
    training_rows: float | None

    @property
    def score_shift(self) -> float:
        return sum(own.score_shift for own in self.terms)

    @property
    def moved(self) -> list[str]:
        """What has moved beyond noise, by name."""
        parts = {"the answers": self.answers, "the abstentions": self.abstentions}
        named = [name for name, own in parts.items() if own and own.beyond_noise]
        return [*(own.term for own in self.terms if own.beyond_noise), *named]

    @property
    def beyond_noise(self) -> bool:
        return bool(self.moved)

    @property
    def sentences(self) -> list[str]:
        rows = counted(self.rows, "row")
        if not self.moved:
            few = " In so few, only a large change would show." * (self.rows < _FEW_ROWS)
            if not few and 0 < (self.training_rows or 0) < _FEW_TRAINING_ROWS:
                few = " The model had few rows to compare with, so only a large change would show."
            none = f"No drift: nothing in the {rows} has moved beyond noise.{few}"
            return [none, *self._untested()]
        found = [f"Drift in the {rows}: {listing(self.moved, 8)}."]
        for subject, own in (
            ("The answer", self.answers),
            ("The model abstains", self.abstentions),
        ):
            if own and (own.before or own.after):
                verb = f"is {quoted(own.what)} for" if own is self.answers else "on"
                found.append(
                    f"{subject} {verb} {own.after:.1%} of them, against {own.before:.1%} before. "
                    f"That is {'beyond' if own.beyond_noise else 'within'} noise."
                )
        if self.words:
            words = listing((f"{quoted(w.what)} ({w.after:.1%})" for w in self.words), 8)
            found.append(
                f"Words that are new or have grown, with their share of the rows: {words}."
            )
        largest = sorted(self.terms, key=lambda own: -abs(own.score_shift))[:_MOST_TOLD]
        parts = listing(f"{own.term} {own.score_shift:+.2f}" for own in largest)
        led = f" The largest parts of that: {parts}." if len(self.terms) > 1 else ""
        whole = f"The mean {self.unit} of {quoted(self.label)} moved by {self.score_shift:+.2f}."
        return [*found, whole + led, *self._untested()]

    def _untested(self) -> Iterator[str]:
        if untested := [own.term for own in self.terms if own.beyond_noise is None]:
            yield f"The model keeps no shares of {listing(untested)}, so that is not checked."
        if self.answers is None:
            yield (
                "The model had no held-out rows to show how it answers new ones, so its answers "
                "and abstentions are not checked."
            )

    def to_dict(self) -> dict[str, Any]:
        """The fields that `Evaluation.to_dict` has for it."""
        overall = {
            "beyond_noise": self.beyond_noise,
            "rows": self.rows,
            "class": self.label,
            "score_shift": self.score_shift,
            "answers": self.answers and asdict(self.answers),
            "abstentions": self.abstentions and asdict(self.abstentions),
            "words": list(map(asdict, self.words)),
        }
        return {"drift": list(map(asdict, self.terms)), "drift_overall": overall}

    def frame(self) -> pd.DataFrame:
        """Give the terms as a table.

        Returns
        -------
        DataFrame
            The columns are term, score_shift, beyond_noise and change. Those that have moved are
            first.
        """
        return pd.DataFrame(map(asdict, self.terms))

    def _outline(self) -> str:
        return f"{listing(self.moved) or 'nothing'} moved in {counted(self.rows, 'row')}"

    def _details(self) -> Iterator[Part]:
        yield from (*self.sentences, self.frame())


def has_profile(model: Model) -> bool:
    return bool(model.term_means and model.term_means.profile)


def drift_of(model: Model, rows: Dataset, made: Predictions) -> Drift | None:
    """`made` has the model's answers for the rows. None if the model keeps no profile."""
    if not (model.term_means and (profile := model.term_means.profile)):
        return None
    features, is_two = model.features, len(model.classes) == 2
    shifts = (_mean_scores(model, rows) - model.term_means.scores) / model.temperature
    shifts -= shifts.mean(axis=1, keepdims=True)
    place = model.rule.target if is_two else int(np.abs(shifts.sum(axis=0)).argmax())
    # A text's words and its encoder are one term.
    by_term = pd.Series(shifts[:, place] * (1 + is_two), [b.title for b in features.blocks])
    by_term = by_term.groupby(level=0, sort=False).sum()

    tests = {
        name: _bin_tests(block, profile.bins[name], rows, model.readings.get(name, Reading()))
        for name, block in binned_blocks(features).items()
    }
    if features.text and profile.words:
        tests[features.text.title] = _word_tests(model, profile.words, rows)
    found = {name: [own.p_values.min(initial=1)] for name, own in tests.items()}
    for name, p_value in _score_p_values(model, profile, rows).items():
        found.setdefault(name, []).append(p_value)
    adjusted = holm([min(own) * len(own) for own in found.values()])
    is_moved = {n: p < LEVEL * _PART_OF_TERMS for n, p in zip(found, adjusted, strict=True)}
    # The strictest level that Holm's steps may have asked of a term that has moved.
    level = LEVEL * _PART_OF_TERMS / max(len(found) - sum(is_moved.values()) + 1, 1)

    def changes(name: str) -> list[Change]:
        own = tests.get(name) if is_moved.get(name) else None
        listed = [own.change(n, level) for n in own.clearest()[:_MOST_WORDS]] if own else []
        return [change for change in listed if change.beyond_noise]

    def told(name: str) -> str:
        """Say what has grown most clearly, and what has shrunk."""
        clearest = {own.after > own.before: own.describe() for own in reversed(changes(name))}
        parts = [clearest[has_grown] for has_grown in (True, False) if has_grown in clearest]
        return "; ".join(parts) or ("its mean score" if is_moved.get(name) else "")

    terms = [TermDrift(n, float(by_term[n]), is_moved.get(n), told(n)) for n in by_term.index]
    # A pair moves with either of its columns, so those come first.
    terms.sort(key=lambda t: (-bool(t.beyond_noise) * (1 + (t.term in tests)), -abs(t.score_shift)))
    return Drift(
        len(rows),
        model.classes[place],
        "log odds" if is_two else "score",
        terms,
        *_answer_changes(model, profile, rows, made),
        changes(features.text.title) if features.text else [],
        model.training_rows,
    )


def _mean_scores(model: Model, rows: Dataset) -> Floats:
    """Return a row for each block, as `TermMeans` has."""
    shares, done = rows.row_weights / rows.row_weights.sum(), 0
    mean_row = np.zeros(model.features.width)
    for design in model.designs(rows.inputs):
        mean_row += design.totals(shares[done : (done := done + len(design)), None])[:, 0]
    return np.array(
        [mean_row[span] @ model.weights[span] for span in model.features.spans.values()]
    )


def _score_p_values(model: Model, profile: Profile, rows: Dataset) -> dict[str, float]:
    classes = len(model.classes)
    now = score_means(model.features, model.weights, sampled(rows, _ROWS_FOR_SCORES))
    least = profile.scores.p_values(now).reshape(-1, classes).min(axis=1)
    least *= classes if classes > 2 else 1
    return dict(zip((b.title for b in scored_blocks(model.features)), least.tolist(), strict=True))


def _bin_tests(
    block: NumberBlock | CategoryBlock, bins: Bins, rows: Dataset, reading: Reading
) -> _Tests:
    if isinstance(block, CategoryBlock):
        names = [quoted(level) if level else "blank" for level in block.levels]
    else:
        above = [f"above {reading.show(edge)}" for edge in bins.edges]
        if reading.holds == "date":
            above = [f"after {reading.show(edge).split()[0]}" for edge in bins.edges]
        names = ["any amount", *above, *(f"code {code:.15g}" for code in block.codes), "blank"]
    rare = "new or rare values" if isinstance(block, CategoryBlock) else "blank or a rare code"
    titles = [*(names[cells[0]] for cells in bins.cells[:-1]), rare]
    cells, count = cells_of(block, bins.edges, rows.inputs), cell_count(block, bins.edges)
    now = bin_shares(cells, count, bins.cells, rows.sampling)
    return _Tests.of(titles, bins.shares, now, np.arange(len(titles)) == len(titles) - 1)


def _word_tests(model: Model, kept: Words, rows: Dataset) -> _Tests:
    """Only growth is sought: a word that fades leaves the model nothing that it can't read."""
    assert model.features.text
    words, marks = word_marks(model.features.text, rows.inputs)
    meaningful = [n for n, word in enumerate(words) if is_meaningful(word)]
    words = [words[n] for n in meaningful]
    places = pd.Index(kept.words, dtype=object).get_indexer(words)  # −1 finds the bound
    old = Shares(kept.shares.values[places], kept.shares.rows[places], kept.shares.units)
    new = Shares.of(rows.sampling, marks[:, meaningful])
    p_values = np.where(new.values > old.values, old.p_values(new) / 2, 1)
    tried = len(kept.words) + (places < 0).sum()
    return _Tests(words, old.values, new.values, p_values * tried, places < 0)


def _answer_changes(
    model: Model, profile: Profile, rows: Dataset, made: Predictions
) -> tuple[Change | None, Change | None]:
    if (old := profile.answers) is None:
        return None, None
    classes = len(model.classes)
    new = answer_shares(made.chosen, made.abstain, classes, rows.sampling)
    p_values = old.p_values(new) * np.append([classes if classes > 2 else 1] * classes, 1)
    if model.is_refitted and new.values[-1] < old.values[-1]:
        p_values[-1] = 1  # The shares are those of the model before, which knew less.
    titles = [*model.classes, "abstains"]
    tests = _Tests(titles, old.values, new.values, p_values, np.zeros(classes + 1, bool))
    answer = next(n for n in tests.clearest() if n < classes)
    return (
        tests.change(answer, LEVEL * _PART_OF_ANSWERS),
        tests.change(classes, LEVEL * _PART_OF_ABSTENTIONS),
    )
