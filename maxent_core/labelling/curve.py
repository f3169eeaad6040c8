"""Accuracy against labels given, measured only on rows that no model chose or learned from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import counted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.scored import Scored
from maxent_core.labelling.labels import Labels
from maxent_core.stats.sampling import Sampling
from maxent_core.training.rows import describe_seen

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
    notices: list[Notice]


def sizes_on_curve(size: int) -> list[int]:
    """Return the points' numbers of training rows. All but the last stay as labels are added."""
    steps = (round(_FIRST_SIZE * _GROWTH**n) for n in range(60))
    return [0, *(step for step in steps if step < size), size][-_MOST_POINTS:] if size else [0]


def measuring_rows(labels: Labels) -> Ints:
    """Return the positions in `labels.dataset` of the test rows that stand for the whole file.

    A seeded split of a few labelled rows says little about the many others, and is left out.
    """
    rows, places = labels.dataset.rows("test"), labels.dataset.places
    assert places is not None
    return rows if labels.pool.measures_on_file else rows[_is_drawn(labels, places[rows])]


def _is_drawn(labels: Labels, places: Ints) -> Mask:
    """Mark the rows drawn at random: not copies that followed a labelled row into the test."""
    pool = labels.pool
    is_drawn = np.isin(places, pool.reserve) | (pool.split[places] != "test")
    return is_drawn & pool.is_open[places] & (labels.split[places] == "test")


def curve_of(labels: Labels, rows: Ints, scored: Mapping[int, Scored], seen: int = 0) -> Curve:
    """Draw the curve from the results on the measuring `rows`, by the number of training rows.

    `seen` further measuring rows were left out, since an earlier model has seen them.
    """
    pool, judges = labels.pool, labels.dataset.subset(rows)
    unanswered = labels.in_state("skip", "drop")
    unknown = unanswered[_is_drawn(labels, unanswered)]
    sampling = _with_unknown(judges, pool.amounts[unknown], pool.groups[unknown])
    points = [
        CurvePoint(size, own.accuracy, *interval(own.correct, sampling))
        for size, own in scored.items()
    ]
    notices = [describe_seen(seen, seen + len(rows), "test row")] if seen else []
    notices += _notices(labels, len(rows), seen, len(unknown))
    if scored and (is_unknown := scored[max(scored)].labels < 0).any():
        untrained = quoted_listing(sorted({*judges.labels[is_unknown]}), 3)
        message = (
            f"No training row has the class {untrained} yet, so the model is wrong on "
            f"{counted(is_unknown.sum(), 'measuring row')} for that reason alone."
        )
        notices.append(Notice("untrained-classes", message))
    return Curve(points, len(rows), _verdict(labels, scored, len(rows)), notices)


def _with_unknown(judges: Dataset, amounts: Floats, groups: Ints) -> Sampling:
    """Return how the judging rows count, followed by rows that were drawn and got no label."""
    if not len(amounts):
        return judges.sampling
    given = (own for own in (judges.weights, judges.counts) if own is not None)
    weights = np.append(np.prod([np.ones(len(judges)), *given], axis=0), amounts)
    return Sampling(weights, np.append(judges.sampling.units, -1 - groups))


def interval(is_right: Mask, sampling: Sampling) -> tuple[float, float]:
    """Return the accuracy's interval. Further rows are wrong at one end, and right at the other."""
    unknown = len(sampling.weights) - len(is_right)
    worst, best = (
        sampling.share(np.append(is_right, np.full(unknown, end))) for end in (False, True)
    )
    assert worst and best
    return worst.low, best.high


def _verdict(labels: Labels, scored: Mapping[int, Scored], rows: int) -> str:
    can_draw = labels.is_waiting[labels.pool.reserve].any()
    more_rows = "rows drawn at random" if can_draw else "test rows"
    if rows < _FEWEST_ROWS:
        return (
            f"It is too early to say whether more labels pay: that takes {_FEWEST_ROWS} labelled "
            f"{more_rows}, and there {'is' if rows == 1 else 'are'} {rows}."
        )
    size = max(scored, default=0)
    earlier = max((n for n in scored if n <= _EARLIER_SHARE * size and n < size), default=None)
    if earlier is None:
        return "It is too early to say whether more labels pay. Label some more rows."
    gain = Comparison.of(scored[earlier], scored[size])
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


def _notices(labels: Labels, rows: int, seen: int, unknown: int) -> Iterator[Notice]:
    pool = labels.pool
    if pool.measures_on_file:
        whose = "your" if pool.has_own_test_rows else "the split's"
        basis = f"{whose} {counted(rows, 'test row')},"
    else:
        basis = f"{counted(rows, 'row')} drawn at random and"
    yield Notice("measured-on", f"It is measured on {basis} never trained on.")
    if others := len(labels.dataset.rows("test")) - rows - seen:
        yield Notice(
            "other-test-rows",
            f"Train tests the same model on {counted(others, 'more row')}, which your file had "
            "labelled and which may not stand for the blank ones.",
        )
    if unknown:
        yield Notice(
            "measuring-rows-skipped",
            f"You skipped or dropped {unknown:,} of the rows drawn at random, and those may be the "
            "hard ones. So the interval counts them all as wrong at its low end, and all as right "
            "at its high end. Label them to narrow it.",
        )
    revised = {*labels.in_state("drop"), *(labels.vouched_for & {*labels.in_state("label")})}
    if count := sum(labels.split[place] == "test" for place in revised):
        yield Notice(
            "test-labels-changed",
            f"You changed or dropped the label of {counted(count, 'test row')}. If the model's "
            "answers led you to them, the accuracy is flattered: labels that it agrees with got "
            "no second look.",
        )
