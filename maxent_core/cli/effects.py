"""`maxent effects`"""

from maxent_core.cli import console, train
from maxent_core.cli.flags import DataFiles, Flags, Json, training_flags, with_flags


@with_flags(training_flags())
def command(flags: Flags, data: DataFiles, as_json: Json = False) -> None:
    """Show how each column of a table acts, the most important first, with 95% bands."""
    from maxent_core.experiments.tuning import ONLY_SIGMA2, tune
    from maxent_core.explain.effects import describe_effect
    from maxent_core.explain.overview import Overview
    from maxent_core.explain.pair_effects import PairEffect
    from maxent_core.model.decision import target_class
    from maxent_core.training import training_data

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
        if not term.beyond_noise:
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
