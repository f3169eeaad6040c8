"""`maxent train`"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from maxent_core.base.errors import InputError, counted
from maxent_core.cli import console
from maxent_core.cli.flags import Data, Flags, Json, training_flags, with_flags
from maxent_core.cli.outputs import check_writable

if TYPE_CHECKING:
    from maxent_core.config import Config
    from maxent_core.data.dataset import Dataset
    from maxent_core.experiments.tuning import Goal
    from maxent_core.training import Fit, Progress, Report

Out = Annotated[Path | None, typer.Option(metavar="MODEL", help="Write the model to this file.")]
Store = Annotated[bool, typer.Option(help="Keep the run, for maxent runs and the dashboard.")]


@dataclass(frozen=True)
class Output:
    model: Path | None
    store: bool
    as_json: bool


@with_flags(training_flags())
def command(
    flags: Flags, data: Data, out: Out = None, store: Store = True, as_json: Json = False
) -> None:
    """Train a model, and measure it on the test rows."""
    config, goal = flags.without_auto().config(), None
    check_writable(out, "a model", flags.files(data))
    if flags != flags.without_auto():
        from maxent_core.experiments.tuning import ONLY_SIGMA2

        goal = ONLY_SIGMA2
    run(flags, data, config, Output(out, store, as_json), goal)


def run(
    flags: Flags,
    data: str,
    config: "Config",
    output: Output,
    goal: "Goal | None",
    workers: int | None = None,
) -> None:
    """With a `goal`, tune first."""
    import maxent_core.data.loading  # noqa: F401  (so that importing is not counted as reading)

    began = perf_counter()
    dataset = flags.load(data)
    seconds = {"read": perf_counter() - began}
    console.notify(flags.without_effect(config, set(dataset.roles.values())))
    if goal is None:
        finish(dataset, train_with_bar(dataset, config), output, seconds)
        return
    from maxent_core.experiments.tuning import findings, tune

    with console.working("Searching") as bar:
        tuning = tune(
            dataset, config, goal, workers=workers, watch=lambda t: bar.show(t.describe())
        )
    analysis, fit = findings.analyse(tuning), train_with_bar(dataset, tuning.config)
    fit = replace(fit, report=replace(fit.report, notices=(*fit.report.notices, tuning.notice)))
    if not output.as_json:
        console.say_analysis(analysis)
        console.say()
    found = {"trials": analysis.records, "sentences": analysis.sentences}
    finish(dataset, fit, output, seconds | {"tune": tuning.seconds}, found)


def train_with_bar(dataset: "Dataset", config: "Config") -> "Fit":
    from maxent_core.training import train

    with console.working("Training") as bar:

        def watch(progress: "Progress") -> None:
            if progress.stage == "compiling":
                console.notify([progress.describe()])
            bar.show(progress.describe())

        return train(dataset, config, watch=watch)


def finish(
    dataset: "Dataset",
    fit: "Fit",
    output: Output,
    seconds: dict[str, float],
    extra: dict[str, Any] | None = None,
) -> None:
    """Save the model, keep the run, and print the result."""
    from maxent_core.model.file import save_model
    from maxent_core.store.run_store import RunStore

    report, out, run_id = fit.report, output.model, None
    notices = list(report.notices)
    if out:
        save_model(fit.model, out)
    if output.store:
        try:
            run_id = RunStore().add_run(dataset, report).id
        except InputError as error:
            notices.append(f"The run is not kept. {error}")
    console.notify(notices)
    if output.as_json:
        added = {"seconds": seconds | report.seconds, "run": run_id, "notices": notices}
        console.say_json(report_json(report) | added | (extra or {}))
        return
    _say_report(report)
    if run_id:
        console.say(f"Kept as run {run_id}.")
    if out:
        console.say(f"Wrote the model to {out}.")


def report_json(report: "Report") -> dict[str, Any]:
    test = report.metrics.get("test")
    return {
        "accuracy": report.accuracy,
        "accuracy_interval": test and test.interval,
        "macro_f1": test and test.macro_f1,
        "log_loss": test and test.log_loss,
        "objective": report.objective,
        "scale": report.oracle and report.oracle.k,
        "oracle_accuracy": report.oracle and report.oracle.accuracy.get("test"),
        "solver": report.solver,
        "passes": report.passes,
        "stop": report.stop,
        "stop_reason": report.stop_reason,
        "weights": report.weight_count,
        "variances": report.variances[-1] if report.variances else None,
        "rows": {"train": 0, "dev": 0, "test": 0} | {s: m.rows for s, m in report.metrics.items()},
        "metrics": {split: asdict(metrics) for split, metrics in report.metrics.items()},
        "seconds": report.seconds,
        "config": report.config.to_dict(),
        "notices": report.notices,
    }


def _say_report(report: "Report") -> None:
    from maxent_core.config.wording import describe
    from maxent_core.training.wording import summary

    console.say(f"Settings: {describe(report.config)}")
    console.say(
        f"{report.weight_count:,} weights, {counted(report.passes, 'pass', 'passes')} of "
        f"{report.solver} in {report.seconds['fit']:.2f} s, objective {report.objective:.6g}."
    )
    if report.variances:
        terms, rounds = counted(len(report.variances[-1]), "term"), len(report.variances)
        console.say(
            f"The variances of {terms} were learned in {rounds} rounds; see maxent effects."
        )
    if report.oracle:
        console.say(f"Oracle scale k = {report.oracle.k:.4g} ({report.oracle.source}).")
    console.say(f"{report.stop_reason}\n")
    rows = [
        (split, f"{m.rows:,}", f"{m.accuracy:.2%}", f"{m.macro_f1:.2%}", _loss(m.log_loss))
        for split, m in report.metrics.items()
    ]
    console.say_table([("", "rows", "accuracy", "macro F1", "log loss"), *rows])
    console.say(f"\n{summary(report)}")


def _loss(loss: float | None) -> str:
    return "-" if loss is None else f"{loss:.4f}"
