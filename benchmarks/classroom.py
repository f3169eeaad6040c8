"""A shared server under twenty visitors at once, beside an older release; and its memory."""

import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.common import argument_parser, await_idle, publish
from tests.browser.driving import Server, serve
from tests.classroom import hold_class, student

RELEASE = "f39724f"
_THIS = Path(__file__).parent.parent
_RESULTS = ["first run", "second run"]


def copy_release(checkout: Path | None, folder: Path) -> Path:
    if checkout:
        shutil.copytree(checkout, folder, ignore=shutil.ignore_patterns(".git", ".venv"))
    else:
        packed = subprocess.check_output(["git", "archive", RELEASE], cwd=_THIS)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder, filter="data")
    # Its `pages` is a namespace package, which would lose to the one that is installed.
    (folder / "pages" / "__init__.py").touch()
    return folder


def megabytes(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def lesson(
    checkout: Path, folder: Path, preset: str, runs: int = 0
) -> tuple[pd.DataFrame, list[float]]:
    """The visitors' waits; and the memory after the class, and then after every 50 of `runs`."""
    command = ("env", f"PYTHONPATH={checkout.resolve()}", sys.executable, "-m", "maxent_core.cli")
    with serve(folder, "--shared", command=command) as server:
        hold_class(server.address, 1, preset)  # which compiles the solver, and imports the pages
        await_idle(server.process.pid)
        waits = hold_class(server.address, 20, preset)
        await_idle(server.process.pid)
        memory = [megabytes(server)]
        with student(server.address) as visitor:
            visitor.wait_for("Converged", "train")
            for run in range(1, runs + 1):
                visitor.train(100 + run)
                if run % 50 == 0:
                    memory.append(megabytes(server))
    return waits, memory


def row(what: str, now: float, before: float, unit: str) -> list[str]:
    digits = 1 if unit == "s" else 0
    return [what, f"{now:.{digits}f} {unit}", f"{before:.{digits}f} {unit}", f"{now / before:.2f}×"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--older", type=Path, help=f"a checkout of {RELEASE}; else git makes one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        older = copy_release(options.older, folder / "checkout")
        before, [memory_before] = lesson(older, folder / "older", "accurate")
        now, [memory, *later] = lesson(_THIS, folder / "this", "auto", runs=200)
    new, old = (waits[_RESULTS].stack() for waits in (now, before))
    rows = [
        row("**Median wait for a result** (target 0.33×)", new.median(), old.median(), "s"),
        row("Worst wait for a result", new.max(), old.max(), "s"),
        *(row(f"Median: {step}", now[step].median(), before[step].median(), "s") for step in now),
        row("Memory after the class (target 1×)", memory, memory_before, "MB"),
        [
            "… and after 50, 100, 150 and 200 more runs",
            f"{', '.join(f'{m:.0f}' for m in later)} MB",
            "",
            "",
        ],
    ]
    publish("classroom", ["Twenty visitors", "Now", RELEASE, "Ratio"], rows, options.write)


if __name__ == "__main__":
    main()
