"""Where a command's result is written. It replaces only an earlier result of its own kind."""

import re
import shutil
import sys
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from maxent_core.base import paths
from maxent_core.base.errors import InputError
from maxent_core.base.writing import atomic_write
from maxent_core.cli import console

# Each kind of result, by how its file begins. Weights also end with the bias.
_OPENINGS = {
    "a model": rb"PK\x03\x04.{26}model\.json",
    "an export of runs": rb"SQLite format 3\x00.{52}MxLb",
    "predictions": rb'[^\n]*label,probability,|\[\s*\{"(label|row)": [^\n]*"probabilities"',
    "changed answers": rb"row,change,label,before,after\b",
    "weights": rb"feature,.*\n\(bias\),",
    "a predictor": rb'"""A maximum-entropy classifier from MaxEnt Lab',
    "a JavaScript predictor": rb"// A maximum-entropy classifier from MaxEnt Lab",
    "a model's query": rb"-- A maximum-entropy classifier from MaxEnt Lab",
    # Once a leeway is set, the file holds someone's own drawing.
    "curves": (
        rb'column,value,score,leeway(?:,class)?\n(?:(?:(?:(?:"[^"]*")+|[^",\n]*),){3}0'
        rb'(?:,(?:(?:"[^"]*")+|[^",\n]*))?\n)*+\Z'
    ),
    # People edit such a file, and it looks like any other data.
    "pins": None,
    "a page": rb"<!doctype html><!-- A what-if page from MaxEnt Lab",
    "a script": rb"from maxent_core import [^\n]*\n\ndata = load_dataset\(",
    "a report": (
        rb"<!doctype html>.{0,90}Content-Security-Policy|## [^\n]*\n\n\*\*|\\begin\{table\}"
        rb"|[^\n]*accuracy(_spread|,dev_log_loss|,macro_f1)|run,name,accuracy|column,group,rows,"
    ),
}
_ENDS_BYTES = 500_000
_HELD_BYTES = 50_000_000


def check_writable(
    out: Path | None, kind: str, inputs: Iterable[str | Path] = (), flag: str = "--out"
) -> None:
    """Before the work, rather than after it. `kind` is a key of `_OPENINGS`."""
    if out is None:
        return
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Can't write {out}: name a file in a folder that exists ({flag}).")
    if out.resolve() == paths.run_store().resolve():
        raise InputError(f"{out} is where the runs are stored. Name another file ({flag}).")
    if not out.exists():
        return
    if any(Path(given).exists() and out.samefile(given) for given in inputs):
        raise InputError(f"{out} is an input, and would be lost. Name another file ({flag}).")
    if not _is_empty_or_holds(out, kind):
        other = f" other than {kind}" if _OPENINGS[kind] else ""
        raise InputError(
            f"{out} already holds something{other}, which would be lost. "
            f"Delete it first, or name another file ({flag})."
        )


def _is_empty_or_holds(path: Path, kind: str) -> bool:
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            start = file.read(_ENDS_BYTES).removeprefix(BOM_UTF8)
            file.seek(max(file.tell(), path.stat().st_size - _ENDS_BYTES))
            opening = _OPENINGS[kind]
            return not start or bool(opening and re.match(opening, start + file.read(), re.DOTALL))
    return False


def write_text(parts: Iterable[str], out: Path | None) -> None:
    """To standard output, or to a file that appears only once it is whole.

    A byte-order mark on any part goes to the start of a file. In a pipe it would be in the way.
    """
    if out is None:
        sys.stdout.writelines(part.removeprefix("\ufeff") for part in parts)
        return
    with tempfile.SpooledTemporaryFile(_HELD_BYTES) as body:
        is_marked = False
        for part in parts:
            is_marked |= part.startswith("\ufeff")
            body.write(part.removeprefix("\ufeff").encode())
        body.seek(0)
        with atomic_write(out) as file:
            file.write(BOM_UTF8 if is_marked else b"")
            shutil.copyfileobj(body, file)
    console.say(f"Wrote {out}.")
