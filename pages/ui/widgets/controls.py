"""Widgets for the settings, derived from `Config`."""

import math
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.config import (
    ORACLE_TITLES,
    OWN_PRIOR_SETTINGS,
    OWN_PRIORS,
    PAPER_SETTINGS,
    PRESETS,
    PRIORS,
    SETTINGS,
    Config,
    as_text,
    paper_setting_of,
    parse_setting,
    with_paper_setting,
)
from maxent_core.config.columns import MOST_KNOTS
from maxent_core.config.given import GivenFile
from maxent_core.config.paper import paper_oracle
from maxent_core.config.resolving import resolve, why_no_effect
from maxent_core.config.wording import short_name, shown
from maxent_core.model.pins import Pins
from maxent_core.store.bookmarks import Upload
from maxent_core.whatif.sliders import STOPS
from pages.ui.session.settings import FIRST_PRESET
from pages.ui.session.tab import Session
from pages.ui.widgets import encoder_choice
from pages.ui.widgets.binding import bound, file_slot, remembered
from pages.ui.widgets.data_choice import named_set
from pages.ui.widgets.heading import row_counts
from pages.ui.widgets.labels import cure_text
from pages.ui.widgets.tabs import fold
from pages.ui.widgets.text import code_span

# What a link can hide, by the name that it has in the address.
HIDEABLE = {
    "data": "The choice of data",
    "preset": "Preset",
    "prior_mean": "Pull towards",
    "start": "Start from",
    "scale": "Size of the prior (k)",
    "sigma2": "Freedom from the prior (σ²)",
    "variance_factor": "Freedom of the curves",
    "continuous": "Treatment of numbers",
    "knots": "Knots or buckets (K)",
    "encoder_use": "Read text by",
    "more": "More settings",
    "training": "The training curves",
    "try": "The row to try",
    "rows": "The mended and broken rows",
    "details": "The details under the screen",
}
_TITLES = {"tfidf": r"TF\*IDF", "ngram": "n-gram", "heldout": "held-out", "single": "one σ²"}
_SWITCH_TITLES = {"auto": "auto", "true": "on", "false": "off"}
_PRIOR_TITLES = {name: kind.title for name, kind in PRIORS.items()}
_NO_PRIOR = {"start": "flat", "prior_mean": "zero"}
_SLIDERS: dict[str, tuple[Any, Any, Any]] = {"abstain_below": (0.0, 1.0, 0.01)}
_NEEDED_ROLE = {"Oracle": "text", "Text": "text", "Numbers": "number"}
_FOLDED = {
    "Oracle": "Oracle",
    "Training": "Solver and stopping",
    "Text": "Text features",
    "Numbers": "Number features",
    "Columns": "Fewer columns",
    "Confidence": "Calibration and thresholds",
}


def _title(choice: str) -> str:
    return _TITLES.get(choice, choice)


def _value(session: Session, name: str) -> Any:
    """The setting's value, or None if what is typed is not one."""
    with suppress(InputError):
        return parse_setting(name, session.settings.text_of(name))
    return None


def _change(session: Session, name: str, value: Any) -> None:
    session.change(
        **{name: tuple(value) if isinstance(value, list) else "" if value is None else value}
    )


def _choose_prior(session: Session, name: str, value: str) -> None:
    """The start and the mean share one prior, so the other follows. An own one sets both."""
    uses = {use: session.settings.text_of(use) for use in _NO_PRIOR}
    if value in OWN_PRIORS and value != session.settings.own_prior:
        uses = dict.fromkeys(uses, value)
    elif value != _NO_PRIOR[name]:
        uses = {use: old if old == _NO_PRIOR[use] else value for use, old in uses.items()}
    elif name == "prior_mean" and session.settings.own_prior:
        uses = dict(_NO_PRIOR)
    session.choose_prior(**uses | {name: value})
    if value in ORACLE_TITLES:
        session.choices["oracle"] = value


