"""`maxent export`"""

from typing import Annotated

import typer

from maxent_core.base.errors import InputError, quoted
from maxent_core.cli.outputs import check_writable, write_text
from maxent_core.cli.predict import ModelFile, OutFile

_BY_SUFFIX = {".py": "python", ".csv": "csv"}
_HOLDS = {"python": "a predictor", "csv": "weights", "script": "a script"}


def command(
    model: ModelFile,
    kind: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="python|csv|script",
            help="A predictor that needs only the standard library, the weights, or a script that "
            "repeats the run. [as --out ends, .py or .csv; else python]",
        ),
    ] = None,
    out: OutFile = None,
) -> None:
    """Write a model in a form that can be used elsewhere."""
    from maxent_core.export import EXPORTS
    from maxent_core.model.file import load_model

    if not (kind := kind or _BY_SUFFIX.get(out.suffix.lower() if out else ".py")):
        raise InputError(
            f"The name {out} ends in neither .py nor .csv. Say what to write (--format)."
        )
    if kind not in EXPORTS:
        raise InputError(f"--format must be one of {', '.join(EXPORTS)}, not {quoted(kind)}.")
    check_writable(out, _HOLDS[kind], [model])
    write_text([EXPORTS[kind](load_model(model))], out)
