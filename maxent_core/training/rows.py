"""Which rows a fit trains on, and which judge it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from maxent_core.base.arrays import Ints, Mask
from maxent_core.base.errors import InputError, counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.data import off_topic
from maxent_core.data.dataset import Dataset
from maxent_core.data.splits import with_dev_rows
from maxent_core.priors import pinned_rows, prior_class, with_seen_rows


class NoUnseenRowsError(InputError):
    """No figure can be given, since the prior has seen every row that could judge."""

    def __init__(self, rows: int, kind: str) -> None:
        self.notice = describe_seen(rows, rows, kind)
        super().__init__(self.notice.message)


def training_data(dataset: Dataset, config: Config) -> Dataset:
    """Return the data set as these settings split it.

    Dev and test rows that are pinned or that the prior has seen leave their split, and dev rows
    are set aside if the settings need some.
    """
    dataset = with_seen_rows(dataset, config)
    dataset = off_topic.set_apart(dataset, prior_class(config).off_topic_label(config), config.seed)
    is_pinned = pinned_rows(dataset, config)
    for split in ("dev", "test"):
        dataset = _without(dataset, split, is_pinned, describe_pinned)
        dataset = _without(dataset, split, ~dataset.is_unseen, describe_seen)
    has_threshold = config.prior_model and config.abstain_below
    needs_dev = config.calibrate is True or (config.keep > 0 and not has_threshold)
    return with_dev_rows(dataset, config.seed) if needs_dev or config.early_stopping else dataset


def rows_to_fit(rows: Dataset, config: Config) -> Dataset:
    """Return `training_data` with a row for each label, and off-topic rows as one more class."""
    rows = rows.a_row_per_label()
    if why_off_topic_is_unlearned(rows, config):
        return rows
    return off_topic.as_a_class(rows, prior_class(config).off_topic_label(config))


def why_off_topic_is_unlearned(rows: Dataset, config: Config) -> str | None:
    if config.rising or config.falling or config.prior_curves:
        return "curves that are drawn, or must rise or fall, allow no further class"
    if rows.lacks_labels and not config.prior_model:
        return "no rows of two classes show what is on topic"
    return None


def judged_positions(dataset: Dataset, split: str) -> Ints:
    """Say where the rows of a split stood among those that it had before `training_data`."""
    offered = dataset.split[(dataset.split == split) | (dataset.split == f"seen {split}")]
    return np.flatnonzero(offered == split)


def describe_seen(seen: int, rows: int, kind: str) -> Notice:
    """`kind` is such as "test row"."""
    if seen == rows:
        message = (
            f"The earlier model was trained on the {counted(rows, kind)}, so they can't judge this "
            "one, and they give no figure. Add rows that are new since."
        )
        return Notice("all-rows-seen", message, is_grave=True)
    message = (
        f"The earlier model may have been trained on {seen:,} of the {counted(rows, kind)}. Only "
        f"the other {rows - seen:,} are judged."
    )
    return Notice("seen-rows-left-out", message, is_grave=kind != "dev row")


def describe_pinned(pinned: int, rows: int, kind: str) -> Notice:
    message = f"Pinned rows can't judge the model: {pinned:,} of the {counted(rows, kind)}."
    return Notice("pinned-rows-left-out", message, is_grave=pinned == rows)


def _without(
    dataset: Dataset, split: str, marked: Mask, describe: Callable[[int, int, str], Notice]
) -> Dataset:
    is_own = dataset.split == split
    if not (is_seen := is_own & marked).any():
        return dataset
    notice = describe(int(is_seen.sum()), int(is_own.sum()), f"{split} row")
    moved = np.where(is_seen, f"seen {split}", dataset.split)
    return replace(dataset, split=moved, notices=(*dataset.notices, notice))
