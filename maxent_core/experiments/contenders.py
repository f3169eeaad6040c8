"""The named settings that an experiment compares."""

import re
from collections.abc import Sequence

from maxent_core.base.errors import Cure, InputError, listing, quoted
from maxent_core.config import ORACLE_TITLES, PAPER_SETTINGS, PRESETS, Config, with_paper_setting
from maxent_core.config.choosing import with_choices, without_found_pairs
from maxent_core.config.paper import paper_oracle
from maxent_core.config.wording import describe
from maxent_core.data.dataset import Dataset

Contenders = dict[str, Config]
# The settings as they are given, with the prior that the user brought.
OWN = "own-prior"


def usual(dataset: Dataset, config: Config | None = None) -> list[str]:
    """Specs worth comparing on this data, the first two above all."""
    if dataset.columns("text"):
        # The n-gram oracle is defined for counts alone.
        own = [
            "flat",
            "scaled-mean",
            "scaled-init",
            "init",
            "mean",
            "scaled-mean ngram weighting=counts",
            "scaled-mean scale=joint",
            "keywords=names",
            "self_train=true",
        ]
    elif dataset.columns("number"):
        own = [f"continuous={treatment}" for treatment in ("moment", "spline", "bucket")]
    else:
        own = []
    if config and config.brings_prior:
        own = list(dict.fromkeys(["flat", OWN, *own]))
    return [*own, "sigma2=1", "sigma2=10", *PRESETS]


def parse(base: Config, specs: Sequence[str], least: int = 1) -> Contenders:
    """Each spec changes `base`: a preset, one of the paper's settings, an oracle, or NAME=VALUE."""
    contenders = {spec.strip(): _changed(base, spec) for spec in specs if spec.strip()}
    if len(contenders) < least:
        raise InputError(
            f"Name at least {least} different settings to compare, such as flat and scaled-mean, "
            "or sigma2=10 and sigma2=100.",
            Cure("setting"),
        )
    if len({config.continuous for config in contenders.values()}) > 1:
        return {name: without_found_pairs(config) for name, config in contenders.items()}
    return contenders


def titled(contenders: Contenders) -> str:
    """Their names, and the settings that they have in common."""
    first, *others = configs = list(contenders.values())
    if len({config.nearest_preset() for config in configs}) > 1:
        return listing(contenders)
    preset = Config.preset(first.nearest_preset())
    varied = {name: getattr(preset, name) for other in others for name in other.changes_from(first)}
    return f"{listing(contenders)} ({describe(first.replace(**varied))})"


def _changed(config: Config, spec: str) -> Config:
    words = re.split(r"[\s,]+", re.sub(r"\s*=\s*", "=", spec.strip()))
    oracle = next((word for word in words if word in ORACLE_TITLES), paper_oracle(config))
    changes = {}
    for word in words:
        name, equals, value = word.partition("=")
        if word in PRESETS:
            config = Config.preset(word, seed=config.seed)
        elif word in PAPER_SETTINGS:
            config = with_paper_setting(config, word, oracle)
        elif equals and name != "preset":
            changes[name.lstrip("-").replace("-", "_")] = value
        elif word == OWN:
            if not config.brings_prior:
                raise InputError(
                    f"{OWN} stands for a prior that you bring, and there is none.", Cure("keywords")
                )
        elif word not in ORACLE_TITLES:
            raise InputError(
                f"{quoted(word)} is not a preset ({', '.join(PRESETS)}), one of the paper's "
                f"settings ({', '.join(PAPER_SETTINGS)}), an oracle, {OWN}, or of the form "
                "sigma2=10."
            )
    return with_choices(config, **changes)
