"""Load a data set from a file, or by the name of a sample or public set."""

from dataclasses import replace
from pathlib import Path

from maxent_core.base.errors import InputError, quoted
from maxent_core.data.building import build_dataset
from maxent_core.data.dataset import Dataset
from maxent_core.data.options import DataOptions, Origin
from maxent_core.data.public import PUBLIC_SETS, PublicSet, public_table
from maxent_core.data.readers import read_table
from maxent_core.data.samples import SAMPLES, Sample, sample_table
from maxent_core.data.source import Source
from maxent_core.data.table import Table

NAMED_SETS: dict[str, Sample | PublicSet] = {**SAMPLES, **PUBLIC_SETS}
Data = str | Path | Source


def load_dataset(
    data: Data,
    options: DataOptions | None = None,
    *,
    dev: Data | None = None,
    test: Data | None = None,
) -> Dataset:
    """Read `data`, a path or the name of a sample or public set. `dev` and `test` are files."""
    options = options or DataOptions()
    files = {part: file for part, file in {"dev": dev, "test": test}.items() if file is not None}
    held_out = {part: load_table(file, options) for part, file in files.items()}
    dataset = build_dataset(load_table(data, options), options, held_out)
    places = {part: _place(file) for part, file in files.items()}
    return replace(dataset, origin=Origin(_place(data), options, **places))


def _place(data: Data) -> str:
    return data.name if isinstance(data, Source) else str(data)


def load_table(data: Data, options: DataOptions) -> Table:
    if name := set_name(data):
        return named_table(name)
    return read_table(as_source(data), options)


def named_table(name: str) -> Table:
    return sample_table(name) if name in SAMPLES else public_table(name)


def set_name(data: Data) -> str | None:
    """The sample or public set that `data` names. A file of the same name comes first."""
    is_name = isinstance(data, str) and data.lower() in NAMED_SETS and not Path(data).is_file()
    return str(data).lower() if is_name else None


def as_source(data: Data) -> Source:
    if isinstance(data, Source):
        return data
    if not Path(data).exists():
        raise InputError(
            f"There is no file {quoted(data, 200)}. Give a path, or one of the names "
            f"{', '.join(NAMED_SETS)}."
        )
    return Source.from_path(data)
