"""A tested difference, in words."""

from maxent_core.stats.significance import LEVEL, Difference


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def verdict(first: str, second: str, difference: Difference, adjusted: float | None = None) -> str:
    """`adjusted` is the p-value after allowing for other comparisons, if there are any."""
    p_value = difference.p_value if adjusted is None else adjusted
    low, high = difference.low * 100, difference.high * 100
    if difference.value < 0:
        first, second, low, high = second, first, -high, -low
    allowing = "" if p_value == difference.p_value else " after Holm's correction"
    evidence = f"95% interval {low + 0:+.2f} to {high + 0:+.2f}, {p_text(p_value)}{allowing}"
    points = abs(difference.value) * 100
    if p_value < LEVEL:
        return f"{second} is better than {first}, by {points:.2f} points ({evidence})."
    if points < 1e-9:
        return f"{first} and {second} are level ({evidence})."
    return f"{second} is {points:.2f} points ahead of {first}, which is within noise ({evidence})."
