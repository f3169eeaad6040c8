"""Flags derived from `Config` and `DataOptions`, for the commands that share them."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from maxent_core.base.errors import InputError, flag
from maxent_core.base.notices import Notice
from maxent_core.cli import earlier
from maxent_core.cli.help import HelpAll
from maxent_core.config import PRESETS, SETTINGS, Config, as_text, default_preset
from maxent_core.config.resolving import ignored_settings
from maxent_core.reading.options import READING, DataOptions

if TYPE_CHECKING:
    from maxent_core.data.dataset import Dataset

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A file, or the name of a sample or public set.")
]
DataFiles = Annotated[
    list[str],
    typer.Argument(metavar="DATA...", help="One or more files, or a sample or public set."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
_METAVARS = {
    "keywords": "FILE|names",
    "unlabelled": "FILE",
    "prior_model": "MODEL",
    "prior_weights": "FILE",
    "prior_curves": "FILE",
    "pinned": "FILE|none",
}
_OPTIONS = {option.name: option for option in fields(DataOptions) if option.name != "seed"}
# Those that most people need, which a command's help explains first.
_MAIN = ("label", "text", "ignore", "test", "preset", "keywords", "encoder")
# They act on a model's answers, and on nothing that it learns.
DECISION_FLAGS = ("abstain_below", "costs", "threshold")
_HELP_ALL = inspect.Parameter(
    "help_all", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=HelpAll
)


@dataclass(frozen=True)
class Flags:
    """The shared flags that were given."""

    given: Mapping[str, Any]

    def options(self) -> DataOptions:
        chosen = {name: value for name, value in self.given.items() if name in _OPTIONS}
        if (
            self.given.keys() & {"keywords", "prior_model"}
            or self.given.get("prior_mean") == "keywords"
        ):
            chosen.setdefault("labels_optional", True)
        return DataOptions(**chosen, seed=self.given.get("split_seed", self.given.get("seed", 0)))

    def config(self, preset: str | None = None) -> Config:
        """`preset` serves if none is named."""
        chosen = {name: value for name, value in self.given.items() if name in SETTINGS}
        return Config.preset(self.given.get("preset", preset or default_preset(chosen)), **chosen)

    def without_auto(self) -> "Flags":
        """`--sigma2 auto` is a request to tune, and not a value."""
        if str(self.given.get("sigma2")).strip().lower() != "auto":
            return self
        others = {name: value for name, value in self.given.items() if name != "sigma2"}
        return Flags({"preset": default_preset(self.given)} | others)

    @property
    def _held_out(self) -> dict[str, str]:
        return {part: self.given[part] for part in ("dev", "test") if part in self.given}

    def files(self, *data: str) -> list[str]:
        """Those that a result must not replace. A new model may replace the earlier one."""
        names = ("keywords", "unlabelled", "prior_weights", "prior_curves", "pinned")
        brought = (self.given.get(name) for name in names)
        return [*data, *self._held_out.values(), *filter(None, brought)]

    def without_effect(self, config: Config, roles: Collection[str]) -> list[Notice]:
        """Name the flags that do nothing, of those that training will not name itself."""
        named = ignored_settings(config, roles)
        return [own for own in ignored_settings(config, roles, self.given) if own not in named]

    def load(self, *data: str) -> "Dataset":
        from maxent_core.cli.console import working
        from maxent_core.data.loading import load_dataset

        for part, file in self._held_out.items():
            if re.fullmatch(r"[\d.]+%?", file) and not Path(file).exists():
                raise InputError(
                    f"--{part} names a file of {part} rows, not a share. Without it, the rows are "
                    "split as a column named split says, or else into 70% train, 10% dev and 20% "
                    "test."
                )
        with working(f"Reading {', '.join(data)}"):

            def load(options: DataOptions) -> "Dataset":
                return load_dataset(data, options, **self._held_out)

            if model := self.given.get("prior_model"):
                return earlier.load_like(model, load, self.options())
            return load(self.options())


def _parameter(
    name: str, default: Any, metavar: str | None, help: str, topic: str = "Rows and columns"
) -> inspect.Parameter:
    kind: Any
    if metavar is None:
        kind, names = bool | None, f"{flag(name)}/{flag('no_' + name)}"
    else:
        kind, names = (list[str] if default == () else str) | None, flag(name)
    panel = None if name in _MAIN else "Reading files" if name in READING else topic
    option = typer.Option(
        names, metavar=metavar, help=help, show_default=False, rich_help_panel=panel
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def reading_flags(names: tuple[str, ...] = READING) -> list[inspect.Parameter]:
    options = (_OPTIONS[name] for name in names)
    return [
        _parameter(o.name, o.default, o.metadata["metavar"], o.metadata["help"]) for o in options
    ]


def data_flags() -> list[inspect.Parameter]:
    return [
        *reading_flags(tuple(_OPTIONS)),
        _parameter("dev", None, "FILE", "Development rows, which are never trained on."),
        _parameter("test", None, "FILE", "Test rows."),
        _parameter("seed", None, "N", SETTINGS["seed"].help),
        _parameter("split_seed", None, "N", "The seed of the split and shots, if not --seed."),
    ]


def training_flags(*without: str) -> list[inspect.Parameter]:
    """Return a flag for each data option and setting, but for those that the command can't use."""
    presets = {name: Config.preset(name) for name in PRESETS}
    about = "The settings to begin with; other flags override them. [auto; with --sigma2, accurate]"
    parameters = [*data_flags(), _parameter("preset", None, "|".join(PRESETS), about)]
    for name, setting in SETTINGS.items():
        default = getattr(Config, name)
        values = {preset: as_text(getattr(config, name)) for preset, config in presets.items()}
        listed = ", ".join(f"{preset}: {value or 'none'}" for preset, value in values.items())
        defaults = listed if len(set(values.values())) > 1 else as_text(default)
        metavar = None if isinstance(default, bool) else "|".join(setting.choices) or "VALUE"
        metavar = _METAVARS.get(name, metavar)
        if name not in ("seed", *without):
            help = f"{setting.help} [{defaults}]" if defaults else setting.help
            parameters.append(_parameter(name, default, metavar, help, setting.group))
    return parameters


def with_flags(shared: list[inspect.Parameter]) -> Callable[[Callable[..., None]], Any]:
    """Show Typer the shared flags, and hand them to the command as its `flags` argument."""

    def decorate(command: Callable[..., None]) -> Any:
        @wraps(command)
        def run(help_all: bool, **arguments: Any) -> None:
            values = {parameter.name: arguments.pop(parameter.name) for parameter in shared}
            given = {name: value for name, value in values.items() if value not in (None, [])}
            if "prior_model" in given:
                given["prior_model"] = earlier.resolved(given["prior_model"])
            command(flags=Flags(given), **arguments)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "flags"]
        described: Any = run
        described.__signature__ = inspect.Signature(every := [*own, *shared, _HELP_ALL])
        described.__annotations__ = {p.name: p.annotation for p in every}
        return described

    return decorate
