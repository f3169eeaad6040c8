"""Stored runs beside each other: the settings that differ, and whether the results do."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from maxent_core.base.errors import InputError, counted
from maxent_core.config import SETTINGS
from maxent_core.config.wording import shown
from maxent_core.data.dataset import Dataset
from maxent_core.experiments.analysis import Analysis, figure_text
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.significance import compare_rows, holm
from maxent_core.store.runs import Run

DatasetOf = Callable[[Run], Dataset]


def _have_the_same_rows(first: Dataset, second: Dataset) -> bool:
    """Whether they are one table, split one way, whose columns have other roles."""
    shared = [column for column in first.inputs if first.roles[column] == second.roles.get(column)]
    return (
        first.roles.keys() == second.roles.keys()
        and np.array_equal(first.labels, second.labels)
        and np.array_equal(first.split, second.split)
        and first.inputs[shared].equals(second.inputs[shared])
    )


def why_not_comparable(first: Run, second: Run, dataset_of: DatasetOf) -> str | None:
    """A paired test needs the same test rows. Setting dev rows aside leaves those alone."""
    if first.data != second.data:
        if first.data_name != second.data_name:
            return f"they were run on {first.data_name} and {second.data_name}"
        # A draw depends on the groups, which depend on the roles.
        is_drawn = first.draw.rows_key or second.draw.rows_key
        if is_drawn or not _have_the_same_rows(dataset_of(first), dataset_of(second)):
            return f"they were run on different splits or rows of {first.data_name}"
    if first.draw.rows_key != second.draw.rows_key:
        return "they were run on different folds or draws of the rows"
    if "test" not in first.report.outcomes:
        return "the data has no test rows"
    return None


def analyse(runs: Sequence[Run], dataset_of: DatasetOf) -> Analysis:
    """Every run is tested against the first."""
    if len({run.id for run in runs}) < 2:
        raise InputError("Choose at least two different runs to compare.")
    first, *others = runs
    reasons = {run.id: why_not_comparable(first, run, dataset_of) for run in others}
    differences = {
        run.id: compare_rows(
            first.report.outcomes["test"].correct, run.report.outcomes["test"].correct
        )
        for run in others
        if not reasons[run.id]
    }
    adjusted = dict(zip(differences, holm([d.p_value for d in differences.values()]), strict=True))
    sentences = []
    for run in others:
        if difference := differences.get(run.id):
            sentences.append(
                f"{verdict(f'#{first.id}', f'#{run.id}', difference, adjusted[run.id])} Only "
                f"#{run.id} is right on {counted(difference.wins, 'test row')}, and only "
                f"#{first.id} on {difference.losses:,}."
            )
        else:
            sentences.append(f"#{first.id} and #{run.id} are not tested: {reasons[run.id]}.")
    if differences:
        sentences.append(
            "The sign test judges these models on one split. To judge settings, cross-validate."
        )
    records = [
        {
            "run": run.id,
            "name": run.name,
            **(asdict(test) if (test := run.report.metrics.get("test")) else {"accuracy": None}),
            "difference": asdict(differences[run.id]) if run.id in differences else None,
            "p_value": adjusted.get(run.id),
        }
        for run in runs
    ]
    title = "Runs " + ", ".join(f"#{run.id}" for run in runs)
    return Analysis(
        "runs", title, records, {"What differs": _table(runs, records, dataset_of)}, sentences
    )


def _table(runs: Sequence[Run], records: list[dict], dataset_of: DatasetOf) -> pd.DataFrame:
    given = {"Data": [run.data_name for run in runs]} | {
        setting.label: [shown(getattr(run.config, name)) for run in runs]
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
    """The test rows that one of two comparable runs gets right and the other wrong."""
    data = first.rows_of(dataset)
    outcomes = [run.report.outcomes["test"] for run in (first, second)]
    differ = np.flatnonzero(outcomes[0].correct != outcomes[1].correct)
    said = {
        f"#{run.id} says": np.array(run.report.classes, dtype=object)[own.predicted[differ]]
        for run, own in zip((first, second), outcomes, strict=True)
    }
    right = np.where(outcomes[0].correct[differ], f"#{first.id}", f"#{second.id}")
    frame = data.frame(data.rows("test")[differ], right=right, **said)
    return frame.drop(columns="split").sort_values("right", kind="stable")
