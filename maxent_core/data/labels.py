"""Labels stay strings. Only an empty one is missing."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Objects
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.reading.cells.spelling import fold_case, value_key
from maxent_core.reading.options import DataOptions
from maxent_core.reading.table import SEVERAL


def _as_chosen(cells: pd.Series, choice: str | None, notices: list[Notice]) -> pd.Series:
    several = cells.str.contains(SEVERAL, regex=False)
    if not several.any():
        return cells
    rows = counted(several.sum(), "row")
    if choice == "each":
        notices.append(
            Notice(
                "several-labels",
                f"There are several labels on {rows}. Any one of them counts as right.",
            )
        )
        return cells
    if choice is None:
        example = quoted(cells[several].iloc[0].replace(SEVERAL, ", "))
        raise InputError(
            f"There are several labels on {rows}, such as {example} "
            f"in row {several.idxmax()}, and a classifier gives one. Keep each row's first label, "
            "use each of them, or drop those rows.",
            Cure("multi_label", "first"),
            Cure("multi_label", "each"),
            Cure("multi_label", "drop"),
        )
    if choice == "drop":
        notices.append(Notice("several-labels", f"Dropped {rows} with several labels."))
        return cells.where(~several, "")
    notices.append(Notice("several-labels", f"Kept only the first label of {rows} with several."))
    return cells.str.split(SEVERAL).str[0].astype("str")


def blank_label_notices(cells: pd.Series) -> list[Notice]:
    blank = cells.index[cells.str.strip() == ""]
    if len(blank) == len(cells):
        return [Notice("blank-labels", "No row has a label yet.")]
    notice = Notice(
        "blank-labels", f"Left out {counted(len(blank), 'row')} with no label: {listing(blank)}."
    )
    return [notice] if len(blank) else []


def clean_labels(
    cells: pd.Series, options: DataOptions, notices: list[Notice], are_numbers: bool = False
) -> tuple[Objects, Objects | None]:
    """Each row's label, or "" for a row that is to be left out; and any `Dataset.label_sets`."""
    notices += blank_label_notices(cells)
    cells = _as_chosen(cells.where(cells.str.strip() != "", ""), options.multi_label, notices)
    labels = cells.reset_index(drop=True)
    if has_sets := labels.str.contains(SEVERAL, regex=False).any():
        labels = labels.str.split(SEVERAL).explode().astype("str")
    labels = _merged(labels, notices) if options.merge_labels else labels
    labels = _one_spelling_a_number(labels) if are_numbers else labels
    if not has_sets:
        return labels.to_numpy(dtype=object), None
    found: list[dict[str, None]] = [{} for _ in cells]
    for row, label in labels[labels != ""].items():
        found[row][label] = None
    firsts = np.array([next(iter(own), "") for own in found], dtype=object)
    return firsts, np.fromiter(map(tuple, found), object)


def spelt_as(labels: Iterable[str], classes: Collection[str]) -> dict[str, str]:
    """For each label, the class that it spells: exactly, or in another case, or as 1.0 does 1."""

    def key(label: str) -> Hashable:
        value = value_key(fold_case(_tidy(label)))
        return label.strip() if value == "" else value  # as labels, NA and None are two words

    keys = Counter(map(key, classes))
    known = {key(name): name for name in classes if keys[key(name)] == 1}
    return {one: one if one in classes else known.get(key(one), one) for one in labels}


def _merged(cells: pd.Series, notices: list[Notice]) -> pd.Series:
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
        notices.append(Notice("labels-merged", message, Cure("no_merge_labels")))
    return cells.map({one: _tidy(group[0]) for group in spellings.values() for one in group})


def _one_spelling_a_number(labels: pd.Series) -> pd.Series:
    """Of +1, 1 and 1.0, the commonest spelling stands for all."""
    spellings = labels.value_counts().index
    usual = {value_key(spelling): spelling for spelling in reversed(spellings)}
    return labels.map({one: usual[value_key(one)] if one else "" for one in spellings})


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label).strip()
