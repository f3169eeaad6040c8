"""One figure from all the labelled rows, by cross-validation."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maxent_core.base.display import Displayed, Part
from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import Fold, make_folds, out_of_fold
from maxent_core.evaluation.scored import Metrics, Scored
from maxent_core.evaluation.two_classes import TwoClasses
from maxent_core.model.decision import DecisionRule
from maxent_core.priors import with_seen_rows
from maxent_core.training import Progress, train
from maxent_core.training.rows import NoUnseenRowsError, describe_pinned, describe_seen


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

    scored: Scored
    # How many of those rows each fold judged, in their order.
    sizes: tuple[int, ...]
    config: Config
    notices: tuple[Notice, ...] = ()

    @property
    def by_fold(self) -> list[Scored]:
        """The results of each fold."""
        rows = np.split(np.arange(len(self.scored)), np.cumsum(self.sizes)[:-1])
        return list(map(self.scored.subset, rows))

    @property
    def metrics(self) -> Metrics:
        return self.scored.metrics

    @property
    def accuracy(self) -> float:
        return self.scored.accuracy

    @property
    def auc(self) -> float | None:
        return area.value if (area := self.scored.auc) else None

    @property
    def cost(self) -> float | None:
        """The mean over the rows, if the settings give the costs of the two errors."""
        two = TwoClasses.of(self.scored, DecisionRule.of(self.scored.classes, self.config))
        return two.cost.value if two and two.costs else None

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            The accuracy with its interval, and the AUC and the cost if there are any.
        """
        metrics = self.metrics
        (low, high), rows = metrics.interval, counted(metrics.rows, "row")
        area = "" if self.auc is None else f", and the AUC is {self.auc:.3f}"
        cost = "" if self.cost is None else f" The mean cost of a row is {self.cost:,.3f}."
        return (
            f"Cross-validated in {counted(len(self.sizes), 'fold')} of {rows}, the "
            f"accuracy is {metrics.accuracy:.1%} (about {low:.1%} to {high:.1%}){area}.{cost} "
            f"{' '.join(self.notices)}"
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
            "folds": [fold.accuracy for fold in self.by_fold],
        }

    def _outline(self) -> str:
        rows = counted(self.metrics.rows, "row")
        return f"accuracy {self.accuracy:.1%} on {rows}, in {len(self.by_fold)} folds"

    def _details(self) -> Iterator[Part]:
        yield self.describe()
        figures = [
            (number, len(fold), f"{fold.accuracy:.1%}", fold.log_loss)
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
    settings by it: `tune` does that without the test rows. Rows that an earlier model has seen
    are trained on, and not judged.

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
    config = (config or Config()).replace(keep=0, abstain_below=0)
    if not 2 <= folds <= len(dataset):
        raise InputError(
            "Cross-validation needs 2 folds or more, and a labelled row for each. The data has "
            f"{counted(len(dataset), 'such row')}.",
            Cure("folds"),
        )
    dataset = with_seen_rows(dataset, config)
    if not dataset.is_unseen.any():
        raise NoUnseenRowsError(len(dataset), "labelled row")
    dataset = replace(dataset, split=np.full(len(dataset), "train", object))
    parts = make_folds(dataset, folds, config.seed)
    is_short = len(parts) < folds and dataset.is_unseen.all()
    if is_short or any(len(set(dataset.labels[fold.train])) < 2 for fold in parts):
        raise InputError(
            f"There are too few rows or groups for {folds} folds. Use fewer.", Cure("folds")
        )

    def score(fold: Fold) -> Scored:
        def tell(_: Progress) -> None:
            if watch:
                watch(Progress(f"Fold {parts.index(fold) + 1} of {len(parts)}"))

        return train(fold.of(dataset), config, watch=tell, curves=False).report.scored["test"]

    sizes = tuple(len(fold.held) for fold in parts)
    return Folds(
        out_of_fold(dataset, parts, score), sizes, config, tuple(_notices(dataset, config))
    )


def _notices(dataset: Dataset, config: Config) -> Iterator[Notice]:
    if seen := int((~dataset.is_unseen).sum()):
        yield (describe_seen if config.prior_model else describe_pinned)(seen, len(dataset), "row")
    if dataset.origin and dataset.origin.options.split_by_time:
        yield Notice(
            "folds-mix-times", "The folds mix earlier and later rows, which may flatter it."
        )
    if dataset.chosen:
        yield Notice(
            "rows-chosen",
            f"Of these rows, {counted(dataset.chosen, 'was', 'were')} picked for labelling for "
            "being hard, so expect better on ordinary rows.",
        )
