"""The report for a reviewer: one HTML file with all that is needed to judge a model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.writing import atomic_write
from maxent_core.config import SETTINGS, Config
from maxent_core.config.resolving import why_no_effect
from maxent_core.config.wording import shown
from maxent_core.evaluation.thresholds import describe_threshold
from maxent_core.explain.background import background
from maxent_core.explain.effects import CategoryEffect, Effect, describe_effect
from maxent_core.explain.evaluation import Evaluation
from maxent_core.explain.importance import Importances
from maxent_core.explain.overview import Overview
from maxent_core.explain.sketch import Sketch
from maxent_core.explain.weights import telling_words
from maxent_core.export import repeating
from maxent_core.plots import effects, inspection
from maxent_core.plots import evaluation as plots
from maxent_core.plots.drawing import drawing_board
from maxent_core.reports import documents, markup
from maxent_core.reports import evaluation_tables as tables
from maxent_core.reports.formats import FORMATS
from maxent_core.reports.markup import tag
from maxent_core.training.refit import describe_refit

# What fits between the margins of A4 and of Letter, so that printing need redraw no figure.
_WIDTH = "690px"
_MOST_LISTED = 20
_MOST_TERMS = 8
_MOST_ERRORS = 10
_MOST_CHANGES = 100
_WITHOUT_LABELS = ("Summary", "Drift", "Settings", "To repeat this")


def write_report(
    evaluation: Evaluation,
    path: str | Path,
    commands: Sequence[str] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """Write an evaluation as a report for a reviewer.

    Parameters
    ----------
    evaluation : Evaluation
        What `evaluate` returned.
    path : str or Path
        Its ending chooses the format: .html for the whole report in one file, or .md, .tex or .csv
        for the main tables.
    commands : list of str, default=None
        Commands that repeat the work. None gives the one that trained the model, if that is known.
    remarks : list of str, default=()
        Further sentences for the summary.

    Examples
    --------
    >>> from maxent_core import evaluate, load_dataset, train, write_report
    >>> data = load_dataset("moons")
    >>> write_report(evaluate(train(data).model, data), "moons.md")
    """
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"The name {path} must end in .{', .'.join(FORMATS)}.", Cure("report"))
    if suffix == "html":
        text = review(evaluation, commands, remarks)
    else:
        text = documents.WRITERS[suffix](tables.analyse(evaluation, _MOST_CHANGES))
    with atomic_write(path) as file:
        file.write(text.encode())


def review(
    evaluation: Evaluation, commands: Sequence[str] | None = None, remarks: Sequence[str] = ()
) -> str:
    """Without `commands`, it gives the one that trained the model, if that is known."""
    model = evaluation.refitted or evaluation.model
    if evaluation.refitted:
        drawn = "The importances, words and curves are those of the final model."
        remarks = [*remarks, f"{describe_refit(model)} {drawn}"]
    if commands is None:
        commands = (
            [repeating.command(model.origin, model.config, model.is_refitted)]
            if model.origin
            else []
        )
    sections = {
        "Summary": [markup.bullets([*evaluation.sentences, *remarks, *evaluation.warnings])],
        "Figures": _figures(evaluation),
        "Drift": _drift(evaluation),
        "Data and splits": _data(evaluation),
        "Settings": _settings(evaluation),
        tables.DRAWN: _drawings(evaluation),
        "Two classes": _two_classes(evaluation),
        "Groups": _groups(evaluation),
        "Against the other model": _comparison(evaluation),
        "Calibration": _calibration(evaluation),
        "Importance": _importance(evaluation),
        "Curves with their bands": _effects(evaluation),
        "The commonest errors": _errors(evaluation),
        "To repeat this": [tag("pre", "\n".join(commands))] if commands else [],
    }
    parts = [
        f"{tag('h2', title)}\n{body}"
        for title, pieces in sections.items()
        if evaluation.has_labels or title in _WITHOUT_LABELS
        if (body := "\n".join(pieces))
    ]
    return markup.page(f"A model judged on {evaluation.data.name}", parts, _WIDTH)


def _figures(evaluation: Evaluation) -> Iterator[str]:
    whose = ", of the model before it was trained on every row" if evaluation.refitted else ""
    yield tag(
        "p",
        f"On the {evaluation.rows_title}{whose}. Each 95% interval shows how much the figure "
        "could differ on other rows like these.",
    )
    yield markup.table(tables.overall_table(evaluation))


def _drift(evaluation: Evaluation) -> Iterator[str]:
    if drift := evaluation.drift_to_tell:
        caption, table = tables.drift_table(drift)
        yield markup.table(table, caption)


def _data(evaluation: Evaluation) -> Iterator[str]:
    model, data = evaluation.refitted or evaluation.model, evaluation.data
    if own := model.trained_on:
        origin = model.origin
        files = listing(Path(name).name for name in (origin.data, *origin.more)) if origin else ""
        sizes = ", ".join(
            counted(size, f"{split} row") for split, size in own.sizes.items() if size
        )
        used = "was refitted on all of them" if own.is_refitted else "was fitted to the train rows"
        yield tag(
            "p",
            f"The model comes from {files or 'rows given in Python'}, split into {sizes}. It "
            f"{used}.",
        )
    roles = pd.Series(model.features.roles, dtype="str")
    kinds = [f"{listing(own.index, _MOST_LISTED)} as {role}" for role, own in roles.groupby(roles)]
    yield tag("p", f"It reads {counted(len(roles), 'column')}: {'; '.join(kinds)}.")
    counts = data.class_counts()
    counts = counts.loc[:, counts.any()]
    counts.columns = ["rows"] if counts.shape[1] == 1 else counts.columns
    listed = counts.iloc[:_MOST_LISTED].map("{:,}".format).rename_axis("class", axis=0)
    cut = (
        f", for the largest {len(listed)} of {len(counts):,} classes"
        if len(listed) < len(counts)
        else ""
    )
    yield markup.table(listed.reset_index(), f"The rows of {data.name}{cut}")
    if notices := dict.fromkeys((*data.notices, *evaluation.notices)):
        yield tag("h3", "Notices") + markup.bullets(notices)


def _settings(evaluation: Evaluation) -> Iterator[str]:
    model = evaluation.model
    config, roles = model.config, set(model.features.roles.values())
    preset = config.nearest_preset()
    changed = config.changes_from(Config.preset(preset))
    yield tag("p", f"The preset is {preset}{', with these changes:' if changed else '.'}")
    if changed:
        rows = [(SETTINGS[name].label, shown(value)) for name, value in changed.items()]
        yield markup.table(pd.DataFrame(rows, columns=["setting", "value"]))
    if lacking := [c for c in (*config.rising, *config.falling) if c not in model.features.roles]:
        yield tag("p", f"The model doesn't use {listing(lacking)}, so no rule applies there.")
    idle = {*changed, *(() if len(model.classes) == 2 else ["threshold"])}
    others = [
        f"{name.replace('_', ' ')} {shown(getattr(config, name))}"
        for name in SETTINGS
        if name not in idle and getattr(config, name) and not why_no_effect(name, config, roles)
    ]
    yield tag("p", f"As in the preset: {'; '.join(others)}.")


def _drawings(evaluation: Evaluation) -> Iterator[str]:
    if len(table := tables.drawings_table(evaluation)):
        yield tag(
            "p",
            "These terms are the user's own belief, and the others were fitted around them. With "
            "some leeway the rows could move a curve; the plots below show how far they did.",
        )
        yield markup.table(table)


def _two_classes(evaluation: Evaluation) -> Iterator[str]:
    if not (two := evaluation.two_classes) or not two.auc:
        return
    has_threshold = evaluation.model.rule.threshold is not None
    rule = describe_threshold(evaluation.model) if has_threshold else ""
    yield tag("p", f"The positive class is {quoted(two.target)}. {rule}")
    curves = [plots.roc_curve(two), plots.precision_recall_curve(two)]
    yield markup.side_by_side(curves)
    if two.costs:
        yield markup.figure(plots.cost_curve(two).update_layout(height=260))


def _groups(evaluation: Evaluation) -> Iterator[str]:
    for column, groups in evaluation.groups.items():
        yield tag("p", evaluation.describe_groups(column))
        in_sight = tables.groups_in_sight(groups)
        yield markup.figure(plots.group_intervals(column, in_sight, evaluation.accuracy))
        caption = tables.group_caption(column, groups)
        yield markup.table(tables.group_table(evaluation, column), caption)


def _comparison(evaluation: Evaluation) -> Iterator[str]:
    if comparison := evaluation.comparison:
        before = f"The other model gets {comparison.accuracy_before:.1%} of the rows right."
        yield tag("p", f"{before} {comparison.describe('it')}")
        caption, table = tables.changes_table(evaluation, _MOST_CHANGES)
        yield markup.table(table, caption) if len(table) else ""


def _calibration(evaluation: Evaluation) -> Iterator[str]:
    performance, model = evaluation.performance, evaluation.model
    sentence = performance.describe_calibration()
    if model.temperature != 1:
        sentence += (
            f" It was calibrated on held-out rows, to the temperature {model.temperature:.2f}."
        )
    yield tag("p", sentence)
    threshold = model.config.abstain_below
    yield markup.side_by_side(
        [
            inspection.reliability_diagram(performance),
            inspection.coverage_curve(performance, threshold),
        ]
    )


def _importance(evaluation: Evaluation) -> Iterator[str]:
    model = evaluation.refitted or evaluation.model
    if len(model.features.roles) > 1:
        terms = Importances(model, background(model, evaluation.data)).terms
        top = pd.Series({"*".join(own): size for own, size in terms.items()}).iloc[:_MOST_LISTED]
        cut = f" These are the first {len(top)} of {len(terms):,}." if len(top) < len(terms) else ""
        measure = (
            "A term is a column or a pair of columns, and its importance is how far it moves the "
            "score, on average."
        )
        yield tag("p", f"The scores vary most with {listing(top.index[:3])}. {measure}{cut}")
        yield markup.figure(plots.importance_bars(top))
    if model.features.text and model.features.text.word_terms:
        sizes = evaluation.data.class_counts().index
        classes = [label for label in sizes if label in model.classes][:_MOST_LISTED]
        rows = [(label, ", ".join(telling_words(model, label, 8))) for label in classes]
        cut = (
            f", for the largest {len(classes)} classes" if len(classes) < len(model.classes) else ""
        )
        frame = pd.DataFrame(rows, columns=["class", "words"])
        yield markup.table(frame, f"The words with the most weight{cut}")


def _effects(evaluation: Evaluation) -> Iterator[str]:
    model = evaluation.refitted or evaluation.model
    if not model.features.table_blocks:
        return
    overview, label = Overview(model, evaluation.data), model.target_class
    drawings = overview.posterior.drawings
    limited = {*model.config.rising, *model.config.falling, *drawings}
    leading = [term for term in overview.terms if term.beyond_noise][:_MOST_TERMS]
    leading = leading or overview.terms[:2]
    terms = [
        term for term in overview.terms if term in leading or term.is_hidden or term.term in limited
    ]
    about = f"Each shows how one term moves the chance of {quoted(label)}, with a 95% band."
    if not len(evaluation.data.rows("train")):
        about += " The training rows are not at hand, so the bands are estimated from these rows."
    yield tag("p", f"{overview.describe()} {about}")
    for term in terms:
        effect = overview.effect(term)
        if term.is_drawn and isinstance(effect, Effect | CategoryEffect):
            own = drawings[term.term]
            sketch = Sketch.of(own, model, effect)
            figure = drawing_board(sketch, label, overview.rows, own.leeway, effect)
            figure.update_layout(height=300)
            sentence = describe_effect(effect, label)
        elif isinstance(effect, Effect):
            figure, sentence = (
                effects.curve_with_band(effect, label),
                describe_effect(effect, label),
            )
        elif isinstance(effect, CategoryEffect):
            figure = effects.category_intervals(effect, [label]).update_layout(showlegend=False)
            sentence = describe_effect(effect, label)
        else:
            figure, sentence = effects.pair_map(effect, label), effect.describe(label)
        yield markup.figure(figure, sentence)


def _errors(evaluation: Evaluation) -> Iterator[str]:
    performance = evaluation.performance
    yield tag("p", performance.describe_errors())
    if performance.correct.all():
        return
    yield markup.table(performance.confused_pairs().iloc[:_MOST_ERRORS], "Confused classes")
    per_class = performance.per_class()
    weakest = per_class[per_class["rows"] > 0].iloc[:_MOST_ERRORS].reset_index()
    for name in ("precision", "recall", "F1"):
        weakest[name] = ["–" if pd.isna(share) else f"{share:.1%}" for share in weakest[name]]
    yield markup.table(weakest, "Classes, the weakest first")
    columns = len(evaluation.data.columns("text")) or 3
    surest = performance.surest_errors(_MOST_ERRORS).iloc[:, : 4 + columns]
    yield markup.table(surest.map(tables.shortened), "The errors of which the model is surest")
