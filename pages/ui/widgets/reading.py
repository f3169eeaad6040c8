"""Controls for what can be said about a file, beside the file's raw rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from maxent_core.reading.options import (
    DATE_ORDERS,
    FORMATS,
    MULTI_LABEL,
    QUOTES,
    READING,
    SEPARATORS,
    DataOptions,
)
from pages.ui.widgets.binding import bound, by_id
from pages.ui.widgets.labels import DATA_LABELS, VALUE_WORDS

_HELP = {option.name: option.metadata["help"] for option in fields(DataOptions)}
_CHOICES: dict[str, tuple[Any, ...]] = {
    "format": FORMATS,
    "separator": SEPARATORS,
    "quote": QUOTES,
    "header": (True, False),
    "decimal": ("point", "comma"),
    "date_order": DATE_ORDERS,
    "multi_label": MULTI_LABEL,
}
_RANGES = {"skip_rows": (0, 1_000_000), "header_rows": (0, 20), "last_year": (1100, 2999)}


@dataclass(frozen=True)
class OptionControls:
    options: DataOptions
    # Gets an option's name and its new value.
    on_change: Callable[[str, Any], None]
    prefix: str = "data"

    def showing(self, name: str) -> dict[str, Any]:
        """The arguments of a widget for one option."""
        value = getattr(self.options, name)
        shown = list(value) if isinstance(value, tuple) else value
        return {
            "label": "Seed of the split" if name == "seed" else DATA_LABELS[name],
            "help": _HELP[name],
            **bound(f"{self.prefix}_{name}", shown, partial(self._changed, name)),
        }

    def _changed(self, name: str, value: Any) -> None:
        self.on_change(name, None if value == "" else value)

    def choose(self, name: str, choices: Iterable[Any], unset: str = "guess") -> None:
        """The box can be cleared, which leaves the choice open again."""
        words = {True: "yes", False: "no"}
        titles = {
            value: words.get(value) or VALUE_WORDS.get((name, value), value)
            for value in (*choices, getattr(self.options, name))
            if value is not None
        }
        st.selectbox(index=None, placeholder=unset, **by_id(titles), **self.showing(name))

    def _control(self, name: str, sheets: Sequence[str]) -> None:
        open_choice: dict[str, Any] = {"value": None, "placeholder": "guess"}
        if name == "sheet":
            self.choose(name, sheets, "the largest")
        elif name in _CHOICES:
            self.choose(name, _CHOICES[name], "ask" if name == "multi_label" else "guess")
        elif name in _RANGES:
            low, high = _RANGES[name]
            st.number_input(min_value=low, max_value=high, **open_choice, **self.showing(name))
        elif isinstance(getattr(self.options, name), bool):
            st.toggle(**self.showing(name))
        else:
            st.text_input(**open_choice, **self.showing(name))

    def reading(
        self, raw_rows: pd.DataFrame | None, sheets: Sequence[str], is_open: bool, *more: str
    ) -> None:
        """Every reading option, and `more` options."""
        with st.expander("How the file is read", icon=":material/tune:", expanded=is_open):
            controls, raw = st.columns([11, 9])
            with controls, st.container(horizontal=True, vertical_alignment="bottom"):
                for name in (*READING, *more):
                    if name != "sheet" or sheets:
                        with st.container(width=195):
                            self._control(name, sheets)
            if raw_rows is None:
                raw.caption("This file has no raw rows to show.")
            else:
                raw.markdown(":small[The first rows, as they stand in the file]")
                raw.dataframe(raw_rows.rename_axis("row"), row_height=26, placeholder="")
