"""Public data sets: downloaded when asked for, checked by SHA-256, and kept in the cache."""

import csv
import io
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from maxent_core.base import paths
from maxent_core.base.errors import InputError
from maxent_core.reading.table import Table, make_cells

Texts = Mapping[str, str]  # file name: content
Rows = list[list[str]]
UCI_LICENCE = "CC BY 4.0, as the UCI Machine Learning Repository gives it"


@dataclass(frozen=True)
class PublicSet:
    title: str
    description: str
    credit: str
    licence: str
    columns: tuple[str, ...]
    parse: Callable[[Texts], Rows]


def _lines(text: str) -> list[str]:
    # Not splitlines, which also breaks at the U+0085 inside some sentences.
    return text.strip("\n").split("\n")


def _csv(text: str) -> Rows:
    return [row for row in csv.reader(io.StringIO(text)) if row]


def _atis(files: Texts) -> Rows:
    return [
        [text, label, part]
        for part in ("train", "dev", "test")
        for text, label in zip(
            _lines(files[f"{part}/seq.in"]), _lines(files[f"{part}/label"]), strict=True
        )
    ]


def _banking(files: Texts) -> Rows:
    return [[*row, part] for part in ("train", "test") for row in _csv(files[f"{part}.csv"])[1:]]


def _clinc(files: Texts) -> Rows:
    parts = json.loads(files["data_full.json"])
    return [[*row, part] for part in ("train", "val", "test") for row in parts[part]]


def _sentiment(files: Texts) -> Rows:
    return [line.rsplit("\t", 1) for text in files.values() for line in _lines(text)]


def _letter(files: Texts) -> Rows:
    rows = _csv(files["letter-recognition.data"])
    return [[*row, "train" if n < 16_000 else "test"] for n, row in enumerate(rows)]


PUBLIC_SETS = {
    "atis": PublicSet(
        "ATIS",
        "What people asked a flight information system, by intent.",
        "Charles Hemphill, John Godfrey and George Doddington (1990); Deborah Dahl et al. (1994); "
        "split by Chih-Wen Goo et al. (2018)",
        "None found; the Linguistic Data Consortium distributes the original under its own terms",
        ("text", "label", "split"),
        _atis,
    ),
    "banking77": PublicSet(
        "BANKING77",
        "Customers' questions to a bank, in 77 intents.",
        "Iñigo Casanueva, Tadas Temčinas, Daniela Gerz, Matthew Henderson and Ivan Vulić, "
        "PolyAI (2020)",
        "CC BY 4.0",
        ("text", "label", "split"),
        _banking,
    ),
    "clinc150": PublicSet(
        "CLINC150",
        "What people ask a virtual assistant, in 150 intents; out-of-scope rows are left out.",
        "Stefan Larson et al., Clinc (2019), with sentences by crowd workers",
        "CC BY 3.0",
        ("text", "label", "split"),
        _clinc,
    ),
    "uci_sentiment": PublicSet(
        "Sentiment sentences",
        "Positive (1) and negative (0) sentences about products, films and restaurants.",
        "Dimitrios Kotzias, Misha Denil, Nando de Freitas and Padhraic Smyth (2015)",
        UCI_LICENCE,
        ("text", "label"),
        _sentiment,
    ),
    "letter": PublicSet(
        "Letter Recognition",
        "Which of 26 capital letters an image shows, from 16 measurements.",
        "David J. Slate (1991), doi:10.24432/C5ZP40; Peter W. Frey and David J. Slate (1991)",
        UCI_LICENCE,
        (
            *("label", "x_box", "y_box", "width", "high", "onpix", "x_bar", "y_bar", "x2bar"),
            *("y2bar", "xybar", "x2ybr", "xy2br", "x_ege", "xegvy", "y_ege", "yegvx", "split"),
        ),
        _letter,
    ),
    "magic": PublicSet(
        "MAGIC Gamma Telescope",
        "Whether a simulated air shower came from a gamma ray (g) or a hadron (h).",
        "R. K. Bock et al. (2004), donated by P. Savicky (2007), doi:10.24432/C52C8B",
        UCI_LICENCE,
        (
            *("fLength", "fWidth", "fSize", "fConc", "fConc1", "fAsym", "fM3Long", "fM3Trans"),
            *("fAlpha", "fDist", "label"),
        ),
        lambda files: _csv(files["magic04.data"]),
    ),
    "penguins": PublicSet(
        "Palmer Penguins",
        "Three species of penguin, from measurements and categories with some blanks.",
        "Kristen Gorman and Palmer Station Antarctica LTER; packaged by Allison Horst, Alison Hill "
        "and Kristen Gorman (2020), doi:10.5281/zenodo.3960218",
        "CC0 1.0",
        (
            *("species", "island", "bill_length_mm", "bill_depth_mm", "flipper_length_mm"),
            *("body_mass_g", "sex", "year"),
        ),
        lambda files: [
            [cell.replace("NA", "") for cell in row] for row in _csv(files["penguins.csv"])[1:]
        ],
    ),
}


def public_table(name: str) -> Table:
    public = PUBLIC_SETS[name]
    addresses = json.loads(Path(__file__).with_name("public_files.json").read_text())[name]
    files = {file: _fetch(name, file, **address) for file, address in addresses.items()}
    rows = public.parse(files)
    return Table(name, make_cells(name, public.columns, rows, range(1, len(rows) + 1)))


def _fetch(name: str, file: str, url: str, sha256: str) -> str:
    import pooch  # slow to import, and seldom needed

    target = paths.cache_folder() / "public" / name / file
    mirror = os.environ.get("MAXENT_MIRROR")
    address = f"{mirror.rstrip('/')}/{name}/{file}" if mirror else url
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(address, f"sha256:{sha256}", target.name, target.parent)
    except (OSError, ValueError) as error:
        # pooch raises ValueError for a wrong hash; the errors of requests are OSErrors.
        cause = "it could not be fetched" if isinstance(error, OSError) else "its SHA-256 is wrong"
        raise InputError(
            f"{PUBLIC_SETS[name].title} needs a download, but {cause}. "
            f"Get {url} another way and save it as {target}"
        ) from error
    return target.read_text(encoding="utf-8")
