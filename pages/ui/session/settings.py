"""The settings as typed, which need not be valid, and which of them belong to one data set."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from maxent_core.base.errors import InputError
from maxent_core.config import (
    OWN_PRIOR_SETTINGS,
    OWN_PRIORS,
    PRESETS,
    SETTINGS,
    Config,
    as_text,
    default_preset,
    parse_setting,
)
from maxent_core.config.carried import RULE_SETTINGS, carried_rules
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset
from maxent_core.features.interaction import pair_of
from maxent_core.training.columns import input_columns

FIRST_PRESET = "auto"
_USES = ("start", "prior_mean")
ADDRESS_NAMES = ("preset", *SETTINGS)


def _names_a_number_column(line: str, dataset: Dataset) -> bool:
    return line.rpartition("=")[0] in dataset.columns("number")


def _names_no_other_column(line: str, dataset: Dataset) -> bool:
    return "=" not in line or line.rpartition("=")[0].strip() in dataset.columns("number")


def _pairs_columns(line: str, dataset: Dataset) -> bool:
    """A line without a star, such as "all", names no column."""
    columns = (*dataset.columns("number"), *dataset.columns("category"))
    return "*" not in line or bool(pair_of(line, columns))


def _is_a_term(line: str, dataset: Dataset) -> bool:
    columns = input_columns(dataset)
    return line in columns or bool(pair_of(line, columns))


def _is_a_number_column(line: str, dataset: Dataset) -> bool:
    return line in dataset.columns("number")


def _is_a_class(line: str, dataset: Dataset) -> bool:
    return line in dataset.labels


def _has_two_classes(line: str, dataset: Dataset) -> bool:
    return len(set(dataset.labels[dataset.rows("train")])) == 2


def _has_text(line: str, dataset: Dataset) -> bool:
    return bool(dataset.columns("text"))


def _suits_the_columns(line: str, dataset: Dataset) -> bool:
    """A prior of the user's own says for itself what is wrong."""
    return line in OWN_PRIORS or _has_text(line, dataset)


# For the settings that some data can't take: whether it can take one line of the value.
_APPLIES: dict[str, Callable[[str, Dataset], bool]] = {
    "column": _names_a_number_column,
    "codes": _names_no_other_column,
    "interaction": _pairs_columns,
    "rising": _is_a_number_column,
    "falling": _is_a_number_column,
    "leave_out": _is_a_term,
    "target_class": _is_a_class,
    "costs": _has_two_classes,
    "threshold": _has_two_classes,
    "start": _suits_the_columns,
    "prior_mean": _suits_the_columns,
    "encoder": _has_text,
}
# These are chosen for one data set. They stay with it, whatever data or preset comes next.
_OF_THE_DATA = (
    *OWN_PRIOR_SETTINGS,
    "column",
    "codes",
    "interaction",
    "rising",
    "falling",
    "most_columns",
    "leave_out",
    "target_class",
    "calibrate",
    "abstain_below",
    "keep",
    "pinned",
    "costs",
    "threshold",
)


def _rule_texts(earlier: GivenFile | None, given: Mapping[str, str]) -> dict[str, str]:
    rules = carried_rules(earlier, given)
    return {name: as_text(parse_setting(name, value)) for name, value in rules.items()}


