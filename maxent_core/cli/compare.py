"""`maxent compare`"""

import re
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from maxent_core.base.errors import InputError, flag, quoted
from maxent_core.cli import console, grids
from maxent_core.cli.flags import Flags, Json, training_flags, with_flags
from maxent_core.config import default_preset


@with_flags(training_flags())
def command(
    flags: Flags,
    subjects: Annotated[
        list[str],
        typer.Argument(metavar="RUN RUN… | DATA", help="Numbers of stored runs, or data."),
    ],
    setting: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC",
            help='A setting to compare, such as flat, "scaled-mean ngram", paper or '
            '"sigma2=10 solver=sga". Repeat it. [flat and scaled-mean]',
        ),
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="Folds to cross-validate on.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Sets of folds.")] = 2,
    per_class: Annotated[
        str | None, typer.Option(metavar="N,N…", help="Draw learning curves over these sizes.")
    ] = None,
    draws: Annotated[
        int,
        typer.Option(
            min=1, metavar="N", help=("How many random samples of each size to train on.")
        ),
    ] = 5,
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=V,V…",
            help=("Try each of these values of a setting. May be given for two settings."),
        ),
    ] = None,
    treatments: Annotated[
        bool,
        typer.Option(
            "--treatments",
            help=("Compare moments, buckets and splines, with several numbers of knots."),
        ),
    ] = False,
    rows: Annotated[bool, typer.Option("--rows", help="List where two runs disagree.")] = False,
    workers: grids.Workers = None,
    scheduler: grids.Scheduler = None,
    reports: grids.Reports = None,
    as_json: Json = False,
) -> None:
    """Compare stored runs; or settings on DATA, by cross-validation, learning curves or a sweep."""
    grids.check_reports(reports, flags.files(subjects[0]))
    if (
        all(subject.lstrip("#").isdecimal() for subject in subjects)
        and not Path(subjects[0]).exists()
    ):
        if flags.given:
            raise InputError(
                f"{flag(min(flags.given))} can't act on stored runs, which are compared as they "
                "were trained. Leave it out, or give data in place of the runs' numbers."
            )
        _compare_runs([int(subject.lstrip("#")) for subject in subjects], rows, reports, as_json)
        return
    if len(subjects) > 1:
        raise InputError(f"Give run numbers, or one data set, not {quoted(' '.join(subjects))}.")
    if sum(map(bool, (sweep, setting or per_class, treatments))) > 1:
        raise InputError(
            "--sweep and --treatments can't be combined with each other, or with --setting or "
            "--per-class. Run them in turn."
        )

    from maxent_core.experiments import contenders, cross_validation, knot_study, learning_curve
    from maxent_core.experiments import sweep as sweeps

    # A setting that is varied counts as given, for the choice of the preset.
    varied = re.findall(r"\w+", " ".join(setting or sweep or ()))
    config, dataset = flags.config(default_preset([*flags.given, *varied])), flags.load(subjects[0])
    specs = setting or ["flat", "scaled-mean"]
    if sweep:
        axes = (axis.partition("=") for axis in sweep)
        plan = sweeps.plan(config, {name.replace("-", "_"): values for name, _, values in axes})
    elif treatments:
        plan = knot_study.plan(dataset, config, folds)
    elif per_class:
        plan = learning_curve.plan(dataset, contenders.parse(config, specs), per_class, draws)
    else:
        plan = cross_validation.plan(dataset, contenders.parse(config, specs, 2), folds, repeats)
    grids.show(*grids.run(dataset, plan, workers, scheduler), reports, as_json)


def _compare_runs(ids: list[int], rows: bool, reports: list[Path] | None, as_json: bool) -> None:
    from maxent_core.data.dataset import Dataset
    from maxent_core.experiments import side_by_side
    from maxent_core.store.run_store import RunStore
    from maxent_core.store.runs import Run

    store = RunStore()
    runs = [store.run(run_id) for run_id in dict.fromkeys(ids)]
    stored_data = cache(store.dataset)

    def dataset_of(run: Run) -> Dataset:
        return stored_data(run.data_key)

    analysis = side_by_side.analyse(runs, dataset_of)
    if reports:
        from maxent_core.plots.experiments import runs_figure

        grids.write_reports(reports, analysis, runs_figure(runs), runs[0].data_name)
    grids.say_analysis(analysis, as_json)
    if rows and not as_json and not side_by_side.why_not_comparable(runs[0], runs[1], dataset_of):
        table = side_by_side.disagreements(dataset_of(runs[0]), *runs[:2])
        console.say()
        console.say_table([("row", *table.columns), *table.itertuples()])
