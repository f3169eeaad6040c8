"""Ways to choose data that work on any page."""

import streamlit as st

from maxent_core.data.loading import NAMED_SETS
from maxent_core.data.public import PUBLIC_SETS
from pages.ui.runtime.common import offered_files
from pages.ui.session.link import Link
from pages.ui.session.tab import Session
from pages.ui.widgets import feedback, text
from pages.ui.widgets.binding import bound, by_id, inbox


def named_set(session: Session, label: str, reads_at_once: bool = True) -> str | None:
    """Draw a box of the host's files, the samples and the public sets. Return the one chosen."""
    offered, intake = offered_files(), session.intake
    titles = {name: f"{name} (from the host)" for name in offered} | {
        name: f"{named.title} (public, downloaded)" if name in PUBLIC_SETS else named.title
        for name, named in NAMED_SETS.items()
    }
    data = session.data if reads_at_once else intake.latest
    # On the Data page, a set that a lesson opened can be picked anew, to get it as it was left.
    file = data.draft.file if data.draft and (reads_at_once or not data.opened_from) else None
    chosen = file if isinstance(file, str) else None
    if file and not isinstance(file, str) and file.name in offered:
        chosen = file.name if offered[file.name].digest == file.digest else None

    def choose(name: str | None) -> None:
        if name:
            intake.give(offered.get(name, name))
        if name and reads_at_once:
            intake.settle()
            if intake.pending and (fault := intake.pending.fault):
                intake.discard()
                raise fault

    st.selectbox(
        label,
        placeholder="Choose a ready-made set",
        **by_id(titles),
        **bound("named_set", chosen, choose),
    )
    return chosen


def ask_for_file(session: Session, link: Link) -> None:
    """Draw what stands in for every page while a link waits for its data."""
    links = session.links
    st.subheader("This link needs its data", anchor=False)
    feedback.show()
    if links.fault:
        text.error(links.fault)
    st.markdown(
        f"It was made with {text.code_span(link.data_name)}, and a link holds no rows. "
        "Upload that file, and it opens with the link's settings."
    )
    with st.container(width=560):
        inbox("The link's file", "linked_file", links.supply)
    st.button(
        f"Use these settings on {text.code_span(session.data.source.name)} instead",
        "go_on_without",
        on_click=links.go_on_without,
    )
