"""For each limit, a file just past it. The benchmarks time the refusals."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tests.formats import SMALL, TABLES, zipped


def _hollow(path):
    with path.open("wb") as file:
        file.truncate(200_000_001)


def _one_text_in_every_row(path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(1000, np.int32), ["x" * 900_000])
    pq.write_table(pa.table({"text": texts, "label": ["a", "b"] * 500}), path, store_schema=False)


def _many_words(path):
    rows = (" ".join(f"w{row}x{n}" for n in range(20)) + f",c{row % 2000}\n" for row in range(6000))
    path.write_text("text,label\n" + "".join(rows))


def _long_sheet(path):
    with zipfile.ZipFile(io.BytesIO(TABLES["a.xlsx"](SMALL))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet, end = "xl/worksheets/sheet1.xml", b"</sheetData>"
    parts[sheet] = parts[sheet].replace(end, b"<row><c><v>1</v></c></row>" * 1_000_200 + end)
    path.write_bytes(zipped(parts))


def _writing(make):
    def write(path):
        content = make()
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    return write


# File name: the words that name its limit, and how to write it.
OVERSIZED = {
    "size.csv": ("bytes in a file", _hollow),
    "unpacked.csv.gz": (
        "bytes when unpacked",
        _writing(lambda: gzip.compress(b"a,b\n" * 2_500_000) * 41),
    ),
    "unpacked.zip": (
        "bytes when unpacked",
        _writing(lambda: zipped({f"a/{n}": bytes(10**7) for n in range(41)})),
    ),
    "unpacked.parquet": ("bytes when unpacked", _one_text_in_every_row),
    "files.zip": (
        "200,000 files",
        _writing(lambda: zipped({f"a/{n}": b"" for n in range(200_001)})),
    ),
    "nesting.json": ("levels of nesting", _writing(lambda: "[" * 100_000)),
    "nesting.jsonl": (
        "levels of nesting",
        _writing(lambda: ('{"a":' * 40 + "1" + "}" * 40 + "\n") * 2),
    ),
    "nesting.yml": ("levels of nesting", _writing(lambda: "nlu: " + "[" * 100_000)),
    "parts.json": ("lists and records", _writing(lambda: "[" + "{}," * 5_000_000 + "{}]")),
    "rows.csv": (
        "1,000,000 rows",
        _writing(lambda: "text,label\n" + '"some words",a\n' * 1_000_001),
    ),
    "rows.jsonl": (
        "1,000,000 rows",
        _writing(lambda: '{"text":"some words","label":"a"}\n' * 1_000_002),
    ),
    "rows.txt": ("1,000,000 rows", _writing(lambda: "__label__a some words\n" * 1_000_001)),
    "rows.parquet": (
        "1,000,000 rows",
        lambda path: pd.DataFrame({"x": np.zeros(1_000_001)}).to_parquet(path),
    ),
    "rows.xlsx": ("1,000,000 rows", _long_sheet),
    "columns.csv": ("5,000 columns", _writing(lambda: ("1," * 5000 + "1\n") * 3)),
    "cells.csv": ("cells (rows × columns)", _writing(lambda: ("1," * 999 + "1\n") * 30_100)),
    "text.csv": (
        "characters in one text",
        _writing(lambda: "text,label\nhi,a\n" + "x" * 1_000_001 + ",b\n"),
    ),
    "line.csv": ("characters in one text", _writing(lambda: "x " * 20_000_000)),
    "classes.csv": (
        "2,000 classes",
        _writing(lambda: "text,label\n" + "".join(f"row {n},c{n}\n" for n in range(2001))),
    ),
    "weights.csv": ("features, with 2,000 classes", _many_words),
}
