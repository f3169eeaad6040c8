"""`maxent predict`"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.cli import console
from maxent_core.cli.flags import Flags, Json, reading_flags, with_flags
from maxent_core.cli.outputs import check_writable, write_text
from maxent_core.reading.options import DataOptions

if TYPE_CHECKING:
    from maxent_core.data.loading import Data
    from maxent_core.model import Model

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from maxent train --out.")]
TextColumn = Annotated[
    str | None,
    typer.Option(metavar="COL", help="The column with the text, if it has another name here."),
]
OutFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write to this file. [standard output]")
]


@with_flags(reading_flags())
def command(
    flags: Flags,
    model: ModelFile,
    data: Annotated[
        str | None,
        typer.Argument(metavar="DATA", help="A file or a named set. [standard input, also as -]"),
    ] = None,
    text: TextColumn = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for every class.")
    ] = False,
    runner_up: Annotated[
        bool, typer.Option("--runner-up", help="Add the next best class, and the margin over it.")
    ] = False,
    reasons: Annotated[
        int, typer.Option(min=0, metavar="N", help="Add up to N words or columns that decided it.")
    ] = 0,
    with_input: Annotated[
        bool, typer.Option("--with-input", help="Repeat the input's columns.")
    ] = False,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Predict every row of a file. The output is CSV, or JSON if --out ends in .json."""
    from maxent_core.base.spreadsheet import to_csv
    from maxent_core.model.file import is_model_file, load_model
    from maxent_core.model.streaming import predict_file

    if data is None and sys.stdin.isatty():
        raise InputError("Name the rows to predict, or pipe them in: maxent predict MODEL DATA.")
    data = data or "-"
    if is_model_file(data) and not is_model_file(model):
        raise InputError("The model comes first: maxent predict MODEL DATA.")
    check_writable(out, "predictions", [model, data])
    if out and not as_json and out.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"The name {out} must end in .csv or .json.", Cure("out"))
    as_json = as_json or bool(out and out.suffix.lower() == ".json")
    options = replace(flags.options(), text=() if text is None else (text,))
    loaded = load_model(model)

    def parts() -> Iterator[str]:
        done = 0
        with _rows(data, loaded, options) as rows, console.working("Predicting") as bar:
            for chunk in predict_file(loaded, rows, options, reasons):
                console.notify(chunk.table.notices)
                if as_json:
                    records = map(json.dumps, chunk.records(runner_up))
                    yield (",\n" if done else "[\n") + ",\n".join(records)
                else:
                    yield to_csv(chunk.frame(with_input, probabilities, runner_up), header=not done)
                done += len(chunk.table.cells)
                bar.show(f"Predicted {counted(done, 'row')}")
        if as_json:
            yield "\n]\n"

    write_text(parts(), out)


@contextmanager
def _rows(data: str, model: "Model", options: DataOptions) -> Iterator["Data"]:
    """Standard input goes to a file first, since readers look ahead and it may be long."""
    from maxent_core.model.streaming import without_a_name
    from maxent_core.reading.source import Source

    if data != "-":
        yield data
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield without_a_name(Source("stdin", path), model, options)
