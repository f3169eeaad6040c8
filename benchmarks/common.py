"""What the benchmarks share: the data, the clock, and the file that keeps their figures."""

import argparse
import os
import platform
import re
import statistics
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import TypeVar

from maxent_core import DataOptions, Dataset, load_dataset

T = TypeVar("T")
DOC = Path(__file__).parent.parent / "docs" / "benchmarks.md"
TEXTS = ("atis", "banking77", "clinc150", "massive_zh", "uci_sentiment", "clothing")
TABLES = ("letter", "magic", "adult")


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, help="a folder of NAME.csv.gz; else sets are downloaded"
    )
    parser.add_argument(
        "--write", action="store_true", help=f"put the figures into docs/{DOC.name}"
    )
    return parser.parse_args()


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
