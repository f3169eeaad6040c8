"""The five settings that Wang and Acero compare."""

from maxent_core.config.choosing import without_prior
from maxent_core.config.priors import ORACLE_TITLES
from maxent_core.config.settings import Config

# name: (starts from the oracle, pulls towards it, scales it)
PAPER_SETTINGS = {
    "flat": (False, False, False),
    "init": (True, False, False),
    "scaled-init": (True, False, True),
    "mean": (True, True, False),
    "scaled-mean": (True, True, True),
}


def with_paper_setting(config: Config, setting: str, oracle: str) -> Config:
    starts, pulls, scales = PAPER_SETTINGS[setting]
    fitted = config.scale if config.scale != "none" else _preset_scale(config)
    base = config if starts and oracle == config.prior else without_prior(config)
    return base.replace(
        start=oracle if starts else "flat",
        prior_mean=oracle if pulls else "zero",
        scale="none" if starts and not scales else fitted,
    )


def paper_oracle(config: Config) -> str:
    """Name the oracle that the paper's settings would use beside these."""
    return config.prior if config.prior in ORACLE_TITLES else "tfidf"


def paper_setting_of(config: Config) -> str | None:
    if config.brings_prior:
        return None
    starts, pulls = config.start != "flat", config.prior_mean != "zero"
    pattern = (starts, pulls, (starts or pulls) and config.scale != "none")
    return next((name for name, uses in PAPER_SETTINGS.items() if uses == pattern), None)


def _preset_scale(config: Config) -> str | float:
    return Config.preset(config.nearest_preset()).scale
