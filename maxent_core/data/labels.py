"""Labels stay strings. Only an empty one is missing."""

import unicodedata

import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, listing, quoted, with_cures
from maxent_core.data.cells.spelling import value_key
from maxent_core.data.options import DataOptions

# Readers put this between the labels of a row that has several.
SEVERAL = "␟"


def _one_label_a_row(cells: pd.Series, choice: str | None, notices: list[str]) -> pd.Series:
    several = cells.str.contains(SEVERAL, regex=False)
    if not several.any():
        return cells
    rows = counted(several.sum(), "row")
    if choice is None:
        example = quoted(cells[several].iloc[0].replace(SEVERAL, ", "))
        raise InputError(
            f"There are several labels on {rows}, such as {example} "
            f"in row {several.idxmax()}, and a classifier gives one. Keep each row's first label, "
            "or drop those rows.",
            Cure("multi_label", "first"),
            Cure("multi_label", "drop"),
        )
    if choice == "drop":
        notices.append(f"Dropped {rows} with several labels.")
        return cells.where(~several, "")
    notices.append(f"Kept only the first label of {rows} with several.")
    return cells.str.split(SEVERAL).str[0].astype("str")


def clean_labels(cells: pd.Series, options: DataOptions, notices: list[str]) -> pd.Series:
    """Each row's label, or "" for a row that is to be left out."""
    if len(unlabelled := cells.index[cells.str.strip() == ""]):
        notices.append(
            f"Left out {counted(len(unlabelled), 'row')} with no label: {listing(unlabelled)}."
        )
    cells = _one_label_a_row(cells.where(cells.str.strip() != "", ""), options.multi_label, notices)
    if not options.merge_labels:
        return cells
    spellings: dict[str, list[str]] = {}
    for spelling in cells.value_counts().index:
        plain = unicodedata.normalize("NFKC", spelling).strip().casefold().replace("i\u0307", "i")
        spellings.setdefault(plain, []).append(spelling)
    merged = [group for group in spellings.values() if len(group) > 1]
    if merged:
        groups = listing(" = ".join(map(quoted, group)) for group in merged)
        message = (
            f"Merged labels that differ only in case or surrounding spaces: {groups}. "
            "To keep them apart, turn merging off."
        )
        notices.append(with_cures(message, Cure("no_merge_labels")))
    return cells.map({one: _tidy(group[0]) for group in spellings.values() for one in group})


def one_spelling_a_number(labels: pd.Series) -> pd.Series:
    """Of +1, 1 and 1.0, the commonest spelling stands for all."""
    spellings = labels.value_counts().index
    usual = {value_key(spelling): spelling for spelling in reversed(spellings)}
    return labels.map({one: usual[value_key(one)] if one else "" for one in spellings})


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label).strip()
