"""`maxent predict`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from maxent_core.cli import console
from maxent_core.cli.flags import Data, Flags, Json, reading_flags, with_flags

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from maxent train --out.")]


@with_flags(reading_flags())
def command(
    flags: Flags,
    model: ModelFile,
    data: Data,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for every class.")
    ] = False,
    with_input: Annotated[
        bool, typer.Option("--with-input", help="Repeat the input's columns.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Predict every row of a file, as CSV on standard output."""
    from maxent_core.model_file import load_model
    from maxent_core.prediction import predict_file
    from maxent_core.spreadsheet import to_csv

    chunks = predict_file(load_model(model), data, flags.options())
    done = 0
    with console.working("Predicting") as bar:
        for chunk in chunks:
            console.notify(chunk.table.notices)
            if as_json:
                records = ",\n".join(map(json.dumps, chunk.records()))
                sys.stdout.write((",\n" if done else "[\n") + records)
            else:
                sys.stdout.write(to_csv(chunk.frame(with_input, probabilities), header=not done))
            done += len(chunk.table.cells)
            bar.show(f"Predicted {done:,} rows")
    if as_json:
        sys.stdout.write("\n]\n")
