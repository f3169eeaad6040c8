"""For those who label in a spreadsheet: the rows to label next, and the labels to check."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, flag, quoted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.choosing import without_thresholds
from maxent_core.config.resolving import ignored_settings
from maxent_core.data.building import require_two_classes
from maxent_core.data.loading import load_tables
from maxent_core.experiments.label_check import checking_settings
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.learner import Learner
from maxent_core.labelling.pool import Pool, Row
from maxent_core.labelling.queue import next_rows
from maxent_core.labelling.review import find_suspects
from maxent_core.reading.downloaded import ADDED, GUESS
from maxent_core.reading.options import DataOptions


@dataclass(frozen=True, eq=False)
class Sheet:
    # Plain values, with each row's number and file.
    records: list[dict[str, Any]]
    # The same as a table, followed by the rows' own cells.
    table: pd.DataFrame
    notices: list[Notice]


def suggest_rows(
    data: Any,
    config: Config | None = None,
    *,
    count: int = 20,
    options: DataOptions | None = None,
    dev: Any | None = None,
    test: Any | None = None,
) -> pd.DataFrame:
    """Choose the rows with a blank label that are most worth labelling next.

    A model learns from the labelled rows, but for your own dev and test rows. It asks for the rows
    whose two likeliest classes are closest, leaves out near-copies, and gives rare classes a turn.
    With neither two classes nor keywords there is no model, and the rows are drawn at random.

    Parameters
    ----------
    data : str, Path, DataFrame or list
        What `load_dataset` takes. It needs no labels, and no label column.
    config : Config, default=None
        The settings of the model, such as its keywords. None means `Config()`.
    count : int, default=20
        How many rows to choose, at most.
    options : DataOptions, default=None
        The columns' roles and how to read the file, where they should not be guessed.
    dev : str, Path or DataFrame, default=None
        Development rows. They are neither learned from nor chosen.
    test : str, Path or DataFrame, default=None
        Test rows. They are neither learned from nor chosen.

    Returns
    -------
    DataFrame
        The closest call first. Its index is the row's number: as a spreadsheet numbers it, or for
        a DataFrame its position. `label_guess` and `runner_up` are the two likeliest classes, and
        `margin` the difference of their probabilities. The row's own cells follow.

    Examples
    --------
    >>> import pandas as pd
    >>> from maxent_core import suggest_rows
    >>> texts = ["my bill is wrong", "the router is down", "a wrong bill", "the router bill"]
    >>> calls = pd.DataFrame({"text": texts, "label": ["billing", "internet", "", ""]})
    >>> suggest_rows(calls, count=1)["text"].tolist()
    ['the router bill']
    """
    table, others = load_tables(data, options := options or DataOptions(), dev=dev, test=test)
    pool = Pool(table, options, others, is_measured=False)
    sheet = to_label(pool, config or Config(), count).table
    return sheet.set_index(sheet.columns[0]).rename_axis("row")


def to_label(pool: Pool, config: Config, count: int, given: Collection[str] = ()) -> Sheet:
    """List the rows to label next. `given` names the settings that the user typed."""
    if count < 1:
        raise InputError(f"The number of rows must be at least 1, not {count}.", Cure("count"))
    if not (pool.is_open & (pool.split == "train")).any():
        raise InputError(
            f"{quoted(pool.base.name)} has no training row with a blank in column "
            f"{quoted(pool.label_column)}, so there is nothing to label. Add rows and leave their "
            "label empty; or, if that column is not the label, name the label or add one.",
            Cure("label"),
            Cure("new_label"),
        )
    labels = Labels(pool)
    guide = Learner(pool, _without_decisions(config)).fit(labels)
    if guide.fault:
        raise guide.fault
    chosen = next_rows(labels, guide, count, only="chosen")
    chosen.sort(key=lambda one: (one.is_leftover, 1 if one.margin is None else one.margin))
    names = [*guide.classes, None]  # for the code -1
    found = [
        {"label": names[first], "runner_up": names[second], "margin": one.margin}
        for one in chosen
        for first, second in [guide.leaders[one.place]]
    ]
    notices = [*pool.loading_notices, *pool.notices, *guide.notices]
    if guide.has_model:
        notices += _ignored(pool, config, given, {})
    else:
        message = (
            "There is no model yet, so these rows are drawn at random, and no setting of a model "
            "has any effect. Label rows of at least two classes, or give keywords."
        )
        notices.append(Notice("no-model", message, Cure("keywords")))
    if len(chosen) < count:
        message = f"That is all: {counted(len(chosen), 'training row')} with no label."
        notices.append(Notice("no-more-rows", message))
    rows = [one.row for one in chosen]
    # A guess must not pass for a label when the sheet is filled in and loaded.
    columns = {"label": GUESS, "runner_up": "runner_up", "margin": "margin"}
    sheet = _sheet(pool, rows, found, columns, notices)
    for column in pool.base.columns("split"):
        sheet.table[column] = sheet.table[column].replace("", "train")
    return sheet


def to_check(pool: Pool, config: Config, count: int | None, given: Collection[str] = ()) -> Sheet:
    """List the suspect labels. `given` names the settings that the user typed."""
    require_two_classes(pool.base)
    suspects = find_suspects(Labels(pool), _without_decisions(config))
    shown = suspects[:count]
    # With no edits, a class's identity is its name.
    found = [
        {"split": one.row.split, "label": one.label, "suggested": one.suggested, "odds": one.odds}
        for one in shown
    ]
    summary = (
        f"Models that never saw the row prefer another class for {len(suspects):,} of "
        f"{counted((pool.labels != '').sum(), 'label')}. Often the model is the one that is wrong, "
        "and more often the lower the odds."
    )
    notices = [
        *pool.loading_notices,
        *_ignored(pool, config, given, checking_settings(pool.base, config)[1]),
        Notice("suspects", summary),
    ]
    if any(one.row.split != "train" for one in shown):
        message = (
            "Changing the label of a dev or test row changes the yardstick: accuracies from before "
            "and after can't be compared."
        )
        notices.append(Notice("held-out-suspects", message))
    columns = {name: name for name in ("split", "label", "suggested", "odds")}
    repeated = (pool.label_column, *pool.base.columns("split"))
    return _sheet(pool, [one.row for one in shown], found, columns, notices, repeated)


def _without_decisions(config: Config) -> Config:
    """The rows go by the model's probabilities, and not by its answers."""
    return without_thresholds(config).replace(keep=0)


