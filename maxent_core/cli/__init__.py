"""The `maxent` command. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import os
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from maxent_core import __version__
from maxent_core.base.errors import InputError
from maxent_core.cli.help import ShortHelp

# Each is in the module of its name, but for "app". The help lists them in this order.
COMMANDS = (
    *("app", "data", "train", "predict", "evaluate", "effects", "suggest", "suspects"),
    *("table", "compare", "tune", "export", "runs"),
)


def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Explore maximum-entropy classifiers.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_options,
    )
    for name in commands:
        module = import_module(f"{__name__}.{'dashboard' if name == 'app' else name}")
        if hasattr(module, "app"):
            summary = _first_sentence(module.app.registered_callback.callback)
            app.add_typer(module.app, name=name, short_help=summary)
        else:
            summary, context = _first_sentence(module.command), getattr(module, "CONTEXT", None)
            add = app.command(name, cls=ShortHelp, short_help=summary, context_settings=context)
            add(module.command)
    return app


def _first_sentence(command: object) -> str:
    """For the list of commands, which Typer would cut off at the end of a line."""
    return re.split(r"(?<=\.)\s", command.__doc__ or "")[0]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"maxent {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Without this callback, Typer would also take a single command for the whole program."""


def main() -> None:
    """The program, in a process of its own."""
    # Imports make some 200,000 lasting objects. Left alone, the collector would go through them
    # again and again, and once more at the exit, for a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    run()


def run() -> None:
    # Users' labels must survive a console or a pipe whose default encoding lacks their letters.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Setting up every command's flags takes longer than a small prediction.
    named = [name for name in COMMANDS if [name] == sys.argv[1:2]]
    try:
        application(named or COMMANDS)(prog_name="maxent")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again when flushing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