def _prior_control(session: Session, name: str) -> None:
    setting, value = SETTINGS[name], _value(session, name)
    offered = {_NO_PRIOR[name], "model", "weights", value}
    if session.dataset.columns("text"):
        offered |= set(setting.choices) - {"curves"}
    if {"number", "category"} & set(session.dataset.roles.values()):
        offered.add("curves")
    st.selectbox(
        setting.label,
        [choice for choice in setting.choices if choice in offered],
        format_func=lambda choice: _PRIOR_TITLES.get(choice, choice),
        help=setting.help,
        **bound(f"set_{name}", value, partial(_choose_prior, session, name)),
    )


def control(session: Session, name: str, prefix: str = "set") -> None:
    """A setting that is drawn twice on a page needs another `prefix` the second time."""
    setting, default = SETTINGS[name], getattr(Config, name)
    label: dict[str, Any] = {"label": setting.label, "help": setting.help.replace("*", r"\*")}

    def showing(value: Any) -> dict[str, Any]:
        return label | bound(f"{prefix}_{name}", value, lambda new: _change(session, name, new))

    if name == "encoder":
        encoder_choice.name_field(session)
    elif name == "encoder_use":
        encoder_choice.choice(session)
    elif name in _NO_PRIOR:
        _prior_control(session, name)
    elif name == "scale":
        _scale_control(session)
    elif name == "sigma2":
        _sigma2_control(session)
    elif name == "pinned":
        _pinned_control(session)
    elif name == "knots":
        knots_slider(**showing(_value(session, name) or default))
    elif name == "calibrate":
        value = _value(session, name)
        st.segmented_control(
            options=_SWITCH_TITLES,
            format_func=_SWITCH_TITLES.__getitem__,
            required=True,
            width="stretch",
            **showing(None if value is None else as_text(value)),
        )
        if value == "auto":
            has_text = session.dataset.columns("text")
            st.caption(
                "On, since this data has text." if has_text else "Off, since this data has no text."
            )
    elif name == "variance_factor":
        value = _value(session, name) or default
        stops = sorted({*map(float, STOPS["variance_factor"]), value})
        st.select_slider(options=stops, format_func=lambda stop: f"× {stop:g}", **showing(value))
    elif name in ("rising", "falling"):
        st.multiselect(
            options=session.dataset.columns("number"),
            placeholder="No column",
            **showing(list(_value(session, name) or ())),
        )
        if _value(session, name):
            target = _value(session, "target_class") or max(session.dataset.labels, default="")
            st.caption(f"This is about the chance of {code_span(target)}, the target class.")
    elif name == "target_class":
        classes = sorted(set(session.dataset.labels))
        last = "".join(classes[-1:])
        st.selectbox(options=classes, **showing(_value(session, name) or last or None))
    elif name in _SLIDERS:
        low, high, step = _SLIDERS[name]
        value = _value(session, name) or default
        st.slider(min_value=low, max_value=max(high, value), step=step, **showing(value))
    elif len(setting.choices) > 3:
        st.selectbox(options=setting.choices, **showing(_value(session, name)))
    elif setting.choices:
        options: dict[str, Any] = {"options": setting.choices, "format_func": _title}
        st.segmented_control(
            **options, required=True, width="stretch", **showing(_value(session, name))
        )
    elif isinstance(default, bool):
        st.toggle(**showing(bool(_value(session, name))))
    elif default == ():
        st.text_area(height=70, **showing(session.settings.text_of(name)))
    else:
        st.text_input(**showing(session.settings.text_of(name)))


def knots_slider(label: str, key: str, **look: Any) -> None:
    """`key` is `bound` to K, or to "auto"."""
    counts = sorted({*range(2, 21), 32, MOST_KNOTS, st.session_state[key]} - {"auto"})
    st.select_slider(label, ["auto", *counts], key=key, **look)


def oracle_switch(session: Session, name: str) -> str:
    chosen = remembered(session, name, "tfidf")
    return st.segmented_control(
        "Oracle", ORACLE_TITLES, format_func=_title, required=True, **chosen
    )


