"""Stored runs beside each other: the settings that differ, and whether the results do."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from maxent_core.base.errors import InputError, counted
from maxent_core.config import SETTINGS
from maxent_core.config.resolving import resolve
from maxent_core.config.wording import shown
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.comparison import Comparison
from maxent_core.experiments.analysis import Analysis, figure_text
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.significance import holm
from maxent_core.store.runs import Run

DatasetOf = Callable[[Run], Dataset]
_NEITHER = "neither"


def _test_rows(run: Run, dataset_of: DatasetOf) -> Dataset:
    dataset = run.draw.of(dataset_of(run))
    return dataset.subset(dataset.rows("test"))


def _are_the_same_rows(first: Dataset, second: Dataset) -> bool:
    """Whether they agree in their labels, and in the columns that have the same role in both."""
    shared = [column for column in first.inputs if first.roles[column] == second.roles.get(column)]
    ours, theirs = (rows.inputs[shared].reset_index(drop=True) for rows in (first, second))
    # A few shared columns could agree by chance, so then the rows' numbers must agree too.
    is_whole = len(shared) in (first.inputs.shape[1], second.inputs.shape[1])
    is_one_table = first.roles.keys() == second.roles.keys()
    return (
        np.array_equal(first.labels, second.labels)
        and ours.equals(theirs)
        and (is_whole or (is_one_table and first.inputs.index.equals(second.inputs.index)))
    )


def why_not_comparable(first: Run, second: Run, dataset_of: DatasetOf) -> str | None:
    """A paired test needs the same test rows, and nothing else: the training rows may differ."""
    if not all("test" in run.report.scored for run in (first, second)):
        return "the data has no test rows that can judge both"
    ours, theirs = (run.report.scored["test"].positions for run in (first, second))
    if not np.isin(ours, theirs).any():
        return "they were judged on different rows"
    if (first.data, first.draw) == (second.data, second.draw):
        return None
    if _are_the_same_rows(_test_rows(first, dataset_of), _test_rows(second, dataset_of)):
        return None
    if first.data == second.data:
        return "they were run on different folds of the rows"
    if first.data_name == second.data_name:
        return f"they were run on different splits or rows of {first.data_name}"
    return f"they were run on {first.data_name} and {second.data_name}, with different test rows"


def analyse(runs: Sequence[Run], dataset_of: DatasetOf) -> Analysis:
    """Every run is tested against the first."""
    if len({run.id for run in runs}) < 2:
        raise InputError("Choose at least two different runs to compare.")
    first, *others = runs
    reasons = {run.id: why_not_comparable(first, run, dataset_of) for run in others}
    differences = {
        run.id: Comparison.of(first.report.scored["test"], run.report.scored["test"])
        for run in others
        if not reasons[run.id]
    }
    adjusted = dict(zip(differences, holm([d.p_value for d in differences.values()]), strict=True))
    sentences = []
    for run in others:
        if difference := differences.get(run.id):
            wins = counted(len(difference.mended), "test row")
            sentences.append(
                f"{verdict(f'#{first.id}', f'#{run.id}', difference, adjusted[run.id])} #{run.id} "
                f"gets {wins} right that #{first.id} gets wrong, "
                f"and loses {len(difference.broke):,} that #{first.id} gets right."
            )
        else:
            sentences.append(f"#{first.id} and #{run.id} are not tested: {reasons[run.id]}.")
    if differences:
        sentences.append(
            "This compares the models on one split, by a sign test. To know which settings are "
            "better in general, cross-validate."
        )
    records = [
        {
            "run": run.id,
            "name": run.name,
            **(asdict(test) if (test := run.report.metrics.get("test")) else {"accuracy": None}),
            "difference": differences[run.id].to_dict() if run.id in differences else None,
            "p_value": adjusted.get(run.id),
        }
        for run in runs
    ]
    title = "Runs " + ", ".join(f"#{run.id}" for run in runs)
    return Analysis(
        "runs", title, records, {"What differs": _table(runs, records, dataset_of)}, sentences
    )


def _table(runs: Sequence[Run], records: list[dict], dataset_of: DatasetOf) -> pd.DataFrame:
    configs = [resolve(run.config, dataset_of(run).roles.values()) for run in runs]
    given = {
        "Data": [run.data_name for run in runs],
        "Training rows": [f"{run.report.metrics['train'].rows:,}" for run in runs],
    } | {
        setting.label: [shown(getattr(config, name)) for config in configs]
        for name, setting in SETTINGS.items()
    }
    if len(set(given["Data"])) == 1 and len({run.data for run in runs}) > 1:
        roles = [dataset_of(run).roles for run in runs]
        given |= {f"Column {name}": [own.get(name, "–") for own in roles] for name in roles[0]}
    rows = {label: values for label, values in given.items() if len(set(values)) > 1} | {
        "Test accuracy, %": [figure_text(record) for record in records],
        "Test macro F1, %": [figure_text(record, "macro_f1") for record in records],
        "Test log loss": [figure_text(record, "log_loss") for record in records],
        "Seconds of training": [f"{run.report.seconds['fit']:.3f}" for run in runs],
    }
    columns = ["run", *(f"#{run.id}" for run in runs)]
    return pd.DataFrame([[label, *values] for label, values in rows.items()], columns=columns)


def disagreements(dataset: Dataset, first: Run, second: Run) -> pd.DataFrame:
    """The test rows for which two comparable runs predict different labels."""
    data, scored = first.drawn_from(dataset), [run.report.scored["test"] for run in (first, second)]
    shared, *own = np.intersect1d(scored[0].positions, scored[1].positions, return_indices=True)
    rows = data.rows("test")[shared]
    ours, theirs = (each.answers[judged] for each, judged in zip(scored, own, strict=True))
    differ = ours != theirs
    rows, ours, theirs = rows[differ], ours[differ], theirs[differ]
    is_right = [said == data.labels[rows] for said in (ours, theirs)]
    right = np.select(is_right, [f"#{first.id}", f"#{second.id}"], _NEITHER)
    said = {f"#{first.id} says": ours, f"#{second.id} says": theirs}
    # In the file's order, so that any first part of the list is a fair sample.
    return data.frame(rows, right=right, **said).drop(columns="split")


def describe_disagreements(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "They predict the same label for every test row."
    counts = rows["right"].value_counts().sort_index()
    parts = ", ".join(f"{who} is right on {count:,}" for who, count in counts.items())
    return f"They disagree on {counted(len(rows), 'test row')}: {parts}."
