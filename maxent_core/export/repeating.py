"""The command and the Python that repeat a run."""

import shlex
from typing import Any

from maxent_core.base.errors import flag
from maxent_core.config import Config, as_text, default_preset
from maxent_core.config.given import GivenFile
from maxent_core.reading.options import Origin


def _flags(values: dict[str, Any], repeated: tuple[str, ...] = ()) -> list[str]:
    words = []
    for name, value in values.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            for item in (value or ["none"]) if name in repeated else [value]:
                words += [flag(name), item.name if isinstance(item, GivenFile) else as_text(item)]
    return words


def _as_given(config: Config) -> Config:
    """Without the threshold that training found."""
    return config.replace(abstain_below=0) if config.keep else config


def command(origin: Origin, config: Config, refit: bool = False) -> str:
    preset, changes = _as_given(config).as_typed()
    options = origin.options.changes()
    options.pop("seed", None)
    if config.keywords or config.prior_model:
        options.pop("labels_optional", None)
    if origin.options.seed != config.seed:
        options["split_seed"] = origin.options.seed
    files = {part: file for part, file in (("dev", origin.dev), ("test", origin.test)) if file}
    lists = tuple(name for name, value in options.items() if isinstance(value, tuple))
    data = [f"./{name}" if name.startswith("-") else name for name in (origin.data, *origin.more)]
    words = ["maxent", "train", *data, *_flags(files | options, lists)]
    words += _flags({} if preset == default_preset(changes) else {"preset": preset})
    repeated = tuple(name for name in changes if getattr(Config, name) == ())
    return shlex.join(words + _flags(changes, repeated) + (["--refit"] if refit else []))


def script(origin: Origin, config: Config, refit: bool = False) -> str:
    """Users' text enters only through `repr`, so it can't become code."""
    (preset, changes), plain = _as_given(config).as_typed(), config.to_dict()
    plain |= {name: file.name for name, file in config.files.items()}
    settings = "".join(f", {n}={plain[n]!r}" for n in changes)
    options = ", ".join(f"{name}={value!r}" for name, value in origin.options.changes().items())
    files = "".join(f", {p}={f!r}" for p, f in (("dev", origin.dev), ("test", origin.test)) if f)
    data = [origin.data, *origin.more] if origin.more else origin.data
    imported, last = ("refit, ", "model = refit(data, fit)\n") if refit else ("", "")
    return (
        f"from maxent_core import Config, DataOptions, load_dataset, {imported}train\n\n"
        f"data = load_dataset({data!r}, DataOptions({options}){files})\n"
        f"fit = train(data, Config.preset({preset!r}{settings}))\n"
        f"print(fit.report.accuracy)\n{last}"
    )
