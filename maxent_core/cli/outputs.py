"""Where a command's result is written."""

import sys
from collections.abc import Iterable
from pathlib import Path

from maxent_core.base.errors import InputError
from maxent_core.base.paths import atomic_write
from maxent_core.cli import console


def check_writable(
    out: Path | None, inputs: Iterable[str | Path] = (), flag: str = "--out"
) -> None:
    """Before the work, rather than after it."""
    if out and out.exists() and any(Path(i).exists() and out.samefile(i) for i in inputs):
        raise InputError(f"{out} is an input, and would be lost. Name another file ({flag}).")
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise InputError(f"Can't write {out}: name a file in a folder that exists ({flag}).")


def write_text(parts: Iterable[str], out: Path | None) -> None:
    """To standard output, or to a file that appears only once it is whole."""
    if out is None:
        sys.stdout.writelines(parts)
        return
    with atomic_write(out) as file:
        file.writelines(part.encode() for part in parts)
    console.say(f"Wrote {out}.")
