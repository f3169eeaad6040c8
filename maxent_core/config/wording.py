"""Settings in words."""

from typing import Any

from maxent_core.config import ORACLE_TITLES, Config, as_text, paper_setting_of
from maxent_core.config.given import GivenFile

_SYMBOLS = {
    "sigma2": "σ²",
    "scale": "k",
    "learning_rate": "η",
    "knots": "K",
    "target_class": "class",
    "delta": "δ",
    "variance_factor": "variances ×",
}


def shown(value: Any) -> str:
    if isinstance(value, GivenFile):
        return f"{value.title} (version {value.digest[:4]})"  # an edit keeps the name
    if isinstance(value, tuple) and len(value) > 3:
        return f"{value[0]} and {len(value) - 1} more"
    text = f"{value:.6g}" if isinstance(value, float) else as_text(value)
    return "∞" if text == "inf" else text.replace("\n", "; ") or "none"


def short_name(setting: str) -> str:
    return _SYMBOLS.get(setting, setting.replace("_", " "))


def describe(config: Config) -> str:
    """Such as "paper, scaled-mean TF*IDF, σ² 30"."""
    preset = config.nearest_preset()
    changes = config.changes_from(Config.preset(preset))
    parts = [preset]
    if config.prior and (setting := paper_setting_of(config)):
        parts.append(f"{setting} {ORACLE_TITLES[config.prior]}")
        implied = (
            ("start", "prior_mean", "scale") if config.scale == "none" else ("start", "prior_mean")
        )
        changes = {name: value for name, value in changes.items() if name not in implied}
    if config.brings_prior and config.start == config.prior_mean:
        del changes["start"], changes["prior_mean"]
    if changes.pop("self_train", False):
        parts.append("self-trained")
    return ", ".join(parts + [f"{short_name(name)} {shown(v)}" for name, v in changes.items()])
