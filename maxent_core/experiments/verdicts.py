"""A tested difference, in words."""

from maxent_core.stats.significance import LEVEL, Difference, p_text


def verdict(first: str, second: str, difference: Difference, adjusted: float | None = None) -> str:
    """Always of the second, so that the interval has the sign that figures and JSON give it.

    `adjusted` is the p-value after allowing for other comparisons, if there are any.
    """
    p_value = difference.p_value if adjusted is None else adjusted
    low, high = difference.low * 100, difference.high * 100
    allowing = "" if p_value == difference.p_value else " after Holm's correction"
    evidence = f"95% interval {low + 0:+.2f} to {high + 0:+.2f}, {p_text(p_value)}{allowing}"
    points, is_gain = abs(difference.value) * 100, difference.value > 0
    if points < 1e-9:
        return f"{first} and {second} are level ({evidence})."
    if p_value < LEVEL:
        how = "better" if is_gain else "worse"
        return f"{second} is {how} than {first}, by {points:.2f} points ({evidence})."
    where = "ahead of" if is_gain else "behind"
    # The interval is of this pair alone, so it may leave out 0 all the same.
    among = " once the other comparisons are allowed for" if allowing and low * high > 0 else ""
    return (
        f"{second} is {points:.2f} points {where} {first}, which is within noise{among} "
        f"({evidence})."
    )
