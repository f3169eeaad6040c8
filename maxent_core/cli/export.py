"""`maxent export`"""

from typing import Annotated

import typer

from maxent_core.base.errors import Cure, InputError, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.cli import console
from maxent_core.cli.outputs import check_writable, write_text
from maxent_core.cli.predict import ModelFile, OutFile

_BY_SUFFIX = {
    ".py": "python",
    ".mjs": "javascript",
    ".js": "javascript",
    ".sql": "sql",
    ".csv": "csv",
    ".jsonl": "pins",
}
_HOLDS = {
    "python": "a predictor",
    "javascript": "a JavaScript predictor",
    "sql": "a model's query",
    "curves": "curves",
    "csv": "weights",
    "script": "a script",
    "pins": "pins",
}


def command(
    model: ModelFile,
    kind: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="python, javascript or sql: a predictor that needs nothing else. curves: each "
            "column's score by value. csv: the weights. script: Python that repeats the run. "
            "pins: its pinned rows. [as --out ends: .py, .mjs, .sql, .csv or .jsonl; else python]",
        ),
    ] = None,
    out: OutFile = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="For SQL: the table or view with the rows.")
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(metavar="sqlite|duckdb|postgres", help="For SQL: the database. [sqlite]"),
    ] = None,
    reasons: Annotated[
        int, typer.Option(min=0, metavar="N", help="For SQL: add columns for N reasons.")
    ] = 0,
) -> None:
    """Write a model in a form that can be used elsewhere."""
    from maxent_core.export import EXPORTS
    from maxent_core.model.file import load_model

    usual = "python" if table is None else "sql"
    if not (kind := kind or (_BY_SUFFIX.get(out.suffix.lower()) if out else usual)):
        raise InputError(
            f"The name {out} ends in none of .py, .mjs, .sql, .csv and .jsonl. Say what to write.",
            Cure("format"),
        )
    if kind not in _HOLDS:
        raise InputError(f"--format must be one of {', '.join(_HOLDS)}, not {quoted(kind)}.")
    if kind != "sql" and (table or dialect or reasons):
        raise InputError(
            "--table, --dialect and --reasons are for SQL. The Python and JavaScript predictors "
            "take the number of reasons when they are called."
        )
    check_writable(out, _HOLDS[kind], [model])
    loaded = load_model(model)
    if kind == "pins":
        if loaded.pin_file is None:
            raise InputError("This model has no pinned rows. Give some to maxent train.")
        write_text([loaded.pin_file.read().decode()], out)
        return
    if kind == "sql":
        from maxent_core.export.sql import sql_query

        write_text([sql_query(loaded, table or "", dialect or "sqlite", reasons)], out)
        return
    write_text([EXPORTS[kind](loaded)], out)
    others = [
        block
        for block in loaded.features.blocks
        if kind == "curves" and block.kind not in ("number", "category")
    ]
    if others:
        message = (
            f"The model has {counted(len(others), 'further term')}, of pairs or text, so these "
            "curves are not its whole score."
        )
        console.notify([Notice("curves-partial", message)])
