"""`maxent runs`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maxent_core.base.errors import Cure, InputError, counted
from maxent_core.base.writing import atomic_write
from maxent_core.cli import console, grids, train
from maxent_core.cli.flags import Json
from maxent_core.cli.outputs import check_writable

if TYPE_CHECKING:
    from maxent_core.store.run_store import RunStore

app = typer.Typer(rich_markup_mode=None)
RunId = Annotated[int, typer.Argument(metavar="RUN", min=1, max=2**62)]
RunIds = Annotated[list[int] | None, typer.Argument(metavar="[RUN]...", min=1, max=2**62)]
GridIds = Annotated[list[int] | None, typer.Option("--grid", metavar="N", help="A whole grid.")]


def _store() -> "RunStore":
    from maxent_core.store.run_store import RunStore

    return RunStore()


@app.callback(invoke_without_command=True)
def listing(context: typer.Context, as_json: Json = False) -> None:
    """List the stored runs and grids; or repeat, rename, delete, export or import them."""
    if context.invoked_subcommand:
        return
    from maxent_core.store.grid_store import GridStore

    store = _store()
    runs, entries = store.runs(), GridStore(store).entries()
    if as_json:
        about = ("id", "name", "created", "data", "data_name")
        listed = [
            {n: getattr(run, n) for n in about} | train.report_json(run.report) for run in runs
        ]
        console.say_json(
            {"runs": listed, "grids": list(map(asdict, entries)), "bytes": store.disk_bytes}
        )
        return
    if runs:
        rows = [
            (
                r.id,
                r.created[:16].replace("T", " "),
                r.data_name,
                _percent(r.report.accuracy),
                r.name,
            )
            for r in runs
        ]
        console.say_table([("run", "created (UTC)", "data", "test", "name"), *rows])
        console.say()
    if entries:
        cells = [(e.id, e.data_name, f"{e.done}/{e.cells}", e.title) for e in entries]
        console.say_table([("grid", "data", "fits", "title"), *cells])
        console.say()
    console.say(
        f"{counted(len(runs), 'run')} and {counted(len(entries), 'grid')} take "
        f"{store.disk_bytes / 1e6:.1f} MB in {store.database.path}."
    )


def _percent(accuracy: float | None) -> str:
    return "-" if accuracy is None else f"{accuracy:.2%}"


@app.command()
def repeat(
    run_id: RunId, out: train.Out = None, refit: train.Refit = False, as_json: Json = False
) -> None:
    """Train a run again from its stored data, for instance to get its model."""
    check_writable(out, "a model")
    store = _store()
    run = store.run(run_id)
    dataset = run.drawn_from(store.dataset(run.data_key))
    train.finish(
        dataset,
        train.train_with_bar(dataset, run.config),
        train.Output(out, False, as_json, refit),
        {},
    )


@app.command()
def grid(
    grid_id: Annotated[int, typer.Argument(metavar="GRID", min=1, max=2**62)],
    workers: grids.Workers = None,
    scheduler: grids.Scheduler = None,
    reports: grids.Reports = None,
    as_json: Json = False,
) -> None:
    """Show a stored grid, after running any cells that it lacks."""
    from maxent_core.store.grid_store import GridStore

    grids.check_reports(reports)
    store = _store()
    stored = GridStore(store).grid(grid_id)
    finished = grids.run(store.dataset(stored.data_key), stored.plan, workers, scheduler)
    grids.show(*finished, reports, as_json)


@app.command()
def rename(run_id: RunId, name: str) -> None:
    """Give a run a name."""
    _store().rename(run_id, name)


@app.command()
def delete(run_ids: RunIds = None, grid_ids: GridIds = None) -> None:
    """Delete runs or grids, and the data that nothing else needs."""
    from maxent_core.store.grid_store import GridStore

    if not run_ids and not grid_ids:
        raise InputError("Name the runs to delete, or a grid.", Cure("grid"))
    store = _store()
    store.delete(run_ids or [])
    for grid_id in grid_ids or ():
        GridStore(store).delete(grid_id)


@app.command()
def export(file: Path, run_ids: RunIds = None, grid_ids: GridIds = None) -> None:
    """Write runs and grids, with their data, to FILE. Without numbers, all of them."""
    from maxent_core.store.transfer import export_runs

    store = _store()
    check_writable(file, "an export of runs", flag="FILE")
    content = export_runs(store, run_ids or (), grid_ids or ())
    with atomic_write(file) as opened:
        opened.write(content)
    console.say(f"Wrote {file} ({len(content) / 1e6:.1f} MB).")


@app.command("import")
def import_(file: Path) -> None:
    """Add the runs of an exported FILE."""
    from maxent_core.store.transfer import import_runs

    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from error
    console.say(import_runs(_store(), file.name, content).describe())
