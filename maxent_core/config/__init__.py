"""Settings: what they are, which values they take, and the presets."""

from maxent_core.config.columns import ColumnSetting
from maxent_core.config.paper import PAPER_SETTINGS, paper_setting_of, with_paper_setting
from maxent_core.config.priors import ORACLE_TITLES, OWN_PRIOR_SETTINGS, OWN_PRIORS, PRIORS
from maxent_core.config.settings import (
    PRESETS,
    SETTINGS,
    Config,
    as_text,
    default_preset,
    parse_setting,
)

__all__ = [
    "ORACLE_TITLES",
    "OWN_PRIORS",
    "OWN_PRIOR_SETTINGS",
    "PAPER_SETTINGS",
    "PRESETS",
    "PRIORS",
    "SETTINGS",
    "ColumnSetting",
    "Config",
    "as_text",
    "default_preset",
    "paper_setting_of",
    "parse_setting",
    "with_paper_setting",
]
