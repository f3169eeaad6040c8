"""Labels stay strings. Only an empty one is missing."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Objects
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted
from maxent_core.base.notices import Notice
from maxent_core.data.label_matching import spelt_as
from maxent_core.reading.cells.spelling import fold_case, value_key
from maxent_core.reading.kinds import looks_numeric
from maxent_core.reading.options import MULTI_LABEL, DataOptions
from maxent_core.reading.table import SEVERAL

# As the option `missing_label`, it says that every label is a class.
_ONLY_BLANK = "blank"
_MINUS_ONE = r"\s*-1([.,]0)?\s*"
# The last four are common inside a single label too.
_SURE_SEPARATORS, _OTHER_SEPARATORS = ",|;", "/+# "
# As Python and JSON write a list of labels.
_LIST = r"\[.*\]"


def without_missing_mark(cells: pd.Series, options: DataOptions) -> pd.Series:
    """Return the label cells, blank where they have the mark for "no label"."""
    if (mark := options.missing_label) in (None, _ONLY_BLANK):
        return cells
    spellings = spelt_as(cells.unique(), [str(mark)])
    return cells.mask(cells.isin([label for label in spellings if spellings[label] == mark]), "")


def ask_about_minus_one(
    labels: Objects, split: Objects, options: DataOptions, seeks_unlabelled: bool = False
) -> None:
    """Refuse a label -1 that may mean "no label", unless the options say what it means."""
    if options.missing_label is not None:
        return
    distinct = pd.Series(pd.unique(labels[labels != ""]), dtype="str")
    is_mark = distinct.str.fullmatch(_MINUS_ONE)
    if not is_mark.any() or (~is_mark).sum() < 2:
        return
    mark = distinct[is_mark].iloc[0]
    # Public sets hide their test rows' labels so.
    hides_tests = (split == "test").sum() > 1 and (labels[split == "test"] == mark).all()
    if seeks_unlabelled or hides_tests or not looks_numeric(distinct[~is_mark]).any():
        raise InputError(
            f"The label of {counted((labels == mark).sum(), 'row')} is {quoted(mark)}, which often "
            'means "no label". Say whether it does, or only a blank does.',
            Cure("missing_label", mark),
            Cure("missing_label", _ONLY_BLANK),
        )


def _parted(cells: pd.Series, choice: str | None, classes: Collection[str]) -> pd.Series:
    """Put `SEVERAL` between the labels in cells such as "anger,joy". A known class stays whole."""
    if choice == "whole" or cells.str.contains(SEVERAL, regex=False).any():
        return cells.str.replace(SEVERAL, ", ") if choice == "whole" else cells
    spelt = spelt_as(cells.unique(), classes)
    texts = {cell: cell.strip() for cell in spelt if cell and spelt[cell] not in classes}
    if are_lists := not classes and all(re.fullmatch(_LIST, text) for text in texts.values()):
        are_lists = any("," in text or "'" in text or '"' in text for text in texts.values())
    if are_lists or classes:
        texts = {c: t[1:-1] if re.fullmatch(_LIST, t) else t for c, t in texts.items()}
    alone = {fold_case(text.strip("'\"")) for text in (*texts.values(), *classes)}

    def parts(text: str, separator: str) -> list[str]:
        return [own for part in text.split(separator) if (own := part.strip().strip("'\""))]

    def share_alone(separator: str) -> float:
        """How many of the parts are labels elsewhere. It is negative if no cell has parts."""
        listed = (own for text in texts.values() if len(own := parts(text, separator)) > 1)
        found = {fold_case(part) for own in listed for part in own}
        return len(found & alone) / len(found) if found else -1

    # The user's choice says that there are several, so it takes less to find them.
    least = dict.fromkeys(_SURE_SEPARATORS, 0 if choice and not classes else 0.5)
    least |= dict.fromkeys(_OTHER_SEPARATORS if choice else "", 0.75)
    shares = {mark: share for mark in least if (share := share_alone(mark)) >= least[mark]}
    if not (shares or are_lists):
        return cells
    separator = "," if are_lists else max(shares, key=shares.__getitem__)
    lists = {cell: SEVERAL.join(parts(text, separator)) for cell, text in texts.items()}
    return cells.map(lambda cell: lists.get(cell, cell)).astype("str")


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
            "use each of them, drop those rows, or take each such cell as one label.",
            *(Cure("multi_label", value) for value in MULTI_LABEL),
        )
    if choice == "drop":
        notices.append(Notice("several-labels", f"Dropped {rows} with several labels."))
        return cells.where(~several, "")
    notices.append(Notice("several-labels", f"Kept only the first label of {rows} with several."))
    return cells.str.split(SEVERAL).str[0].astype("str")


def _blank_notices(cells: pd.Series) -> list[Notice]:
    blank = cells.index[cells.str.strip() == ""]
    if len(blank) == len(cells):
        return [Notice("blank-labels", "No row has a label yet.")]
    notice = Notice(
        "blank-labels", f"Left out {counted(len(blank), 'row')} with no label: {listing(blank)}."
    )
    return [notice] if len(blank) else []


def clean_labels(
    cells: pd.Series,
    options: DataOptions,
    notices: list[Notice],
    are_numbers: bool = False,
    classes: Collection[str] = (),
) -> tuple[Objects, Objects | None]:
    """Each row's label, or "" for a row that is to be left out; and any `Dataset.label_sets`."""
    notices += _blank_notices(cells)
    cells = _parted(cells.where(cells.str.strip() != "", ""), options.multi_label, classes)
    cells = _as_chosen(cells, options.multi_label, notices)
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