def _ignored(
    pool: Pool, config: Config, given: Collection[str], reasons: Mapping[str, str]
) -> list[Notice]:
    """Name the settings without effect: on this data, or on this sheet for one of the `reasons`."""
    typed = {*config.as_typed()[1], *given}
    own = {name: why for name, why in reasons.items() if name in typed}
    plain = config.replace(**{name: getattr(Config(), name) for name in own})
    return [
        *ignored_settings(plain, set(pool.base.roles.values()), set(given) - own.keys()),
        *(Notice("ignored-setting", f"{flag(n)} has no effect: {why}") for n, why in own.items()),
    ]


def _sheet(
    pool: Pool,
    rows: Sequence[Row],
    found: list[dict[str, Any]],
    columns: dict[str, str],
    notices: list[Notice],
    left_out: Sequence[str] = (),
) -> Sheet:
    """Lay out the sheet. `columns` has the table's name for each key of the `found`."""
    records = [
        {"row": row.number, **own, "file": row.file} for row, own in zip(rows, found, strict=True)
    ]
    names = ["row", *(["file"] if len(pool.files) > 1 else []), *columns]
    ours = pd.DataFrame(records, columns=names).rename(columns=columns)
    own = pd.DataFrame([row.cells for row in rows], columns=pool.selected["train"].columns)
    added = [column for column, why in pool.selected["train"].left_out.items() if why == ADDED]
    own = own.drop(columns=[*left_out, *added], errors="ignore")
    # The user's columns keep their names, so that the sheet can be loaded beside the file.
    ours = ours.rename(columns=lambda name: f"{name}_" if name in own else name)
    return Sheet(records, pd.concat([ours, own.fillna("")], axis=1), notices)
