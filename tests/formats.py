"""Write a table in every format."""

import gzip
import io
import json
import re
import zipfile

import pandas as pd
import yaml


def _binary(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(files):
    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in files.items():
                # Without a date of its own, a member is stamped 1980 and not now.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return _binary(write)


def _workbook(frame):
    """The same bytes at any time of day, as seeded tests that damage them need."""
    saved = _binary(lambda file: frame.to_excel(file, index=False))
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    dates = rb"\d{4}-\d\d-\d\dT[\d:]{8}"
    parts["docProps/core.xml"] = re.sub(dates, b"2020-01-01T00:00:00", parts["docProps/core.xml"])
    return zipped(parts)


def _arff(frame):
    def cell(value):
        return json.dumps(value, ensure_ascii=False) if pd.notna(value) else "?"

    header = (
        "@relation r\n@attribute text string\n@attribute size real\n@attribute label {1,2,03}\n"
    )
    rows = "".join(",".join(map(cell, row)) + "\n" for row in frame.to_numpy())
    return f"{header}@data\n{rows}".encode()


def _rasa(frame):
    blocks = [
        {"intent": label, "examples": f"- {text}\n"}
        for text, label in frame[["text", "label"]].to_numpy()
    ]
    return yaml.safe_dump({"version": "3.1", "nlu": blocks}, allow_unicode=True).encode()


def _libsvm(frame):
    return "".join(
        f"{label} 1:{size!r}\n" for size, label in zip(frame["size"], frame["label"], strict=True)
    ).encode()


# Any table.
TABLES = {
    "a.csv": lambda f: f.to_csv(index=False).encode(),
    "a.tsv.gz": lambda f: gzip.compress(f.to_csv(index=False, sep="\t").encode(), mtime=0),
    "excel.csv": lambda f: f.to_csv(
        index=False, sep=";", decimal=",", lineterminator="\r\n"
    ).encode("utf-16"),
    "pipes.txt": lambda f: f.to_csv(index=False, sep="|").encode(),
    "csv.zip": lambda f: zipped({"a.csv": f.to_csv(index=False)}),
    "a.xlsx": _workbook,
    "a.parquet": lambda f: f.to_parquet(),
    "a.jsonl": lambda f: f.to_json(orient="records", lines=True).encode(),
    "records.json": lambda f: f.to_json(orient="records", indent=2).encode(),
    "columns.json": lambda f: f.to_json().encode(),
    "split.json": lambda f: f.to_json(orient="split").encode(),
    "nested.json": lambda f: json.dumps(
        {"about": "x", "rows": json.loads(f.to_json(orient="records"))}
    ).encode(),
    "a.arff": _arff,
}
# Only a text, on one line, and a label.
CORPORA = {
    "fast.txt": lambda f: "".join(
        f"__label__{r.label} {r.text}\n" for r in f.itertuples()
    ).encode(),
    "nlu.yml": _rasa,
    "folders.zip": lambda f: zipped(
        {f"all/{r.label}/{r.Index:03}.txt": r.text for r in f.itertuples()}
    ),
}
NUMBERS = {"a.libsvm": _libsvm}
ALL = TABLES | CORPORA | NUMBERS
SMALL = pd.DataFrame(
    {
        "text": ["red café", "blue sky", "red, red", "grey sky"],
        "size": [1.5, 2.0, 3.25, 4.0],
        "label": list("1212"),
    }
)
