"""What a search tried, and which choices mattered."""

import pandas as pd

from maxent_core.base.errors import counted, listing
from maxent_core.config.wording import describe, short_name, shown
from maxent_core.experiments.analysis import Analysis
from maxent_core.experiments.tuning.judging import score
from maxent_core.experiments.tuning.search import Trial, Tuning


def analyse(tuning: Tuning) -> Analysis:
    metric, trials = tuning.goal.metric, list(tuning.trials)
    name = metric.replace("_", " ").replace("f1", "F1").replace("auc", "AUC")
    is_loss = metric == "log_loss"
    factor, digits, unit = (1, 3, "nats a row") if is_loss else (100, 2, "points")

    def changed(trial: Trial) -> str:
        kept = [t for t in trials[: trials.index(trial)] if t.is_kept and t.choice != trial.choice]
        if not kept:
            return describe(trial.config)
        changes = trial.config.changes_from(kept[-1].config)
        if len(pairs := changes.get("interaction", ())) > 1:
            return counted(len(pairs), "interaction")
        return ", ".join(
            f"{short_name(setting)} {shown(value)}" for setting, value in changes.items()
        )

    def with_error(value: float, trial: Trial, sign: str = "") -> str:
        return f"{value * factor:{sign}.{digits}f} ± {trial.error * factor:.{digits}f}"

    records = [
        {
            "choice": trial.choice,
            "change": changed(trial),
            "score": abs(score(trial.scored, metric)),
            "gain": trial.gain,
            "standard_error": trial.error,
            "rows": trial.rows,
            "kept": trial.is_kept,
            "seconds": trial.seconds,
        }
        for trial in trials
    ]
    rows = [
        [
            t.choice,
            changed(t),
            f"{abs(score(t.scored, metric)) * factor:.{digits}f}",
            with_error(-t.gain if is_loss else t.gain, t, "+") if t is not trials[0] else "",
            f"{t.rows:,}",
            "yes" if t.is_kept else "",
        ]
        for t in trials
    ]
    change = f"change in {unit} ± standard error"
    table = pd.DataFrame(rows, columns=["choice", "tried", name, change, "on rows", "kept"])
    sentences = []
    if tuning.is_finished:
        kept = [trial for trial in trials[1:] if trial.is_kept]
        idle = dict.fromkeys(
            t.choice
            for t in trials[1:]
            if t.choice not in (*tuning.skipped, *(k.choice for k in kept))
        )
        sentences = [
            f"The best of {counted(len(trials), 'setting')}: {describe(tuning.config)}.",
            f"They were judged on {tuning.judged_on}. A change was kept only if it gained more "
            "than its standard error. Of changes that gained about as much, the simplest was kept.",
        ]
        moved = f"{'lowered' if is_loss else 'raised'} the {name}"
        sentences += [
            f"What mattered: {changed(t)} {moved} by {with_error(t.gain, t)} {unit}." for t in kept
        ]
        if idle:
            sentences.append(
                f"These were left as they were, since no change gained enough: {listing(idle, 20)}."
            )
        if tuning.skipped:
            sentences.append(
                f"The search ended before it had tried all of: {listing(tuning.skipped, 20)}."
            )
        if kept:
            sentences.append(
                "These gains are likely too high, because the best of many was picked. The test "
                "rows give the fair figure."
            )
    title = f"Search for the best {name}"
    return Analysis("tuning", title, records, {"Trials": table}, sentences, {"metric": metric})