def _pinned_control(session: Session) -> None:
    def bring(upload: Upload | None) -> None:
        file = GivenFile.of(upload.name, upload.content) if upload else None
        if file:
            Pins.among(file, session.dataset)  # which refuses a faulty file
        session.bring("pinned", file)

    file = session.space.store.with_files(Config(pinned=_value(session, "pinned"))).pinned
    shown = Upload(file.title, file.at_hand() or b"") if file else None
    file_slot(SETTINGS["pinned"].label, "pinned", shown, bring)
    if shown and shown.content:
        st.download_button("Download the pins", shown.content, shown.name, on_click="ignore")


def _sigma2_control(session: Session) -> None:
    setting, value = SETTINGS["sigma2"], _value(session, "sigma2")
    value = value if isinstance(value, float) else Config.preset(session.settings.preset).sigma2
    st.markdown(f":small[{setting.label}]", help=setting.help)
    slider, box = st.columns([5, 2], vertical_alignment="bottom", gap="small")
    slider.select_slider(
        setting.label,
        sorted({*map(float, STOPS["sigma2"]), 1e4, math.inf, value}),
        format_func=shown,
        label_visibility="collapsed",
        **bound("slide_sigma2", value, lambda new: session.change(sigma2=new)),
    )
    typed = bound(
        "set_sigma2", session.settings.text_of("sigma2"), lambda new: session.change(sigma2=new)
    )
    box.text_input("Type σ²", label_visibility="collapsed", **typed)


def _scale_control(session: Session) -> None:
    setting, text = SETTINGS["scale"], session.settings.text_of("scale")
    fitted = ("none", "train", "heldout", "joint")
    st.segmented_control(
        setting.label,
        (*fitted, "typed"),
        size="small",
        format_func=_title,
        required=True,
        width="stretch",
        help=setting.help,
        **bound(
            "choose_scale",
            text if text in fitted else "typed",
            lambda new: session.change(scale="5" if new == "typed" else new),
        ),
    )
    if text not in fitted:
        st.text_input("k", **bound("set_scale", text, lambda new: session.change(scale=new)))


def _paper_buttons(session: Session, config: Config | None) -> None:
    def choose(setting: str) -> None:
        base = config or Config.preset(session.settings.preset)
        is_counted = base.prior in ORACLE_TITLES
        oracle = paper_oracle(base) if is_counted else session.choices.get("oracle", "tfidf")
        chosen = with_paper_setting(base, setting, oracle)
        session.choose_prior(start=chosen.start, prior_mean=chosen.prior_mean)
        session.change(scale=chosen.scale)

    st.pills(
        "The paper's five settings",
        PAPER_SETTINGS,
        required=True,
        size="small",
        help="Each sets the start, the prior mean and the scale below.",
        **bound("paper_setting", config and paper_setting_of(config), choose),
    )


def hidden(session: Session) -> frozenset[str]:
    """Return the names of what the link hides."""
    return frozenset(session.choices.get("hide", "").split(",")).intersection(HIDEABLE)


def _preset_control(session: Session) -> None:
    def choose(preset: str) -> None:
        session.choices.pop("oracle", None)  # the paper's buttons begin with TF*IDF again
        session.choose_preset(preset)

    st.segmented_control(
        "Preset",
        sorted(PRESETS, key=lambda name: name != FIRST_PRESET),
        required=True,
        width="stretch",
        help=(
            "A preset is a set of settings. **auto** learns from a table how much freedom "
            "each column needs and which numbers are codes; it calibrates text, and masks long "
            "numbers and rare addresses. **accurate** gives all "
            "weights one σ². **paper** trains as Wang and Acero did. Choosing one resets the "
            "settings below, except those that name this data's columns or classes."
        ),
        **bound("preset", session.settings.preset, choose),
    )


