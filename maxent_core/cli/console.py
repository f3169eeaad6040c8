"""Results go to standard output; notices and progress go to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from maxent_core.base.notices import Notice

if TYPE_CHECKING:
    from maxent_core.experiments.analysis import Analysis


def _printable(text: str) -> str:
    """Control characters in users' text must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def say(text: str = "") -> None:
    print(_printable(text))


def notify(notices: Iterable[str]) -> None:
    """The grave ones come last, next to the result."""
    for notice in sorted(notices, key=_is_grave):
        print(
            f"{'Warning' if _is_grave(notice) else 'Note'}: {_printable(notice)}", file=sys.stderr
        )


def _is_grave(notice: str) -> bool:
    return isinstance(notice, Notice) and notice.is_grave


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say_table(rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len, set_cell_size

    cells = [[" ".join(str(cell).splitlines()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(map(set_cell_size, row, widths)).rstrip())


def say_analysis(analysis: "Analysis") -> None:
    say(analysis.title)
    for caption, table in analysis.tables.items():
        say(f"\n{caption}")
        say_table([table.columns, *table.values])
    say()
    for sentence in analysis.sentences:
        say(sentence)


@dataclass(frozen=True)
class Bar:
    update: Callable[..., None] = lambda **state: None

    def show(self, text: str, done: float = 0, total: float | None = None) -> None:
        self.update(description=_printable(text), completed=done, total=total)


@contextmanager
def working(text: str) -> Iterator[Bar]:
    """A progress bar that is drawn only on a terminal, and vanishes afterwards."""
    if not sys.stderr.isatty():
        yield Bar()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield Bar(partial(progress.update, progress.add_task(_printable(text), total=None)))
