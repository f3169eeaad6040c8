"""Decide what each column is for: as the user says, as the format declares, or by a guess."""

from dataclasses import dataclass

import pandas as pd
import regex

from maxent_core.base.errors import InputError, quoted, quoted_listing
from maxent_core.data import dates
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.data.names import LABEL_NAMES, SPLIT_NAME, SPLIT_WORDS, TEXT_NAMES
from maxent_core.data.numbers import is_missing, looks_numeric
from maxent_core.data.options import DataOptions
from maxent_core.data.table import Table, name_key

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
_ID_NAME = regex.compile(
    r"(?i:(.*[ _-])?(id|uuid|guid)|index|idx|row|unnamed:? \d+|__index_level_0__)|.*[a-z]I[Dd]"
)
# Known by name alone, since some files pad real quantities with zeros.
_POSTCODE_NAME = regex.compile(r"zip|plz|.*(zip|post|postal)code")
_SAMPLE_ROWS = 5000
# So few distinct dates serve as categories.
_FEW_DATES = 20


@dataclass(frozen=True)
class Roles:
    by_column: dict[str, str]
    notices: tuple[str, ...]

    def column(self, role: str) -> str | None:
        return next((name for name, its_role in self.by_column.items() if its_role == role), None)


def assign_roles(table: Table, options: DataOptions) -> Roles:
    notices: list[str] = []
    roles = _chosen_roles(table, options)
    split = table.find(SPLIT_NAME)
    if split and split not in roles and split_words(table.cells[split]).notna().any():
        roles[split] = "split"
    if "label" not in roles.values():
        roles[_guess_label(table, [c for c in table.columns if c not in roles], notices)] = "label"
    label = next(name for name, role in roles.items() if role == "label")

    # Test rows have no say in what becomes a feature.
    cells = table.cells
    if split and roles.get(split) == "split" and (split_words(cells[split]) != "test").any():
        cells = cells[split_words(cells[split]) != "test"]
    declared = table.declared_roles
    guessed = {c: declared.get(c) or guess_kind(cells[c]) for c in table.columns if c not in roles}
    useless = {
        column: reason
        for column, kind in guessed.items()
        if (reason := _why_useless(cells[column], kind, cells[label]))
    }
    if set(useless) == set(guessed) and not set(roles.values()) & set(FEATURE_ROLES):
        # Better a suspicious column, which the health check then warns of, than none.
        useless = {c: reason for c, reason in useless.items() if cells[c].nunique() < 2}
    notices += [
        f"Column {quoted(column)} is left out: {reason}. To use it, give it a role."
        for column, reason in useless.items()
    ]
    roles |= guessed | dict.fromkeys(useless, "ignored")
    notices += [
        f"The dates in column {quoted(column)} are read as years: 2024.5 is the middle of 2024."
        for column, role in roles.items()
        if role == "number" and dates.are_dates(cells[column][~is_missing(cells[column])])
    ]
    return Roles({column: roles[column] for column in table.columns}, tuple(notices))


