"""`maxent predict`"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from maxent_core.base.errors import Cure, InputError
from maxent_core.cli import console
from maxent_core.cli.flags import Data, Flags, Json, reading_flags, with_flags
from maxent_core.cli.outputs import check_writable, write_text

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from maxent train --out.")]
OutFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write to this file. [standard output]")
]


@with_flags(reading_flags())
def command(
    flags: Flags,
    model: ModelFile,
    data: Data,
    text: Annotated[
        str | None,
        typer.Option(metavar="COL", help="The column with the text, if it has another name here."),
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for every class.")
    ] = False,
    with_input: Annotated[
        bool, typer.Option("--with-input", help="Repeat the input's columns.")
    ] = False,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Predict every row of a file, as CSV, or as JSON if --out ends so."""
    from maxent_core.base.spreadsheet import to_csv
    from maxent_core.model.file import is_model_file, load_model
    from maxent_core.model.streaming import predict_file

    if is_model_file(data) and not is_model_file(model):
        raise InputError("The model comes first: maxent predict MODEL DATA.")
    check_writable(out, "predictions", [model, data])
    if out and not as_json and out.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"The name {out} must end in .csv or .json.", Cure("out"))
    as_json = as_json or bool(out and out.suffix.lower() == ".json")
    options = replace(flags.options(), text=() if text is None else (text,))
    chunks = predict_file(load_model(model), data, options)

    def parts() -> Iterator[str]:
        done = 0
        with console.working("Predicting") as bar:
            for chunk in chunks:
                console.notify(chunk.table.notices)
                if as_json:
                    yield (",\n" if done else "[\n") + ",\n".join(map(json.dumps, chunk.records()))
                else:
                    yield to_csv(chunk.frame(with_input, probabilities), header=not done)
                done += len(chunk.table.cells)
                bar.show(f"Predicted {done:,} rows")
        if as_json:
            yield "\n]\n"

    write_text(parts(), out)
