"""Decide what each column is for: as the user says, as the format declares, or by a guess."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import regex

from maxent_core.base.arrays import Ints
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import FEATURE_ROLES
from maxent_core.data.grouping import NO_GROUP, is_id_name, repeated_id
from maxent_core.reading.bookkeeping import BOOKKEEPING, bookkeeping_columns
from maxent_core.reading.cells.spelling import name_key
from maxent_core.reading.downloaded import ADDED
from maxent_core.reading.kinds import (
    bare_number_columns,
    guess_kind,
    is_missing,
    kind_by_name,
    looks_numeric,
    survey,
)
from maxent_core.reading.names import LABEL_NAMES, SPLIT_NAME, SPLIT_WORDS, TEXT_NAMES
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers.frames import INDEX
from maxent_core.reading.stacking import by_column
from maxent_core.reading.table import Table, cells_in

_ID_NAME = regex.compile(r"(?i:(.*[ _-])?(id|uuid|guid)|index|idx|row|unnamed:? \d+)|.*[a-z]I[Dd]")
# What labelling tools write beside a label that a person has checked.
_APPROVALS = ("accept", "accepted", "approve", "approved", "correct", "confirmed", "keep")
_REJECTIONS = (
    *("reject", "rejected", "ignore", "ignored", "skip", "skipped"),
    *("discard", "discarded", "incorrect", "wrong"),
)
_VERDICT_NAMES = ("answer", "verdict")
_APPROVAL_NAME = regex.compile(r"(is|label)?(accepted|approved|correct|confirmed)")
_MOST_VERDICTS = 6
_SAMPLE_ROWS = 5000


class NoLabelsError(InputError):
    """Keywords or an earlier model can do without them."""


@dataclass(frozen=True)
class Roles:
    by_column: dict[str, str]
    notices: tuple[Notice, ...]
    # The column whose rows stay together, whether it was named or guessed.
    group: str | None = None

    def column(self, role: str) -> str | None:
        return next((name for name, its_role in self.by_column.items() if its_role == role), None)


def assign_roles(table: Table, options: DataOptions, held_out: Collection[Table] = ()) -> Roles:
    """`table` holds the `selected_rows`, and `held_out` has any dev and test files."""
    notices: list[Notice] = []
    guesses_group = options.group is None and options.split_by_time is None
    if options.group == NO_GROUP and not table.find(NO_GROUP):
        options = replace(options, group=None)
    bookkeeping = dict.fromkeys(bookkeeping_columns(table.columns), BOOKKEEPING)
    table = replace(table, left_out=bookkeeping | table.left_out)
    roles = _chosen_roles(table, options)
    split = table.find(SPLIT_NAME)
    if split and split not in roles and split_words(table.cells[split]).notna().any():
        roles[split] = "split"
    if "label" not in roles.values():
        roles[_guess_label(table, [c for c in table.columns if c not in roles], notices)] = "label"
    label = next(name for name, role in roles.items() if role == "label")
    group = options.group
    if guesses_group and (group := _guess_group(table, roles, label, held_out)):
        roles[group] = "ignored"
        message = (
            f"The ids in column {quoted(group)} recur, so it is no input, and rows that share one "
            "stay on one side of every split. The figures are then those for new ids. If the "
            "model is meant for the same ids, make it a category."
        )
        notices.append(Notice("group-guessed", message, Cure("category", group)))

    # Test rows have no say in what becomes a feature.
    cells = table.cells
    if split and roles.get(split) == "split" and (split_words(cells[split]) != "test").any():
        cells = cells[split_words(cells[split]) != "test"]
    declared, labelled = table.declared_roles, cells[label].str.strip() != ""
    free = [column for column in table.columns if column not in roles]
    columns = dict(cells[free].items())
    bare = {name for name in bare_number_columns(columns) if not kind_by_name(name)}
    classes = pd.factorize(cells[label].str.strip().str.lower())[0]
    verdicts, useless, reasons = {}, {}, dict(table.left_out)
    few = max(_MOST_VERDICTS, classes.max(initial=0) + 1)
    measured = {c for c in bare - declared.keys() if _are_measurements(columns[c], few)}
    guessed = dict.fromkeys(measured - reasons.keys(), "number")
    others = (item for item in columns.items() if item[0] not in measured)
    for name, codes in by_column(others, _value_codes):
        column, distinct = columns[name], len(pd.unique(codes))
        if distinct <= _MOST_VERDICTS and (good := _approval(column)):
            verdicts[name] = good
            if name_key(name) in _VERDICT_NAMES:
                reasons[name] = "it is a verdict on the label"
        if name in reasons:
            continue
        guessed[name] = declared.get(name) or (
            "number" if name in bare else _kind(column, labelled)
        )
        if reason := _why_useless(column, guessed[name], codes, distinct, classes):
            useless[name] = reason
    if set(useless) == set(guessed) and not set(roles.values()) & set(FEATURE_ROLES):
        # Better a suspicious column, which the health check then warns of, than none.
        useless = {c: reason for c, reason in useless.items() if cells[c].nunique() < 2}
    if options.labels_optional and len(cells) < 2:  # too few rows to tell
        useless = {}
    reasons = {column: reason for column, reason in (reasons | useless).items() if column in free}
    notices += _left_out_notices(reasons)
    roles |= guessed | dict.fromkeys(reasons, "ignored")
    notices += _mixed_columns(cells[[c for c in guessed if roles[c] == "category"]], table)
    notices += [
        Notice(
            "verdict",
            f"Column {quoted(column)} may be a verdict on each label, and rows are used whatever "
            f"it says. If it is, keep only those with {quoted(good)}.",
            Cure("where", f"{column}={good}"),
        )
        for column, good in verdicts.items()
    ]
    return Roles({column: roles[column] for column in table.columns}, tuple(notices), group)


def _guess_group(
    table: Table, roles: dict[str, str], label: str, held_out: Collection[Table]
) -> str | None:
    """Leaving an id out doesn't keep its rows together, so an ignored one counts too."""
    names = [
        name
        for name in filter(is_id_name, table.columns)
        if roles.get(name, "ignored") == "ignored" and table.left_out.get(name, INDEX) == INDEX
    ]
    if not names:
        return None
    tables, marks = [table, *held_out], next((c for c in roles if roles[c] == "split"), None)
    parts = np.repeat(range(len(tables)), [len(own.cells) for own in tables]).astype(str)
    split = parts.astype(object) + (cells_in(tables, marks) if marks else "")
    return repeated_id(
        {name: cells_in(tables, name) for name in names}, cells_in(tables, label), split
    )


