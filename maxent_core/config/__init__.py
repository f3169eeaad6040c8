"""Settings: what they are, which values they take, and the presets."""

from maxent_core.config.columns import ColumnSetting
from maxent_core.config.paper import PAPER_SETTINGS, paper_setting_of, with_paper_setting
from maxent_core.config.settings import (
    ORACLE_TITLES,
    OWN_PRIOR_SETTINGS,
    OWN_PRIORS,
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
    "SETTINGS",
    "ColumnSetting",
    "Config",
    "as_text",
    "default_preset",
    "paper_setting_of",
    "parse_setting",
    "with_paper_setting",
]
