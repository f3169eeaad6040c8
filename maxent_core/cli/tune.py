"""`maxent tune`"""

from typing import Annotated

import typer

from maxent_core.cli import grids, train
from maxent_core.cli.evaluate import By, OffTopic
from maxent_core.cli.flags import DataFiles, Flags, Json, training_flags, with_flags
from maxent_core.config import SETTINGS


@with_flags(training_flags())
def command(
    flags: Flags,
    data: DataFiles,
    metric: Annotated[
        str, typer.Option(metavar="accuracy|macro_f1|log_loss|auc", help="The figure to improve.")
    ] = "accuracy",
    budget: Annotated[float, typer.Option(metavar="SECONDS", help="Time for the search.")] = 120,
    folds: Annotated[
        int | None, typer.Option(min=2, max=100, metavar="N", help="Cross-validate on N folds.")
    ] = None,
    workers: grids.Workers = None,
    out: train.Out = None,
    refit: train.Refit = False,
    by: By = None,
    reports: grids.Reports = None,
    off_topic: OffTopic = None,
    store: train.Store = True,
    as_json: Json = False,
) -> None:
    """Find the best settings, and train with them. Settings given as flags are held fixed."""
    from maxent_core.experiments.tuning import Goal

    config, flags = flags.without_auto().config(), flags.without_auto()
    goal = Goal(metric.replace("-", "_"), budget, folds, set(flags.given) & set(SETTINGS))
    output = train.Output(out, store, as_json, refit, None, by or (), reports or (), off_topic)
    train.run(flags, data, config, output, goal, workers)
