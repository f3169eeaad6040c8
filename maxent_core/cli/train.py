"""`maxent train`"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from maxent_core.base.errors import Cure, InputError, counted, listing
from maxent_core.base.notices import Notice
from maxent_core.cli import console, grids, page
from maxent_core.cli.evaluate import By, OffTopic, this_command, write_reports
from maxent_core.cli.flags import DataFiles, Flags, Json, training_flags, with_flags
from maxent_core.cli.outputs import check_writable
from maxent_core.cli.page import Page

if TYPE_CHECKING:
    from maxent_core.config import Config
    from maxent_core.data.dataset import Dataset
    from maxent_core.experiments.all_rows import Folds
    from maxent_core.experiments.tuning import Goal
    from maxent_core.explain.evaluation import Evaluation
    from maxent_core.model import Model
    from maxent_core.training import FeatureCache, Fit, Progress, Report

Out = Annotated[Path | None, typer.Option(metavar="MODEL", help="Write the model to this file.")]
Store = Annotated[
    bool,
    typer.Option(
        help="Keep the run, for maxent runs and the dashboard.", rich_help_panel="Results"
    ),
]

Refit = Annotated[
    bool,
    typer.Option(
        "--refit",
        help=("Measure the model on the test rows as usual, then train it again on every row."),
    ),
]
_USUAL_SHARE_KEPT = 0.95


@dataclass(frozen=True)
class Output:
    model: Path | None
    store: bool
    as_json: bool
    refit: bool = False
    folds: int | None = None
    by: Sequence[str] = ()
    reports: Sequence[Path] = ()
    off_topic: str | None = None
    page: Page | None = None


@with_flags(training_flags())
def command(
    flags: Flags,
    data: DataFiles,
    out: Out = None,
    refit: Refit = False,
    folds: Annotated[
        int | None,
        typer.Option(min=2, max=100, metavar="N", help="Also cross-validate all rows in N folds."),
    ] = None,
    by: By = None,
    reports: grids.Reports = None,
    off_topic: OffTopic = None,
    page_file: page.File = None,
    page_title: page.Title = None,
    page_note: page.Note = None,
    page_rows: page.Rows = False,
    store: Store = True,
    as_json: Json = False,
) -> None:
    """Train a model, and measure it on the test rows."""
    config, goal = flags.without_auto().config(), None
    if flags != flags.without_auto():
        from maxent_core.experiments.tuning import ONLY_SIGMA2

        goal = ONLY_SIGMA2
    shared = page.asked_for(page_file, page_title, page_note, page_rows)
    output = Output(out, store, as_json, refit, folds, by or (), reports or (), off_topic, shared)
    run(flags, data, config, output, goal)


def run(
    flags: Flags,
    data: list[str],
    config: "Config",
    output: Output,
    goal: "Goal | None",
    workers: int | None = None,
) -> None:
    """With a `goal`, tune first."""
    import maxent_core.data.loading  # noqa: F401  (so that importing is not counted as reading)

    inputs = [*flags.files(*data), *filter(None, [output.off_topic])]
    check_writable(output.model, "a model", inputs)
    check_writable(output.page.file if output.page else None, "a page", inputs, "--page")
    grids.check_reports(list(output.reports), inputs)
    began = perf_counter()
    dataset = _with_rows_to_judge(flags.load(*data), output)
    seconds = {"read": perf_counter() - began}
    is_set = config.keep or config.abstain_below or flags.given.keys() & {"keep", "abstain_below"}
    if dataset.off_topic is not None and not is_set:
        config = config.replace(keep=_USUAL_SHARE_KEPT)
    console.notify(flags.without_effect(config, set(dataset.roles.values())))
    from maxent_core.training import FeatureCache

    cache = FeatureCache(3)
    if goal is None:
        fit = train_with_bar(dataset, config, cache)
        finish(dataset, fit, output, seconds, _column_path(dataset, config, cache, output))
        return
    from maxent_core.experiments.tuning import findings, tune

    with console.working("Searching") as bar:
        tuning = tune(
            dataset, config, goal, workers=workers, watch=lambda t: bar.show(t.describe())
        )
    analysis, fit = findings.analyse(tuning), train_with_bar(dataset, tuning.config, cache)
    fit = replace(fit, report=replace(fit.report, notices=(*fit.report.notices, tuning.notice)))
    if not output.as_json:
        console.say_analysis(analysis)
        console.say()
    found = {"trials": analysis.records, "sentences": analysis.sentences}
    found |= _column_path(dataset, tuning.config, cache, output)
    finish(dataset, fit, output, seconds | {"tune": tuning.seconds}, found)


def _column_path(
    dataset: "Dataset", config: "Config", cache: "FeatureCache", output: Output
) -> dict[str, Any]:
    """Whoever limits the columns is shown what other limits would give. Return it for the JSON."""
    if not config.most_columns:
        return {}
    from maxent_core.experiments.column_path import column_path

    try:
        with console.working("Trying other numbers of columns"):
            path = column_path(dataset, config, cache=cache)
    except InputError:  # there is nothing to choose from, or no row to judge by
        return {}
    if not output.as_json:
        console.say_table(path.lines())
        console.say(f"{path.describe()}\n")
    return {"column_path": path.to_dict()}


def train_with_bar(
    dataset: "Dataset", config: "Config", cache: "FeatureCache | None" = None
) -> "Fit":
    from maxent_core.training import train

    with console.working("Training") as bar:

        def watch(progress: "Progress") -> None:
            if progress.stage == "compiling":
                console.notify([progress.describe()])
            bar.show(progress.describe())

        return train(dataset, config, cache=cache, watch=watch)


def finish(
    dataset: "Dataset",
    fit: "Fit",
    output: Output,
    seconds: dict[str, float],
    extra: dict[str, Any] | None = None,
) -> None:
    """Judge the model, save it, keep the run, and print the result."""
    from maxent_core.model.file import save_model
    from maxent_core.store.run_store import RunStore
    from maxent_core.training import training_data
    from maxent_core.training.refit import describe_refit

    report, out, run_id = fit.report, output.model, None
    notices, extra = list(report.notices), dict(extra or {})
    folds = _cross_validated(dataset, fit, output.folds, notices) if output.folds else None
    remarks = [folds.describe()] if folds else []
    if folds and "tune" in seconds:
        remarks.append("The settings were chosen on most of those rows, which flatters the figure.")
    evaluation = _evaluation(dataset, fit, output)
    model = _refitted(dataset, fit) if output.refit else fit.model
    if model.is_refitted:
        evaluation = evaluation and replace(evaluation, refitted=model)
    elif out and (
        unused := len(dataset) - len(training_data(dataset, report.config).rows("train"))
    ):
        left_out = f"{unused:,} of the {len(dataset):,} labelled rows"
        told = f"The saved model was not trained on {left_out}. To train it on all, refit it."
        notices.append(Notice("not-refitted", told, Cure("refit")))
    if out:
        save_model(model, out)
    if evaluation:
        write_reports(evaluation, output.reports, [this_command()], remarks)
    if output.page:
        page.write(output.page, dataset, fit)
    if output.store:
        try:
            run_id = RunStore().add_run(dataset, report).id
        except InputError as error:
            notices.append(Notice("run-not-kept", f"The run is not kept. {error}", is_grave=True))
    console.notify(notices)
    if output.as_json:
        extra |= {
            "seconds": seconds | report.seconds,
            "run": run_id,
            "notices": notices,
            "refitted": model.is_refitted,
            "threshold": model.rule.threshold,
            "abstain_below": model.config.abstain_below,
            "cross_validation": folds and folds.to_dict(),
        }
        console.say_json((evaluation.to_dict() if evaluation else {}) | report_json(report) | extra)
        return
    _say_report(report)
    if evaluation:
        _say_evaluation(evaluation)
    elif auc := report.auc:
        console.say(f"The AUC is {auc.value:.3f} ({auc.low:.3f} to {auc.high:.3f}).")
    for remark in remarks:
        console.say(remark)
    if model.is_refitted:
        console.say(describe_refit(model))
    if run_id:
        console.say(f"Kept as run {run_id}.")
    if out:
        console.say(f"Wrote the model to {out}.")
    for path in (*output.reports, *([output.page.file] if output.page else [])):
        console.say(f"Wrote {path}.")


def _with_rows_to_judge(dataset: "Dataset", output: Output) -> "Dataset":
    """Before training, so that a misspelt name costs no time."""
    for column in output.by:
        from maxent_core.explain.groups import column_to_group_by

        column_to_group_by(dataset, column)
    if output.off_topic is None:
        return dataset
    from maxent_core.explain.new_rows import with_off_topic

    return with_off_topic(dataset, output.off_topic)


def _evaluation(dataset: "Dataset", fit: "Fit", output: Output) -> "Evaluation | None":
    config = fit.model.config
    decides = config.keep or fit.model.rule.threshold is not None or dataset.off_topic is not None
    decides = decides or (config.abstain_below and len(dataset.rows("test")))
    is_unjudged = len(dataset.rows("test")) and "test" not in fit.report.scored
    if not (output.reports or (not is_unjudged and (output.by or (decides and len(dataset))))):
        return None
    from maxent_core.explain.evaluation import evaluate

    with console.working("Evaluating"):
        return evaluate(fit.model, dataset, by=output.by)


def _cross_validated(
    dataset: "Dataset", fit: "Fit", folds: int, notices: list[Notice]
) -> "Folds | None":
    from maxent_core.experiments.all_rows import cross_validate
    from maxent_core.training.rows import NoUnseenRowsError

    with console.working("Cross-validating") as bar:
        config = fit.report.config
        try:
            return cross_validate(dataset, config, folds, watch=lambda p: bar.show(p.describe()))
        except NoUnseenRowsError as error:
            notices.append(error.notice)
            return None


def _refitted(dataset: "Dataset", fit: "Fit") -> "Model":
    from maxent_core.training.refit import refit

    with console.working("Training on every row"):
        return refit(dataset, fit)


def _say_evaluation(evaluation: "Evaluation") -> None:
    """What the report of the fit has not said."""
    from maxent_core.reports.evaluation_tables import group_caption, group_table

    for sentence in evaluation.sentences[1:]:
        console.say(sentence)
    for column, groups in evaluation.groups.items():
        table = group_table(evaluation, column)
        console.say(f"\n{group_caption(column, groups)}")
        console.say_table([table.columns, *table.values])
    if evaluation.groups:
        console.say()


def report_json(report: "Report") -> dict[str, Any]:
    test, auc = report.metrics.get("test"), report.auc
    return {
        "accuracy": report.accuracy,
        "accuracy_interval": test and test.interval,
        "macro_f1": test and test.macro_f1,
        "log_loss": test and test.log_loss,
        "auc": auc and auc.value,
        "auc_interval": auc and (auc.low, auc.high),
        "objective": report.objective,
        "scale": report.oracle and report.oracle.k,
        "oracle_accuracy": report.oracle and report.oracle.accuracy.get("test"),
        "against": [
            {
                "name": name,
                "accuracy": own.accuracy_before,
                "broke": own.broke,
                "mended": own.mended,
                "p_value": own.p_value,
            }
            for name, own in report.against.items()
        ],
        "keywords": [asdict(note) for note in report.keywords],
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
    from maxent_core.training.wording import (
        baseline_summaries,
        keywords_summary,
        strength_summary,
    )

    console.say(f"Settings: {describe(report.config)}")
    if report.metrics["train"].rows:
        console.say(
            f"{report.weight_count:,} weights, {counted(report.passes, 'pass', 'passes')} of "
            f"{report.solver} in {report.seconds['fit']:.2f} s, objective {report.objective:.6g}."
        )
    if report.variances:
        terms, rounds = counted(len(report.variances[-1]), "term"), len(report.variances)
        console.say(
            f"The variances of {terms} were learned in {counted(rounds, 'round')}; see maxent "
            "effects."
        )
    if report.oracle and report.config.brings_prior:
        console.say(strength_summary(report.oracle))
    elif report.oracle:
        console.say(f"Oracle scale k = {report.oracle.k:.4g} ({report.oracle.source}).")
    console.say(f"{report.stop_reason}\n")
    rows = [
        (split, f"{m.rows:,}", f"{m.accuracy:.2%}", f"{m.macro_f1:.2%}", m.log_loss_text(4))
        for split, m in report.metrics.items()
        if m.rows
    ]
    if rows:
        console.say_table([("", "rows", "accuracy", "macro F1", "log loss"), *rows])
        console.say()
    console.say("\n".join([report.describe(), *baseline_summaries(report)]))
    if (earlier := report.against.get("earlier")) and earlier.broke:
        console.say(f"The {report.headline_split} rows that broke: {listing(earlier.broke, 20)}.")
    if report.keywords:
        console.say(keywords_summary(report.keywords))
