"""Changes to settings as a user means them, where one choice takes the place of others."""

from typing import Any

from maxent_core.config.priors import OWN_PRIOR_SETTINGS, OWN_PRIORS
from maxent_core.config.settings import PRESETS, Config, default_preset


def with_choices(config: Config, **changes: Any) -> Config:
    """Return `config` with the changes, and without whatever they replace."""
    if default_preset(changes) == "accurate" and "variances" not in changes:
        config = _with_one_variance(config)
    # Another prior takes the place of one that was brought, and the other way round.
    together = OWN_PRIORS["unlabelled"] if config.keywords or config.self_train else ()
    named = changes.keys() & OWN_PRIOR_SETTINGS
    others = {changes[name] for name in changes.keys() & {"start", "prior_mean"}} - {config.prior}
    if named == {"prior_curves"}:
        config = with_curves(config, changes["prior_curves"])
    elif named and named <= set(together):
        kept = {name: changes.get(name, getattr(config, name)) for name in together}
        config = without_prior(config).replace(**kept)
    elif named or (config.brings_prior and others) or others & OWN_PRIORS.keys():
        config = without_prior(config)
    return config.replace(**changes)


def _with_one_variance(config: Config) -> Config:
    """Take back what the preset auto adds to accurate."""
    auto = Config.preset("auto")
    undone = {n: getattr(Config, n) for n in PRESETS["auto"] if n not in config.changes_from(auto)}
    return without_found_pairs(config).replace(**undone | {"variances": "single"})


def without_prior(config: Config) -> Config:
    """Return the flat settings, which start from zero and pull towards zero."""
    names = ("start", "prior_mean", *OWN_PRIOR_SETTINGS)
    return config.replace(**{name: getattr(Config, name) for name in names})


def with_curves(config: Config, file: Any) -> Config:
    """Return the settings with these drawn curves as the prior, or beside an earlier model."""
    return (config if config.prior_model else without_prior(config)).replace(prior_curves=file)


def without_found_pairs(config: Config) -> Config:
    """Pairs are found only beside splines, so they would tilt a comparison of treatments."""
    return config.replace(interaction=[pair for pair in config.interaction if pair != "auto"])


def without_thresholds(config: Config) -> Config:
    """Thresholds change answers, and no weight."""
    return config.replace(costs="", threshold=Config.threshold, abstain_below=0)
