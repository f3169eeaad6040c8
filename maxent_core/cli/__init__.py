"""The `maxent` command. Each command imports what it needs when it runs, so `--help` is quick."""

import os
import sys

import typer

from maxent_core.base.errors import InputError
from maxent_core.cli import (
    compare,
    dashboard,
    data,
    effects,
    evaluate,
    export,
    predict,
    runs,
    table,
    train,
    tune,
)

app = typer.Typer(
    help="Explore maximum-entropy classifiers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    dashboard.command
)
app.command("data")(data.command)
app.command("train")(train.command)
app.command("predict")(predict.command)
app.command("evaluate")(evaluate.command)
app.command("effects")(effects.command)
app.command("table")(table.command)
app.command("compare")(compare.command)
app.command("tune")(tune.command)
app.command("export")(export.command)
app.add_typer(runs.app, name="runs")


def main() -> None:
    # Users' labels must survive a console or a pipe whose default encoding lacks their letters.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="maxent")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again when flushing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
