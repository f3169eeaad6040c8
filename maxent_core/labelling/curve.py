"""Accuracy against labels given, measured only on rows that no model chose or learned from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Ints, Mask, Objects
from maxent_core.base.errors import counted, quoted_listing
from maxent_core.labelling.labels import Labels
from maxent_core.stats.intervals import wilson_interval
from maxent_core.stats.sampling import Sampling

_FIRST_SIZE, _GROWTH, _MOST_POINTS = 6, 1.5, 10
# The latest labels are judged against a model that had at most this share of them.
_EARLIER_SHARE = 0.7
_FEWEST_ROWS = 20
# A gain that is surely below this is called small.
_SMALL_GAIN = 0.02


@dataclass(frozen=True)
class CurvePoint:
    # Training rows.
    labels: int
    accuracy: float
    # The 95% interval.
    low: float
    high: float


@dataclass(frozen=True)
class Curve:
    points: list[CurvePoint]
    # How many labelled rows it is measured on.
    rows: int
    # Whether more labelling still pays.
    sentence: str
    notes: list[str]


def sizes_on_curve(size: int) -> list[int]:
    """They stay as labels are added, all but the last, so that each is fitted only once."""
    steps = (round(_FIRST_SIZE * _GROWTH**n) for n in range(60))
    return [0, *(step for step in steps if step < size), size][-_MOST_POINTS:] if size else [0]


def measuring_rows(labels: Labels) -> Ints:
    """A seeded split of a few labelled rows says little about the many others, and is left out."""
    pool = labels.pool
    is_test = labels.is_labelled & (labels.split == "test")
    if pool.measures_on_file:
        return np.flatnonzero(is_test)
    return _drawn(labels, np.flatnonzero(is_test))


def _drawn(labels: Labels, rows: Ints) -> Ints:
    """Those that were drawn at random: not copies that followed a labelled row into the test."""
    pool = labels.pool
    is_drawn = np.isin(rows, pool.reserve) | (pool.split[rows] != "test")
    return rows[is_drawn & pool.is_open[rows] & (labels.split[rows] == "test")]


def curve_of(labels: Labels, answers: Mapping[int, Objects]) -> Curve:
    """`answers` are for the `measuring_rows`, by the number of training rows."""
    rows = measuring_rows(labels)
    unknown = len(_drawn(labels, labels.in_state("skip", "drop")))
    is_right = {size: own == labels.current[rows] for size, own in answers.items()}
    groups = labels.pool.groups[rows]
    points = [
        CurvePoint(size, float(own.mean()), *interval(own, groups, unknown))
        for size, own in is_right.items()
    ]
    notes = list(_notes(labels, rows, unknown, answers))
    return Curve(points, len(rows), _verdict(labels, is_right, len(rows)), notes)


def interval(is_right: Mask, groups: Ints, unknown: int = 0) -> tuple[float, float]:
    """Wilson's, with the `unknown` rows all wrong at one end and all right at the other.

    Rows of one group tend to be right together, and so count as fewer, by Kish's design effect.
    """
    rows, right = len(is_right), int(is_right.sum())
    errors = is_right - right / rows
    by_group = np.bincount(np.unique(groups, return_inverse=True)[1], errors)
    effect = max(1.0, (by_group @ by_group) / (errors @ errors)) if errors.any() else 1.0
    drawn = rows + unknown
    count = max(round(drawn / effect), 1)
    low, _ = wilson_interval(right / drawn, count)
    return low, wilson_interval((right + unknown) / drawn, count)[1]


def _verdict(labels: Labels, is_right: Mapping[int, Mask], rows: int) -> str:
    can_draw = labels.is_waiting[labels.pool.reserve].any()
    more_rows = "rows drawn at random" if can_draw else "test rows"
    if rows < _FEWEST_ROWS:
        return (
            f"It is too early to say whether more labels pay: that takes {_FEWEST_ROWS} labelled "
            f"{more_rows}, and there {'is' if rows == 1 else 'are'} {rows}."
        )
    size = max(is_right, default=0)
    earlier = max((n for n in is_right if n <= _EARLIER_SHARE * size and n < size), default=None)
    if earlier is None:
        return "It is too early to say whether more labels pay. Label some more rows."
    gain = Sampling.plain(rows).difference(is_right[size].astype(int) - is_right[earlier])
    change = (
        f"the last {counted(size - earlier, 'label')} changed the accuracy by "
        f"{100 * gain.value:+.1f} points (95% interval {100 * gain.low:+.1f} to "
        f"{100 * gain.high:+.1f})"
    )
    if gain.high < 0:
        return f"The model has got worse: {change}. Review the suspect labels."
    if gain.high < _SMALL_GAIN:
        return f"More labelling pays little now: {change}."
    if gain.low > 0:
        return f"More labelling still pays: {change}."
    return (
        f"It is not clear whether more labelling pays: {change}, which is within noise. "
        f"More {more_rows} would tell."
    )


def _notes(
    labels: Labels, rows: Ints, unknown: int, answers: Mapping[int, Objects]
) -> Iterator[str]:
    pool = labels.pool
    if not pool.measures_on_file:
        yield f"It is measured on {counted(len(rows), 'row')} drawn at random and never trained on."
    else:
        whose = "your" if pool.has_own_test_rows else "the split's"
        yield f"It is measured on {whose} {counted(len(rows), 'test row')}, never trained on."
    if unknown:
        yield (
            f"You skipped or dropped {unknown:,} of the rows drawn at random, and those may be the "
            "hard ones. So the interval counts them all as wrong at its low end, and all as right "
            "at its high end. Label them to narrow it."
        )
    known = {*labels.current[labels.training_rows], *(answers[max(answers)] if answers else ())}
    if answers and (unseen := sorted(set(labels.current[rows]) - known)):
        count = int(np.isin(labels.current[rows], unseen).sum())
        yield (
            f"No training row has the class {quoted_listing(unseen, 3)} yet, so the model is wrong "
            f"on {counted(count, 'measuring row')} for that reason alone."
        )
    revised = {*labels.in_state("drop"), *(labels.vouched_for & {*labels.in_state("label")})}
    if count := sum(labels.split[place] == "test" for place in revised):
        yield (
            f"You changed or dropped the label of {counted(count, 'test row')}. If the model's "
            "answers led you to them, the accuracy is flattered: labels that it agrees with got "
            "no second look."
        )
