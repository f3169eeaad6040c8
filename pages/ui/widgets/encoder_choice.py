"""How text is read: by its letters, with word meanings, or as whole sentences."""

import streamlit as st

from maxent_core.config import SETTINGS, Config
from maxent_core.features import onnx_encoder
from maxent_core.features.english import has_english_text
from pages.ui.runtime import hosting
from pages.ui.session.tab import Session
from pages.ui.widgets.binding import bound

_LETTERS = "letters"
# Each choice's title, and what it gains and costs.
_CHOICES = {
    _LETTERS: ("Letters only", "The fastest. New synonyms mean nothing."),
    "words": ("Word meanings", "Knows synonyms too. Trains 2–3× slower."),
    "sentences": ("Whole sentences", "Often the best. Slow, and can't be exported."),
}
_HELP = (
    "**Word meanings** and **whole sentences** use a pretrained encoder, whose first use downloads "
    "24 MB. They gain most when there are few examples. With word meanings only training needs the "
    "encoder: the model stays a table of words, which explains its answers and can be exported. "
    "With whole sentences the encoder runs for every message. The usual encoder knows only "
    "English; name another under More settings, in Text features."
)


def is_worth_showing(session: Session, config: Config | None) -> bool:
    """Say whether an encoder is in use, or the usual one is likely to help."""
    if not session.dataset.columns("text"):
        return False
    if config is None or config.encoder:
        return bool(_name(session))
    # The paper's settings are chosen to see what they do, and gis can't take negative features.
    suits_it = config.weighting == "tfidf" and config.solver != "gis" and not config.prior_model
    return suits_it and onnx_encoder.is_installed() and has_english_text(session.dataset)


def _name(session: Session) -> str:
    return str(SETTINGS["encoder"].parse(session.settings.text_of("encoder")) or "")


def choice(session: Session) -> None:
    """Only a click on it downloads anything."""
    name, is_installed = _name(session), onnx_encoder.is_installed()

    def choose(use: str) -> None:
        encoder = name or session.choices.get("encoder") or onnx_encoder.USUAL_ENCODER
        session.choices["encoder"] = encoder  # so that a typed name outlasts "Letters only"
        if use == _LETTERS:
            session.change(encoder=None, encoder_use=Config.encoder_use)
        else:
            session.change(encoder=encoder, encoder_use=use)

    use = session.settings.text_of("encoder_use") if name else _LETTERS
    st.radio(
        "Read text by",
        _CHOICES,
        format_func=lambda own: _CHOICES[own][0],
        captions=[caption for _, caption in _CHOICES.values()],
        help=_HELP,
        disabled=not (is_installed or name),
        **bound("set_encoder_use", use if use in _CHOICES else None, choose),
    )
    if not is_installed:
        st.caption(onnx_encoder.HOW_TO_INSTALL)


def name_field(session: Session) -> None:
    if onnx_encoder.is_installed() and not hosting.is_shared():
        st.text_input(
            SETTINGS["encoder"].label,
            placeholder=onnx_encoder.USUAL_ENCODER,
            help=SETTINGS["encoder"].help,
            **bound("set_encoder", _name(session), lambda new: session.change(encoder=new or None)),
        )