def _leading(session: Session, config: Config | None, has_sliders: bool) -> list[str]:
    """Name the settings that stay in sight: those of the two papers that can act on this data."""
    dataset = session.dataset
    has_prior = config is None or config.prior
    names = ["prior_mean"] if dataset.columns("text") or has_prior else []
    names += ["scale"] if has_prior and session.settings.own_prior != "curves" else []
    names += ["start"] if dataset.columns("text") or has_prior else []
    names += ["continuous"] if dataset.columns("number") else []
    if not has_sliders and encoder_choice.is_worth_showing(session, config):
        names.append("encoder_use")
    if has_sliders:
        usable, roles = config or Config.preset(session.settings.preset), dataset.roles.values()
        sliders = ("sigma2", "variance_factor", "knots")
        names += [name for name in sliders if not why_no_effect(name, usable, set(roles))]
    return names


def _explained(session: Session, config: Config | None, names: Iterable[str]) -> None:
    for name in names:
        control(session, name)
        if name == "encoder_use" and not (config and config.encoder):
            continue  # its control then brings the encoder too
        if config and (reason := why_no_effect(name, config, set(session.dataset.roles.values()))):
            st.caption(f"No effect: {reason}")


def _more(session: Session, config: Config | None, left_out: Collection[str]) -> None:
    dataset, typed = session.dataset, session.settings.typed
    has_table = dataset.columns("number") or dataset.columns("category")
    is_learned = config and resolve(config, dataset.roles.values()).learns_variances
    wanted = {
        "prior_mean": True,
        "variances": has_table,
        "variance_factor": is_learned or "variance_factor" in typed,
        "sigma2": True,
    }
    _explained(session, config, [name for name in wanted if wanted[name] and name not in left_out])
    for group, title in _FOLDED.items():
        # Settings for columns that the data lacks are in the way, unless one needs undoing.
        is_unused = group in _NEEDED_ROLE and not dataset.columns(_NEEDED_ROLE[group])
        is_unused = is_unused or (group == "Columns" and not has_table)
        if is_unused and config and not any(SETTINGS[name].group == group for name in typed):
            continue
        names = [n for n, own in SETTINGS.items() if own.group == group and n not in left_out]
        fold(session, group, title, partial(_explained, session, config, names))


def sidebar(session: Session, has_sliders: bool = True) -> None:
    """Train's own screen has the sliders, and its sidebar has the choice of data instead."""
    dataset, config, left_out = session.dataset, None, hidden(session)
    with suppress(InputError):
        config = session.config()
    leading = _leading(session, config, has_sliders)
    with st.sidebar:
        if not has_sliders and "data" not in left_out:
            named_set(session, "Data")
            st.caption(code_span(f"{session.data.source.name}: {row_counts(dataset)}"))
        if "preset" not in left_out:
            _preset_control(session)
        # In a container of their own, so that "More settings" keeps its place, and stays open.
        with st.container():
            is_paper = session.settings.preset == "paper" and dataset.columns("text")
            if is_paper and not left_out & {"start", "prior_mean", "scale"}:
                _paper_buttons(session, config)
            _explained(session, config, [name for name in leading if name not in left_out])
        if "more" not in left_out:
            with st.expander("More settings", key="more_settings", icon=":material/tune:"):
                _more(session, config, {*leading, *left_out})
        if aside := {
            n: own for n, own in session.settings.aside.items() if n not in OWN_PRIOR_SETTINGS
        }:
            kept = "; ".join(
                " ".join([short_name(n), *own.splitlines()]) for n, own in aside.items()
            )
            st.text(f"Set aside, since the data has no such columns now: {kept}", width="stretch")


def offers(session: Session, fault: InputError) -> None:
    """A button for each cure that gives a setting a value."""
    with st.container(horizontal=True):
        for cure in fault.cures:
            if cure.name in SETTINGS and cure.value is not None:
                apply = partial(session.change, **{cure.name: cure.value})
                st.button(code_span(cure_text(cure)), f"offer_{cure.name}", on_click=apply)
