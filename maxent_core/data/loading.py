"""Load a data set from a file, or by the name of a sample or public set."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from maxent_core.base.errors import InputError, quoted
from maxent_core.data.building import build_dataset
from maxent_core.data.dataset import Dataset
from maxent_core.data.public import PUBLIC_SETS, PublicSet, public_table
from maxent_core.data.samples import SAMPLES, Sample, sample_table
from maxent_core.reading.options import DataOptions, Origin
from maxent_core.reading.readers import read_held_out, read_table
from maxent_core.reading.readers.frames import frame_table, is_frame
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table

NAMED_SETS: dict[str, Sample | PublicSet] = {**SAMPLES, **PUBLIC_SETS}
Data = str | Path | Source


def load_dataset(
    data: Data | Any,
    options: DataOptions | None = None,
    *,
    dev: Data | Any | None = None,
    test: Data | Any | None = None,
) -> Dataset:
    """Read labelled rows, guess what each column is, and split the rows.

    Without `dev`, `test` or a column named "split", the rows are split at random, keeping the
    classes' shares.

    Parameters
    ----------
    data : str, Path, DataFrame or list of them
        A file or folder, the name of a sample or public set, or a DataFrame of pandas, polars or
        Arrow. Several are read as one.
    options : DataOptions, default=None
        What overrules the guesses, such as which column is the label.
    dev : str, Path or DataFrame, default=None
        The rows on which choices are made, such as when to stop.
    test : str, Path or DataFrame, default=None
        The rows on which the model is judged. They never choose anything.

    Returns
    -------
    Dataset
        Its `notices` say what was guessed, mended or left out.

    Examples
    --------
    >>> from maxent_core import load_dataset
    >>> load_dataset("tickets").columns("number")
    ['hour', 'days_waiting']
    """
    options = options or DataOptions()
    table, others = load_tables(data, options, dev, test)
    dataset = build_dataset(table, options, others)
    data, files = _by_part(data, dev, test)
    if any(map(is_frame, (data, *files.values()))):
        # No command could load it again.
        return replace(dataset, origin=None, own_options=dataset.options)
    places = {part: _place(file) for part, file in files.items()}
    return replace(dataset, origin=Origin.of(_place(data), dataset.options, places))


def load_tables(
    data: Data | Any, options: DataOptions, dev: Data | Any | None, test: Data | Any | None
) -> tuple[Table, dict[str, Table]]:
    """The first training file, and the other files by their part."""
    data, files = _by_part(data, dev, test)
    others = {part: load_table(file, options, part) for part, file in files.items()}
    return load_table(data, options, "train"), others


def _by_part(data: Any, dev: Any, test: Any) -> tuple[Any, dict[str, Any]]:
    data, *more = data if isinstance(data, list | tuple) and data else [data]
    files = {f"train {number}": file for number, file in enumerate(more, 2)}
    held_out = {part: file for part, file in {"dev": dev, "test": test}.items() if file is not None}
    return data, files | held_out


def _place(data: Data | Any) -> str:
    return data.name if isinstance(data, Source) else str(data)


def load_table(data: Data | Any, options: DataOptions, part: str) -> Table:
    if is_frame(data):
        return frame_table("DataFrame" if part == "train" else f"{part} DataFrame", data)
    if name := set_name(data):
        return named_table(name)
    return (read_table if part == "train" else read_held_out)(as_source(data), options)


def named_table(name: str) -> Table:
    return sample_table(name) if name in SAMPLES else public_table(name)


def set_name(data: Data) -> str | None:
    """The sample or public set that `data` names. A file of the same name comes first."""
    is_name = isinstance(data, str) and data.lower() in NAMED_SETS and not Path(data).is_file()
    return str(data).lower() if is_name else None


def as_source(data: Data) -> Source:
    if isinstance(data, Source):
        return data
    if not isinstance(data, str | os.PathLike):
        raise InputError(
            f"Data of the type {type(data).__name__} can't be read. Give a path or a DataFrame."
        )
    if not Path(data).exists():
        raise InputError(
            f"There is no file {quoted(data, 200)}. Give a path, or one of the names "
            f"{', '.join(NAMED_SETS)}."
        )
    return Source.from_path(data)
