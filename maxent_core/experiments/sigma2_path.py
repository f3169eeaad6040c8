"""How the dev rows fare along σ², each fit going on from the one before."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset
from maxent_core.data.splits import with_dev_rows
from maxent_core.training import FeatureCache, Watch, train, training_data


@dataclass(frozen=True)
class PathPoint:
    sigma2: float
    accuracy: float
    log_loss: float


def dev_path(
    dataset: Dataset,
    config: Config,
    sigma2s: Iterable[float],
    cache: FeatureCache,
    watch: Watch | None = None,
) -> Iterator[PathPoint]:
    """From the smallest σ² up, without those that can't be trained or judged.

    If there are no dev rows, some training rows are set aside. The fits end near their optima,
    but not exactly where fits from the start would, so none of them may stand for a run.
    """
    fit = None
    for sigma2 in sorted(sigma2s):
        try:
            rows, own = (
                with_dev_rows(training_data(dataset, config), config.seed),
                config.replace(sigma2=sigma2),
            )
            fit = train(rows, own, cache=cache, watch=watch, curves=False, after=fit)
        except InputError:
            continue
        if (dev := fit.report.metrics["dev"]).log_loss is not None:
            yield PathPoint(sigma2, dev.accuracy, dev.log_loss)
