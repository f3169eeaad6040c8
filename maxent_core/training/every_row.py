"""Two uses for all the labelled rows: a model trained on them, and a cross-validated figure."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.splits import make_folds
from maxent_core.model import Model
from maxent_core.training.driver import train
from maxent_core.training.evaluation import Metrics, Outcomes
from maxent_core.training.monotone import target_class
from maxent_core.training.preparing import training_data
from maxent_core.training.results import Fit, Progress, Report
from maxent_core.training.solving import Watch


def refit(dataset: Dataset, fit: Fit, *, watch: Watch | None = None) -> Model:
    """Train a fit's model again, on the training, dev and test rows together.

    What the dev rows decided stays: the temperature, the thresholds, and the number of passes if
    training stopped early. No rows are left to judge the new model on, so `fit.report` remains the
    estimate of how good it is.

    Parameters
    ----------
    dataset : Dataset
        The rows that `fit` was made from.
    fit : Fit
        What `train` returned.
    watch : callable, default=None
        As for `train`.

    Returns
    -------
    Model
        The model to put to use.

    Examples
    --------
    >>> from maxent_core import load_dataset, refit, train
    >>> data = load_dataset("moons")
    >>> model = refit(data, train(data))
    """
    judged, config = fit.model, fit.model.config.replace(calibrate=False, keep=0)
    if not fit.report.rows_left_out:
        return judged
    rows, split = np.arange(len(dataset)), np.full(len(dataset), "train", object)
    if config.early_stopping:
        # Turning it off would change the solver's steps. So it stays on, with copies of the dev
        # rows to watch, and may take no more passes than it kept before.
        dev = training_data(dataset, config).rows("dev")
        rows, split = np.append(rows, dev), np.append(split, np.full(len(dev), "dev", object))
        config = config.replace(max_passes=fit.report.kept_step, solver=fit.report.solver)
    whole = replace(dataset.subset(rows), split=split)
    model = train(whole, config, watch=watch, curves=False).model
    return replace(
        model,
        config=judged.config,
        temperature=judged.temperature,
        trained_on=judged.trained_on and replace(judged.trained_on, is_refitted=True),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Folds(Displayed):
    """What `cross_validate` found. Every row was predicted once, by a model that had not seen it.

    Attributes
    ----------
    accuracy : float
        The share of all rows that were predicted correctly.
    auc : float or None
        The area under the ROC curve, if there are two classes.
    cost : float or None
        The mean cost of a row, if the settings have `costs`.
    metrics : Metrics
        The `rows`, `accuracy`, `macro_f1` and `log_loss`, and the accuracy's 95% `interval`.

    Methods
    -------
    describe
    to_dict

    Examples
    --------
    >>> from maxent_core import cross_validate, load_dataset
    >>> found = cross_validate(load_dataset("moons"), folds=2)
    >>> len(found.to_dict()["folds"]), "2 folds" in found.describe()
    (2, True)
    """

    classes: tuple[str, ...]
    by_fold: tuple[Outcomes, ...]
    config: Config
    caveat: str = ""

    @property
    def metrics(self) -> Metrics:
        return Outcomes.joined(self.by_fold).metrics()

    @property
    def accuracy(self) -> float:
        return self.metrics.accuracy

    @property
    def auc(self) -> float | None:
        found = Outcomes.joined(self.by_fold).auc() if len(self.classes) == 2 else None
        return found.value if found else None

    @property
    def cost(self) -> float | None:
        """The mean over the rows, if the settings give the costs of the two errors."""
        if not self.config.costs:
            return None
        outcomes = Outcomes.joined(self.by_fold)
        target = self.classes.index(target_class(self.classes, self.config.target_class))
        costs = np.where(outcomes.labels == target, *self.config.error_costs)
        return float(np.mean(costs * ~outcomes.correct))

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            The accuracy with its interval, and the AUC and the cost if there are any.
        """
        metrics = self.metrics
        low, high = metrics.interval
        area = "" if self.auc is None else f", and the AUC is {self.auc:.3f}"
        cost = "" if self.cost is None else f" The mean cost of a row is {self.cost:,.3f}."
        return (
            f"Cross-validated in {len(self.by_fold)} folds of all {metrics.rows:,} rows, the "
            f"accuracy is {metrics.accuracy:.1%} (about {low:.1%} to {high:.1%}){area}.{cost} "
            f"{self.caveat}"
        ).strip()

    def to_dict(self) -> dict[str, Any]:
        """Give the figures as JSON values.

        Returns
        -------
        dict
            The figures by name. "folds" has each fold's accuracy.
        """
        return asdict(self.metrics) | {
            "accuracy_interval": self.metrics.interval,
            "auc": self.auc,
            "cost": self.cost,
            "folds": [float(fold.correct.mean()) for fold in self.by_fold],
        }

    def _outline(self) -> str:
        rows = counted(self.metrics.rows, "row")
        return f"accuracy {self.accuracy:.1%} on {rows}, in {len(self.by_fold)} folds"

    def _details(self) -> Iterator[Part]:
        yield self.describe()
        figures = [
            (number, len(fold.labels), f"{fold.correct.mean():.1%}", fold.log_loss)
            for number, fold in enumerate(self.by_fold, 1)
        ]
        yield pd.DataFrame(figures, columns=["fold", "rows", "accuracy", "log loss"])


