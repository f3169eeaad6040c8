"""A fit's results, in words."""

from collections.abc import Sequence
from statistics import median

from maxent_core.base.errors import counted, listing, quoted
from maxent_core.priors.base import KeywordNote, OracleReport
from maxent_core.training.results import Report


def baseline_title(name: str) -> str:
    return "a flat prior" if name == "flat" else f"the {name} model"


def baseline_summaries(report: Report) -> list[str]:
    """Say what the prior was worth."""
    return [
        own.describe(f"{baseline_title(name)}, which gets {own.accuracy_before:.1%}")
        for name, own in report.against.items()
    ]


def strength_summary(oracle: OracleReport) -> str:
    how = {
        "heldout": "chosen on held-out rows",
        "usual": "usual for this kind of prior, since no held-out rows could choose it",
        "typed": "as typed",
        "none": "so the prior is used as it is",
    }
    return f"The prior's strength is k = {oracle.k:.4g}, {how[oracle.source]}."


def keywords_summary(notes: Sequence[KeywordNote]) -> str:
    def having(verdict: str) -> list[KeywordNote]:
        return [note for note in notes if note.verdict == verdict]

    confirmed, overruled, unseen = map(having, ("confirmed", "overruled", "unseen"))
    sentence = "No labelled row has any of the keywords, so none is confirmed or overruled."
    if confirmed or overruled:
        given = counted(len(confirmed) + len(overruled) + len(unseen), "keyword")
        sentence = (
            f"Of {given}, the training rows confirmed {len(confirmed):,} and overruled "
            f"{len(overruled):,}; {len(unseen):,} never occurred in them."
        )
    if overruled:
        named = (
            f"{quoted(n.keyword)} is commoner in {n.rival} than in {n.label}" for n in overruled
        )
        sentence += f" Overruled: {listing(named, 3)}."
    if suggested := sorted(having("suggested"), key=lambda note: -note.rows):
        sentence += (
            f" Try adding {listing(f'{quoted(n.keyword)} to {n.label}' for n in suggested)}."
        )
    return sentence


def scale_summary(oracle: OracleReport) -> str:
    values = next(iter(oracle.likelihoods.values()))
    used, best = values[oracle.ks.index(oracle.k)], max(values)
    sentence = (
        f"At k = {oracle.k:.3g} the mean log likelihood is {used:.2f}, against {values[0]:.2f} "
        "for all-zero weights"
    )
    if oracle.source in ("none", "typed") and best > used + 0.01:
        sentence += (
            f"; near k = {float(f'{oracle.ks[values.index(best)]:.2g}'):g} it would be {best:.2f}"
        )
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
        f"The largest variance, {last[largest]:.2g}, went to {largest}. In the last of "
        f"{len(rounds)} rounds, half of the variances changed by {moved:.0%} or less. Later "
        "rounds add finer detail and pairs of columns, where the rows support them."
    )
