"""Test accuracies in %, as Wang and Acero published them for their own 14-class split of ATIS."""

import pandas as pd

from maxent_core.config import PAPER_SETTINGS

CAPTION = "Published by Wang and Acero, on another split of ATIS"
_ROWS = {
    "tfidf": (
        "∞ 94.52 94.41 95.18 94.41 95.18",
        "40 94.30 94.30 95.29*† 94.30 95.40*†",
        "30 94.19 94.30 95.29*† 94.19 95.40*†",
        "20 94.19 93.87 94.96 94.52 95.29*",
        "10 93.98 94.09 94.96* 94.41 95.18*",
    ),
    "ngram": (
        "∞ 94.52 94.63 94.63 94.63 94.63",
        "40 94.30 94.41 94.52 94.41 94.52",
        "30 94.19 94.74 94.52 94.41 94.63",
        "20 94.19 94.41 93.98 94.30 94.96*",
        "10 93.98 94.74* 94.85* 94.19 94.96*",
    ),
}


def published_table(oracle: str) -> pd.DataFrame:
    return pd.DataFrame([row.split() for row in _ROWS[oracle]], columns=["σ²", *PAPER_SETTINGS])


def is_atis(classes: tuple[str, ...]) -> bool:
    """By its labels, since the file may have any name."""
    return {"flight", "airfare", "ground_service"} <= {c.removeprefix("atis_") for c in classes}