def cross_validate(
    dataset: Dataset,
    config: Config | None = None,
    folds: int = 5,
    *,
    watch: Callable[[Progress], object] | None = None,
) -> Folds:
    """Measure settings on every labelled row, by stratified cross-validation.

    It uses the training, dev and test rows together. So report this figure, but don't choose
    settings by it: `tune` does that without the test rows.

    Parameters
    ----------
    dataset : Dataset
        The rows.
    config : Config, default=None
        The settings. None means `Config()`.
    folds : int, default=5
        Into how many parts to cut the rows. Each is predicted by a model trained on the others.
    watch : callable, default=None
        It is called now and then with an object whose `stage` names the fold.

    Returns
    -------
    Folds
        The figures over all rows.

    Examples
    --------
    >>> from maxent_core import cross_validate, load_dataset
    >>> cross_validate(load_dataset("moons"), folds=3).accuracy > 0.8
    True
    """
    config = (config or Config()).replace(keep=0)
    if not 2 <= folds <= len(dataset):
        raise InputError(
            "Cross-validation needs 2 folds or more, and a labelled row for each. The data has "
            f"{counted(len(dataset), 'such row')}.",
            Cure("folds"),
        )
    labels = dataset.labels
    fold_of = make_folds(labels, dataset.groups, folds, config.seed)
    if any(len(set(labels[fold_of != n])) < 2 or n not in fold_of for n in range(folds)):
        raise InputError(
            f"There are too few rows or groups for {folds} folds. Use fewer.", Cure("folds")
        )

    def held_out(fold: int) -> Report:
        def tell(_: Progress) -> None:
            if watch:
                watch(Progress(f"Fold {fold + 1} of {folds}"))

        split = np.where(fold_of == fold, "test", "train").astype(object)
        return train(replace(dataset, split=split), config, watch=tell, curves=False).report

    reports = list(map(held_out, range(folds)))
    # A fold may lack a class, and keywords or an earlier model may bring others.
    classes = tuple(sorted({label for report in reports for label in report.classes}))
    by_fold = tuple(own.outcomes["test"].recoded(own.classes, classes) for own in reports)
    return Folds(classes, by_fold, config, " ".join(_caveats(dataset)))


def _caveats(dataset: Dataset) -> Iterator[str]:
    if dataset.origin and dataset.origin.options.split_by_time:
        yield "The folds mix earlier and later rows, which may flatter it."
    if dataset.chosen:
        yield (
            f"Of these rows, {counted(dataset.chosen, 'was', 'were')} picked for labelling for "
            "being hard, so expect better on ordinary rows."
        )
