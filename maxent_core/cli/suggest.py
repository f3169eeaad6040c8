"""`maxent suggest`"""

from typing import Annotated

import typer

from maxent_core.cli import console, labelling
from maxent_core.cli.flags import DECISION_FLAGS, DataFiles, Flags, Json, training_flags, with_flags
from maxent_core.cli.predict import OutFile


@with_flags(training_flags(*DECISION_FLAGS, "keep", "pinned"))
def command(
    flags: Flags,
    data: DataFiles,
    count: Annotated[int, typer.Option(metavar="N", min=1, help="How many rows to list.")] = 20,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """List the rows with a blank label that are most worth labelling, as CSV."""
    from maxent_core.labelling.sheets import to_label

    labelling.check_out(out, as_json)
    pool, config = labelling.load(flags, data, is_measured=False)
    with console.working("Choosing rows"):
        sheet = to_label(pool, config, count, flags.given)
    labelling.write(sheet, out, as_json)
