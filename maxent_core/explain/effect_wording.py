"""What a column's effect shows, in sentences that claim no more than its band supports."""

from collections.abc import Callable
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import quoted
from maxent_core.explain.restraints import Restraint

if TYPE_CHECKING:
    from maxent_core.explain.effects import CategoryEffect, ColumnEffect, Effect

# A curve that turns back by this share of its height is seen to turn.
_VISIBLE_TURN = 0.15


def verdict(beyond_noise: bool, restraint: Restraint | None) -> str:
    """Say in a few words whether a term has an effect."""
    if beyond_noise:
        return "beyond noise"
    if restraint and restraint.hides is not False:
        return "hidden by a setting" if restraint.hides else "perhaps hidden by a setting"
    return "within noise"


def describe_curve(effect: "Effect", label: str) -> str:
    """Say how a number acts on the class, or on another if the band shows nothing for that one."""
    used = effect.is_seen
    places = [f"at {effect.reading.show(value)}" for value in _rounded(effect)[used]]
    doubt = "the prior's doing" if effect.restraint and effect.restraint.is_shrunk else "noise"

    def claims(name: str) -> list[str]:
        score, low, high = (curve[used] for curve in (effect.score(name), *effect.band(name)))
        gap = _widest_gap(effect.classes, name, places, score, low, high)
        shape = _shape(effect.column, name, score, low, high, doubt) if gap else ""
        return [shape + gap, *(_claim_apart(own, name) for own in effect.apart)]

    return _first_claims(effect, label, claims)


def describe_categories(effect: "CategoryEffect", label: str) -> str:
    """As `describe_curve`, for a category column."""
    used = effect.rows > 0
    places = [f"for {quoted(value or '(blank)')}" for value in compress(effect.values, used)]

    def claims(name: str) -> list[str]:
        score, low, high = (curve[used] for curve in (effect.score(name), *effect.band(name)))
        return [_widest_gap(effect.classes, name, places, score, low, high)]

    return _first_claims(effect, label, claims)


def _first_claims(effect: "ColumnEffect", label: str, claims: Callable[[str], list[str]]) -> str:
    restraint = effect.restraint
    setting = f"{restraint.describe()} " if restraint else ""
    if not effect.beyond_noise:
        if restraint and restraint.hides is not False:
            return restraint.describe()
        return (
            f"{setting}The effect of {effect.column} is within noise: these rows don't show that "
            "it adds to the other columns."
        )
    for name in (label, *effect.classes):
        if found := " ".join(filter(None, claims(name))):
            turned = "" if name == label else f"For {label} the band is too wide to tell. "
            return setting + turned + found
    return f"{setting}{effect.column} matters, but the band is too wide to say how."


def _claim_apart(effect: "CategoryEffect", label: str) -> str:
    """Say how a blank or a code differs from the values on the curve."""
    (score,), ((low,), (high,)) = effect.score(label), effect.band(label)
    if low <= 0 <= high:
        return ""
    (code,) = effect.values
    places = (f"for the code {code}" if code else "for a blank", "for an average value")
    return _gap(effect.classes, label, abs(score), *(places if score > 0 else places[::-1]))


def _widest_gap(
    classes: tuple[str, ...],
    label: str,
    places: list[str],
    score: Floats,
    low: Floats,
    high: Floats,
) -> str:
    if low.max(initial=-np.inf) <= high.min(initial=np.inf):
        return ""
    top, bottom = int(low.argmax()), int(high.argmin())
    return _gap(classes, label, score[top] - score[bottom], places[top], places[bottom])


def _rounded(effect: "Effect") -> Floats:
    """Its values, to about a hundredth of their range."""
    span = effect.values[-1] / 2 - effect.values[0] / 2
    if effect.reading.is_timed or not 1e-100 < span < 1e100:
        return effect.values
    return effect.values.round(max(0, 2 - int(np.floor(np.log10(2 * span)))))


def _gap(classes: tuple[str, ...], label: str, gap: float, best: str, worst: str) -> str:
    if len(classes) == 2:
        ratio = "over 1,000" if gap > np.log(1000) else f"{np.exp(gap):.3g}"
        return f"The odds of {label} are {ratio} times as high {best} as {worst}."
    return f"The score of {label} is {gap:.2f} higher {best} than {worst}."


def _shape(
    column: str, label: str, score: Floats, low: Floats, high: Floats, doubt: str = "noise"
) -> str:
    """A rise is a stretch whose band ends wholly above where it began."""
    rises = (low > np.minimum.accumulate(high)).any()
    falls = (high < np.maximum.accumulate(low)).any()
    if rises and falls:
        return "The curve turns around, which a single weight could not show. "
    way, back, upward = ("rises", "falls", score) if rises else ("falls", "rises", -score)
    trend = f"For {label}, the curve {way} as {column} grows. "
    if (np.maximum.accumulate(upward) - upward).max() > _VISIBLE_TURN * np.ptp(score):
        return f"{trend}It also {back} in places, but that may be {doubt}. "
    return trend
