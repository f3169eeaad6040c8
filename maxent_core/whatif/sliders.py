"""The settings that can be dragged, and the stops of each."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from maxent_core.config import Config, as_text
from maxent_core.config.resolving import why_no_effect
from maxent_core.config.wording import shown
from maxent_core.training import Report

STOPS: dict[str, tuple[float, ...]] = {
    # Beyond 1000, one fit can take longer than all the others together.
    "sigma2": (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000),
    "variance_factor": (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100, 1000),
    "scale": (0.1, 0.3, 1, 3, 10, 30, 100),
    "knots": (2, 3, 4, 6, 8, 12, 16, 32),
}
# A title, how a value is written, and what the two ends mean.
_WORDS = {
    "sigma2": ("Freedom from the prior", "σ² = {}", "stay on the prior", "follow the rows"),
    "variance_factor": ("Freedom of the curves", "variances × {}", "flat", "follow the rows"),
    "scale": ("Size of the prior", "k = {}", "faint", "loud"),
    "knots": ("Knots or buckets", "K = {}", "few", "many"),
}


@dataclass(frozen=True)
class Slider:
    setting: str
    # The values as they would be typed, each with its caption, from left to right.
    stops: dict[str, str]
    chosen: str

    def distance(self, stop: str) -> int:
        """Return how many stops this one is from the chosen one."""
        stops = list(self.stops)
        return abs(stops.index(stop) - stops.index(self.chosen))

    def to_dict(self) -> dict[str, Any]:
        title, _, *ends = _WORDS[self.setting]
        return {
            "setting": self.setting,
            "title": title,
            "ends": ends,
            "stops": list(self.stops),
            "captions": list(self.stops.values()),
            "chosen": self.chosen,
        }


def sliders_for(config: Config, roles: Collection[str], report: Report) -> list[Slider]:
    """Return a slider for each setting that can act on this fit."""
    has_rows = bool(report.metrics["train"].rows)
    names = [name for name in STOPS if has_rows and not why_no_effect(name, config, roles)]
    return [_slider(name, config, report) for name in names if name != "scale" or report.oracle]


def _slider(setting: str, config: Config, report: Report) -> Slider:
    value, caption = getattr(config, setting), _WORDS[setting][1].format
    places = {as_text(stop): (stop, caption(shown(stop))) for stop in STOPS[setting]}
    if setting == "knots" and (report.variances or value == "auto"):
        places["auto"] = float("inf"), "K as each curve needs"
    if not isinstance(value, str):
        places[as_text(value)] = value, caption(shown(value))
    elif setting == "scale" and report.oracle:
        k = report.oracle.k
        places.pop(as_text(k), None)
        places[value] = k, caption(f"{k:.3g}, {'unscaled' if value == 'none' else 'fitted'}")
    ordered = sorted(places, key=lambda stop: places[stop][0])
    return Slider(setting, {stop: places[stop][1] for stop in ordered}, as_text(value))
