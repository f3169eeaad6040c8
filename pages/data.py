"""Data: upload or pick a set, confirm what its columns are for, and see how sound it is."""

from contextlib import suppress

import streamlit as st

from maxent_core.base.errors import Cure, InputError
from maxent_core.base.notices import grave
from maxent_core.data.roles import NoLabelsError
from maxent_core.plots.data import class_balance
from maxent_core.reading.options import READING
from pages.ui.session.current import current_session
from pages.ui.views.data import options, report, sources
from pages.ui.widgets import feedback, text
from pages.ui.widgets.chart import chart
from pages.ui.widgets.heading import heading

session = current_session()
# The heading and the boxes are filled in once the data has been read, since they name it.
top, status = st.container(), st.container()
with status, st.spinner("Reading the data…"):
    feedback.attempt(session.intake.settle)
with top:
    heading("Data", session, names_the_data=False)
    sources.draw(session)

dataset, shown = session.dataset, session.intake.latest
draft, fault, table = shown.draft, shown.fault, None
with suppress(InputError):
    table = draft.table() if draft else None

if fault:
    lacks_label_column = bool(draft and draft.lacks_label_column)
    if isinstance(fault, NoLabelsError):
        st.markdown("**No labels yet?** Label the rows here, and the model learns as you go.")
    elif lacks_label_column:
        st.markdown("**Choose the label below.** If no column holds it yet, label the rows here.")
    if lacks_label_column or Cure("keywords") in fault.cures:  # how many begin, and no fault
        text.info(fault.message)
    else:
        text.error(fault)
    with st.container(horizontal=True, vertical_alignment="center"):
        options.offers(session, fault)
        options.offer_no_labels(session, fault, lacks_label_column)
        is_a_change = shown.key == session.data.key
        st.button(
            "Undo the change" if is_a_change else "Discard this file",
            "discard",
            on_click=session.intake.discard,
        )
        st.text(f"For now, {dataset.name} stays in use as it was.")
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.success(report.summary(dataset))
        report.next_steps(dataset)
    report.notices(session, grave(dataset.notices), "grave")

with st.container():
    if draft and table:
        options.roles(session, draft, table)
if draft:
    options.splits(session, draft, table)
    is_misread = bool(fault and any(cure.name in READING for cure in fault.cures))
    options.reading(session, draft, table is None or is_misread)

preview, balance = st.columns([3, 2])
with preview:
    report.preview(table, None if fault else dataset)
if not fault:
    with balance:
        if len(dataset):
            chart(
                class_balance(dataset), "balance", "Rows per class and split", dataset.fingerprint
            )
    report.health(session)
