"""What `maxent table` and `maxent compare` share: running a grid, and printing its analysis."""

from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.base.writing import atomic_write
from maxent_core.cli import console
from maxent_core.cli.outputs import check_writable

if TYPE_CHECKING:
    from maxent_core.data.dataset import Dataset
    from maxent_core.experiments.analysis import Analysis
    from maxent_core.plots.style import Figure
    from maxent_core.store.plan import Grid, Plan

Workers = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help=("How many fits run at once. [one for each core]")),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
Reports = Annotated[
    list[Path] | None,
    typer.Option("--report", metavar="FILE", help="Also write a .csv, .md, .tex or .html file."),
]


def check_reports(reports: list[Path] | None, inputs: Sequence[str] = ()) -> None:
    for path in reports or ():
        from maxent_core.reports.formats import FORMATS

        check_writable(path, "a report", inputs, "--report")
        if path.suffix.lower()[1:] not in FORMATS:
            raise InputError(f"The name {path} must end in .{', .'.join(FORMATS)}.", Cure("report"))


def write_reports(reports: list[Path], analysis: "Analysis", figure: "Figure", data: str) -> None:
    from maxent_core.reports.formats import FORMATS

    for path in reports:
        with atomic_write(path) as file:
            file.write(FORMATS[path.suffix.lower()[1:]][1](analysis, figure, data).encode())


def run(
    dataset: "Dataset", plan: "Plan", workers: int | None, scheduler: str | None
) -> tuple["Grid", float]:
    from maxent_core.experiments.executors import Dask, Threads, run_grid
    from maxent_core.store.run_store import RunStore

    began, is_first = perf_counter(), True
    with console.working(plan.title) as bar:

        def watch(grid: "Grid") -> None:
            nonlocal is_first
            if is_first and grid.runs:
                console.notify([f"Reusing {counted(len(grid.runs), 'fit')} from the run store."])
            is_first = False
            bar.show(grid.describe(), len(grid.runs), len(plan.cells))

        executor = Dask(scheduler) if scheduler else Threads(workers)
        grid = run_grid(RunStore(), dataset, plan, executor, watch)
    return grid, perf_counter() - began


def show(grid: "Grid", seconds: float | None, reports: list[Path] | None, as_json: bool) -> None:
    from maxent_core.experiments.kinds import analyse

    analysis = analyse(grid)
    if reports:
        from maxent_core.plots.experiments import experiment_figure

        write_reports(reports, analysis, experiment_figure(analysis), grid.data_name)
    console.notify(grid.notices)
    say_analysis(analysis, as_json, grid=grid.id, seconds=seconds, notices=grid.notices)


def say_analysis(analysis: "Analysis", as_json: bool, **more: Any) -> None:
    if as_json:
        found = {
            "title": analysis.title,
            "cells": analysis.records,
            "sentences": analysis.sentences,
        }
        console.say_json(found | analysis.facts | more)
        return
    console.say_analysis(analysis)