def _left_out_notices(reasons: dict[str, str]) -> Iterator[Notice]:
    if columns := [column for column, reason in reasons.items() if reason == BOOKKEEPING]:
        named = f"Left out as a tool's bookkeeping: {quoted_listing(columns, 12)}."
        yield Notice("bookkeeping", f"{named} To use such a column, give it a role.")
    for column, reason in reasons.items():
        if reason not in (ADDED, BOOKKEEPING):
            named = f"Column {quoted(column)} is left out: {reason}."
            yield Notice("column-left-out", f"{named} To use it, give it a role.")


def _are_measurements(numbers: pd.Series, few: int) -> bool:
    """Whether the first cells show over `few` values and no id, so that none need be counted."""
    first = [cell.strip() for cell in numbers.array[: 2 * few].tolist()]
    return len(set(first)) > few and not (first[0].isdigit() or _ID_NAME.fullmatch(numbers.name))


def _value_codes(cells: pd.Series) -> Ints:
    return pd.factorize(cells.str.strip())[0]


def _kind(cells: pd.Series, labelled: pd.Series) -> str:
    """Footnotes, which have no label, don't make a number column anything else."""
    kind = guess_kind(cells)
    if kind == "number" or labelled.all() or not survey(cells).is_mostly_quantities:
        return kind
    return guess_kind(cells[labelled])


def _approval(cells: pd.Series) -> str | None:
    """If the column accepts some rows and rejects others, the value with which it accepts."""
    distinct = cells.unique()
    if len(distinct) > _MOST_VERDICTS:
        return None
    approvals: tuple[str, ...] = _APPROVALS
    rejections: tuple[str, ...] = _REJECTIONS
    if _APPROVAL_NAME.fullmatch(name_key(str(cells.name))):
        approvals, rejections = ("true", "yes", "1"), ("false", "no", "0")
    words = {value.strip().lower(): value.strip() for value in distinct}
    good = next((words[word] for word in approvals if word in words), None)
    return good if words.keys() & set(rejections) else None


def _mixed_columns(categories: pd.DataFrame, table: Table) -> Iterator[Notice]:
    for name, cells in categories.items():
        found = survey(cells)
        if name not in table.declared_roles and found.is_mostly_quantities and not found.fits.all():
            yield (
                Notice(
                    "mixed-column",
                    f"Column {quoted(name)} mixes {found.holds}s with values such as "
                    f"{quoted_listing(found.values[~found.fits].unique(), 2)}, so it is read as "
                    f"categories. To have {found.holds}s, correct or empty those cells.",
                )
            )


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
    purposes = {
        "group": "to group by",
        "weight": "of weights",
        "frequency": "of counts",
        "split_by_time": "to split by",
    }
    for option, purpose in purposes.items():
        if (name := getattr(options, option)) is not None:
            roles.setdefault(table.require(name, purpose, Cure(option)), "ignored")
    for name, values in options.conditions().items():
        column = table.require(name, "to choose rows by", Cure("where"))
        if len(values) == 1 and name_key(column) != SPLIT_NAME:
            roles.setdefault(column, "ignored")
    return roles


