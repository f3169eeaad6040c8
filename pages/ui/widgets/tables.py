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
# A line of text that fits beside the other columns, in half a page and in a whole one.
_NARROW_CHARACTERS, _WIDE_CHARACTERS = 44, 80
# Streamlit wraps text only in rows that are high enough for three lines.
_FEWEST_LINES, _MOST_LINES = 3, 5
# All rows have one height, so a few long texts must not set it.
_SHARE_SHOWN_WHOLE = 0.9
_FEWEST_ROWS_IN_SIGHT = 6
_PERCENT = st.column_config.NumberColumn(format="%.2f%%")


def show_rows(
    frame: pd.DataFrame,
    height: int = 300,
    wraps: bool = True,
    total: int = 0,
    is_narrow: bool = False,
    **look: Any,
) -> Any:
    """Says so if it shows only the first rows: of the frame, or of `total` that there are."""
    shown = frame.iloc[:_MOST_ROWS].rename_axis("row")
    texts = shown.select_dtypes(["str", "object"]) if wraps and len(shown) else {}
    lengths = {name: texts[name].fillna("").astype(str).str.len() for name in texts}
    per_line = _NARROW_CHARACTERS if is_narrow else _WIDE_CHARACTERS
    usual = max((n.quantile(_SHARE_SHOWN_WHOLE, "higher") for n in lengths.values()), default=0)
    lines, row_pixels = math.ceil(usual / per_line), _ROW_PIXELS
    if lines > 1:
        lines = min(max(lines, _FEWEST_LINES), _MOST_LINES)
        row_pixels = _LINE_PIXELS * lines + 5
    widths = {
        name: st.column_config.Column(width=_CHARACTER_PIXELS * min(int(n.max()), per_line))
        for name, n in lengths.items()
        if n.max() > _NARROW_CHARACTERS * 0.7
    }
    height = max(height, row_pixels * _FEWEST_ROWS_IN_SIGHT + 38)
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
    if any(n.max() > lines * per_line for n in lengths.values()):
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
