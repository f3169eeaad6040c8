"""The settings on show, as typed. They live in the session and are mirrored in the address."""

from typing import Any

import streamlit as st

from maxent_core.config import PRESETS, SETTINGS, Config, as_text
from maxent_core.data.dataset import Dataset
from pages.ui.session.state import workspace


def _typed() -> dict[str, str]:
    """The preset, and each setting that differs from it."""
    if "settings" not in st.session_state:
        given = {k: v for k, v in st.query_params.items() if k in ("preset", *SETTINGS)}
        typed = given or dict(workspace().settings)
        preset = typed.get("preset") if typed.get("preset") in PRESETS else "accurate"
        st.session_state.settings = typed | {"preset": preset}
    return st.session_state.settings


def write_to_address() -> None:
    typed = workspace().settings = dict(_typed())
    others = {k: v for k, v in st.query_params.items() if k not in ("preset", *SETTINGS)}
    if st.query_params.to_dict() != typed | others:
        st.query_params.from_dict(typed | others)


def preset() -> str:
    return _typed()["preset"]


def text_of(name: str) -> str:
    return _typed().get(name, _preset_text(name))


def _preset_text(name: str) -> str:
    return as_text(getattr(Config.preset(preset()), name))


def config() -> Config:
    """Raises InputError if what is typed can't be used."""
    return Config.from_dict(_typed())


def change(**values: Any) -> None:
    for name, value in values.items():
        _typed()[name] = as_text(value)
        if _typed()[name] == _preset_text(name):
            del _typed()[name]


def as_address(config: Config, preset: str | None = None) -> dict[str, str]:
    preset = preset or config.nearest_preset()
    changes = config.changes_from(Config.preset(preset))
    return {"preset": preset} | {name: as_text(value) for name, value in changes.items()}


def adopt(config: Config, preset: str | None = None) -> None:
    st.session_state.settings = as_address(config, preset)


def suit(dataset: Dataset) -> None:
    """Drop the settings that name what new data lacks."""
    change(column=(), interaction=())
    if not dataset.columns("text"):
        change(start="flat", prior_mean="zero", encoder=None)
