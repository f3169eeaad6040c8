"""Which settings apply to a data set, which do nothing there, and why."""

import math
from collections.abc import Collection, Iterable

from maxent_core.base import paths
from maxent_core.base.errors import flag
from maxent_core.base.notices import Notice
from maxent_core.config.carried import MEANING_SETTINGS
from maxent_core.config.choosing import without_found_pairs
from maxent_core.config.settings import SETTINGS, Config

_MOMENT = {"moment", None}


def resolve(config: Config, roles: Collection[str]) -> Config:
    """Return the plainest settings that give the same fit on columns with these roles."""
    roles = set(roles)
    plain: dict[str, object] = {}
    if not config.self_train:
        plain["unlabelled"] = None
    if config.prior_curves:
        plain["start"] = plain["prior_mean"] = config.prior
    if config.encoder and (folder := paths.folder_named(config.encoder)):
        plain["encoder"] = str(folder)  # elsewhere, a relative path would pass for a hub's name
    if config.calibrate == "auto" and "text" not in roles:
        plain["calibrate"] = False
    if "text" not in roles:
        plain["mask"] = False
    if "number" not in roles:
        plain["codes"] = ()
    if config.prior_model:
        plain["leave_out"] = ()
    if config.prior_model or not roles & {"number", "category"}:
        plain["most_columns"] = 0
    if config.learns_variances and (config.prior_model or roles & {"number", "category"}):
        is_sigma2_used = config.prior_model or roles & {"text", "sparse"}
        return config.replace(**plain, sigma2=config.sigma2 if is_sigma2_used else Config.sigma2)
    knots = Config.knots if config.knots == "auto" else config.knots
    return without_found_pairs(config).replace(
        **plain, variances="single", knots=knots, variance_factor=1
    )


def ignored_settings(
    config: Config, roles: Collection[str], given: Iterable[str] = ()
) -> list[Notice]:
    """Return a notice for each setting without effect, of those `given` or unlike the preset's."""
    names = {*config.as_typed()[1], *given}
    if config.variances == "learned" and {"number", "category"} & set(roles):
        names.add("variances")  # which a solver may overrule
    return [
        Notice("ignored-setting", f"{flag(name)} has no effect: {why}")
        for name in SETTINGS
        if name in names and (why := why_no_effect(name, config, roles))
    ]


def why_no_effect(name: str, config: Config, roles: Collection[str]) -> str | None:
    """`roles` are those of the data's columns."""
    group, has_prior = SETTINGS[name].group, config.sigma2 != math.inf
    is_learned = resolve(config, roles).learns_variances
    is_inherited = SETTINGS[name].affects and group in ("Text", "Numbers")
    if config.uses_meanings and name in MEANING_SETTINGS:
        is_inherited = False  # they leave no features of their own
    if config.prior_model and is_inherited and name not in ("min_count", "mask"):
        return "the features are the earlier model's."
    if config.prior_model and group == "Columns":
        return "the columns are the earlier model's."
    if name == "interaction" and is_learned:
        return None  # categories pair up too
    if (
        group == "Text"
        and "text" not in roles
        and not (name == "lowercase" and "category" in roles)
    ):
        return "this data has no text."
    if group == "Numbers" and "number" not in roles:
        return "this data has no numbers."
    if (group == "Oracle" or name == "scale") and config.prior is None:
        return "neither the start nor the mean uses an oracle."
    match name:
        case "unlabelled" if config.unlabelled and not config.self_train:
            return "only self-training uses unlabelled rows."
        case "start" | "prior_mean" if config.prior_curves:
            if getattr(config, name) != config.prior:
                return "drawn curves are always both the start and the prior mean."
        case "scale" if config.prior == "curves":
            return "a drawing is taken as it is, and its leeway says how firmly."
        case "scale" if config.prior_model and not isinstance(config.scale, float):
            return "an earlier model is taken as it is, unless you give a number for k."
        case "scale" if config.brings_prior and config.scale in ("train", "joint"):
            return "the strength of a prior that you bring is chosen on held-out rows."
        case "variances" if config.prior_model:
            return None
        case "variance_factor" if not is_learned:
            return "no variances are learned here, and σ² sets the freedom."
        case "variances" | "most_columns" if not {"number", "category"} & set(roles):
            return "this data has no numbers or categories."
        case "variances" if config.variances == "learned" and not is_learned:
            return f"{config.solver} takes one σ²."
        case "sigma2" if is_learned and not {"text", "sparse"} & set(roles):
            return "the variances are learned. Change their factor, or use one σ²."
        case "interaction" if config.interaction == ("auto",):
            return "pairs are found only where the variances are learned."
        case "start" if config.start != "flat" and has_prior and not config.early_stopping:
            if config.start != config.prior_mean:
                return "without early stopping, every start leads to the same optimum."
        case "prior_mean" if config.prior_mean != "zero" and not has_prior:
            return "with σ² = ∞ there is no prior."
        case "idf_over" | "delta" | "alpha" if (name == "idf_over") != (config.prior == "tfidf"):
            return "it belongs to the other oracle."
        case "idf_over" if config.weighting == "tfidf":
            return "weighted features bring their own IDF."
        case "contrast" if config.weighting == "counts":
            return "plain counts are not weighted."
        case "encoder_use" | "encoder_share" | "encoder_weights" if not config.encoder:
            return "there is no encoder."
        case "encoder_share" if config.uses_meanings:
            return "the share of word meanings is chosen on held-out rows."
        case "encoder_share" if config.weighting == "counts":
            return "plain counts are not weighted."
        case "encoder_share" if not (config.word_ngrams or config.char_ngrams):
            return "there are no n-grams beside the encoder."
        case "threshold" if config.costs:
            return "the costs set it."
        case "abstain_below" if config.keep and not config.prior_model:
            return "the share of rows to keep sets it."
        case "patience" if not config.early_stopping:
            return "training does not stop early."
        case "learning_rate" if config.solver != "sga":
            return "only sga has a step size."
        case "knots" if {config.continuous, *(s.continuous for s in config.column)} <= _MOMENT:
            return "a moment is a single weight."
    return None
