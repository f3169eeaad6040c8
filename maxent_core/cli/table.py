"""`maxent table`"""

from typing import Annotated

import typer

from maxent_core.cli import grids
from maxent_core.cli.flags import Data, Flags, Json, training_flags, with_flags
from maxent_core.config.priors import OWN_PRIOR_SETTINGS

# The table sets the prior itself.
_SET_BY_CELL = ("start", "prior_mean", "sigma2", *OWN_PRIOR_SETTINGS)


@with_flags(training_flags(*_SET_BY_CELL))
def command(
    flags: Flags,
    data: Data,
    oracle: Annotated[str, typer.Option(metavar="tfidf|ngram", help="The oracle.")] = "tfidf",
    seeds: Annotated[
        int, typer.Option(min=1, metavar="N", help=("Fit each cell with this many seeds."))
    ] = 1,
    workers: grids.Workers = None,
    scheduler: grids.Scheduler = None,
    reports: grids.Reports = None,
    as_json: Json = False,
) -> None:
    """The paper's table: five settings × five σ². The preset is paper unless you name another."""
    from maxent_core.experiments import paper_table

    config = flags.config("paper")
    grids.check_reports(reports, flags.files(data))
    dataset = flags.load(data)
    plan = paper_table.plan(dataset, config, oracle, seeds)
    grids.show(*grids.run(dataset, plan, workers, scheduler), reports, as_json)
