"""What is odd about a data set, and may make its results mislead."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Floats, Ints, Mask
from maxent_core.base.errors import Cure, counted, listing, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.data.dataset import SPLITS, Dataset, text_keys
from maxent_core.data.label_matching import look

_TINY_CLASS = 5
# A fault in this share of the test rows moves the figures too far to read them without knowing.
_MANY = 0.1


# The checks, by the code of the notice that each gives.
CHECKS = {
    "blanks": "Blanks",
    "duplicates": "Duplicates",
    "conflicting-labels": "Conflicting labels",
    "look-alikes": "Look-alike spellings",
    "tiny-classes": "Tiny classes",
    "unknown-labels": "Labels not in train",
    "rare-categories": "Rare categories",
    "test-rows-in-train": "Test rows also in train",
    "leak": "Columns that leak the label",
}


class Finding(NamedTuple):
    notice: Notice
    # Positions in the data set of the rows concerned.
    rows: Ints


def _finding(code: str, message: str, rows: Ints, *cures: Cure, is_grave: bool = False) -> Finding:
    return Finding(Notice(code, message, *cures, is_grave=is_grave), rows)


def check_health(dataset: Dataset) -> list[Finding]:
    if not len(dataset.rows("train")):
        return []
    return [
        *_blanks(dataset),
        *_copies(dataset),
        *_look_alikes(dataset),
        *_classes(dataset),
        *_rare(dataset),
        *_leaks(dataset),
    ]


def _first_rows(dataset: Dataset, marked: Mask) -> str:
    numbers = ", ".join(map(str, dataset.inputs.index[marked][:5]))
    return f"{counted(marked.sum(), 'row')} ({numbers}{', …' if marked.sum() > 5 else ''})"


def _blanks(dataset: Dataset) -> Iterator[Finding]:
    inputs = dataset.inputs
    blank = inputs.isna() | (inputs == "")
    for column in dataset.columns("text"):
        if (marked := blank[column].to_numpy()).any():
            message = f"Column {quoted(column)} is blank in {_first_rows(dataset, marked)}."
            yield _finding("blanks", f"{message} They are kept.", np.flatnonzero(marked))
    others = blank.drop(columns=dataset.columns("text"))
    if counts := [f"{quoted(c)} ({n:,})" for c, n in others.sum().items() if n]:
        yield _finding(
            "blanks",
            f'Blanks in {listing(counts)} are kept, and get a "missing" weight of their own.',
            np.flatnonzero(others.any(axis=1)),
        )


def _copies(dataset: Dataset) -> Iterator[Finding]:
    """Rows count as copies when all their feature columns agree."""
    texts = dataset.columns("text")
    cells = dataset.inputs.drop(columns=texts).reset_index(drop=True)
    cells.columns = range(cells.shape[1])
    filled = np.ones(len(dataset), dtype=bool)
    if texts:
        cells["text"] = text_keys(dataset.inputs, texts)
        filled = (cells["text"] != "").to_numpy()
    key = pd.util.hash_pandas_object(cells, index=False)
    rows = pd.DataFrame({"key": key, "label": dataset.labels})

    if (repeats := rows.duplicated().to_numpy() & filled).any():
        yield _finding(
            "duplicates",
            f"The same example and label occur again in {_first_rows(dataset, repeats)}. "
            "They are kept.",
            np.flatnonzero(repeats),
        )
    if (torn := (rows.groupby("key")["label"].transform("nunique") > 1).to_numpy() & filled).any():
        examples = f": {quoted_listing(cells['text'][torn].unique(), 3)}" if texts else ""
        yield _finding(
            "conflicting-labels",
            f"The same example has different labels in {_first_rows(dataset, torn)}{examples}.",
            np.flatnonzero(torn)[np.argsort(key[torn].to_numpy(), kind="stable")],
        )
    seen = key.isin(key[dataset.split == "train"]).to_numpy() & (dataset.split == "test") & filled
    if seen.any():
        # Rows of a narrow table recur by chance, and then do so among the training rows too.
        by_chance = 0 if texts else key[dataset.split == "train"].duplicated(keep=False).mean()
        yield _finding(
            "test-rows-in-train",
            f"Training examples occur again among the test rows, in {_first_rows(dataset, seen)}, "
            "which may flatter the test accuracy.",
            np.flatnonzero(seen),
            is_grave=bool(seen[dataset.split == "test"].mean() > by_chance + _MANY),
        )


def _spelt_out(value: str) -> str:
    return quoted("".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in value))


def _look_alikes(dataset: Dataset) -> Iterator[Finding]:
    columns = {"Labels": pd.Series(dataset.labels)}
    columns |= {f"Values of {quoted(c)}": dataset.inputs[c] for c in dataset.columns("category")}
    for subject, values in columns.items():
        spellings: dict[Hashable, dict[str, str]] = {}
        for value in sorted(values.unique()):
            spellings.setdefault(look(value), {})[value.casefold()] = value
        if alike := [list(group.values()) for group in spellings.values() if len(group) > 1]:
            named = listing(" and ".join(map(_spelt_out, group)) for group in alike)
            yield _finding(
                "look-alikes",
                f"{subject} that differ only in how they are written are kept apart: {named}. "
                "If they mean the same, spell them the same.",
                np.flatnonzero(values.isin({value for group in alike for value in group})),
            )


def _classes(dataset: Dataset) -> Iterator[Finding]:
    counts = dataset.class_counts()
    labels = pd.Series(dataset.labels)
    trained, total = counts["train"], counts.sum(axis=1)
    single = counts.index[(total == 1) & (trained == 1)]
    tiny = counts.index[(total > 1) & trained.between(1, _TINY_CLASS - 1)]
    if len(single):
        yield _finding(
            "tiny-classes",
            "A class with one example can be learned, but not evaluated: "
            f"{quoted_listing(single)}.",
            np.flatnonzero(labels.isin(single)),
        )
    if len(tiny):
        yield _finding(
            "tiny-classes",
            f"Fewer than {_TINY_CLASS} training rows in {counted(len(tiny), 'class', 'classes')}: "
            f"{quoted_listing(tiny)}.",
            np.flatnonzero(labels.isin(tiny)),
        )
    if len(unseen := counts.index[trained == 0]):
        marked = labels.isin(unseen).to_numpy()
        only = "it"
        if dataset.label_sets is not None:
            marked = np.array(list(map(set(unseen).issuperset, dataset.label_sets)))
            only = "no other label"
        yield _finding(
            "unknown-labels",
            f"No training row has the label {quoted_listing(unseen)}. The dev and test rows "
            f"with {only} count as errors: {_first_rows(dataset, marked)}. If a label marks rows "
            "that belong to no class, name it.",
            np.flatnonzero(marked),
            Cure("off_topic_label"),
            is_grave=any(marked[own].sum() > _MANY * len(own) for own in map(dataset.rows, SPLITS)),
        )


def _rare(dataset: Dataset) -> Iterator[Finding]:
    rows = dataset.rows("train")
    for column in dataset.columns("category"):
        alone = ~dataset.inputs[column].iloc[rows].duplicated(keep=False).to_numpy()
        if alone.sum() > max(len(rows) / 4, 20):
            yield _finding(
                "rare-categories",
                f"In column {quoted(column)}, "
                f"{counted(alone.sum(), 'training row has', 'training rows have')} a value "
                "that no other has, so the model can memorise them. Try leaving it out.",
                rows[alone],
                Cure("ignore", column),
            )


def _leaks(dataset: Dataset) -> Iterator[Finding]:
    rows = np.random.default_rng(0).permutation(dataset.rows("train"))[:4000]
    labels, classes = pd.factorize(dataset.labels[rows])
    if len(rows) < 20 or len(classes) < 2:
        return
    for column, own in dataset.inputs.items():
        values, role = own.to_numpy()[rows], dataset.roles[column]
        is_blank = np.isnan(values) if role == "number" else values == ""
        # Blanks are the lowest of all values.
        is_grave, has_blanks = True, is_blank.any()
        is_ordered = role == "number" and not has_blanks
        codes = values if is_ordered else pd.factorize(values, sort=True)[0].astype(float)
        if role in ("category", "number") and (share := _share_predicted(codes, labels)):
            fact = f"alone predicts {share:.0%} of the labels"
        elif (label := _class_marked(~is_blank, labels, 0.3)) is not None:
            fact = f"is filled only in rows of the class {quoted(classes[label])}"
        elif has_blanks and (label := _class_marked(is_blank, labels, 0.9)) is not None:
            fact = f"is blank only in the rows of the class {quoted(classes[label])}"
        elif role != "text" and (label := _class_of_a_value(codes, labels)) is not None:
            # A real rule can look like this too.
            fact, is_grave = f"alone tells which rows are {quoted(classes[label])}", False
        else:
            continue
        message = f"Column {quoted(column)} {fact}. If it is not known before the label is, "
        yield _finding(
            "leak", f"{message}leave it out.", rows[:0], Cure("ignore", column), is_grave=is_grave
        )


def _share_predicted(values: Floats, labels: Ints) -> float | None:
    """Return how many of half the labels the other half's nearest values predict, if nearly all."""
    half = len(labels) // 2
    order = np.argsort(values[:half], kind="stable")
    known = values[:half][order]
    edges, asked = known[:-1] / 2 + known[1:] / 2, len(labels) - half
    allowed = 0.03 * (1 - np.bincount(labels).max() / len(labels))
    # Most columns make too many errors on the first few rows already.
    for rows in (slice(half, half + asked // 8), slice(half, None)):
        guesses = labels[order[np.searchsorted(edges, values[rows])]]
        if (error := np.count_nonzero(guesses != labels[rows]) / asked) > allowed:
            return None
    return 1 - error


def _class_marked(marked: Mask, labels: Ints, least_share: float) -> int | None:
    """Return the one class of the marked rows, if they are so much of it, and not by chance."""
    counts = np.bincount(labels[marked], minlength=1)
    label = int(counts.argmax())
    size = (labels == label).sum()
    is_whole = counts[label] >= max(0.98 * marked.sum(), least_share * size)
    return label if is_whole and (size / len(labels)) ** counts[label] < 1e-6 else None


def _class_of_a_value(codes: Floats, labels: Ints) -> int | None:
    """Return a class whose rows are those with one common value, or those without it."""
    values, counts = np.unique(codes, return_counts=True)
    for value in values[counts >= len(labels) / 20]:
        for marked in (codes == value, codes != value):
            if (label := _class_marked(marked, labels, 0.95)) is not None:
                return label
    return None
