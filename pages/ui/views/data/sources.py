"""Where data comes from: an upload, pasted rows, a named set, or what was used before."""

import streamlit as st

from maxent_core.data.loading import NAMED_SETS
from maxent_core.store.bookmarks import Upload
from pages.ui.session.tab import Session
from pages.ui.widgets import feedback
from pages.ui.widgets.binding import bound, by_id, inbox, remembered
from pages.ui.widgets.data_choice import named_set

_FORMATS_HELP = (
    "CSV, TSV, xlsx, Parquet, JSON, JSON Lines, fastText, Rasa YAML, ARFF, LIBSVM, or a zip with "
    "one folder per class. It may be gzipped."
)


def draw(session: Session) -> None:
    titles = session.intake.used_before()
    own, named, *earlier = st.columns([4, 3, 3] if titles else [4, 6])
    with own:
        inbox(
            "Upload a file with one example per row",
            "upload",
            session.intake.give,
            help=_FORMATS_HELP,
        )
        with st.expander("Or paste rows", type="compact"):
            _paste(session)
    with named:
        _named_set(session)
    if titles:
        with earlier[0]:
            _used_before(session, titles)


def _paste(session: Session) -> None:
    rows = st.text_area(
        "Rows from a spreadsheet, or in any of the text formats",
        placeholder="text,label\nmy bill is too high,billing\nthe router is dead,fault",
        **remembered(session, "pasted", ""),
    )
    if st.button("Use these rows", key="use_pasted"):
        feedback.attempt(session.intake.give, Upload("pasted rows", rows.encode()))
        st.rerun()


def _named_set(session: Session) -> None:
    name = named_set(session, "Or try a sample or a public set", reads_at_once=False)
    if name in NAMED_SETS:
        named = NAMED_SETS[name]
        st.caption(f"{named.description} {named.credit}. Licence: {named.licence}.")


def _used_before(session: Session, titles: dict[str, str]) -> None:
    st.selectbox(
        "Or go back to data used before",
        placeholder="With its roles, splits and knots",
        **by_id(titles),
        **bound("used_before", None, lambda key: session.intake.return_to(key) if key else None),
    )
    with st.expander("Forget some", type="compact"):
        keys = st.multiselect(
            "Their files, roles and knots are deleted for good. Their runs stay.",
            **by_id(titles),
            **remembered(session, "to_forget", [], titles),
        )

        def forget() -> None:
            for key in keys:
                session.space.forget(key)

        st.button("Forget these", "forget", on_click=forget, disabled=not keys)
