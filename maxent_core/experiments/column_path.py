"""Held-out quality against the number of columns."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache as remembered
from functools import partial
from typing import Any

import pandas as pd

from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import InputError, counted, listing
from maxent_core.base.threads import one_blas_thread
from maxent_core.config import Config
from maxent_core.config.resolving import resolve, why_no_effect
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.folds import Fold, first_folds, make_folds, out_of_fold
from maxent_core.evaluation.scored import Scored
from maxent_core.stats.significance import LEVEL
from maxent_core.training import FeatureCache, training_data
from maxent_core.training.columns import FOLDS, Choice, input_columns, without_left_out
from maxent_core.training.rows import rows_to_fit

_ENOUGH_ROWS = 2000


@dataclass(frozen=True)
class Size:
    """The model of so many columns, on held-out rows."""

    columns: int
    # The columns that it has beyond those of the size before.
    added: list[str]
    log_loss: float
    accuracy: float
    # None unless there are two classes.
    auc: float | None
    within_noise: bool


@dataclass(frozen=True, eq=False, repr=False)
class ColumnPath(Displayed):
    """What `column_path` found.

    Attributes
    ----------
    smallest : int
        The fewest columns that are within noise of the best model. Give it as `most_columns`.
    rows : int
        How many held-out training rows the figures are from.

    Methods
    -------
    frame
    describe

    Examples
    --------
    >>> from maxent_core import column_path, load_dataset
    >>> path = column_path(load_dataset("wine"))
    >>> path.frame()["columns"].tolist()[:3], path.smallest < 13
    ([1, 2, 3], True)
    >>> "within noise" in path.describe()
    True
    """

    sizes: tuple[Size, ...]
    rows: int

    @property
    def marked(self) -> Size:
        """The smallest model that is within noise of the best."""
        return next(size for size in self.sizes if size.within_noise)

    @property
    def smallest(self) -> int:
        return self.marked.columns

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        sizes = list(map(asdict, self.sizes))
        return {"smallest": self.smallest, "rows": self.rows, "sizes": sizes}

    def lines(self) -> Iterator[tuple[str, ...]]:
        """As a table of text, with its header."""
        has_auc = self.marked.auc is not None
        yield "columns", "AUC" if has_auc else "accuracy", "log loss", "within noise", "adds"
        for size in self.sizes:
            figure = f"{size.auc:.3f}" if has_auc else f"{size.accuracy:.1%}"
            noise, added = "yes" * size.within_noise, listing(size.added, 2)
            yield f"{size.columns:,}", figure, f"{size.log_loss:.4f}", noise, added

    def frame(self) -> pd.DataFrame:
        """Give the path as a table.

        Returns
        -------
        DataFrame
            A row for each size: its number of `columns`, those `added` to the size before, its
            `log_loss`, `accuracy` and `auc`, and whether it is `within_noise` of the best.
        """
        return pd.DataFrame(map(asdict, self.sizes))

    def describe(self) -> str:
        """Say how few columns are enough.

        Returns
        -------
        str
            The smallest model that is within noise of the best, beside that of all columns.
        """
        marked, whole = self.marked, self.sizes[-1]
        rows = f"On {counted(self.rows, 'held-out training row')}"
        if marked is whole:
            return (
                f"{rows}, every smaller model is worse than that of all {whole.columns:,} columns."
            )
        figure, shown = ("AUC", "{0.auc:.3f}") if whole.auc else ("accuracy", "{0.accuracy:.1%}")
        are = "is" if marked.columns == 1 else "are"
        return (
            f"{rows}, {marked.columns:,} of the {whole.columns:,} columns {are} within noise of "
            f"the best model. The {figure} is {shown.format(marked)}, against "
            f"{shown.format(whole)} with all."
        )

    def _outline(self) -> str:
        return f"{self.smallest:,} of {counted(self.sizes[-1].columns, 'column')} suffice"

    def _details(self) -> Iterator[Part]:
        yield self.describe()
        yield self.frame().assign(added=[", ".join(size.added) for size in self.sizes])


def column_path(
    dataset: Dataset, config: Config | None = None, *, cache: FeatureCache | None = None
) -> ColumnPath:
    """Add the columns one at a time, the most useful first, and measure each model.

    The figures are from folds of the training rows, each of which chooses its own columns. Dev and
    test rows take no part.

    Parameters
    ----------
    dataset : Dataset
        The rows of a table.
    config : Config, default=None
        The settings. Their `most_columns` makes no difference.
    cache : FeatureCache, default=None
        With the cache of a fit to the same rows, its work is not done again.

    Returns
    -------
    ColumnPath
        The quality at each size, and the smallest size that is good enough.

    Examples
    --------
    >>> from maxent_core import Config, column_path, load_dataset, train
    >>> data = load_dataset("wine")
    >>> fit = train(data, Config(most_columns=column_path(data).smallest))
    >>> fit.report.accuracy > 0.8
    True
    """
    config = config or Config()
    if why := why_no_effect("most_columns", config, set(dataset.roles.values())):
        raise InputError(f"There are no columns to choose from: {why}")
    rows = rows_to_fit(training_data(dataset, config), config)
    rows, config = without_left_out(rows, resolve(config, rows.roles.values()))
    if len(input_columns(rows)) < 2 or not {"number", "category"} & set(rows.roles.values()):
        raise InputError("There are no columns to choose from: too few are left.")
    choice = Choice(rows, config, cache or FeatureCache(2))
    with one_blas_thread():
        return choice.prepared.derived.get(("path", choice.key), partial(_path, choice))


def _path(choice: Choice) -> ColumnPath:
    rows, prepared, selection = choice.rows, choice.prepared, choice.selection
    if not (folds := first_folds(make_folds(rows, FOLDS, choice.config.seed), _ENOUGH_ROWS)):
        raise InputError("There are too few training rows to hold some out. Add rows.")

    @remembered
    def along(fold: Fold) -> dict[int, Scored]:
        train, held = (prepared.within("train", own) for own in (fold.train, fold.held))
        stages, labels = list(selection.stages(train)), prepared.labels["train"][held]
        return {
            len(choice.texts) + len(stage.columns): Scored.of_scores(own, labels, prepared.classes)
            for stage, own in zip(stages, selection.scores(stages, held), strict=True)
        }

    def of_size(size: int) -> Scored:
        return out_of_fold(rows, folds, lambda fold: along(fold)[size])

    scored = {size: of_size(size) for size in along(folds[0]) if size}
    best = min(scored.values(), key=lambda own: own.log_loss or 0.0)
    order = [*choice.texts, *choice.order(max(scored) - len(choice.texts))]
    sizes = (
        Size(
            size,
            order[before:size],
            own.log_loss or 0.0,
            own.accuracy,
            auc.value if (auc := own.auc) else None,
            _is_within_noise(own, best),
        )
        for before, (size, own) in zip([0, *scored], scored.items(), strict=False)
    )
    return ColumnPath(tuple(sizes), len(best))


def _is_within_noise(own: Scored, best: Scored) -> bool:
    """By its answers and by its log loss. Where a class is rare, answers alone show little."""
    answers = Comparison.of(best, own)
    excess = own.losses - best.losses
    is_as_sure = own.sampling.average(excess) <= own.sampling.margin(excess)
    return bool(is_as_sure and (answers.is_better or answers.p_value >= LEVEL))
