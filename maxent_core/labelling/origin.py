"""What the downloads are called, and how they are loaded, so that a run can be repeated."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from maxent_core.data.dataset import SPLITS
from maxent_core.labelling.pool import Pool
from maxent_core.reading.downloaded import ADDED_COLUMNS
from maxent_core.reading.options import READING, Origin

_ENDING = "-labelled"


def download_name(name: str) -> str:
    path = PurePath(name.removesuffix(".gz"))
    suffix = ".tsv" if path.suffix.lower() == ".tsv" else ".csv"
    return f"{path.stem.removesuffix(_ENDING)}{_ENDING}{suffix}"


def origin_of_download(pool: Pool, edited_parts: Collection[str]) -> Origin | None:
    """Return how to load the download, or None if shots or copies would be drawn anew."""
    options = pool.base.options
    if options.shots is not None or options.frequency is not None:
        return None
    # The training files all get a split column.
    downloaded = {*edited_parts, *(part for part in pool.files if part not in SPLITS[1:])}
    names = {p: download_name(t.name) if p in downloaded else t.name for p, t in pool.files.items()}
    plain_csv: dict[str, Any] = dict.fromkeys(set(READING) - {"decimal", "date_order", "last_year"})
    declared = pool.files["train"].declared_roles
    categories = [column for column in pool.base.columns("category") if column in declared]
    # A column that only repeated the label no longer does, and would pass for a feature.
    ignored = (c for c in pool.base.columns("ignored") if c not in ADDED_COLUMNS)
    options = replace(
        options,
        **plain_csv,
        label=pool.label_column,
        new_label=None,
        category=tuple(dict.fromkeys((*options.category, *categories))),
        ignore=tuple(ignored),
        split_by_time=None,
    )
    return Origin.of(names.pop("train"), options, names)
