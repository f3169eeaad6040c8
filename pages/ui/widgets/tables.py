"""Tables of rows and of runs."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from maxent_core.base import spreadsheet
from maxent_core.store.runs import RunEntry

_MOST_ROWS = 2000
_ROW_PIXELS = 35
_LINE_PIXELS = 21
_CHARACTER_PIXELS = 7
# So that a text fits beside its row's number in half a page.
_LINE_CHARACTERS = 44
# Streamlit wraps text only in rows that are high enough for three lines.
_FEWEST_LINES, _MOST_LINES = 3, 7
_PERCENT = st.column_config.NumberColumn(format="%.2f%%")


def show_rows(
    frame: pd.DataFrame, height: int = 300, wraps: bool = True, total: int = 0, **look: Any
) -> Any:
    """Says so if it shows only the first rows: of the frame, or of `total` that there are."""
    shown = frame.iloc[:_MOST_ROWS].rename_axis("row")
    texts = shown.select_dtypes(["str", "object"]) if wraps else {}
    lengths = {name: texts[name].str.len().max() for name in texts}
    lines = max((math.ceil(n / _LINE_CHARACTERS) for n in lengths.values() if n > 0), default=1)
    row_pixels, widths = _ROW_PIXELS, {}
    if lines > 1:
        row_pixels = _LINE_PIXELS * min(max(lines, _FEWEST_LINES), _MOST_LINES) + 5
        widths = {
            name: st.column_config.Column(width=_CHARACTER_PIXELS * min(int(n), _LINE_CHARACTERS))
            for name, n in lengths.items()
            if n > _LINE_CHARACTERS * 0.7
        }
    selection = st.dataframe(
        shown,
        placeholder="",
        row_height=row_pixels,
        height=min(height, row_pixels * len(shown) + 38),
        column_config=widths | look.pop("column_config", {}),
        **look,
    )
    if len(shown) < (total := total or len(frame)):
        st.caption(f"The first {len(shown):,} of {total:,} rows.")
    if lines > _MOST_LINES:
        st.caption("The longest texts don't fit. Double-click one to read all of it.")
    return selection


def download_rows(frame: pd.DataFrame, file_name: str, key: str) -> None:
    """All of them, also where `show_rows` has cut the list."""
    numbered = frame.reset_index(names="file row", allow_duplicates=True)
    st.download_button(
        f"All {len(frame):,} as CSV",
        partial(spreadsheet.to_csv, numbered),
        file_name,
        key=key,
        icon=":material/download:",
        on_click="ignore",
    )


def run_table(runs: Sequence[RunEntry], most_rows: int = 5) -> None:
    def percent(share: float | None) -> float | None:
        return None if share is None else 100 * share

    frame = pd.DataFrame(
        [
            (
                r.id,
                r.name,
                r.data_name,
                percent(r.dev),
                percent(r.test),
                r.passes,
                round(r.seconds, 3),
            )
            for r in runs
        ],
        columns=["run", "name", "data", "dev", "test", "passes", "seconds"],
    )
    formats = dict.fromkeys(("dev", "test"), _PERCENT)
    height = _ROW_PIXELS * min(len(frame), most_rows) + 38
    st.dataframe(
        frame,
        hide_index=True,
        column_config=formats,
        placeholder="–",
        height=height,
        row_height=_ROW_PIXELS,
    )