def _one_by_one(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
    """A comma parts two names, unless it belongs to a column's own."""
    return tuple(
        part.strip() for name in names for part in ([name] if table.find(name) else name.split(","))
    )


def _guess_label(table: Table, free: list[str], notices: list[Notice]) -> str:
    by_key = {name_key(column): column for column in reversed(free)}
    named = [by_key[name] for name in LABEL_NAMES if name in by_key]
    if table.usual_label in free:
        label, others = table.usual_label, named
    elif named and name_key(named[0]) == "label":
        label, others = named[0], named
    else:
        # A first sifting of the whole table, for too many values. One more may be the blank.
        most = max(len(table.cells) / 2, 2) + 1
        coded = by_column(table.cells[free].items(), _value_codes)
        few = [column for column, codes in coded if len(pd.unique(codes)) <= most]
        possible = [column for column in few if _could_be_label(table.cells[column])]
        plain = [column for column in possible if column not in table.left_out]
        label = named[0] if named else _label_by_look(table, free, plain or possible)
        others = [*named, *(c for c in possible if _is_rival(table.cells[c]))]
    others = [column for column in dict.fromkeys(others) if column != label]
    if others or not (label in named or label == table.usual_label):
        rivals = f" It could also be {quoted_listing(others, 8)}." if others else ""
        message = f"Column {quoted(label)} is taken as the label.{rivals} "
        notices.append(Notice("label-guessed", f"{message}To use another, name it.", Cure("label")))
    return label


def _is_rival(cells: pd.Series) -> bool:
    """Whether a column that could be the label is likely enough to be named."""
    distinct = cells.nunique()
    return distinct > 1 and (distinct <= 20 or guess_kind(cells) != "number")


def _label_by_look(table: Table, free: list[str], possible: list[str]) -> str:
    if not possible or len(free) == len(table.columns) == 1:
        raise NoLabelsError(
            f"{quoted(table.name)} has no label column. Its columns are "
            f"{quoted_listing(table.columns, 20)}. Add one, or name it, or give keywords instead.",
            Cure("label"),
            Cure("keywords"),
        )
    if len(possible) == 1 or (
        possible[-1] == free[-1] and _is_clearly_classes(table.cells[free[-1]])
    ):
        return possible[-1]
    raise InputError(
        f"Which column of {quoted(table.name)} is the label? It could be "
        f"{quoted_listing(possible, 8)}. Name it.",
        Cure("label"),
    )


def _could_be_label(cells: pd.Series) -> bool:
    values = cells[cells.str.strip() != ""]
    distinct = values.drop_duplicates()
    if name_key(str(cells.name)) in TEXT_NAMES or len(distinct) > max(len(values) / 2, 2):
        return False
    if looks_numeric(distinct[~is_missing(distinct)].iloc[:_SAMPLE_ROWS]).all():
        is_whole = distinct.str.fullmatch(r" *[+-]?\d+([.,]0)? *").all()
        return 1 <= len(distinct) <= 200 and is_whole
    kind = guess_kind(cells)
    # Such as "1 star" to "5 stars".
    is_grade = kind == "number" and len(distinct) <= 10 and bool(survey(cells).units)
    return kind == "category" or is_grade


def _is_clearly_classes(cells: pd.Series) -> bool:
    distinct = cells.drop_duplicates()
    return len(distinct) == 2 or (len(distinct) > 2 and not looks_numeric(distinct).all())


def _why_useless(
    cells: pd.Series, kind: str, codes: Ints, distinct: int, classes: Ints
) -> str | None:
    """`codes` stand for the `distinct` values of the cells, and `classes` for the rows' labels."""
    if distinct == 1:
        return "it is the same in every row"
    is_nearly_constant = distinct == 2 and (codes == codes[0]).sum() in (1, len(codes) - 1)
    if is_nearly_constant and len(cells) > 2 and (cells.str.strip() != "").sum() == 1:
        return "it is filled in only one row"
    if _is_row_id(cells, kind, distinct):
        return "it looks like a row id"
    if distinct == classes.max(initial=-1) + 1 < len(cells) / 2:
        is_paired = len(pd.unique(codes * distinct + classes)) == distinct
        if is_paired and _holds_codes(cells, kind):
            return "it maps one-to-one onto the label"
    return None


def _holds_codes(cells: pd.Series, kind: str) -> bool:
    return kind == "category" or (kind == "number" and cells.str.fullmatch(r"\D*\d+\D*").all())


def _is_row_id(cells: pd.Series, kind: str, distinct: int) -> bool:
    if distinct < 0.95 * len(cells):
        return False
    if _ID_NAME.fullmatch(str(cells.name)):
        return True
    if len(cells) < 20 or (kind == "number" and not cells.iloc[0].strip().isdigit()):
        return False
    cells = cells.str.strip()
    if kind == "number":
        if not cells.str.fullmatch(r"\d{1,15}").all() or distinct < len(cells):
            return False
        # Counting numbers, in any order; the gaps are where the test rows were.
        values = cells.astype("int64")
        return values.max() - values.min() < 1.5 * len(cells)
    return kind == "category" or cells.str.fullmatch(r"\S*\d\S*").mean() > 0.9
