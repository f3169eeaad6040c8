"""What the benchmarks share: the data, the clock, and the file that keeps their figures."""

import argparse
import os
import platform
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import psutil

from maxent_core import DataOptions, Dataset, load_dataset

T = TypeVar("T")
DOC = Path(__file__).parent.parent / "docs" / "benchmarks.md"
TEXTS = ("atis", "banking77", "clinc150", "massive_zh", "uci_sentiment", "clothing")
TABLES = ("letter", "magic", "adult")


def arguments(description: str | None) -> argparse.Namespace:
    return argument_parser(description).parse_args()


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, help="a folder of NAME.csv.gz; else sets are downloaded"
    )
    parser.add_argument(
        "--write", action="store_true", help=f"put the figures into docs/{DOC.name}"
    )
    return parser


def load(name: str, folder: Path | None, options: DataOptions | None = None) -> Dataset:
    return load_dataset(folder / f"{name}.csv.gz" if folder else name, options)


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result, and the median of the seconds."""
    seconds = []
    for _ in range(repeats):
        began = perf_counter()
        result = work()
        seconds.append(perf_counter() - began)
    return result, statistics.median(seconds)


def await_idle(pid: int) -> None:
    """Until a server has done what it does in the background."""
    process = psutil.Process(pid)
    while process.cpu_percent(0.8) > 3:
        pass


def publish(
    section: str, header: Sequence[str], rows: Sequence[Sequence[str]], write: bool
) -> None:
    """Print a table, and with `write` put it between the section's markers in the docs."""
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    machine = (
        f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}, "
        f"scikit-learn {version('scikit-learn')}."
    )
    print(f"\n{table}\n\n{machine}")
    if write:
        start, end = f"<!-- {section} -->", f"<!-- /{section} -->"
        figures = f"{start}\n{table}\n\n{machine}\n{end}"
        text, found = re.subn(f"{start}.*?{end}", lambda _: figures, DOC.read_text(), flags=re.S)
        if not found:
            raise SystemExit(f"{DOC} has no markers {start} and {end}.")
        DOC.write_text(text)


@dataclass(frozen=True)
class Process:
    code: int
    output: str
    seconds: float
    megabytes: float


def run_process(*arguments: object, memory_cap: int | None = None) -> Process:
    """Python with these arguments, its wall time, and its peak resident memory."""

    def cap() -> None:
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))

    began = perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(command, stdout=output, stderr=output, preexec_fn=cap)
        peak = 0
        # Linux's own figure for a child starts at its parent's size, so the child's is watched.
        while child.poll() is None:
            time.sleep(0.01)
            with suppress(OSError):
                found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
                peak = int(found[1]) if found else peak
        seconds = perf_counter() - began
        output.seek(max(output.seek(0, os.SEEK_END) - 20_000, 0))
        return Process(child.returncode, output.read(), seconds, peak * 1024 / 1e6)
