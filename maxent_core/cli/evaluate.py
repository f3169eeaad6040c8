"""`maxent evaluate`"""

import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.cli import console, grids
from maxent_core.cli.flags import DataFiles, Flags, Json, reading_flags, with_flags
from maxent_core.cli.outputs import check_writable
from maxent_core.cli.predict import ModelFile, TextColumn
from maxent_core.config import parsers
from maxent_core.reading.options import READING

if TYPE_CHECKING:
    from maxent_core.explain.evaluation import Evaluation
    from maxent_core.model import Model

By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COL", help=("Give the results for each value of this column. May be repeated.")
    ),
]
OffTopic = Annotated[
    str | None, typer.Option(metavar="FILE", help="Rows on which the model should abstain.")
]


@with_flags(
    reading_flags(
        (
            "label",
            "where",
            "group",
            "weight",
            "frequency",
            "off_topic_label",
            "missing_label",
            "multi_label",
            "merge_labels",
            *READING,
        )
    )
)
def command(
    flags: Flags,
    model: ModelFile,
    data: DataFiles,
    by: By = None,
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="MODEL",
            help=(
                "Compare with an earlier model: list the answers that went from right to wrong "
                "(broke), and from wrong to right (were mended)."
            ),
        ),
    ] = None,
    changes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help=("With --against, write every such row to this CSV file.")
        ),
    ] = None,
    off_topic: OffTopic = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="train|dev|test|all",
            help="The rows to judge. [test, if the data has a split; else all]",
        ),
    ] = None,
    min_accuracy: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Exit with 1 if the accuracy is lower.")
    ] = None,
    max_broken: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help=("With --against, exit with 1 if more answers than this broke."),
        ),
    ] = None,
    fail_on_drift: Annotated[
        bool,
        typer.Option("--fail-on-drift", help="Exit with 1 if anything has drifted beyond noise."),
    ] = False,
    reports: grids.Reports = None,
    text: TextColumn = None,
    as_json: Json = False,
) -> None:
    """Judge a saved model on new rows: for drift, overall, by group, or against another model.

    Drift needs no labels.
    """
    from maxent_core.explain.drift import LACKING
    from maxent_core.explain.evaluation import evaluate
    from maxent_core.model.file import is_model_file, load_model

    if is_model_file(data[0]) and not is_model_file(model):
        raise InputError("The model comes first: maxent evaluate MODEL DATA.")
    if against is None and (max_broken is not None or changes):
        raise InputError("Answers change only against another model. Name it.", Cure("against"))
    least = _least_accuracy(min_accuracy)
    inputs = [str(file) for file in (model, *data, against, off_topic) if file]
    grids.check_reports(reports, inputs)
    check_writable(changes, "changed answers", inputs, "--changes")
    options = replace(flags.options(), text=() if text is None else (text,))
    loaded, other = load_model(model), load_model(against) if against else None
    with console.working("Evaluating"):
        found = evaluate(
            loaded, data, options, by=by or (), against=other, split=split, off_topic=off_topic
        )
    failures = list(_failures(found, least, max_broken))
    if fail_on_drift and found.drift is None:
        raise InputError(LACKING)
    if fail_on_drift and found.drift and found.drift.beyond_noise:
        failures.append(f"there is drift in {listing(found.drift.moved)}.")
    console.notify(found.notices)
    _write_changes(found, changes)
    if reports:
        write_reports(found, reports, [*_training_command(loaded, model), this_command()])
    if as_json:
        console.say_json(found.to_dict() | {"passed": not failures})
    else:
        from maxent_core.reports.evaluation_tables import analyse

        console.say_analysis(analyse(found))
        for path in filter(None, (*(reports or ()), changes)):
            console.say(f"Wrote {path}.")
    for failure in failures:
        print(f"Failed: {failure}", file=sys.stderr)
    if failures:
        raise typer.Exit(1)


def this_command() -> str:
    return shlex.join(["maxent", *sys.argv[1:]])


def _least_accuracy(typed: str | None) -> float:
    try:
        return parsers.share(typed or 0)
    except ValueError as error:
        raise InputError(f"--min-accuracy must be {error}, not {quoted(typed)}.") from None


def _failures(found: "Evaluation", least: float, most_broken: int | None) -> Iterator[str]:
    if least and found.accuracy < least:
        yield f"the accuracy is {found.accuracy * 100:.6g}%, and must be {least * 100:g}% or more."
    broke = len(found.comparison.broke) if found.comparison else 0
    if most_broken is not None and broke > most_broken:
        yield f"{counted(broke, 'answer')} broke, and the limit is {most_broken:,}."


def _training_command(model: "Model", path: Path) -> list[str]:
    from maxent_core.export.repeating import command

    if model.origin is None:
        return []
    out = shlex.join(["--out", str(path)])
    return [f"{command(model.origin, model.config, model.is_refitted)} {out}"]


def _write_changes(found: "Evaluation", path: Path | None) -> None:
    from maxent_core.base import spreadsheet
    from maxent_core.base.writing import atomic_write

    if path and found.changes is not None:
        with atomic_write(path) as file:
            file.write(spreadsheet.to_csv(found.changes.reset_index()).encode())


def write_reports(
    found: "Evaluation", paths: Sequence[Path], commands: list[str], remarks: Sequence[str] = ()
) -> None:
    for path in paths:
        from maxent_core.reports.review import write_report

        with console.working(f"Writing {path}"):
            write_report(found, path, commands, remarks)
