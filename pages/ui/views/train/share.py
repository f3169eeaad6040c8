"""Hand the screen to others: as a link with fewer controls, or as one file."""

import re
from typing import Any

import streamlit as st

from maxent_core.data.loading import NAMED_SETS
from maxent_core.whatif.page import page_html
from pages.ui.runtime.jobs import Job
from pages.ui.session.tab import Session
from pages.ui.views.train.what_if import Subject
from pages.ui.widgets import controls, text
from pages.ui.widgets.binding import bound, remembered
from pages.ui.widgets.waiting import poll, status


def draw(session: Session, subject: Subject) -> None:
    box = st.popover("Share", icon=":material/share:", **remembered(session, "share", False))
    if not box.open:
        return
    with box, st.container(width=420):
        st.multiselect(
            "Hide what a lesson doesn't need",
            controls.HIDEABLE,
            format_func=controls.HIDEABLE.__getitem__,
            placeholder="Nothing is hidden",
            **bound(
                "hide",
                [name for name in controls.HIDEABLE if name in subject.hidden],
                lambda names: session.choices.update(hide=",".join(names)),
            ),
        )
        st.caption(
            "**As a link.** Copy this page's address. It names the data, the settings, the "
            "baseline and what is hidden."
        )
        st.caption("**As a page.** One file, whose sliders and row to try work with no server.")
        _as_a_page(session, subject)


def _as_a_page(session: Session, subject: Subject) -> None:
    dataset, draft = subject.dataset, session.data.draft
    is_named = draft and isinstance(draft.file, str) and draft.file in NAMED_SETS
    is_public = bool(is_named and draft and not (draft.held_out or dataset.edited))
    with st.form("page", border=False):
        title = st.text_input("Title", key="page_title", placeholder=dataset.name) or dataset.name
        note = st.text_area("Note", key="page_note", height=68, placeholder="What to try")
        with_rows = is_public or st.checkbox(
            "Include rows of my data",
            key=f"page_rows_{dataset.fingerprint}",
            help="Without them, the page holds only the model: its words, categories and curves.",
        )
        key = subject.key, title, note, with_rows
        if st.form_submit_button("Make the page", key="make_page"):
            session.choices["page"] = key
    if session.choices.get("page") != key:
        session.jobs.drop("page")
        return

    def work(job: Job[Any]) -> tuple[bytes, bool]:
        what_if = subject.what_if(job, with_rows)
        html = page_html(what_if, subject.fitter(job), title, note)
        return html.encode(errors="replace"), what_if.has_frames

    job = session.jobs.get("page", key, work)
    if not job.wait(0.3):
        poll(job, lambda: st.text(f"⏳ {status(job, 'Working out every fit')}"))
    elif job.error:
        text.error(job.error)
    elif job.result:
        content, has_frames = job.result
        st.download_button(
            f"Download the page ({len(content) / 1e6:.1f} MB)",
            content,
            f"{re.sub(r'[^0-9A-Za-z_]+', '-', title).strip('-')[:60] or 'what-if'}.html",
            "text/html",
            key="download_page",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        if not has_frames:
            st.caption("This data is too large to work out fits ahead, so the page has no sliders.")
