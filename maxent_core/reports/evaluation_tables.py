"""An evaluation as tables of text, for the console, the pages and every kind of report."""

from collections.abc import Mapping

import pandas as pd

from maxent_core.data.table import cell_text
from maxent_core.experiments.analysis import Analysis
from maxent_core.explain.evaluation import Evaluation
from maxent_core.explain.figures import Figures

MOST_GROUPS = 30


def overall_table(evaluation: Evaluation) -> pd.DataFrame:
    return evaluation.table()


def groups_in_sight(groups: Mapping[str, Figures]) -> dict[str, Figures]:
    return dict(list(groups.items())[:MOST_GROUPS])


def group_caption(column: str, groups: Mapping[str, Figures]) -> str:
    cut = f" (the largest {MOST_GROUPS} of {len(groups):,} groups)"
    return f"By {column}{cut if len(groups) > MOST_GROUPS else ''}"


def group_table(evaluation: Evaluation, column: str) -> pd.DataFrame:
    return evaluation.table(column).head(MOST_GROUPS)


def changes_table(evaluation: Evaluation, most: int) -> tuple[str, pd.DataFrame]:
    """A caption, and so many of each kind of change, with the start of the rows' first columns."""
    assert evaluation.comparison
    whole = evaluation.comparison.table()
    table = whole.groupby("change").head(most)
    texts = evaluation.data.columns("text")
    table = table.iloc[:, : 4 + (len(texts) or 3)].reset_index()
    cut = f" (the first {most} of each kind, of {len(whole):,})" if len(table) < len(whole) else ""
    return f"Answers that changed{cut}", table.map(shortened)


def shortened(cell: object, longest: int = 100) -> str:
    text = " ".join(cell_text(cell).split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def analyse(evaluation: Evaluation, most_changes: int = 20) -> Analysis:
    tables = {"Overall": overall_table(evaluation)}
    records = [{"column": None, "group": None, **evaluation.overall.to_dict()}]
    for column, groups in evaluation.groups.items():
        tables[group_caption(column, groups)] = group_table(evaluation, column)
        records += [{"column": column, "group": t, **own.to_dict()} for t, own in groups.items()]
    if evaluation.comparison and len(evaluation.comparison.table()):
        caption, table = changes_table(evaluation, most_changes)
        tables[caption] = table
    title = f"On {evaluation.rows_title} of {evaluation.data.name}"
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
