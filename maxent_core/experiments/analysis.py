"""What an experiment found, in a form that pages, figures and documents all draw on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError
from maxent_core.data.dataset import Dataset
from maxent_core.stats.sampling import Sampling
from maxent_core.store.runs import Run

PENDING = "…"


@dataclass(frozen=True, eq=False)
class Analysis:
    kind: str
    title: str
    # The numbers, as JSON values; accuracies are fractions.
    records: list[dict[str, Any]]
    # By caption, as text to show.
    tables: dict[str, pd.DataFrame]
    sentences: list[str]
    # Further JSON values that belong to the whole.
    facts: dict[str, Any] = field(default_factory=dict)
    # How far the work has got, such as "7 of 20 fits done", if it is not all done.
    unfinished: str | None = None

    @property
    def heading(self) -> str:
        return f"{self.title} (unfinished: {self.unfinished})" if self.unfinished else self.title

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        tables = {name: table.to_dict("split", index=False) for name, table in self.tables.items()}
        return vars(self) | {"tables": tables}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Analysis":
        tables = {caption: pd.DataFrame(**table) for caption, table in values["tables"].items()}
        return cls(**{**values, "tables": tables})


def accuracies(runs: Sequence[Run], split: str = "test") -> Floats:
    return np.array([run.report.metrics[split].accuracy for run in runs])


def log_losses(runs: Sequence[Run], split: str = "test") -> Floats:
    return np.array([run.report.metrics[split].log_loss for run in runs], dtype=float)


def row_gains(first: Sequence[Run], second: Sequence[Run]) -> tuple[Floats, Sampling]:
    """For each test row, how much more often the second runs get it right than the first."""
    before, after = (
        np.mean([run.report.scored["test"].correct for run in runs], axis=0)
        for runs in (first, second)
    )
    return after - before, first[0].report.scored["test"].sampling


def is_untrained(run: Run) -> bool:
    """Early stopping found no pass better than the start."""
    return run.report.kept_step == 0 < run.report.passes


def summarised(name: str, values: Floats) -> dict[str, float | None]:
    """The mean, and as `<name>_spread` the standard deviation; None where there is none."""
    values = values[~np.isnan(values)]
    return {
        name: float(values.mean()) if len(values) else None,
        f"{name}_spread": float(values.std(ddof=1)) if len(values) > 1 else None,
    }


def figure_text(record: dict[str, Any], name: str = "accuracy") -> str:
    """Such as "94.06 ± 0.12": accuracies in percent, log losses as they are."""
    if record.get(name) is None:
        return "–"
    factor, digits = (1, 3) if "loss" in name else (100, 2)
    parts = (record[name], record.get(f"{name}_spread"))
    return " ± ".join(f"{part * factor:.{digits}f}" for part in parts if part is not None)


def require_test_rows(dataset: Dataset) -> None:
    if not len(dataset.rows("test")):
        raise InputError("This needs test rows, and the data has none. Give some.", Cure("test"))
