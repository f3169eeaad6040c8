"""An evaluation as tables of text, for the console, the pages and every kind of report."""

from collections.abc import Mapping

import pandas as pd

from maxent_core.base.errors import quoted
from maxent_core.data.table import cell_text
from maxent_core.experiments.analysis import Analysis
from maxent_core.explain.evaluation import Evaluation
from maxent_core.explain.figures import Estimate, Figures

MOST_GROUPS = 30
_TITLES = {
    "accuracy": "accuracy",
    "weighted_accuracy": "weighted accuracy",
    "macro_f1": "macro F1",
    "log_loss": "log loss",
    "auc": "AUC",
    "precision": "precision",
    "recall": "recall",
    "false_alarm_rate": "false alarm rate",
    "cost": "cost a row",
    "answered": "rows answered",
    "accuracy_if_answered": "accuracy where answered",
    "off_topic_rejected": "off-topic rows rejected",
}
_PLAIN_NUMBERS = ("log_loss", "auc", "cost")
_OF_THE_TARGET = ("precision", "recall", "false_alarm_rate")


def _number(name: str, value: float) -> str:
    return f"{value:,.3f}" if name in _PLAIN_NUMBERS else f"{value:.1%}"


def _value(name: str, estimate: Estimate | None) -> str:
    return _number(name, estimate.value) if estimate else "–"


def _interval(name: str, estimate: Estimate | None) -> str:
    ends = estimate.interval if estimate else None
    return " to ".join(_number(name, end) for end in ends or ())


def overall_table(evaluation: Evaluation) -> pd.DataFrame:
    estimates = evaluation.overall.estimates | evaluation.abstaining()
    target = f", for {quoted(evaluation.model.target_class)}"
    rows = [
        (
            title + (target if name in _OF_THE_TARGET else ""),
            _value(name, own),
            _interval(name, own),
        )
        for name, title in _TITLES.items()
        if (own := estimates.get(name))
    ]
    return pd.DataFrame(rows, columns=["figure", "value", "95% interval"])


def groups_in_sight(groups: Mapping[str, Figures]) -> dict[str, Figures]:
    return dict(list(groups.items())[:MOST_GROUPS])


def group_caption(column: str, groups: Mapping[str, Figures]) -> str:
    cut = f" (the largest {MOST_GROUPS} of {len(groups):,} groups)"
    return f"By {column}{cut if len(groups) > MOST_GROUPS else ''}"


def group_table(evaluation: Evaluation, column: str) -> pd.DataFrame:
    more = ("log_loss", "auc", "recall", "false_alarm_rate", "cost")
    names = [name for name in more if evaluation.overall.estimates.get(name)]
    rows = [
        [
            title,
            f"{figures.rows:,}",
            *(show("accuracy", figures.estimates["accuracy"]) for show in (_value, _interval)),
            *(_value(name, figures.estimates.get(name)) for name in names),
        ]
        for title, figures in groups_in_sight(evaluation.groups[column]).items()
    ]
    header = ["group", "rows", "accuracy", "95% interval", *(_TITLES[name] for name in names)]
    return pd.DataFrame(rows, columns=header)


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
