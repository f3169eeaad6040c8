"""Tables of rows and of runs."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd
import streamlit as st

from maxent_core.store.runs import Run

_ROWS_SHOWN = 200
_PERCENT = st.column_config.NumberColumn(format="%.2f%%")


def show_rows(frame: pd.DataFrame, height: int = 300, **look: Any) -> None:
    st.dataframe(
        frame.iloc[:_ROWS_SHOWN].rename_axis("row"),
        placeholder="",
        height=min(height, 35 * len(frame) + 38),
        **look,
    )


def run_table(runs: Sequence[Run], height: int | Literal["auto"] = "auto") -> None:
    def percent(run: Run, split: str) -> float | None:
        metrics = run.report.metrics.get(split)
        return None if metrics is None else 100 * metrics.accuracy

    frame = pd.DataFrame(
        {
            "run": [run.id for run in runs],
            "name": [run.name for run in runs],
            "data": [run.data_name for run in runs],
            "dev": [percent(run, "dev") for run in runs],
            "test": [percent(run, "test") for run in runs],
            "passes": [run.report.passes for run in runs],
            "seconds": [round(run.report.seconds["fit"], 3) for run in runs],
        }
    )
    formats = dict.fromkeys(("dev", "test"), _PERCENT)
    st.dataframe(frame, hide_index=True, column_config=formats, placeholder="–", height=height)
