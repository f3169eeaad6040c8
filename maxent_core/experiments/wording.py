"""Settings and results in words, and the commands that repeat a run."""

import shlex
from typing import Any

from maxent_core.config import ORACLE_TITLES, Config, as_text, flag, paper_setting_of
from maxent_core.data.options import Origin
from maxent_core.errors import listing
from maxent_core.training import OracleReport, Report

_SYMBOLS = {"sigma2": "σ²", "scale": "k", "learning_rate": "η", "knots": "K", "delta": "δ"}


def shown(value: Any) -> str:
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
    if config.oracle and (setting := paper_setting_of(config)):
        parts.append(f"{setting} {ORACLE_TITLES[config.oracle]}")
        implied = ("start", "prior_mean", *["scale"] * (config.scale == "none"))
        changes = {name: value for name, value in changes.items() if name not in implied}
    return ", ".join(parts + [f"{short_name(name)} {shown(v)}" for name, v in changes.items()])


def run_name(config: Config, origin: Origin | None) -> str:
    """Such as "accurate, σ² 30, without age": the settings, and the columns that were left out."""
    ignored = origin.options.ignore if origin else ()
    return describe(config) + (f", without {listing(ignored, 3)}" if ignored else "")


def summary(report: Report) -> str:
    """One sentence on what the result shows."""
    metrics, split = report.metrics, report.headline_split
    result, (low, high) = metrics[split], metrics[split].interval
    right = f"{round(result.accuracy * result.rows):,} of {result.rows:,} {split} rows are right"
    if split == "train":
        return f"{right}; with no other rows, that says nothing about new ones."
    sentence = f"{right}; on more rows like them, expect {low:.1%} to {high:.1%} (95% interval)"
    if report.oracle:
        sentence += f", where the oracle alone gets {report.oracle.accuracy[split]:.1%}"
    return f"{sentence}."


def _flags(values: dict[str, Any], repeated: tuple[str, ...] = ()) -> list[str]:
    words = []
    for name, value in values.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            for item in value if name in repeated else [value]:
                words += [flag(name), as_text(item)]
    return words


def command(origin: Origin, config: Config) -> str:
    preset = config.nearest_preset()
    options = origin.options.changes()
    options.pop("seed", None)
    if origin.options.seed != config.seed:
        options["split_seed"] = origin.options.seed
    files = {part: file for part, file in (("dev", origin.dev), ("test", origin.test)) if file}
    lists = tuple(name for name, value in options.items() if isinstance(value, tuple))
    data = f"./{origin.data}" if origin.data.startswith("-") else origin.data
    words = ["maxent", "train", data, *_flags(files | options, lists)]
    words += _flags({} if preset == "accurate" else {"preset": preset})
    return shlex.join(
        words + _flags(config.changes_from(Config.preset(preset)), ("column", "interaction"))
    )


def script(origin: Origin, config: Config) -> str:
    """Users' text enters only through `repr`, so it can't become code."""
    preset, plain = config.nearest_preset(), config.to_dict()
    settings = "".join(f", {n}={plain[n]!r}" for n in config.changes_from(Config.preset(preset)))
    options = ", ".join(f"{name}={value!r}" for name, value in origin.options.changes().items())
    files = "".join(f", {p}={f!r}" for p, f in (("dev", origin.dev), ("test", origin.test)) if f)
    return (
        "from maxent_core import Config, DataOptions, load_dataset, train\n\n"
        f"data = load_dataset({origin.data!r}, DataOptions({options}){files})\n"
        f"fit = train(data, Config.preset({preset!r}{settings}))\n"
        "print(fit.report.accuracy)\n"
    )


def scale_summary(oracle: OracleReport) -> str:
    values = next(iter(oracle.likelihoods.values()))
    used, best = values[oracle.ks.index(oracle.k)], max(values)
    sentence = (
        f"At k = {oracle.k:.3g} the mean log likelihood is {used:.2f}, against {values[0]:.2f} "
        "for all-zero weights"
    )
    if oracle.source in ("none", "typed") and best > used + 0.01:
        sentence += f"; near k = {oracle.ks[values.index(best)]:.2g} it would be {best:.2f}"
    return f"{sentence}. The oracle's decisions are the same at every k above 0."
