"""A fit's results, in words."""

from collections.abc import Sequence
from statistics import median

from maxent_core.training.results import OracleReport, Report


def summary(report: Report) -> str:
    """One sentence on what the result shows."""
    metrics, split = report.metrics, report.headline_split
    result, (low, high) = metrics[split], metrics[split].interval
    right = f"{round(result.accuracy * result.rows):,} of {result.rows:,} {split} rows are right"
    if split == "train":
        return f"{right}; with no other rows, that says nothing about new ones."
    sentence = f"{right}; on more rows like them, expect {low:.1%} to {high:.1%} (95% interval)"
    if report.oracle:
        sentence += f", where the oracle alone gets {report.oracle.accuracy[split]:.1%}"
    return f"{sentence}."


def scale_summary(oracle: OracleReport) -> str:
    values = next(iter(oracle.likelihoods.values()))
    used, best = values[oracle.ks.index(oracle.k)], max(values)
    sentence = (
        f"At k = {oracle.k:.3g} the mean log likelihood is {used:.2f}, against {values[0]:.2f} "
        "for all-zero weights"
    )
    if oracle.source in ("none", "typed") and best > used + 0.01:
        sentence += f"; near k = {oracle.ks[values.index(best)]:.2g} it would be {best:.2f}"
    return f"{sentence}. The oracle's decisions are the same at every k above 0."


def variances_summary(rounds: Sequence[dict[str, float]]) -> str:
    last, before = rounds[-1], rounds[-2]
    largest = max(last, key=last.__getitem__)
    moved = (
        median(abs(last[term] / before[term] - 1) for term in last if before.get(term))
        if any(before.values())
        else 0
    )
    return (
        f"The rows gave {largest} the largest variance, {last[largest]:.2g}. In the last of "
        f"{len(rounds)} rounds, half of the variances moved by {moved:.0%} or less. Finer detail "
        "and pairs join in later rounds, if they earn it."
    )
