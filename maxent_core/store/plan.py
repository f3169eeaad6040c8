"""A grid of fits: what is to be run, and what has been."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.evaluation.folds import Draw
from maxent_core.store.encoding import decoding
from maxent_core.store.runs import Run


@dataclass(frozen=True)
class Cell:
    # Its place in the experiment, as JSON values: {"setting": "flat", "shots": 5}.
    tags: dict[str, Any]
    config: Config
    draw: Draw = Draw()  # noqa: RUF009  (frozen, so it can be shared)


@dataclass(frozen=True)
class Plan:
    """`kind` names the experiment that reads it. Cells that share features are adjacent."""

    kind: str
    # Its wording may change, and the plan stay the same.
    title: str = field(compare=False)
    cells: tuple[Cell, ...]

    @classmethod
    def of(cls, kind: str, title: str, cells: Iterable[Cell]) -> "Plan":
        planned = []
        for cell in cells:
            planned.append(cell)
            limits.GRID_CELLS.check(len(planned), "This grid")
        return cls(kind, title, tuple(planned))

    def values(self, tag: str) -> list[Any]:
        return list(dict.fromkeys(cell.tags[tag] for cell in self.cells))

    def to_json(self) -> str:
        cells = [[cell.tags, cell.config.to_dict(), asdict(cell.draw)] for cell in self.cells]
        return json.dumps({"kind": self.kind, "title": self.title, "cells": cells})

    @classmethod
    @decoding()
    def from_json(cls, text: str) -> "Plan":
        plain = json.loads(text)
        cells = (Cell(t, Config.from_dict(config), Draw(**d)) for t, config, d in plain["cells"])
        return cls.of(plain["kind"], plain["title"], cells)


@dataclass(frozen=True, eq=False)
class Grid:
    id: int
    created: str
    # The fingerprint and the name of its data set.
    data: str
    data_name: str
    plan: Plan
    # The finished cells, by their position in the plan.
    runs: dict[int, Run]
    # The `pool_key` of its data set.
    pool: str = ""

    @property
    def data_key(self) -> str:
        return self.data + self.pool

    @property
    def is_complete(self) -> bool:
        return len(self.runs) == len(self.plan.cells)

    @property
    def notices(self) -> list[Notice]:
        """Return each of its runs' notices once. A setting is idle only if it is so in them all."""
        counts = Counter(n for run in self.runs.values() for n in dict.fromkeys(run.report.notices))
        return [n for n in counts if n.code != "ignored-setting" or counts[n] == len(self.runs)]

    def describe(self) -> str:
        return f"{len(self.runs)} of {counted(len(self.plan.cells), 'fit')} done"

    def select(self, **tags: Any) -> list[Run]:
        """The runs with these tags, in the plan's order; none until all of them are finished."""
        places = [n for n, cell in enumerate(self.plan.cells) if tags.items() <= cell.tags.items()]
        return [self.runs[n] for n in places] if all(n in self.runs for n in places) else []

    def whole_rounds(self) -> "Grid":
        """Of a plan that repeats all its tags in rounds: the finished rounds, or the first."""
        size = len({tuple(cell.tags.values()) for cell in self.plan.cells})
        done = next(n for n in count() if n not in self.runs)
        cells = self.plan.cells[: max(done // size, 1) * size]
        runs = {n: run for n, run in self.runs.items() if n < len(cells)}
        return replace(self, plan=replace(self.plan, cells=cells), runs=runs)
