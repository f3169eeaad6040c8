"""Show an analysis, and offer it as files."""

from functools import partial

import streamlit as st

from maxent_core.experiments.analysis import Analysis
from maxent_core.plots.style import Figure
from maxent_core.reports.formats import FORMATS
from pages.ui.widgets.chart import chart
from pages.ui.widgets.labels import worded


def table(analysis: Analysis, caption: str) -> None:
    frame = analysis.tables[caption]
    st.text(caption, width="stretch")
    st.dataframe(frame, hide_index=True, row_height=30, height=min(30 * len(frame) + 38, 310))


def sentences(analysis: Analysis) -> None:
    if analysis.sentences:
        st.text("\n".join(map(worded, analysis.sentences)), width="stretch")


def show(analysis: Analysis, figure: Figure, key: str) -> None:
    first, *others = analysis.tables
    if analysis.kind == "table":
        for column, caption in zip(st.columns(2), (first, others[0]), strict=True):
            with column:
                table(analysis, caption)
        with st.container():
            sentences(analysis)
        left, right = st.columns(2)
        with left:
            chart(figure, f"figure_{key}", analysis.title, analysis.title)
        with right:
            for caption in others[1:]:
                table(analysis, caption)
        return
    with st.container():
        sentences(analysis)
    chart(figure, f"figure_{key}", analysis.title, analysis.title)
    table(analysis, first)


def downloads(analysis: Analysis, figure: Figure, data_name: str, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Download as", width="content")
        for suffix, (title, write) in FORMATS.items():
            st.download_button(
                title,
                partial(write, analysis, figure, data_name),
                f"maxent-{analysis.kind}{'-unfinished' if analysis.unfinished else ''}.{suffix}",
                key=f"download_{key}_{suffix}",
                icon=":material/download:",
                type="tertiary",
                on_click="ignore",
            )


def out_of_date() -> None:
    st.badge("Made with other settings than those now chosen", color="orange")
