"""`maxent effects`"""

from maxent_core.base.errors import InputError, counted, quoted_listing
from maxent_core.cli import console, train
from maxent_core.cli.flags import DECISION_FLAGS, DataFiles, Flags, Json, training_flags, with_flags


@with_flags(training_flags(*DECISION_FLAGS))
def command(flags: Flags, data: DataFiles, as_json: Json = False) -> None:
    """Show how each column of a table acts, the most important first, with 95% bands.

    Given a model file in place of the data, it lists that model's terms and trains nothing.
    """
    from maxent_core.experiments.tuning import ONLY_SIGMA2, tune
    from maxent_core.explain.effects import describe_effect
    from maxent_core.explain.overview import Overview
    from maxent_core.explain.pair_effects import PairEffect
    from maxent_core.model.decision import target_class
    from maxent_core.model.file import is_model_file
    from maxent_core.training import training_data

    if any(is_model_file(name) or name.endswith(".maxent") for name in data):
        if len(data) > 1 or flags.given.keys() - {"target_class"}:
            raise InputError(
                "A saved model is listed as it is, with no data and no setting but --class: "
                "maxent effects MODEL."
            )
        _list_terms(data[0], flags.given.get("target_class"), as_json)
        return
    config, dataset = flags.without_auto().config(), flags.load(*data)
    if flags != flags.without_auto():
        config = tune(dataset, config, ONLY_SIGMA2).config
    fit = train.train_with_bar(dataset, config)
    overview = Overview(fit.model, training_data(dataset, config))
    label = target_class(fit.model.classes, config.target_class)
    console.notify(fit.report.notices)
    if as_json:
        console.say_json([overview.record(term, label) for term in overview.terms])
        return

    lines = [("term", "importance", "freedom", f"effect on {label}")]
    for term in overview.terms:
        if term.is_noise:
            found = term.verdict
        elif isinstance(effect := overview.effect(term), PairEffect):
            found = effect.describe(label)
        else:
            found = describe_effect(effect, label)
        lines.append((term.term, f"{term.importance:.3f}", f"{term.freedom:.1f}", found))
    console.say_table(lines)
    console.say(f"\n{overview.describe()}")
    console.say(
        "A term is a column or a pair of columns. Its importance is how far it moves the score, "
        "on average. Its freedom is how many of its weights the rows decide, rather than the "
        "prior. With --json you get each curve and its band."
    )


def _list_terms(file: str, named: str | None, as_json: bool) -> None:
    from maxent_core.explain.term_tables import term_tables
    from maxent_core.explain.weights import telling_words
    from maxent_core.model.decision import target_class
    from maxent_core.model.file import load_model

    model = load_model(file)
    label = target_class(model.classes, named or model.target_class)
    tables = sorted(term_tables(model), key=lambda table: -table.span(label))
    records = [table.record(label) for table in tables]
    lines = [(t.block.title, t.kind, f"{t.span(label):.2f}", t.describe(label)) for t in tables]
    for block in model.features.blocks:
        if block not in model.features.table_blocks:
            words = telling_words(model, label, 5) if block is model.features.text else []
            records.append(
                {"term": block.title, "kind": block.kind, "class": label, "words": words}
            )
            led = f", led by {quoted_listing(words)}" if words else ""
            lines.append((block.title, block.kind, "", f"{counted(block.width, 'feature')}{led}."))
    if as_json:
        console.say_json(records)
        return
    unit = "log odds" if len(model.classes) == 2 else "score"
    console.say_table([("term", "kind", "span", f"{unit} of {label}"), *lines])
    start = "the average training row" if model.term_means else "an arbitrary level"
    lacks = "" if model.has_reasons else " This model was saved without its averages."
    console.say(
        f"\nA term's span is its highest score less its lowest, however rare those values are. "
        f"Scores are measured from {start}.{lacks} Importances and bands need the rows: "
        "maxent effects DATA."
    )
