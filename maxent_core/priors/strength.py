"""A prior that the user brings is multiplied by a strength k, which held-out rows choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from maxent_core.base.arrays import Floats
from maxent_core.base.notices import Notice
from maxent_core.evaluation.folds import USUAL_FOLDS, Fold, dev_fold, first_folds, make_folds
from maxent_core.evaluation.scored import Scored
from maxent_core.priors.base import OracleReport, Pull
from maxent_core.problem.posed import Posed
from maxent_core.problem.prepared import Prepared
from maxent_core.problem.trials import ENOUGH_ROWS, tried
from maxent_core.stats.scale import SMOOTHING, ScaleProblem

CHOOSING = "Choosing the prior's strength"


@dataclass(frozen=True)
class Strength:
    k: float
    # "none", "typed", "heldout", or "usual" where no row could choose.
    source: str

    @property
    def is_refused(self) -> bool:
        """Whether held-out rows found the prior of no use."""
        return self.source == "heldout" and not self.k


def judging_folds(prepared: Prepared, seed: int) -> list[Fold]:
    """Return any dev rows, and folds of the training rows until there are enough."""
    dataset = prepared.dataset
    has_known_dev = "dev" in prepared.labels and (prepared.labels["dev"] >= 0).any()
    folds = dev_fold(dataset) if has_known_dev else []
    return first_folds([*folds, *make_folds(dataset, USUAL_FOLDS, seed, strict=True)], ENOUGH_ROWS)


def chosen_strength(
    setting: str | float,
    values: Sequence[float],
    usual: float,
    mean_at: Callable[[float], Floats],
    judges: tuple[Prepared, Posed, Sequence[Fold]],
) -> Strength:
    """Return the strength that `setting` gives, or else the best of `values` for the folds."""
    prepared, posed, folds = judges
    if setting == "none" or isinstance(setting, float):
        return Strength(1.0, "none") if setting == "none" else Strength(float(setting), "typed")
    if not folds:
        return Strength(usual, "usual")

    def trial(k: float) -> Scored:
        mean = mean_at(k)
        return tried(prepared, posed, folds, lambda fold: mean, CHOOSING)

    return Strength(best_of(values, usual, trial), "heldout")


def best_of(
    values: Sequence[float], usual: float, trial: Callable[[float], Scored], margin: float = 0.0
) -> float:
    """Walk from `usual` along the sorted `values` while the held-out loss falls.

    `usual` stays unless it is beaten by a standard error, so a few rows can't lead far astray.
    Where the rows ask for less than the usual, it is 0 unless that is beaten likewise.
    To be beaten, a loss must also fall by the share `margin` of itself.
    """
    scored = cache(lambda value: _at_best_temperature(trial(value)))

    def gain(value: float, over: float) -> tuple[float, float]:
        gains, sampling = scored(over).losses - scored(value).losses, scored(value).sampling
        return sampling.average(gains), sampling.variance(gains) ** 0.5 + 1e-4

    def beats(value: float, other: float) -> bool:
        gained, error = gain(value, other)
        own = scored(other)
        return gained > max(error, margin * own.sampling.average(own.losses))

    best, start = usual, values.index(usual)
    for onward in (values[:start][::-1], values[start + 1 :]):
        for value in onward:
            # All models that are worse than chance have one loss, so the walk goes on over a tie.
            if (gained := gain(value, best)[0]) < 0:
                break
            best = value if gained > 0 else best
        if best != usual:
            break
    if not beats(best, usual):
        return usual
    return 0.0 if best < usual and 0 in values and not beats(best, 0.0) else best


def _at_best_temperature(scored: Scored) -> Scored:
    """Or else a prior would gain by making a timid model bolder, with no more answers right."""
    assert scored.scores is not None
    k = ScaleProblem(scored.scores, scored.labels, scored.sampling.weights, SMOOTHING).best()
    return Scored.of_scores((k or 0.0) * scored.scores, scored.labels, sampling=scored.sampling)


def brought(
    prepared: Prepared, posed: Posed, weights: Floats, strength: Strength, *notices: Notice
) -> Pull:
    """Return the pull towards `weights`, with how well they do alone."""
    scaled = posed.for_solver(weights)
    assert scaled is not None
    accuracy = {
        split: prepared.scored(split, design.scores(scaled)).accuracy
        for split, design in posed.designs.items()
        if len(design)
    }
    is_flat = len(prepared.train) and not weights.any()
    report = OracleReport(strength.k, strength.source, accuracy)
    return Pull(posed, None if is_flat else weights, report, notices)
