"""An evaluation as tables of text, for the console, the pages and every kind of report."""

from collections.abc import Mapping

import pandas as pd

from maxent_core.evaluation.figures import figures_json
from maxent_core.evaluation.scored import Scored
from maxent_core.experiments.analysis import Analysis
from maxent_core.explain.drift import Drift
from maxent_core.explain.evaluation import Evaluation
from maxent_core.priors.drawn_file import drawings_of
from maxent_core.reading.table import cell_text

MOST_GROUPS = 30
_MOST_TERMS = 12
DRAWN = "Curves that the user drew"


def overall_table(evaluation: Evaluation) -> pd.DataFrame:
    return evaluation.table()


def groups_in_sight(groups: Mapping[str, Scored]) -> dict[str, Scored]:
    return dict(list(groups.items())[:MOST_GROUPS])


def group_caption(column: str, groups: Mapping[str, Scored]) -> str:
    cut = f" (the largest {MOST_GROUPS} of {len(groups):,} groups)"
    return f"By {column}{cut if len(groups) > MOST_GROUPS else ''}"


def group_table(evaluation: Evaluation, column: str) -> pd.DataFrame:
    return evaluation.table(column).head(MOST_GROUPS)


def changes_table(evaluation: Evaluation, most: int) -> tuple[str, pd.DataFrame]:
    """A caption, and so many of each kind of change, with the start of the rows' first columns."""
    whole = evaluation.changes
    assert whole is not None
    table = whole.groupby("change").head(most)
    texts = evaluation.data.columns("text")
    table = table.iloc[:, : 4 + (len(texts) or 3)].reset_index()
    cut = f" (the first {most} of each kind, of {len(whole):,})" if len(table) < len(whole) else ""
    return f"Answers that changed{cut}", table.map(shortened)


def drawings_table(evaluation: Evaluation) -> pd.DataFrame:
    drawings = drawings_of(evaluation.model).values()
    rows = [(own.column, own.firmness(), own.note or "(none)") for own in drawings]
    return pd.DataFrame(rows, columns=["column", "how firmly", "the user's note"])


def drift_table(drift: Drift) -> tuple[str, pd.DataFrame]:
    """Return a caption, and the terms that have moved or else shift the score most."""
    verdicts = {True: "moved", False: "within noise", None: "not checked"}
    most = max(_MOST_TERMS, sum(bool(own.beyond_noise) for own in drift.terms))
    rows = [
        (own.term, f"{own.score_shift:+.3f}", verdicts[own.beyond_noise], own.change)
        for own in drift.terms[:most]
    ]
    cut = f" (the first {most} of {len(drift.terms):,})" if most < len(drift.terms) else ""
    columns = ["term", f"shift in {drift.unit}", "verdict", "clearest change"]
    return f"Drift by term{cut}", pd.DataFrame(rows, columns=columns)


def shortened(cell: object, longest: int = 100) -> str:
    text = " ".join(cell_text(cell).split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def analyse(evaluation: Evaluation, most_changes: int = 20) -> Analysis:
    title = f"On {evaluation.rows_title} of {evaluation.data.name}"
    drift = evaluation.drift_to_tell
    if drift and not evaluation.has_labels:
        shifts, terms = dict([drift_table(drift)]), drift.to_dict()["drift"]
        return Analysis("drift", title, terms, shifts, evaluation.sentences)
    tables = {"Overall": overall_table(evaluation)}
    records = [
        {"column": None, "group": None, **figures_json(evaluation.scored, evaluation.figures)}
    ]
    for column, groups in evaluation.groups.items():
        tables[group_caption(column, groups)] = group_table(evaluation, column)
        records += [
            {"column": column, "group": t, **evaluation.group_json(own)}
            for t, own in groups.items()
        ]
    if evaluation.changes is not None and len(evaluation.changes):
        caption, table = changes_table(evaluation, most_changes)
        tables[caption] = table
    if len(drawn := drawings_table(evaluation)):
        tables[DRAWN] = drawn
    if drift and drift.beyond_noise:
        tables |= [drift_table(drift)]
    return Analysis("evaluation", title, list(map(_flat, records)), tables, evaluation.sentences)


def _flat(record: Mapping[str, object]) -> dict[str, object]:
    """With each interval as two numbers, which a spreadsheet can use."""
    flat = {}
    for name, value in record.items():
        if not name.endswith("_interval"):
            flat[name] = value
            continue
        ends = value if isinstance(value, tuple) else (None, None)
        flat |= {
            name.replace("interval", end): x for end, x in zip(("low", "high"), ends, strict=True)
        }
    return flat
