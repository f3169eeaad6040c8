"""Labels stay strings. Only an empty one is missing."""

import unicodedata

import pandas as pd

from maxent_core.data.options import DataOptions
from maxent_core.errors import listing, quoted


def clean_labels(cells: pd.Series, options: DataOptions, notices: list[str]) -> pd.Series:
    """Each row's label, or "" for a row that is to be left out."""
    cells = cells.where(cells.str.strip() != "", "")
    if not options.merge_labels:
        return cells
    spellings: dict[str, list[str]] = {}
    for spelling in cells.value_counts().index:
        spellings.setdefault(_tidy(spelling).casefold(), []).append(spelling)
    merged = [group for group in spellings.values() if len(group) > 1]
    if merged:
        groups = listing(" = ".join(map(quoted, group)) for group in merged)
        notices.append(
            f"Merged labels that differ only in case or surrounding spaces: {groups}. "
            "To keep them apart, turn merging off (--no-merge-labels)."
        )
    return cells.map({one: _tidy(group[0]) for group in spellings.values() for one in group})


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label).strip()
