"""Tables of rows and of runs."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from maxent_core.base import spreadsheet
from maxent_core.store.runs import RunEntry

_MOST_ROWS = 2000
_ROW_PIXELS = 35
# Streamlit wraps the text of rows that are over 4 rem high. This holds three lines.
_WRAPPED_ROW_PIXELS = 68
_LONG_TEXT = 60
_PERCENT = st.column_config.NumberColumn(format="%.2f%%")


def show_rows(
    frame: pd.DataFrame, height: int = 300, wraps: bool = True, total: int = 0, **look: Any
) -> Any:
    """Says so if it shows only the first rows: of the frame, or of `total` that there are."""
    shown = frame.iloc[:_MOST_ROWS].rename_axis("row")
    texts = shown.select_dtypes(["str", "object"])
    long = [name for name in texts if (texts[name].astype(str).str.len() > _LONG_TEXT).any()]
    row_pixels = _WRAPPED_ROW_PIXELS if wraps and long else _ROW_PIXELS
    widths = {name: st.column_config.Column(width=380) for name in long if wraps}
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


def run_table(runs: Sequence[RunEntry], height: int | Literal["auto"] = "auto") -> None:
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
    st.dataframe(frame, hide_index=True, column_config=formats, placeholder="–", height=height)
