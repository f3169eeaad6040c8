"""Data: upload or pick a set, confirm what its columns are for, and see how sound it is."""

from contextlib import suppress

import streamlit as st

from maxent_core.base.errors import InputError
from maxent_core.data.dataset import Dataset
from maxent_core.plots.data import class_balance
from pages.ui.session.state import workspace
from pages.ui.views.data import controls, report
from pages.ui.widgets import text
from pages.ui.widgets.chart import chart

space = workspace()
st.subheader("Data", anchor=False)
controls.restore_draft(space)
controls.sources(space)
with st.container():
    controls.adopt_new_draft(space)

draft, dataset = space.draft, space.dataset
outcome = draft.outcome if draft else dataset
table = None
with suppress(InputError):
    table = draft and draft.table()

if isinstance(outcome, Dataset):
    with st.container(horizontal=True, vertical_alignment="center"):
        text.success(report.summary(dataset))
        if st.button("Train on it", type="primary", icon=":material/show_chart:"):
            st.switch_page("pages/train.py")
else:
    text.error(outcome)
    controls.offers(space, draft, outcome)
    st.text(f"{dataset.name} stays in use until this is put right.")

if table:
    st.markdown("**What each column is for**")
    controls.roles(space, draft, table)
if draft:
    controls.options(space, draft, table)

preview, balance = st.columns(2)
with preview:
    report.preview(table, dataset if isinstance(outcome, Dataset) else None)
if isinstance(outcome, Dataset):
    with balance:
        chart(class_balance(dataset), "balance", "Rows per class and split", dataset.fingerprint)
    report.health(space, dataset)
