"""`maxent suspects`"""

from typing import Annotated

import typer

from maxent_core.cli import console, labelling
from maxent_core.cli.flags import DECISION_FLAGS, DataFiles, Flags, Json, training_flags, with_flags
from maxent_core.cli.predict import OutFile


@with_flags(training_flags(*DECISION_FLAGS, "keep", "calibrate", "pinned"))
def command(
    flags: Flags,
    data: DataFiles,
    count: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many rows to list. [all]")
    ] = None,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """List the labels that are probably wrong, in training, dev and test rows, as CSV."""
    from maxent_core.labelling.sheets import to_check

    labelling.check_out(out, as_json)
    pool, config = labelling.load(flags, data, is_measured=True)
    with console.working("Checking the labels"):
        sheet = to_check(pool, config, count, flags.given)
    labelling.write(sheet, out, as_json)