@dataclass(frozen=True)
class Settings:
    preset: str = FIRST_PRESET
    # Each setting that differs from the preset.
    typed: Mapping[str, str] = field(default_factory=dict)
    # What was typed for a kind of column that the data lacks now. It returns when the column does.
    aside: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, config: Config) -> "Settings":
        preset = config.nearest_preset()
        return cls(preset).changed(**config.changes_from(Config.preset(preset)))

    @classmethod
    def from_address(cls, address: Mapping[str, str]) -> "Settings":
        preset = address["preset"] if address.get("preset") in PRESETS else default_preset(address)
        settings = cls(preset).changed(**{n: text for n, text in address.items() if n in SETTINGS})
        with suppress(InputError):  # a prior that is brought implies the start and the mean
            config = settings.config()
            return settings.changed(start=config.start, prior_mean=config.prior_mean)
        return settings

    @property
    def address(self) -> dict[str, str]:
        return {"preset": self.preset, **self.typed}

    def config(self) -> Config:
        """Raises InputError if what is typed can't be used."""
        # The rules are as the controls show them. None comes unseen from an earlier model.
        return Config.from_dict({name: self.text_of(name) for name in RULE_SETTINGS} | self.address)

    def text_of(self, name: str) -> str:
        return self.typed[name] if name in self.typed else self._preset_text(name)

    def _preset_text(self, name: str) -> str:
        return as_text(getattr(Config.preset(self.preset), name))

    def changed(self, **values: Any) -> "Settings":
        texts = {**self.typed, **{name: as_text(value) for name, value in values.items()}}
        typed = {name: text for name, text in texts.items() if text != self._preset_text(name)}
        return Settings(self.preset, typed, self.aside)

    def with_rules_of(self, earlier: GivenFile | None, replaced: GivenFile | None) -> "Settings":
        """Copy an earlier model's rules, except where the user has set one.

        What was copied from the model that it `replaced` is not the user's.
        """
        copied = _rule_texts(replaced, {})
        own = {n: t for n, t in self.typed.items() if n in RULE_SETTINGS and t != copied.get(n)}
        plain = {name: self._preset_text(name) for name in RULE_SETTINGS}
        return self.changed(**plain | _rule_texts(earlier, own) | own)

    @property
    def own_prior(self) -> str | None:
        """The kind of prior that the user brings, if the start or the mean is one."""
        return next((use for name in _USES if (use := self.text_of(name)) in OWN_PRIORS), None)

    def with_prior(self, **uses: str) -> "Settings":
        """With this start and mean. What was given for another prior waits until it is chosen."""
        settings = self.changed(**uses)
        needed = OWN_PRIORS.get(settings.own_prior or "", ())
        texts = {**settings.aside, **settings.typed}
        given = {
            n: text for n, text in texts.items() if n in OWN_PRIOR_SETTINGS and n != "self_train"
        }
        typed, aside = (
            {name: text for name, text in own.items() if name not in OWN_PRIOR_SETTINGS}
            for own in (settings.typed, settings.aside)
        )
        for name, text in given.items():
            (typed if name in needed else aside)[name] = text
        return Settings(self.preset, typed, aside)

    def with_curves(self, file: GivenFile | None) -> "Settings":
        """With these drawn curves as the prior, or beside an earlier model."""
        settings = self.changed(prior_curves=file)
        if self.own_prior == "model" or not (file or self.own_prior == "curves"):
            return settings
        return settings.with_prior(**{n: "curves" if file else self._preset_text(n) for n in _USES})

    @property
    def awaits_prior(self) -> bool:
        """Whether a prior of the user's own is chosen, and nothing has been given for it."""
        needed = OWN_PRIORS.get(self.own_prior or "", ())
        needed = needed[:1] if self.own_prior == "model" else needed  # drawn curves only go with it
        return bool(needed) and not any(name in self.typed for name in needed)

    def without_awaited_prior(self) -> "Settings":
        if not self.awaits_prior:
            return self
        return self.with_prior(**{name: self._preset_text(name) for name in _USES})

    @property
    def of_the_data(self) -> tuple[dict[str, str], ...]:
        """Those that stay with the data set: typed, and set aside."""
        names = (*_OF_THE_DATA, *_USES) if self.own_prior else _OF_THE_DATA
        return tuple(
            {name: text for name, text in texts.items() if name in names}
            for texts in (self.typed, self.aside)
        )

    @property
    def portable(self) -> dict[str, str]:
        """Those typed for one data set that need no file, so that a link can carry them."""
        names = set(_OF_THE_DATA) - {*OWN_PRIOR_SETTINGS, "pinned"}
        return {name: text for name, text in self.typed.items() if name in names}

    def applying_to(self, dataset: Dataset) -> dict[str, str]:
        """Return as much of the `portable` settings as this data can take."""
        return self.fitted_to(dataset).portable

    def with_those_of_the_data(self, other: "Settings") -> "Settings":
        names = (*_OF_THE_DATA, *_USES) if self.own_prior or other.own_prior else _OF_THE_DATA
        typed, aside = (
            {name: text for name, text in own.items() if name not in names} | theirs
            for own, theirs in zip((self.typed, self.aside), other.of_the_data, strict=True)
        )
        return Settings(self.preset, aside=aside).changed(**typed)

    def with_preset(self, preset: str) -> "Settings":
        return Settings(preset).with_those_of_the_data(self)

    def fitted_to(self, dataset: Dataset) -> "Settings":
        """With what this data can't take set aside, and what it can take again put back."""
        typed = {name: text for name, text in self.typed.items() if name not in _APPLIES}
        aside = {name: text for name, text in self.aside.items() if name in OWN_PRIOR_SETTINGS}
        for name, applies in _APPLIES.items():
            texts = [own[name] for own in (self.aside, self.typed) if name in own]
            is_a_list = isinstance(getattr(Config, name), tuple)
            lines = dict.fromkeys("\n".join(texts if is_a_list else texts[-1:]).splitlines())
            if usable := [line for line in lines if applies(line, dataset)]:
                typed[name] = "\n".join(usable)
            elif texts and not lines:
                typed[name] = ""
            if others := [line for line in lines if line not in usable]:
                aside[name] = "\n".join(others)
        settings = Settings(self.preset, aside=aside).changed(**typed)
        if dataset.lacks_labels and not settings.own_prior:
            source = "keywords" if dataset.columns("text") else "model"
            return settings.with_prior(**dict.fromkeys(_USES, source))
        return settings
