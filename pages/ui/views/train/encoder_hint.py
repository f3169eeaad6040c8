"""Suggest the sentence encoder where it is likely to help. Only its button downloads anything."""

from functools import partial

import streamlit as st

from maxent_core.config import Config
from maxent_core.features import onnx_encoder
from maxent_core.features.english import has_english_text
from pages.ui.session.tab import Session


def draw(session: Session, config: Config | None) -> None:
    if config is None or config.encoder or config.prior_model:
        return
    # The paper's settings are chosen to see what they do, and gis can't take negative features.
    suits_it = config.weighting == "tfidf" and config.solver != "gis"
    if not (suits_it and onnx_encoder.is_installed() and has_english_text(session.dataset)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        add = partial(session.change, encoder=onnx_encoder.USUAL_ENCODER)
        st.button("Add the sentence encoder", "add_encoder", on_click=add, icon=":material/add:")
        st.caption("On English text it often adds accuracy. Its first use downloads 24 MB.")
