"""What a column's effect shows, in sentences that claim no more than its band supports."""

from collections.abc import Callable

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.explain.restraints import Restraint
from maxent_core.reading.cells.reading import Reading

# A curve that turns back by this share of its height is seen to turn.
_VISIBLE_TURN = 0.15


def verdict(beyond_noise: bool, restraint: Restraint | None) -> str:
    """Say in a few words whether a term has an effect."""
    if restraint and restraint.is_drawn:
        return "drawn by the user"
    if beyond_noise:
        return "beyond noise"
    if restraint and restraint.hides is not False:
        return "hidden by a setting" if restraint.hides else "perhaps hidden by a setting"
    return "within noise"


def describe(
    column: str,
    labels: tuple[str, ...],
    beyond_noise: bool,
    restraint: Restraint | None,
    claims: Callable[[str], list[str]],
) -> str:
    """Say how a column acts on the first of `labels` for which its band shows anything."""
    setting = f"{restraint.describe()} " if restraint else ""
    if restraint and restraint.is_drawn:
        return " ".join(filter(None, [restraint.describe(), *claims(labels[0])]))
    if not beyond_noise:
        if restraint and restraint.hides is not False:
            return restraint.describe()
        return (
            f"{setting}The effect of {column} is within noise: these rows don't show that it adds "
            "to the other columns."
        )
    for name in labels:
        if found := " ".join(filter(None, claims(name))):
            turned = "" if name == labels[0] else f"For {labels[0]} the band is too wide to tell. "
            return setting + turned + found
    return f"{setting}{column} matters, but the band is too wide to say how."


def claim_apart(
    classes: tuple[str, ...], label: str, code: str, score: Floats, low: Floats, high: Floats
) -> str:
    """Say how a blank or a code differs from the values on the curve."""
    if low[0] <= 0 <= high[0]:
        return ""
    places = (f"for the code {code}" if code else "for a blank", "for an average value")
    return _gap(classes, label, abs(score[0]), *(places if score[0] > 0 else places[::-1]))


def widest_gap(
    classes: tuple[str, ...],
    label: str,
    places: list[str],
    score: Floats,
    low: Floats,
    high: Floats,
) -> str:
    """Compare the two places whose bands lie furthest apart, if they don't overlap."""
    if low.max(initial=-np.inf) <= high.min(initial=np.inf):
        return ""
    top, bottom = int(low.argmax()), int(high.argmin())
    return _gap(classes, label, score[top] - score[bottom], places[top], places[bottom])


def places_along(values: Floats, reading: Reading) -> list[str]:
    """Name a curve's values, to about a hundredth of their range."""
    span = values[-1] / 2 - values[0] / 2
    if not reading.is_timed and 1e-100 < span < 1e100:
        values = values.round(max(0, 2 - int(np.floor(np.log10(2 * span)))))
    return [f"at {reading.show(value)}" for value in values]


def _gap(classes: tuple[str, ...], label: str, gap: float, best: str, worst: str) -> str:
    if len(classes) == 2:
        ratio = "over 1,000" if gap > np.log(1000) else f"{np.exp(gap):.3g}"
        return f"The odds of {label} are {ratio} times as high {best} as {worst}."
    return f"The score of {label} is {gap:.2f} higher {best} than {worst}."


def shape(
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
