"""The user's own file, with the labels filled in."""

from dataclasses import replace

import numpy as np
import pandas as pd

from maxent_core.base.arrays import Ints, Objects
from maxent_core.base.spreadsheet import BYTE_ORDER_MARK, to_csv
from maxent_core.data.dataset import SPLITS
from maxent_core.data.roles import split_words
from maxent_core.labelling.guide import Guide
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.origin import download_name
from maxent_core.reading import downloaded
from maxent_core.reading.names import SPLIT_NAME
from maxent_core.reading.table import SEVERAL, Table

_SOURCES = {"skip": "skipped here", "keep": "checked here", "drop": downloaded.DROPPED}


def download(labels: Labels, guide: Guide | None = None, part: str = "train") -> tuple[str, bytes]:
    """Return the file's name and content. With a guide, guesses come in columns of their own."""
    table = labels.pool.files[part]
    name = download_name(table.name)
    text = to_csv(filled_in(labels, guide, part), separator=_separator(name, table))
    # Marked even if it is ASCII, so that Excel saves as UTF-8 what people then type.
    return name, text.removeprefix(BYTE_ORDER_MARK).encode("utf-8-sig")


def _separator(name: str, table: Table) -> str:
    """Semicolons imply no decimal mark, so a file that had them keeps them."""
    return "\t" if name.endswith(".tsv") else ";" if table.decimal is None else ","


def filled_in(labels: Labels, guide: Guide | None = None, part: str = "train") -> pd.DataFrame:
    """Return all cells of one file, and the columns that say where its labels came from."""
    pool = labels.pool
    places = np.flatnonzero(pool.parts == part)
    cells, rows = _all_cells(labels, part), pool.numbers[places]
    column = _label_column(labels, replace(pool.selected[part], cells=cells))

    typed = cells.loc[rows, column].to_numpy(object)
    cells.loc[rows, column] = _written(labels, places, typed)
    if part not in SPLITS[1:] and not _has_parted_rows(labels):
        cells = _with_splits(cells, labels, places)
    is_filled = cells[column].str.strip() != ""
    source = cells.get(downloaded.SOURCE, pd.Series("", cells.index, dtype="str"))
    # An earlier download's word stays, unless the user has filled the row in since.
    source = source.mask(is_filled & source.isin(["", _SOURCES["skip"]]), "file")
    for place in places[np.isin(places, [*labels.states])]:
        given = "changed here" if pool.labels[place] else downloaded.GIVEN
        is_same = pool.labels[place] and labels.current[place] == pool.labels[place]
        state = labels.states[place]
        source[pool.numbers[place]] = _SOURCES.get("keep" if is_same else state, given)
    cells = cells.drop(columns=[downloaded.GUESS, downloaded.GUESS_PROBABILITY], errors="ignore")
    cells[downloaded.SOURCE] = source
    return _with_guesses(cells, labels, guide, places) if guide and guide.model else cells


def _has_parted_rows(labels: Labels) -> bool:
    """Say whether the copies of a row are in several splits, which no column could record."""
    pool = labels.pool
    return bool((pool.base.split != pool.split[pool.base_places]).any())


def _all_cells(labels: Labels, part: str) -> pd.DataFrame:
    """Return the cells of all rows, selected or not, with any label column that was added."""
    whole = downloaded.as_before_download(labels.pool.files[part]).cells
    selected = labels.pool.selected[part].cells
    if not selected.index.isin(whole.index).all():  # its first line was a text, and no header
        return selected.copy()
    names = selected.columns
    return whole.set_axis(names[: whole.shape[1]], axis=1).reindex(columns=names, fill_value="")


def _label_column(labels: Labels, table: Table) -> str:
    """Find the label column, which a dev or test file may spell otherwise or leave unnamed."""
    pool = labels.pool
    if found := table.find(pool.label_column):
        return found
    names = pool.selected["train"].columns
    if len(names) != len(table.columns):
        names = [name for name in names if name == pool.label_column or name in pool.inputs]
    return table.columns[names.index(pool.label_column)]


def _written(labels: Labels, places: Ints, typed: Objects) -> Objects:
    """A label that is as it was stays as it was typed."""
    is_changed = labels.current[places] != labels.pool.labels[places]
    written = np.where(is_changed, labels.current[places], typed)
    dataset = labels.dataset
    if dataset.label_sets is not None and dataset.places is not None:
        sets = dict(zip(dataset.places, dataset.label_sets, strict=True))
        for n, place in enumerate(places):
            if SEVERAL in typed[n] and place in sets:
                written[n] = SEVERAL.join(sets[place])
    return written


def _with_splits(cells: pd.DataFrame, labels: Labels, places: Ints) -> pd.DataFrame:
    """Add each row's split: the blank rows' too, so that labelling can go on from the download."""
    pool = labels.pool
    column = next(iter(pool.base.columns("split")), None) or SPLIT_NAME
    own = replace(pool.selected["train"], cells=cells).find(column)
    if own and not pool.base.columns("split") and (cells[own].str.strip() != "").any():
        cells, own = cells.rename(columns={own: f"{own} (own)"}), None
    if own is None:
        own, cells = column, cells.assign(**{column: ""})
    places = places[(pool.is_open | (pool.labels != ""))[places]]
    said = split_words(cells.loc[pool.numbers[places], own]).to_numpy(object)
    places = places[said != labels.split[places]]
    cells.loc[pool.numbers[places], own] = labels.split[places]
    # Loading wants a split for every row that has a label, even if the row is then left out.
    is_lacking = (cells[pool.label_column].str.strip() != "") & (cells[own].str.strip() == "")
    cells.loc[is_lacking & cells.index.isin(pool.selected["train"].cells.index), own] = "train"
    return cells


def _with_guesses(cells: pd.DataFrame, labels: Labels, guide: Guide, places: Ints) -> pd.DataFrame:
    assert guide.model
    pool = labels.pool
    places = places[pool.is_open[places] & (labels.current[places] == "")]
    places = np.setdiff1d(places, labels.in_state("drop"))
    cells = cells.assign(**{downloaded.GUESS: "", downloaded.GUESS_PROBABILITY: ""})
    if len(places):
        made, rows = guide.model.predict(pool.inputs.iloc[places]), pool.numbers[places]
        cells.loc[rows, downloaded.GUESS] = [guide.now_called(name, labels) for name in made.labels]
        cells.loc[rows, downloaded.GUESS_PROBABILITY] = [f"{p:.4f}" for p in made.confidence]
    return cells