def split_words(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.lower().map(SPLIT_WORDS)


def _chosen_roles(table: Table, options: DataOptions) -> dict[str, str]:
    chosen = {
        "label": () if options.label is None else (options.label,),
        "text": _one_by_one(table, options.text),
        "number": _one_by_one(table, options.number),
        "category": _one_by_one(table, options.category),
        "ignored": _one_by_one(table, options.ignore),
    }
    roles: dict[str, str] = {}
    for role, names in chosen.items():
        for name in names:
            column = table.require(name, "to ignore" if role == "ignored" else f"to use as {role}")
            if roles.setdefault(column, role) != role:
                raise InputError(
                    f"Column {quoted(column)} can't be both {roles[column]} and {role}. Choose one."
                )
    if options.group is not None:
        roles.setdefault(table.require(options.group, "to group by"), "ignored")
    return roles


def _one_by_one(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
    """A comma parts two names, unless it belongs to a column's own."""
    return tuple(
        part.strip() for name in names for part in ([name] if table.find(name) else name.split(","))
    )


def _guess_label(table: Table, free: list[str], notices: list[str]) -> str:
    if table.usual_label in free:
        return table.usual_label
    by_key = {name_key(column): column for column in reversed(free)}
    named = [by_key[name] for name in LABEL_NAMES if name in by_key]
    if len(named) == 1:
        return named[0]
    possible = named or [column for column in free if _could_be_label(table.cells[column])]
    if not possible or len(free) == len(table.columns) == 1:
        raise InputError(
            f"{quoted(table.name)} has no label column. Its columns are "
            f"{quoted_listing(table.columns, 20)}. Add one, or name it (--label)."
        )
    if named or len(possible) == 1:
        label = possible[0]
    elif possible[-1] == free[-1] and _is_clearly_classes(table.cells[free[-1]]):
        label = free[-1]
    else:
        raise InputError(
            f"Which column of {quoted(table.name)} is the label? It could be "
            f"{quoted_listing(possible, 8)}. Name it (--label)."
        )
    notices.append(f"Column {quoted(label)} is taken as the label. If not, name it (--label).")
    return label


def _could_be_label(cells: pd.Series) -> bool:
    values = cells[cells.str.strip() != ""]
    distinct = values.drop_duplicates()
    if name_key(str(cells.name)) in TEXT_NAMES or len(distinct) > max(len(values) / 2, 2):
        return False
    if looks_numeric(distinct[~is_missing(distinct)]).all():
        return len(distinct) <= 200 and distinct.str.fullmatch(r" *[+-]?\d+([.,]0)? *").all()
    return guess_kind(cells) == "category"


def _is_clearly_classes(cells: pd.Series) -> bool:
    distinct = cells.drop_duplicates()
    return len(distinct) == 2 or (len(distinct) > 2 and not looks_numeric(distinct).all())


def guess_kind(cells: pd.Series) -> str:
    """Whether a column of strings holds text, numbers or categories."""
    if name_key(str(cells.name)) in TEXT_NAMES:
        return "text"
    values = cells[~is_missing(cells)]
    values = values.iloc[:: len(values) // _SAMPLE_ROWS + 1].str.strip()
    if values.empty:
        return "category"
    if dates.are_dates(values):
        return "number"
    if _POSTCODE_NAME.fullmatch(name_key(str(cells.name))):
        return "category"
    numeric = looks_numeric(values)
    # A few words among numbers are mistakes to report, unless they recur, as "5+" does in 1…4, 5+.
    words_recur = numeric.mean() < 0.95 and values[~numeric].duplicated().any()
    if numeric.mean() > 0.6 and not (words_recur and values[numeric].nunique() <= 10):
        return "number"
    return "text" if is_free_text(values) else "category"


def is_free_text(values: pd.Series) -> bool:
    distinct = values[values != ""].drop_duplicates()
    sample = distinct.iloc[:500].tolist()
    words = sum(len(v.split()) + len(UNSPACED.findall(v)) / 2 for v in sample) / (len(sample) or 1)
    letters = sum(c.isalpha() for v in sample for c in v[:50])
    if letters < sum(c.isdigit() for v in sample for c in v[:50]):
        return False
    variety = len(distinct) / max((values != "").sum(), 1)
    return words >= 6 or (words >= 2.5 and variety > 0.2) or (variety > 0.5 and len(distinct) > 20)


def _why_useless(cells: pd.Series, kind: str, labels: pd.Series) -> str | None:
    if kind == "ignored":
        return "it holds lists, records or file names"
    cells = cells.str.strip()
    distinct = cells.nunique()
    if distinct == 1:
        return "it is the same in every row"
    if distinct == 2 and (cells != "").sum() == 1 and len(cells) > 2:
        return "it is filled in only one row"
    if kind != "number" and distinct > _FEW_DATES and dates.are_other_dates(cells[cells != ""]):
        return "its dates can be read only if written as 2024-02-05"
    if _is_row_id(cells, kind, distinct):
        return "it looks like a row id"
    labels = labels.str.strip().str.lower()
    is_code = kind == "category" or (kind == "number" and cells.str.fullmatch(r"-?\d+").all())
    if is_code and distinct == labels.nunique() < len(cells) / 2:
        pairs = pd.DataFrame({"value": cells, "label": labels}).drop_duplicates()
        if len(pairs) == distinct:
            return "it maps one-to-one onto the label"
    return None


def _is_row_id(cells: pd.Series, kind: str, distinct: int) -> bool:
    if distinct < 0.95 * len(cells):
        return False
    if _ID_NAME.fullmatch(str(cells.name)):
        return True
    if len(cells) < 20:
        return False
    if kind == "number":
        if not cells.str.fullmatch(r"\d{1,15}").all() or distinct < len(cells):
            return False
        # Counting numbers, in any order; the gaps are where the test rows were.
        values = cells.astype("int64")
        return values.max() - values.min() < 1.5 * len(cells)
    return kind == "category" or cells.str.fullmatch(r"\S*\d\S*").mean() > 0.9
